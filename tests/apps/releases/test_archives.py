import json
import re
from datetime import timedelta
from xml.etree import ElementTree

import numpy as np
import pytest
from django.conf import settings
from django.utils import timezone
from markdown_it import MarkdownIt

from annotator.apps.accounts.services import open_project
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from annotator.apps.releases.frozen import exporting
from annotator.apps.releases.models import Export
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.formats.registry import FORMATS
from tests.apps.releases.staging import Curator, files_of, halves
from tests.editing import command
from tests.scenes import corner_cameras

TYPED = '=../<b>"é" | [a](http://x.y) *b* & `c`; www.x.y'


@pytest.mark.generated
def test_public_archives_are_the_same_whatever_the_withheld_labels_are(labelled, curator, scene_folder, tmp_path):
    other = create_sequence(open_project("Elsewhere"), "walk", read_scene(scene_folder))
    header, *lines = (scene_folder / "truth.csv").read_text().splitlines()
    # Everyone leaves, and a dog of id 0 comes, far off Wildtrack's grid.
    lines = [line for line in lines if int(line.split(",")[0]) < 8]
    lines += [f"{frame},0,-3.9,1,0,0.9,0.3,0.5,0,dog,1" for frame in range(8, 16)]
    (tmp_path / "other.csv").write_text("\n".join([header, *lines]))
    (tmp_path / "frames.txt").write_text("\n".join(map(str, range(16))))
    command("import_labels", "walk", tmp_path / "other.csv", "--project", "Elsewhere", "--classes", "add")
    curators = [curator, Curator(other)]
    for each in curators:
        command("import_detections", "walk", scene_folder / "detections.csv", "--project", each.sequence.project.name)
    releases = [each.freeze(splits=halves(each.sequence, withheld=True)) for each in curators]
    # A ReID archive has the crops of the withheld people, which is its point.
    choices = [{"format": name} for name, each in FORMATS.items() if not each.needs_pictures]
    choices += [{"format": name, "tight_boxes": True} for name in ("native", "yolo", "kitti")]
    for options in [*choices, {"format": "csv", "pictures": True, "blur_heads": True}]:
        ours, theirs = (each.export(release, **options) for each, release in zip(curators, releases, strict=True))
        assert files_of(ours[0]) == files_of(theirs[0]), options
        assert ours[1] != theirs[1]
    public, withheld = map(files_of, ours)
    assert len(withheld["test/tracks.csv"].splitlines()) == 25
    assert "test/frames/C1/00000008.jpg" in public
    assert not [name for name in withheld if name.endswith(".jpg") or name.startswith("train")]


def test_the_command_writes_withheld_labels_beside_the_public_folder(labelled, tmp_path):
    command("make_release", "v1", "walk", "--split", "train=50%", "test=50%", "--withhold", "test")
    (tmp_path / "v1/.unfinished-by-a-kill").mkdir(parents=True)
    assert "do not publish" in command("export_release", "v1", "--format", "mot", "--out", tmp_path / "v1")
    labels = {path.relative_to(tmp_path).parts[:2] for path in tmp_path.rglob("gt.txt")}
    assert labels == {("v1", "walk-train"), ("v1-withheld", "walk-test")}
    assert not list(tmp_path.rglob(".unfinished*"))
    # All three are in both, which the card can neither tell nor deny.
    assert "more than one split" not in (tmp_path / "v1/README.md").read_text()


def test_typed_names_stay_text_in_file_names_headers_charts_and_the_card(labelled, curator):
    Sequence.objects.update(name=TYPED)
    card = {"description": f"# {TYPED}\n\n1. one\n===\n\n- two\n\n    three", "authors": TYPED, "licence": TYPED}
    release = curator.freeze(TYPED, card=card)
    files = files_of(curator.export(release, format="mot")[0])
    assert all(re.fullmatch(r"(\w[\w.-]*/)*\w[\w.-]*", name, re.ASCII) for name in files)
    response = curator.http.get(curator.read(release, "jobs/")[0]["download"])
    assert re.fullmatch(r'attachment; filename="[\w-]+-mot\.zip"', response["Content-Disposition"], re.ASCII)
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(files['README.md'].decode())}</p>")
    assert not [each for each in page.iter() if each.tag in ("a", "b", "em", "code", "ol", "pre")]
    assert [each.text for each in page.iter("h1")] == [TYPED]
    assert [each.text for each in page.findall("p")[:4]] == [f"# {TYPED}", "1. one ===", "- two", "three"]
    assert [each.text for each in page.find("table").iter("td")][:4] == [TYPED, TYPED, "4 s", "4"]
    for picture in page.iter("img"):
        assert ElementTree.fromstring(files[picture.get("src")]).tag.endswith("svg")


def leftovers(sequence):
    """Whatever a job may have written."""
    folders = [settings.HOME / "jobs", sequence.folder]
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("ending", ["failed", "cancelled", "killed", "killed and cancelled"])
@pytest.mark.parametrize("named", [True, False])
def test_an_export_that_stops_while_packing_leaves_nothing(labelled, curator, monkeypatch, ending, named):
    # Other tests share the data folder, and may have left files of their own jobs.
    jobs.clear_leftovers()
    started = curator.start(curator.freeze(), format="csv") if named else curator.post("exports/", {"format": "csv"})
    job, before, copy = Job.objects.get(pk=started.json()["id"]), leftovers(labelled), exporting.shutil.copyfileobj

    def stop(*arguments):
        copy(*arguments)
        if ending == "cancelled":
            return jobs.cancel(job)
        raise OSError("No space left on device") if ending == "failed" else SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(exporting.shutil, "copyfileobj", stop)
        if ending.startswith("killed"):
            # Nothing catches it, so that nothing is tidied, as when the process dies.
            with pytest.raises(SystemExit):
                run_job(job.pk)
            assert list(job.scratch.rglob("*.zip"))
        else:
            run_job(job.pk)
    assert (Export.objects.count(), labelled.releases.count()) == (0, named)
    assert curator.http.get(f"/api/jobs/{job.pk}/download/").status_code == 404
    if ending == "killed":
        Job.objects.update(heartbeat=timezone.now() - timedelta(hours=1))
        jobs.revive()
        run_job(job.pk)
        archive = b"".join(curator.http.get(f"/api/jobs/{job.pk}/download/").streaming_content)
        assert len(files_of(archive)["all/tracks.csv"].splitlines()) == 49
        assert (labelled.releases.count(), job.scratch.exists()) == (1, False)
        return
    if ending == "killed and cancelled":
        jobs.cancel(job)
        jobs.clear_leftovers()
    assert leftovers(labelled) == before


def test_deleting_an_export_frees_its_files_and_keeps_the_release(labelled, curator):
    release = curator.freeze()
    archives = curator.export(release, format="csv")
    folder = (export := release.exports.get()).folder
    assert curator.http.delete(f"/api/releases/{release.pk}/exports/{export.pk}/").status_code == 204
    assert (folder.exists(), curator.read(release, "jobs/")[0]["download"]) == (False, None)
    assert curator.export(release, format="csv") == archives


def test_boxes_are_counted_as_the_mot_export_has_them_and_the_map_is_the_cameras_own(labelled, curator):
    curator.draw({0: 5.5, 15: -5.5}, y=-6)
    files = files_of(curator.export(curator.freeze(), format="mot")[0])
    statistics = json.loads(files["statistics/statistics.json"])
    (walk,) = statistics["sequences"]
    lines = [len(files[f"walk-all/C{camera}/gt/gt.txt"].splitlines()) for camera in range(1, 5)]
    assert [camera["boxes"] for camera in walk["cameras"]] == lines
    assert min(lines) < 64, "somebody leaves a view"
    assert statistics["track_lengths"][-1] == {"first": 16, "last": 16, "value": 4, "split": ""}
    coverage = walk["coverage"]
    assert coverage["area_m2"] == pytest.approx(64, rel=0.02)
    waists = np.c_[np.random.default_rng(0).uniform(-4, 4, (20_000, 2)), np.full(20_000, 0.875)]
    cameras = corner_cameras()
    seen_by = sum(camera.in_picture(camera.project(waists)[0]) for camera in cameras)
    assert coverage["shares"] == pytest.approx(np.bincount(seen_by) / len(waists), abs=0.02)


def test_wildtrack_has_313_people_at_9518_positions_and_41_at_952_in_its_last_tenth(db, shared):
    command("import_sequence", shared / "data/wildtrack", "--name", "wildtrack")
    curator = Curator(Sequence.objects.get())
    release = curator.freeze(splits=[{"name": "train", "share": 90}, {"name": "test", "share": 10}])
    statistics, test = curator.read(release, "statistics/"), curator.read(release)["parts"][1]
    assert (statistics["people"], statistics["cuboids"], statistics["frames"]) == (313, 9518, 400)
    assert (test["first"], test["last"], test["people"], test["cuboids"]) == (1800, 1995, 41, 952)
    row = {cell["name"]: cell["value"] for cell in statistics["row"]}
    assert [row[name] for name in ("Duration", "Cams", "Overlap", "Resolution", "FPS")] == [
        *("3.3 min", "7", "Yes", "1920 x 1080", "2")
    ]
    files = files_of(curator.export(release, format="csv")[0])
    assert b"313 people at 9,518 positions" in files["README.md"]
    lengths = [line.split(b",") for line in files["statistics/track-lengths.csv"].splitlines() if b",test," in line]
    assert (len(lengths), sum(int(frames) for *_, frames in lengths)) == (41, 952)
