"""Blurring the parts of the pictures in which the detector looked for nobody."""

import json

import numpy as np
import pytest

from annotator.apps.releases.frozen.blurring import blurred
from annotator.apps.releases.frozen.searched import SearchedParts, cells_searched
from annotator.apps.sequences.services import add_detections
from annotator.data.detection_store import WHOLE_PICTURE
from annotator.data.tables import Detections
from annotator.vision.detection.places import person_boxes, places_in
from calibration.camera import Camera
from calibration.region import Region
from tests.apps.releases.staging import files_of
from tests.apps.releases.test_pictures import CAMERA, chequered, is_sharp  # noqa: F401
from tests.editing import command
from tests.scenes import corner_cameras

MIDDLE = Region(-0.5, -0.5, 0.5, 0.5)
INSIDE, OUTSIDE = CAMERA.project([[0, 0, 1.6], [-3, 4, 1.6]])[0]


def search(sequence, frames, cameras=range(4), whole=False):
    """As a detector that finds nobody."""
    found = sequence.detection_sets.get_or_create(imported=False, name="detector")[0]
    areas = None if whole else [found.store.add_area(places_in(each, MIDDLE)) for each in corner_cameras()]
    pictures = np.array([(camera, frame) for camera in cameras for frame in frames])
    add_detections(found, Detections.empty(), pictures, areas)


def exported(curator, release=None):
    release = release or curator.freeze(include_undone=True)
    return files_of(curator.export(release, format="csv", pictures=True, blur_heads=True)[0])


def sharp_at(files, frame, camera="C1"):
    return [is_sharp(files[f"all/frames/{camera}/{frame:08d}.jpg"], pixel) for pixel in (INSIDE, OUTSIDE)]


@pytest.fixture
def drawn(curator, chequered):  # noqa: F811
    curator.draw({0: 3, 15: 3}, y=-1)
    return curator


def test_what_was_not_searched_is_blurred_until_whole_pictures_are(sequence, drawn, scene_folder):
    search(sequence, [0, 2, 4], cameras=[0, 1, 2])
    # Boxes that were exported and imported again no longer say where the detector looked.
    command("import_detections", "walk", scene_folder / "detections.csv")
    sequence.detection_sets.get(imported=True).store.forget(0, np.arange(1, 16))
    frozen = drawn.freeze(include_undone=True)
    search(sequence, range(16), whole=True)
    files = exported(drawn, frozen)
    assert [sharp_at(files, frame)[1] for frame in range(16)] == [False] * 16
    assert [sharp_at(files, frame)[0] for frame in (7, 8, 9, 15)] == [True, True, False, False]
    assert sharp_at(files, 2, "C4") == [False, False]
    notes = " ".join(json.loads(files["release.json"])["notes"])
    assert "100% of C4. To keep them sharp, run “annotator detect walk --whole-pictures”" in notes

    files = exported(drawn, drawn.freeze("again", include_undone=True))
    assert sharp_at(files, 15) == [True, True]
    assert b"--whole-pictures" not in files["release.json"]


def test_a_release_without_boxes_is_blurred_by_todays_search(sequence, drawn, tmp_path):
    command("export", "walk", "--format", "csv", "--out", tmp_path / "labels")
    search(sequence, range(16))
    assert sharp_at(exported(drawn, sequence.releases.get()), 5) == [True, False]


def test_a_skipped_picture_is_as_searched_as_both_of_its_neighbours():
    searched = {"time": np.array([0.0, 4, 8, 20]), "area": np.array([WHOLE_PICTURE, WHOLE_PICTURE, 7, WHOLE_PICTURE])}
    parts = SearchedParts(CAMERA, searched | {"set": np.zeros(4), "places-7": places_in(CAMERA, MIDDLE)})
    part = parts.at(8).mean()
    assert 0 < part < 0.5
    shares = {-2: 0, -1: 1, 2: 1, 4: 1, 4.1: part, 9: part, 10: 0, 18: 0, 19.5: 1, 22: 0}
    assert {time: parts.at(time).mean() for time in shares} == shares


def test_a_face_far_behind_a_searched_place_is_not_taken_for_searched():
    camera = Camera.looking_at("C", centre=(0, -5, 2), target=(0, 0, 1.2), size=(640, 480), focal=600, lens=CAMERA.lens)
    places = places_in(camera, Region(-0.5, -4, 0.5, 0.5))
    near, far = camera.project([[0, 0, 1.4], [0, 8, 1.2]])[0]
    left, top, right, bottom = person_boxes(camera, np.zeros((1, 3)))[0]
    assert left < far[0] < right
    assert top < far[1] < bottom
    cells = cells_searched(camera, places)
    assert [cells[int(y / 10), int(x / 10)] for x, y in (near, far)] == [True, False]


def test_an_unsearched_face_that_fills_the_picture_loses_its_features():
    face = np.full((480, 640, 3), 200, np.uint8)
    face[120:200, 160:260] = face[120:200, 380:480] = face[340:390, 220:420] = 0
    result = blurred(face, np.empty((0, 4)), np.zeros((48, 64), bool)).astype(int)
    assert max(np.abs(result[:, 40:] - result[:, :-40]).max(), np.abs(result[40:] - result[:-40]).max()) < 20
