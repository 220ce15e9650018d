import io
import uuid

import pytest
from PIL import Image

from tests.apps.calibrations.staging import BOARD_FOCAL_PX, NO_MARKS, board_video

POINT = {"id": 1, "kind": "floor", "pixels": {"C1": [10.0, 20.0]}, "heads": {}}
POINT |= dict.fromkeys(["world", "plan", "cloud", "height", "time"])


def put(editor, route, body):
    return editor.http.put(f"{editor.url}calibrating/{route}", body, format="json")


def save(editor, revision, **changes):
    return put(editor, "marks/", {"revision": revision, "marks": NO_MARKS | {"points": [POINT | changes]}})


def piece(editor, upload, size, offset, content):
    address = f"{editor.url}calibrating/uploads/{upload}/?size={size}&offset={offset}"
    return editor.http.put(address, content, content_type="application/octet-stream")


def send(editor, name, content):
    upload, half = uuid.uuid4(), len(content) // 2
    # The second piece is sent twice, as after a lost answer.
    for offset, part in ((0, content[:half]), (half, content[half:]), (half, content[half:])):
        assert piece(editor, upload, len(content), offset, part).status_code == 204
    return {"upload": upload, "name": name}


def test_marks_are_kept_and_a_stale_tab_cannot_overwrite_them(member):
    editor = member("curator")
    assert editor.get("calibrating/marks/")["marks"]["settings"]["C1"]["lens"] == "present"
    assert save(editor, 0).json() == save(editor, 0).json() == {"revision": 1}
    assert save(editor, 0, id=2).status_code == 409
    assert editor.get("calibrating/marks/")["marks"]["points"] == [POINT]


@pytest.mark.parametrize(
    "changes", [{"pixels": {"C9": [1, 1]}}, {"pixels": {"C1": [1]}}, {"world": ["nan", 0, 0]}, {"height": 175}]
)
def test_bad_marks_change_nothing(member, changes):
    editor = member("curator")
    assert save(editor, 0, **changes).status_code == 400
    assert editor.get("calibrating/marks/")["revision"] == 0


@pytest.mark.parametrize("model", ["opencv", "fisheye"])
def test_a_checkerboard_video_gives_the_lens_at_the_cameras_size(member, model):
    editor = member("curator")
    form = send(editor, "board.mp4", board_video(model == "fisheye")) | {"camera": "C1", "squares": [6, 5]}
    found = editor.post("calibrating/board/", form | {"model": model}).json()
    assert found["lens"]["K"][0][0] == pytest.approx(BOARD_FOCAL_PX * 320 / 480, rel=0.02)
    assert found["lens"]["dist"][0] == pytest.approx(0 if model == "fisheye" else -0.12, abs=0.05)
    setting = {"keep": False, "lens": "opencv", "like": None, "board": found["lens"]}
    assert editor.post("calibrating/solution/", NO_MARKS | {"settings": {"C1": setting}}).status_code == 200


@pytest.mark.parametrize(("tilt", "squares", "cause"), [(4, [9, 7], "Count its squares"), (0, [6, 5], "tilted")])
def test_a_board_that_cannot_give_a_lens_says_why(member, tilt, squares, cause):
    editor = member("curator")
    form = send(editor, "board.mp4", board_video(False, tilt)) | {"camera": "C1", "squares": squares, "model": "opencv"}
    assert cause in editor.post("calibrating/board/", form).json()["detail"]


def test_a_transparent_plan_is_shown_on_white(member):
    editor, plan = member("curator"), Image.new("RGBA", (32, 16))
    plan.paste("black", (0, 0, 16, 16))
    plan.save(content := io.BytesIO(), "PNG")
    assert put(editor, "plan/", send(editor, "plan.png", content.getvalue())).status_code == 204
    shown = Image.open(io.BytesIO(editor.http.get(f"{editor.url}calibrating/plan/").getvalue()))
    assert [shown.getpixel((x, 8)) for x in (4, 28)] == [(0, 0, 0), (255, 255, 255)]


def test_a_bad_file_is_named_without_the_servers_path_and_leaves_nothing(sequence, member):
    editor = member("curator")
    detail = put(editor, "plan/", send(editor, "plan.png", b"not a picture")).json()["detail"]
    assert detail == "plan.png: the picture is cut off or damaged"
    assert not [path for path in sequence.folder.rglob("*") if path.is_file()]
    assert piece(editor, uuid.uuid4(), 10, 5, b"gap").status_code == 400
    assert piece(editor, uuid.uuid4(), 2**60, 0, b"huge").status_code == 400
