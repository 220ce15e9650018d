"""A release's pictures stay in the recordings, which may change, and may have gaps."""

import csv
import json
import os
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from django.db import connection

from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from annotator.apps.releases.freezing import freeze
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from calibration.errors import InputError
from tests.apps.backups.upgrade_fixture import FIXTURES
from tests.apps.releases.staging import Curator
from tests.editing import command
from tests.formats.releasing import contents
from tests.installation import Installation
from tests.scenes import write_scene

FRAMES = 6


def imported(project, folder):
    sequence = create_sequence(project, "own", read_scene(folder))
    command("import_labels", "own", folder / "truth.csv")
    return sequence


def overwrite(path):
    """With one bit of difference, and the same size and time."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[-40] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def export(out, *options):
    return command("export_release", "v1", "--format", "csv", "--out", out, *options)


@pytest.fixture
def scene(tmp_path):
    write_scene(tmp_path / "scene", FRAMES)
    return tmp_path / "scene"


@pytest.mark.parametrize("name", ["frames/C2/3.jpg", "C2.mp4"])
def test_a_file_that_was_overwritten_since_freezing_is_refused_by_name(sequence, tmp_path, name):
    write_scene(scene := tmp_path / "scene", FRAMES, videos=name.endswith("mp4"))
    curator = Curator(imported(sequence.project, scene))
    release, original = curator.freeze(), (scene / name).read_bytes()
    export(tmp_path / "before", "--pictures")
    overwrite(scene / name)
    cause = f"file {(scene / name).name} (camera C2 of own) has changed"
    for route, options in (
        ("exports/", {"format": "mot", "pictures": True}),
        ("exports/", {"format": "market1501"}),
        ("videos/", {"part": 0}),
    ):
        run_job(started := curator.start(release, route, **options).json()["id"])
        job = Job.objects.get(pk=started)
        assert (job.state, cause in job.message, str(tmp_path) in job.message) == ("failed", True, False)
    with pytest.raises(InputError, match="has changed since the release was frozen"):
        export(tmp_path / "changed", "--pictures")
    assert not (tmp_path / "changed").exists()
    export(tmp_path / "labels")
    (scene / name).write_bytes(original)
    export(tmp_path / "after", "--pictures")
    assert contents(tmp_path / "after") == contents(tmp_path / "before")


def test_a_picture_that_is_overwritten_during_the_export_is_refused(sequence, scene, tmp_path, monkeypatch):
    Curator(imported(sequence.project, scene)).freeze()
    monkeypatch.setattr("annotator.apps.releases.frozen.exporting.write_card", lambda *_, **__: overwrite(late))
    late = scene / "frames/C4/5.jpg"
    with pytest.raises(InputError, match=r"5\.jpg \(camera C4"):
        export(tmp_path / "out", "--pictures")


def test_a_missing_picture_stops_neither_freezing_nor_the_labels(sequence, scene, tmp_path):
    own, path = imported(sequence.project, scene), scene / "frames/C1/2.jpg"
    path.rename(tmp_path / "away.jpg")
    Curator(own).freeze()
    export(tmp_path / "labels")
    with pytest.raises(InputError, match=r"2\.jpg .*is no longer there"):
        export(tmp_path / "out", "--pictures")
    shutil.copy(scene / "frames/C1/0.jpg", path)
    with pytest.raises(InputError, match=r"2\.jpg .*could not be read when the release was frozen"):
        export(tmp_path / "out", "--pictures")


def test_a_release_without_checksums_exports_blurred_pictures_and_says_that_they_are_unchecked(tmp_path):
    shutil.unpack_archive(FIXTURES / "0.2.0.zip", tmp_path / "home")
    options = ("--format", "mot", "--pictures", "--blur-heads", "--out", tmp_path / "out")
    assert "has no checksums" in Installation(tmp_path / "home").command("export_release", "v2", *options)
    assert len(list(tmp_path.glob("out/*/*/img1/*.jpg"))) == 4 * 8


@pytest.fixture
def read_files(monkeypatch):
    """The names of the files that get read for their checksums, as if all were long and none were new."""
    from annotator.apps.releases.frozen import checksums, pictures

    names, read = [], checksums._read
    monkeypatch.setattr(checksums, "_SETTLED_NS", 0)
    monkeypatch.setattr(pictures, "_QUICKLY_READ_BYTES", 0)
    monkeypatch.setattr(checksums, "_read", lambda path, *more: names.append(path[-8:]) or read(path, *more))
    return names


def test_each_file_is_read_once_until_it_is_written_to(sequence, scene, tmp_path, read_files):
    curator = Curator(imported(sequence.project, scene))
    curator.freeze(), curator.freeze("v2"), export(tmp_path / "out", "--pictures")
    assert len(read_files) == len(set(read_files)) == 4 * FRAMES
    overwrite(scene / "frames/C3/1.jpg")
    with pytest.raises(InputError, match="has changed"):
        export(tmp_path / "again", "--pictures")
    assert read_files[4 * FRAMES :] == ["C3/1.jpg"]


def test_an_export_of_labels_alone_knows_long_recordings_without_reading_them(sequence, scene, tmp_path, read_files):
    imported(sequence.project, scene)
    command("export", "own", "--format", "csv", "--out", tmp_path / "labels")
    again = ("export_release", "own, export 1", "--format", "csv", "--pictures", "--out")
    command(*again, tmp_path / "same")
    overwrite(scene / "frames/C1/4.jpg")
    with pytest.raises(InputError, match=r"4\.jpg .* was written to"):
        command(*again, tmp_path / "other")
    assert read_files == []


def test_an_export_of_labels_alone_takes_the_checksums_that_are_known(sequence, scene, tmp_path, read_files):
    Curator(imported(sequence.project, scene)).freeze()
    os.utime(scene / "frames/C1/0.jpg")
    command("export", "own", "--format", "csv", "--out", tmp_path / "labels")
    os.utime(scene / "frames/C1/4.jpg")
    command("export_release", "own, export 1", "--format", "csv", "--pictures", "--out", tmp_path / "same")
    assert read_files[4 * FRAMES :] == ["C1/4.jpg"]


@pytest.mark.django_db(transaction=True)
def test_recordings_are_read_outside_any_transaction(labelled, tmp_path):
    inside = set()

    def watch(stage, fraction):
        if stage == "Checking the recordings":
            raw = connection.connection
            inside.add(raw.in_transaction if connection.vendor == "sqlite" else bool(raw.info.transaction_status))

    freeze(labelled.project, "v1", ReleasePlan(sequences=[labelled.pk]), tmp_path, watch)
    assert inside == {False}


@pytest.fixture
def gappy(sequence, scene):
    """C2 lacks frames 2 and 3, and C4 all of the second half."""
    for name in ("C2/2", "C2/3", "C4/3", "C4/4", "C4/5"):
        (scene / f"frames/{name}.jpg").unlink()
    return imported(sequence.project, scene)


def test_a_mot_sequence_counts_and_labels_only_the_pictures_that_its_camera_has(gappy, tmp_path):
    splits = ("--split", "train=0-2", "test=3-5", "--withhold", "test")
    command("make_release", "v1", "own", *splits)
    said = command("export_release", "v1", "--format", "mot", "--pictures", "--out", out := tmp_path / "out")
    command("export", "own", "--format", "mot", "--out", tmp_path / "whole")
    assert "seqLength=2\n" in (out / "own-test/C2/seqinfo.ini").read_text()
    assert sorted(contents(out / "own-test/C2/img1")) == ["000001.jpg", "000002.jpg"]
    key = csv.DictReader((out / "own-test/C2/frames.csv").read_text().splitlines())
    assert [(row["mot_frame"], row["frame"]) for row in key] == [("1", "4"), ("2", "5")]
    truth = np.loadtxt(tmp_path / "out-withheld/own-test/C2/gt/gt.txt", delimiter=",")
    whole = np.loadtxt(tmp_path / "whole/own-all/C2/gt/gt.txt", delimiter=",")
    assert truth.tolist() == (whole[whole[:, 0] >= 5] - np.eye(9)[0] * 4).tolist()
    assert (out / "seqmaps/own-test.txt").read_text().split() == ["name", "C1", "C2", "C3"]
    assert "lack pictures: C2 in 2, C4 in 3 of the 6 frames" in said


def document(path):
    return json.loads(path.read_text())


def native_boxes(out):
    with np.load(out / "sequences/own/splits/all/labels/000000.npz") as block:
        return block["frame"][block["box_row"][block["box_camera"] == 1]].tolist()


# The frames in which the second camera has boxes.
BOXED = {
    "native": native_boxes,
    "wildtrack": lambda out: [
        int(path.stem)
        for path in (out / "all/annotations_positions").iterdir()
        if any(person["views"][1]["xmax"] != -1 for person in document(path))
    ],
    "aicity2024": lambda out: [row[2] for row in np.loadtxt(out / "all/scene_001/ground_truth.txt") if row[0] == 2],
    "aicity2025": lambda out: [
        int(frame)
        for frame, people in document(out / "all/own/ground_truth.json").items()
        if any("Camera_0001" in person["2d bounding box visible"] for person in people)
    ],
    "cvat": lambda out: [
        int(box.get("frame"))
        for box in ElementTree.parse(out / "all/C2/annotations.xml").findall("*/box[@outside='0']")
    ],
    "multicam-gt": lambda out: [
        frame["frame_id"]
        for frame in document(out / "all/annotations.json")["frames"]
        if any("cam_1" in person["projections_2d"] for person in frame["annotations"])
    ],
    "openlabel": lambda out: [
        int(number)
        for number, frame in document(out / "all/openlabel.json")["openlabel"]["frames"].items()
        for person in frame["objects"].values()
        if any(box["name"] == "C2" for box in person["object_data"]["bbox"])
    ],
}


@pytest.mark.parametrize("name", BOXED)
def test_a_camera_has_no_boxes_where_it_has_no_picture(gappy, tmp_path, name):
    said = command("export", "own", "--format", name, "--pictures", "--out", tmp_path / "out")
    assert set(BOXED[name](tmp_path / "out")) == {0, 1, 4, 5}
    assert "A camera has no boxes where it has no picture" in said
