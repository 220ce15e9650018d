import uuid

import pytest

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.selectors import footage_of
from annotator.apps.sequences.services import add_calibration, create_sequence, set_offsets
from annotator.formats.assembly import read_scene
from calibration.errors import InputError
from tests.apps.registry.stand_ins import stand_in_tracker
from tests.apps.releases.staging import halves
from tests.editing import command

RATIO = [{"name": "train", "share": 75}, {"name": "test", "share": 25}]


def ranges(response):
    assert response.status_code == 200, response.content
    return [(part["split"], part["first"], part["last"], part["frames"]) for part in response.json()["parts"]]


def findings(curator, **plan):
    groups = curator.plan("release-checks/", **plan).json()
    return {
        group["kind"]: [(each["frame"], each["person"]) for each in group["findings"]]
        for group in groups
        if group["count"]
    }


def test_a_ratio_divides_the_frames_that_are_done_and_the_earlier_split_gives_way_to_the_gap(labelled, curator):
    assert ranges(curator.plan("release-counts/", splits=RATIO)) == [("train", 0, 11, 12), ("test", 12, 15, 4)]
    # Four frames a second.
    assert ranges(curator.plan("release-counts/", splits=RATIO, gap_s=1)) == [("train", 0, 8, 9), ("test", 12, 15, 4)]
    curator.do("mark_done", first=9, last=15, done=False)
    curator.do("mark_done", first=2, last=2, done=False)
    assert ranges(curator.plan("release-counts/", splits=RATIO)) == [("train", 0, 6, 6), ("test", 7, 8, 2)]
    assert ranges(curator.plan("release-counts/", splits=RATIO, include_undone=True))[1] == ("test", 12, 15, 4)


def test_the_counts_name_the_people_in_several_splits_and_a_gap_parts_them(sequence, curator):
    for track in ({0: 0, 3: 1}, {5: 2, 9: 2}, {10: -2, 15: -2}):
        curator.draw(track)
    counts = curator.plan("release-counts/", splits=halves(sequence), include_undone=True).json()
    assert [(part["people"], part["cuboids"]) for part in counts["parts"]] == [(2, 7), (2, 8)]
    assert counts["shared"] == [{"sequence": sequence.pk, "id": 2, "frame": 8, "splits": ["train", "test"]}]
    assert curator.plan("release-counts/", splits=halves(sequence), include_undone=True, gap_s=1).json()["shared"] == []


@pytest.mark.parametrize(
    ("splits", "others", "cause"),
    [
        ({"a": [(0, 8)], "b": [(8, 15)]}, {}, "a and b overlap from frame 8 of walk"),
        ({"a": [(0, 15)], "b": [(3, 4)]}, {"gap_s": 1}, "a and b overlap from frame 3"),
        ({"a": [(0, 3)], "b": []}, {}, "b is empty: give it frames"),
        ({"a": [(0, 3), (5, 6)]}, {}, "two ranges of walk"),
        ({"a": [(0, 3)], "b": [(4, 7)]}, {"gap_s": 2}, "a is empty: a guard gap of 2 s"),
        ({"a": [(0, 3)], "b": [(12, 15)]}, {}, "b (walk, frames 12-15) is empty: nobody is labelled"),
        ({"a": [(0, 3)], "b": [(8, 11)]}, {}, "is empty: no frame with labels in it is marked done"),
        ({"=a": [(0, 3)]}, {}, "must be up to 50 letters"),
        ({}, {"splits": [{"name": "a", "share": 99}, {"name": "b", "share": 1}]}, "less than one frame"),
        ({}, {"splits": [{"name": "a", "share": 99}, {"name": "b"}]}, "not some of each"),
        ({}, {"sequences": []}, "at least one sequence"),
    ],
)
def test_overlapping_and_empty_splits_are_refused_with_the_reason(sequence, curator, splits, others, cause):
    curator.draw({0: 0, 11: 1})
    curator.do("mark_done", first=0, last=7, done=True)
    listed = [
        {"name": name, "ranges": [{"sequence": sequence.pk, "first": first, "last": last} for first, last in own]}
        for name, own in splits.items()
    ]
    response = curator.plan("releases/", **{"name": "v1", "splits": listed} | others)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert not sequence.jobs.exists()


def test_another_projects_sequence_is_refused_wherever_a_plan_names_it(labelled, curator, scene_folder):
    other = create_sequence(open_project("Elsewhere"), "secret", read_scene(scene_folder))
    for plan in ({"sequences": [other.pk]}, {"splits": halves(other)}):
        for route in ("release-counts/", "release-checks/", "releases/"):
            response = curator.plan(route, name="v1", **plan)
            assert (response.status_code, b"secret" in response.content) == (400, False)


def test_the_check_finds_each_kind_of_fault_where_it_is_and_only_inside_the_splits(sequence, curator):
    curator.draw({0: 0, 15: 3})
    curator.do("mark_done", first=0, last=15, done=True)
    set_offsets(sequence, {"C2": 0.25})
    assert findings(curator) == {}
    jumper = curator.draw({0: -3, 9: -3, 10: 3, 15: 3}, y=2)
    curator.do("comment", comment=str(uuid.uuid4()), identity=jumper, frame=12, text="Two people?")
    curator.draw({11: 0, 13: 0}, y=-2)
    curator.draw({14: 0, 15: 0}, y=-3)
    sequence.segments.filter(identity__number=3).update(state=0)
    sequence.segments.filter(identity__number=4).update(state=1)
    sequence.frames.filter(number__in=[8, 9, 15]).update(done=False)
    assert findings(curator, splits=halves(sequence)) == {
        "proposed": [(11, 3)],
        "not_done": [(8, None), (15, None)],
        "comment": [(12, 2)],
        "jump": [(10, 2)],
        "accepted": [(14, 4)],
    }
    assert findings(curator, splits=halves(sequence)[:1]) == {}
    add_calibration(sequence, [camera.moved([0, 0, 0.01], [0, 0, 0]) for camera in footage_of(sequence).cameras])
    assert findings(curator, splits=halves(sequence)[:1]) == {"old_calibration": [(0, 1), (0, 2)]}


def test_the_command_splits_by_sequence_by_frames_and_by_ratio(labelled, scene_folder):
    create_sequence(labelled.project, "hall: east", read_scene(scene_folder))
    command("import_labels", "hall: east", scene_folder / "truth.csv")
    both = ["walk", "hall: east", "--split"]
    assert "found nothing wrong" in command("make_release", "a", *both, "train=walk", "test=hall: east", "--check")
    assert "no releases yet" in command("list_releases")
    command(
        "make_release", "a", *both, "train=walk", "train=hall: east:0-3", "test=hall: east:8-15", "--withhold", "test"
    )
    command("make_release", "b", *both, "train=75%", "test=25%")
    assert [line for line in command("list_releases").splitlines() if line.startswith(" ")] == [
        "  train: 72 cuboids of 6 people in 24 frames",
        "  test: 24 cuboids of 6 people in 8 frames",
        "  train: 60 cuboids of 6 people in 20 frames",
        "  test: 24 cuboids of 3 people in 8 frames, withheld",
    ]
    for arguments, cause in [
        (["a", "walk"], "already has a release named a"),
        (["c", *both, "train=0-3"], "one of walk, hall: east"),
        (["c", "walk", "--split", "train=90%", "test=20%"], "add up to 110%"),
        (["c", "walk", "--withhold", "test"], "no split named test"),
    ]:
        with pytest.raises(InputError, match=cause):
            command("make_release", *arguments)


@pytest.fixture
def one_of_three(sequence, scene_folder, tmp_path):
    header, *rows = (scene_folder / "truth.csv").read_text().splitlines()
    (tmp_path / "one.csv").write_text("\n".join([header, *(row for row in rows if row.split(",")[1] == "1")]))
    command("import_labels", "walk", tmp_path / "one.csv")
    command("import_detections", "walk", scene_folder / "detections.csv")


@pytest.mark.networks
def test_labels_of_one_of_three_people_do_not_pass_the_check(one_of_three, curator):
    command("propose", "walk", "--wait", "--no-appearance")
    found = findings(curator)
    assert (len(found.get("proposed", [])), found.get("not_done")) == (2, [(0, None)])
    assert curator.plan("releases/", name="v1").status_code == 400


@pytest.mark.networks
def test_the_check_finds_whom_a_run_saw_in_frames_that_were_marked_done_too_early(one_of_three, curator):
    curator.do("mark_done", first=0, last=15, done=True)
    command("propose", "walk", "--wait", "--no-appearance")
    assert findings(curator) == {"unlabelled": [(0, None), (0, None)]}

    curator.refresh()
    curator.do("mark_done", first=0, last=15, done=False)
    command("propose", "walk", "--wait", "--no-appearance")
    _, kept, deleted = curator.refresh().values()
    curator.do("delete", identity=deleted)
    curator.do("accept", identities=[kept], state="verified")
    curator.do("mark_done", first=0, last=15, done=True)
    assert findings(curator) == {}, "a person has decided on both"


def test_the_check_lets_a_sprinter_through_and_still_finds_a_jump(sequence, curator):
    curator.draw({0: -18, 15: 18}, y=-2)
    curator.draw({0: -3, 9: -3, 10: 3, 15: 3}, y=2)
    curator.do("mark_done", first=0, last=15, done=True)
    assert findings(curator) == {"jump": [(10, 2)]}


def test_the_check_knows_which_classes_are_people(sequence, curator):
    for y in (0, 2):
        curator.draw({0: -3, 9: -3, 10: 3, 15: 3}, y=y)
    curator.do("mark_done", first=0, last=15, done=True)
    sequence.identities.filter(number=1).update(label="pedestrian")
    sequence.identities.filter(number=2).update(label="car")
    sequence.segments.filter(identity__number=2).update(state=1)
    assert findings(curator) == {"jump": [(10, 1)], "accepted": [(0, 2)]}
    assert "walk: Car 2, frames 0-15" in command("make_release", "v1", "walk", "--check")


def test_the_check_finds_withheld_labels_that_would_be_published_or_have_been_learned(labelled, curator):
    stand_in_tracker(labelled)
    assert findings(curator, splits=halves(labelled, withheld=True)) == {"learned": [(8, None)]}
    curator.freeze(splits=halves(labelled, withheld=True))
    assert findings(curator) == {"given_away": [(8, None)]}
