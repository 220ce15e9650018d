import uuid

import numpy as np
import pytest

from annotator.apps.calibrations.selectors import cameras_of
from annotator.apps.sequences.services import add_calibration, set_offsets
from calibration.readers import cameras_json
from tests.apps.calibrations.staging import nudged
from tests.editing import xs


def refit(editor, version):
    return editor.post("calibrating/refit/", {"id": uuid.uuid4(), "calibration": version})


def test_the_slide_is_shown_first_and_the_refit_follows_the_cameras_and_can_be_undone(sequence, member):
    editor = member("curator")
    editor.draw({0: -1, 4: 1})
    editor.do("describe", identity=editor.draw({0: 2}), locked=True)
    before, old, new = xs(sequence), cameras_of(sequence), nudged(sequence)
    slide = editor.post("calibrating/slide/", {"cameras": cameras_json.to_records(new)}).json()
    feet = [[-1, 0, 0], [1, 0, 0], [2, 0, 0]]
    assert (slide["keyframes"], slide["median_m"]) == (3, pytest.approx(0.3))
    assert slide["cameras"][0]["most_px"] == pytest.approx(
        np.linalg.norm(new[0].project(feet)[0] - old[0].project(feet)[0], axis=1).max()
    )
    add_calibration(sequence, new)
    assert refit(editor, 1).status_code == 409
    assert xs(sequence) == before

    assert refit(editor, 2).status_code == 204
    assert xs(sequence) == {
        number: pytest.approx({frame: x + 0.3 for frame, x in track.items()}) for number, track in before.items()
    }
    state = editor.get("calibrating/refit/")
    assert state["slide"]["keyframes"] == 0

    (operation,) = state["undoable"]
    editor.do("undo", target=operation)
    state = editor.get("calibrating/refit/")
    assert (xs(sequence), state["undoable"], state["slide"]["keyframes"]) == (before, [], 3)


def test_a_turned_world_turns_the_labels_each_from_its_own_version(sequence, member):
    editor, first = member("curator"), cameras_of(sequence)
    editor.draw({0: 1})
    add_calibration(sequence, nudged(sequence))
    editor.draw({0: 2.3})
    quarter = np.array([0, 0, np.pi / 2])
    add_calibration(sequence, [c.moved(quarter, [-c.centre[1], c.centre[0], c.centre[2]] - c.centre) for c in first])
    assert refit(editor, 3).status_code == 204
    cuboids = [track["segments"][0]["keyframes"][0]["cuboid"] for track in editor.tracks()]
    found = np.array(sorted([each["y"], each["x"], each["yaw"]] for each in cuboids))
    assert found == pytest.approx(np.array([[1, 0, np.pi / 2], [2, 0, np.pi / 2]]), abs=1e-5)


def test_new_clocks_or_going_back_leave_nothing_to_refit(sequence, member):
    editor, first = member("curator"), cameras_of(sequence)
    editor.draw({0: 1})
    add_calibration(sequence, nudged(sequence))
    add_calibration(sequence, first)
    set_offsets(sequence, {"C2": 0.25})
    assert editor.get("calibrating/refit/")["slide"]["keyframes"] == 0
    assert "No label" in refit(editor, 4).json()["detail"]
