"""Nothing comes back, or arrives late, in the coordinates that a refit has left behind."""

import uuid

import numpy as np
import pytest

from annotator.apps.sequences.services import add_calibration
from tests.apps.calibrations.staging import in_another_world
from tests.editing import cuboid


@pytest.fixture
def curator(member):
    return member("curator")


@pytest.fixture
def refit(sequence, curator):
    """Turns the world by a quarter and shifts it, so that (x, y) becomes (3 - y, x - 1). Returns the refit's id."""

    def make():
        add_calibration(sequence, in_another_world(sequence)[0])
        key = uuid.uuid4()
        assert curator.post("calibrating/refit/", {"id": key, "calibration": 2}).status_code == 204
        curator.refresh()
        return key

    curator.draw({0: -2})
    return make


def places(editor, person):
    (track,) = (each for each in editor.tracks() if each["id"] == person)
    keyframes = [key for segment in track["segments"] for key in segment["keyframes"]]
    return np.array([[key["cuboid"][name] for name in ("x", "y", "yaw")] for key in keyframes])


def turned(*xs):
    return pytest.approx(np.array([[3, x - 1, np.pi / 2] for x in xs]), abs=1e-4)


def test_a_restored_track_stands_in_the_new_world_and_undoing_the_refit_still_takes_it_back(curator, refit):
    person = curator.draw({0: 0, 8: 1})
    revision = curator.get("outline/")["revision"]
    curator.do("set_keyframe", identity=person, frame=8, cuboid=cuboid(2))
    key = refit()
    restoring = curator.do("restore", identity=person, revision=revision)
    assert places(curator, person) == turned(0, 1)
    assert curator.get("calibrating/refit/")["slide"]["keyframes"] == 0
    undo = curator.do("undo", target=restoring)
    assert places(curator, person) == turned(0, 2)
    curator.do("undo", target=undo)
    assert curator.post("calibrating/refit/undo/", {"refit": key}).status_code == 204
    assert places(curator, person)[0].tolist() == [0, 0, 0]


@pytest.mark.parametrize("way_back", ["undelete", "undo"])
@pytest.mark.parametrize(("deletion", "state"), [("delete_keyframe", 2), ("delete", 2), ("delete", 0)])
def test_somebody_deleted_before_the_refit_comes_back_in_the_new_world(
    sequence, curator, refit, way_back, deletion, state
):
    person = curator.draw({4: 1})
    sequence.segments.filter(identity__uuid=person).update(state=state)
    edit = curator.do(deletion, identity=person, **({"frame": 4} if deletion == "delete_keyframe" else {}))
    refit()
    curator.do(way_back, **({"target": edit} if way_back == "undo" else {"identity": person}))
    assert places(curator, person) == turned(1)


def test_a_redone_keyframe_stands_in_the_new_world(curator, refit):
    person = curator.draw({0: 0})
    undo = curator.do("undo", target=curator.do("set_keyframe", identity=person, frame=8, cuboid=cuboid(1)))
    refit()
    curator.do("undo", target=undo)
    assert places(curator, person) == turned(0, 1)


def test_after_the_refit_is_undone_a_keyframe_comes_back_as_it_was(curator, refit):
    person = curator.draw({4: 1})
    curator.do("delete_keyframe", identity=person, frame=4)
    assert curator.post("calibrating/refit/undo/", {"refit": refit()}).status_code == 204
    curator.do("undelete", identity=person)
    assert places(curator, person).tolist() == [[1, 0, 0]]


def test_edits_made_on_the_old_calibration_and_saved_after_the_refit_follow_it(curator, refit):
    moved, new = curator.draw({0: 0}), str(uuid.uuid4())
    refit()
    for kind, person, fields in [("set_keyframe", moved, {"x": 1}), ("create", new, cuboid(2))]:
        late = curator.operation(kind, identity=person, frame=0, cuboid=fields) | {"calibration": 1}
        assert curator.post("operations/", late).status_code == 200
    assert (places(curator, moved), places(curator, new)) == (turned(1), turned(2))
    stretch = {"identity": new, "keyframes": [[0, *cuboid(3).values()]]}
    late = curator.operation("set_stretches", stretches=[stretch], state="verified") | {"calibration": 1}
    assert (curator.post("operations/", late).status_code, places(curator, new)) == (200, turned(3))
