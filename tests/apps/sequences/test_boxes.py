"""Stored 2D boxes: read by range for the editor, and exported as CSV."""

import csv
import shutil

import numpy as np
import pytest

from annotator.apps.sequences import selectors, services
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Detections
from calibration.errors import InputError
from tests.editing import Editor, command

HEADER = "frame,camera,left,top,width,height,score\n"
BARE = ("--uncalibrated", "--fps", 4)


@pytest.fixture
def imported(tmp_path):
    def from_rows(name, *rows, into="walk"):
        (tmp_path / "boxes.csv").write_text(HEADER + "\n".join(rows))
        command("import_detections", into, tmp_path / "boxes.csv", "--name", name)
        return Sequence.objects.get(name=into).detection_sets.get(name=name, imported=True)

    return from_rows


def detected(sequence, frames, searched, name="detr"):
    """One box in the first camera's pictures of those numbers, with every digit that a network gives."""
    found, count = sequence.detection_sets.create(name=name, imported=False), len(frames)
    values = np.random.default_rng(0).uniform(0.1, 1, (count, 5))
    boxes = Detections(np.array(frames, np.int64), np.zeros(count, np.int64), 100 * values[:, :4], values[:, 4])
    services.add_detections(found, boxes, np.array([(0, frame) for frame in searched]))
    return found


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


def test_each_frame_has_the_boxes_of_the_first_set_with_some_there(sequence, member, imported):
    own = detected(sequence, [2, 4, 9], searched=[2, 4, 6, 9])
    yolo = imported("yolo", "4,C2,10,20,30,40,0.5", "4,C4,1,2,3,4,0.25")
    editor = member("annotator")
    answer = editor.get("detections/", first=1, last=8)
    assert [(each["name"], each["imported"]) for each in answer["sets"]] == [("yolo", True), ("detr", False)]
    assert answer["sets"] == editor.get("detection-sets/")
    frames = [(each["frame"], each["detection_set"], len(each["boxes"])) for each in answer["frames"]]
    assert frames == [(2, own.pk, 1), (4, yolo.pk, 2), (6, own.pk, 0)]
    assert answer["frames"][1]["boxes"] == [[1, 10, 20, 30, 40, 0.5], [3, 1, 2, 3, 4, 0.25]]
    (chosen,) = editor.get("detections/", first=4, last=4, detection_set=own.pk)["frames"]
    assert (chosen["detection_set"], len(chosen["boxes"])) == (own.pk, 1)


def test_a_box_is_shown_with_its_picture_and_exported_under_that_pictures_number(sequence, member, imported, tmp_path):
    imported("yolo", "3,C2,10,20,30,40,0.5")
    services.set_offsets(sequence, {"C2": 0.5})
    assert [each["frame"] for each in member().get("detections/", first=0, last=15)["frames"]] == [5]
    command("export_detections", "walk", "--out", tmp_path / "out.csv")
    assert rows_of(tmp_path / "out.csv") == [["3", "C2", "10.0", "20.0", "30.0", "40.0", "0.5", "person"]]


def test_a_box_keeps_its_label_in_the_api_and_in_an_export(sequence, member, tmp_path):
    command("add_class", "car", "--project", "Lab")
    (tmp_path / "boxes.csv").write_text("frame,camera,left,top,width,height,class\n3,C2,1,2,3,4,car\n3,C2,5,6,7,8,\n")
    command("import_detections", "walk", tmp_path / "boxes.csv")
    assert member().get("detections/", first=3, last=3)["frames"][0]["labels"] == ["car", "person"]
    command("export_detections", "walk", "--out", tmp_path / "out.csv")
    assert [row[-1] for row in rows_of(tmp_path / "out.csv")] == ["car", "person"]


def test_ranges_that_are_empty_or_too_long_and_sets_that_are_unknown(sequence, member, monkeypatch):
    editor = member()
    assert editor.get("detections/", first=0, last=15) == {"sets": [], "frames": []}
    detected(sequence, [3], searched=[3])
    assert editor.get("detections/", first=90, last=99)["frames"] == []
    assert editor.get("detections/", first=9, last=1)["frames"] == []
    for route in (f"detections/?first=0&last=1&detection_set={10**30}", "detection-sets/999/csv/"):
        assert editor.http.get(editor.url + route).status_code == 404
    monkeypatch.setattr(selectors, "MOST_FRAMES_OF_BOXES", 10)
    assert "at most 10 frames" in editor.http.get(editor.url + "detections/?first=0&last=10").json()["detail"]


def test_an_export_is_streamed_in_parts_and_imported_again_unchanged(sequence, member, monkeypatch, tmp_path):
    monkeypatch.setattr(selectors, "_PICTURES_PER_PART", 5)
    found, out = detected(sequence, range(16), searched=range(16), name="facebook/detr"), tmp_path / "again.csv"
    assert "Wrote 16 boxes of the set facebook/detr" in command("export_detections", "walk", "--out", out)
    editor = member("curator")
    response = editor.http.get(f"{editor.url}detection-sets/{found.pk}/csv/")
    assert response["Content-Disposition"] == 'attachment; filename="walk-facebook_detr-boxes.csv"'
    parts = list(response.streaming_content)
    assert ([part.count(b"\n") for part in parts], b"".join(parts)) == ([1, 5, 5, 5, 1], out.read_bytes())
    command("import_detections", "walk", out)
    again = sequence.detection_sets.get(name="again").store.read().columns()
    np.testing.assert_equal(again, found.store.read().columns())


def test_the_command_chooses_a_set_or_says_which_there_are(sequence, imported, tmp_path):
    def export(*options, out=tmp_path / "out.csv"):
        return command("export_detections", "walk", "--out", out, *options)

    with pytest.raises(InputError, match="walk has no boxes yet"):
        export()
    imported("yolo", "4,C2,10,20,30,40,0.5")
    with pytest.raises(InputError, match="walk has no detected boxes yet"):
        export("--detector")
    detected(sequence, [1, 2], searched=[1, 2])
    assert "1 box of the set yolo" in export()
    assert "Other sets, for --name: detr." in export()
    assert "2 boxes of the set detr" in export("--detector") == export("--name", "detr")
    with pytest.raises(InputError, match=r"no set of boxes named yolo2 \(its sets: yolo, detr\)"):
        export("--name", "yolo2")
    with pytest.raises(InputError, match="this is a folder"):
        export(out=tmp_path)


def test_an_uncalibrated_sequence_exports_its_boxes(db, scene_folder, imported, tmp_path):
    command("import_sequence", shutil.copytree(scene_folder / "frames", tmp_path / "bare"), "--name", "bare", *BARE)
    found = imported("yolo", "4,C2,10,20,30,40,0.5", into="bare")
    editor = Editor(found.sequence, "curator")
    assert b"4,C2,10.0" in b"".join(editor.http.get(f"{editor.url}detection-sets/{found.pk}/csv/").streaming_content)
