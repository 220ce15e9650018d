import io
import shutil

import pytest
from PIL import Image

from annotator.apps.sequences.models import Sequence
from calibration.errors import InputError
from tests.editing import Editor, command


def test_a_sequence_tells_its_frames_cameras_and_what_the_role_allows(member):
    detail = member("annotator").get("")
    assert detail["frames"] == {"numbers": list(range(16)), "times": [frame / 4 for frame in range(16)]}
    assert [camera["name"] for camera in detail["calibration"]["cameras"]] == ["C1", "C2", "C3", "C4"]
    assert (detail["can"], detail["region"], detail["has_pictures"]) == (["view", "edit"], [-4, -4, 4, 4], True)


def test_a_picture_is_scaled_down_but_never_up(member):
    editor = member()
    for query, size in (("", (320, 240)), ("?width=160", (160, 120)), ("?width=9999", (320, 240))):
        response = editor.http.get(f"{editor.url}pictures/1/3/{query}", headers={"Accept": "image/jpeg"})
        assert Image.open(io.BytesIO(response.content)).size == size
    for route in ("pictures/4/3/", "pictures/0/16/", f"pictures/0/{10**30}/"):
        assert editor.http.get(editor.url + route).status_code == 404


def test_a_new_clock_offset_changes_which_picture_shows_a_frame_and_nothing_else(member):
    editor = member()
    detail, picture = editor.get(""), editor.http.get(editor.url + "pictures/1/3/").content
    detail["calibration"]["cameras"][1]["time_offset"] = 0.5
    editor.post("calibrations/", detail["calibration"])
    assert editor.http.get(editor.url + "pictures/1/5/").content == picture
    assert editor.http.get(editor.url + "pictures/1/0/").status_code == 204
    assert editor.get("")["frames"] == detail["frames"]
    assert [each["cameras"][1]["time_offset"] for each in editor.get("calibrations/")] == [0, 0.5]


def test_a_recording_that_was_moved_away_is_named(db, scene_folder, tmp_path):
    command("import_sequence", shutil.copytree(scene_folder, tmp_path / "scene"), "--name", "moved")
    shutil.rmtree(tmp_path / "scene")
    editor = Editor(Sequence.objects.get(), "annotator")
    assert "C1/0.jpg: the picture is no longer there" in editor.http.get(editor.url + "pictures/0/0/").json()["detail"]


def test_names_that_are_taken_or_unknown_are_refused(sequence, scene_folder):
    with pytest.raises(InputError, match="already has a sequence named walk"):
        command("import_sequence", scene_folder, "--name", "walk", "--project", "Lab")
    with pytest.raises(InputError, match=r"no sequence named run \(the sequences: walk\)"):
        command("import_detections", "run", scene_folder / "detections.csv")
    command("import_sequence", scene_folder, "--name", "walk")
    with pytest.raises(InputError, match="say which with --project"):
        command("import_detections", "walk", scene_folder / "detections.csv")
    command("import_detections", "walk", scene_folder / "detections.csv", "--project", "Lab")
    with pytest.raises(InputError, match="already has a detection set named detections"):
        command("import_detections", "walk", scene_folder / "detections.csv", "--project", "Lab")
