import hashlib
import json
import threading

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from annotator.apps.accounts.services import open_project
from annotator.apps.jobs.runner import run_job
from annotator.apps.labels.models import Keyframe
from annotator.apps.releases import freezing
from annotator.apps.releases.frozen import snapshot
from annotator.apps.releases.selectors import snapshot_of
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences import grounds
from annotator.apps.sequences.selectors import footage_of
from annotator.apps.sequences.services import add_calibration, create_sequence, set_offsets
from annotator.formats.assembly import read_scene
from annotator.formats.dataset import ORIGINS, STATES
from annotator.formats.registry import FORMATS
from calibration.errors import InputError
from calibration.ground import Ground
from tests.apps.releases.staging import Curator, files_of, halves
from tests.editing import command, cuboid


def rows_of(release):
    (sequence,) = snapshot_of(release).sequences
    return sequence.rows(sequence.instants)


@pytest.mark.generated
def test_nothing_that_happens_later_changes_a_byte_of_any_export(labelled, curator, scene_folder):
    command("import_detections", "walk", scene_folder / "detections.csv")
    release = curator.freeze(splits=halves(labelled, withheld=True))
    choices = [{"format": name} for name in FORMATS] + [{"format": "csv", "pictures": True, "blur_heads": True}]
    choices.insert(0, {"format": "coco", "tight_boxes": True})
    before = [curator.export(release, **options) for options in choices]

    curator.do("delete", identity=curator.refresh()[1])
    curator.do("mark_done", first=0, last=15, done=False)
    labelled.identities.update(label="cyclist")
    labelled.detection_sets.all().delete()
    add_calibration(labelled, [camera.moved([0, 0, 0.1], [1, 0, 0]) for camera in footage_of(labelled).cameras])
    newest = set_offsets(labelled, {"C2": 0.5})
    labelled.calibrations.filter(pk=newest.pk).update(ground=grounds.store(labelled, Ground(1.0)))
    labelled.name, labelled.region_bounds = "renamed", [0, 0, 1, 1]
    labelled.save()
    next(release.folder.glob("counts-*.json")).unlink()

    assert [curator.export(release, **options) for options in choices] == before
    assert release.exports.count() == len(choices), "the same bytes are kept once"
    files = files_of(before[-1][0])
    sums = json.loads(files.pop("release.json"))["sha256"]
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def test_the_same_work_in_another_project_gives_the_same_zip_from_the_page_and_the_command(
    labelled, curator, scene_folder, tmp_path
):
    (archive,) = curator.export(curator.freeze(), format="mot")
    create_sequence(open_project("Elsewhere"), "walk", read_scene(scene_folder))
    command("import_labels", "walk", scene_folder / "truth.csv", "--project", "Elsewhere")
    command("make_release", "v1", "walk", "--project", "Elsewhere")
    command("export_release", "v1", "--project", "Elsewhere", "--format", "mot", "--out", tmp_path / "v1.zip")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [archive]


def test_each_label_carries_its_origin_state_and_marks_across_windows(sequence, curator, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "WINDOW", 3)
    curator.draw({0: 0, 4: 1, 8: 2, 10: 3})
    Keyframe.objects.filter(frame__in=[4, 8]).update(origin="model")
    Keyframe.objects.filter(frame=8).update(occluded=[1, 3])
    sequence.segments.update(state=1)
    (tmp_path / "one.csv").write_text("frame,id,x,y\n15,7,0,0\n")
    command("import_labels", "walk", tmp_path / "one.csv")
    rows = rows_of(curator.freeze(include_undone=True))
    between = "interpolated"
    assert [ORIGINS[each] for each in rows.origin] == [
        *["person", between, between, between],
        *["model"] * 5,
        *[between, "person", "import"],
    ]
    assert [STATES[each] for each in rows.state] == ["accepted"] * 11 + ["verified"]
    assert np.argwhere(rows.occluded).tolist() == [[8, 1], [8, 3], [9, 1], [9, 3]]
    assert rows.tracks.cuboids.position[:11, 0] == pytest.approx(np.interp(range(11), [0, 8, 10], [0, 2, 3]))


def test_a_frame_with_a_proposal_left_out_is_left_out_too_or_else_is_not_done(labelled, curator):
    curator.draw({4: 3, 6: 3}, y=3)
    labelled.segments.filter(identity__number=4).update(state=0)
    complete = [frame for frame in range(16) if frame not in (4, 5, 6)]
    for name, plan, frames, done, cuboids in [
        ("default", {}, complete, complete, 39),
        ("undone", {"include_undone": True}, list(range(16)), complete, 48),
        ("proposed", {"include_proposed": True}, list(range(16)), list(range(16)), 51),
    ]:
        release = curator.freeze(name, **plan)
        (part,) = snapshot_of(release).parts
        assert (part.instants.frame.tolist(), part.done.frame.tolist()) == (frames, done)
        assert (len(rows_of(release)), part.about.cuboids, part.about.proposed_cuboids) == (cuboids, cuboids, 3)


@pytest.mark.django_db(transaction=True)
def test_an_edit_made_while_freezing_neither_waits_nor_gets_in(labelled, curator, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "WINDOW", 4)
    person, revision, edits = curator.refresh()[1], curator.base, []

    def edit():
        edits.append(curator.do("delete", identity=person))
        connection.close()

    def halfway(stage, progress):
        if progress > 0.2 and not edits:
            (thread := threading.Thread(target=edit)).start()
            thread.join()

    frozen = freezing.freeze(labelled.project, "v1", ReleasePlan(sequences=[labelled.pk]), tmp_path, halfway).snapshot
    (sequence,) = frozen.sequences
    assert (len(edits), len(sequence.rows(sequence.instants)), sequence.about.revision) == (1, 48, revision)


def test_a_release_whose_file_has_changed_is_not_exported(labelled, curator, tmp_path):
    release = curator.freeze()
    path = release.folder / "0/rows-0.npz"
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match=r"rows-0\.npz is missing, or has changed"):
        command("export_release", "v1", "--format", "csv", "--out", tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_release_in_the_trash_is_hidden_from_every_read(labelled, curator):
    gone, kept = curator.freeze("gone"), curator.freeze("kept")
    labelled.releases.filter(pk=gone.pk).update(deleted=timezone.now())
    assert [each["name"] for each in curator.http.get(f"/api/projects/{labelled.project_id}/releases/").json()] == [
        "kept"
    ]
    for url in (f"/releases/{gone.pk}/", f"/api/releases/{gone.pk}/", f"/api/releases/{kept.pk}/difference/{gone.pk}/"):
        assert curator.http.get(url).status_code == 404
    assert "gone" not in command("list_releases")
    with pytest.raises(InputError, match="no release named gone"):
        command("diff_releases", "gone", "kept")


def test_the_difference_counts_what_was_added_removed_and_moved(labelled, curator, scene_folder):
    first = curator.freeze()
    people = curator.refresh()
    curator.do("delete", identity=people[1], first=10, last=15)
    curator.do("set_keyframe", identity=people[2], frame=5, cuboid=cuboid(3))
    curator.draw({2: 3, 4: 3}, y=3)
    labelled.identities.filter(number=3).update(label="guard")
    set_offsets(labelled, {"C2": 0.25})
    second = curator.freeze("v2", splits=halves(labelled))
    difference = curator.read(second, f"difference/{first.pk}/")
    (walk,) = difference["sequences"]
    assert [list(person.values()) for person in walk["people"]] == [
        [0, 6, 0, 1, "Person 1", 10, ""],
        [3, 0, 0, 4, "Person 4", 2, "new"],
        [0, 0, 1, 2, "Person 2", 5, ""],
        [0, 0, 0, 3, "Guard 3", 0, "person became guard"],
    ]
    assert walk["notes"] == ["Calibration version 1 became 2."]
    assert "The split all is gone: it was walk 0-15." in difference["notes"]
    assert command("diff_releases", "v2", "v2") == "walk: 0 cuboids added, 0 removed, 0 changed.\n"

    other = create_sequence(labelled.project, "other", read_scene(scene_folder))
    command("import_labels", "other", scene_folder / "truth.csv")
    sequences = curator.read(Curator(other).freeze("v3"), f"difference/{first.pk}/")["sequences"]
    assert [(each["name"], each["added"], each["removed"]) for each in sequences] == [("other", 48, 0), ("walk", 0, 48)]

    foreign = create_sequence(open_project("Elsewhere"), "far", read_scene(scene_folder))
    command("import_labels", "far", scene_folder / "truth.csv")
    assert curator.http.get(f"/api/releases/{first.pk}/difference/{Curator(foreign).freeze().pk}/").status_code == 404


def test_a_changed_class_or_attribute_is_listed_from_the_persons_own_first_frame(sequence, curator, monkeypatch):
    monkeypatch.setattr(snapshot, "WINDOW", 4)
    for track in ({0: 0, 15: 0}, {5: 2, 15: 2}, {9: -2, 12: -2}):
        curator.draw(track)
    first = curator.freeze(include_undone=True)
    sequence.identities.filter(number=2).update(label="suitcase")
    sequence.identities.filter(number=3).update(attributes={"hat": True})
    (walk,) = curator.read(curator.freeze("v2", include_undone=True), f"difference/{first.pk}/")["sequences"]
    assert [(each["id"], each["frame"]) for each in walk["people"]] == [(2, 5), (3, 9)]
    assert "Person 3, from frame 9" in (said := command("diff_releases", "v1", "v2"))
    assert said.endswith("other attributes: hat\n")


def test_nothing_is_frozen_that_the_curators_check_did_not_show(labelled, curator, member):
    def check():
        return curator.plan("release-checks/", splits=train).json()[0].get("version", 1)

    colleague, train = member("annotator"), halves(labelled)[:1]
    base = check()
    colleague.draw({12: 3, 15: 3}, y=3)
    assert check() == base, "work on other frames holds up no release"
    colleague.do("delete", identity=colleague.refresh()[1], first=2, last=4)
    assert curator.plan("releases/", name="v1", splits=train, base=base).status_code == 409

    queued = curator.plan("releases/", name="v1", splits=train, base=check()).json()["id"]
    colleague.do("mark_done", first=0, last=1, done=False)
    run_job(queued)
    assert "has changed the labels of this release" in labelled.jobs.get().message
    assert not labelled.releases.exists()
    assert curator.freeze(splits=train, base=check()).splits[0]["frames"] == 6
