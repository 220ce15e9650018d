from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.data.tables import Instants
from annotator.formats import detections_csv
from annotator.formats.recordings import read_picture
from annotator.vision.costs import GENERAL_TILING
from annotator.vision.detection.boxes import corners_of, matches, share_inside, sizes
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.detection.mosaic import find_in_mosaics
from annotator.vision.detection.places import covers, on_places, person_boxes, places_in
from annotator.vision.detection.second_look import SecondLook
from annotator.vision.detection.site.agreement import compare
from annotator.vision.detection.tiles import tiles_over
from calibration.camera import Camera
from calibration.region import Region
from tests.plugins.colours import ColourDetector
from tests.scenes import COLOURS, FPS, LENS, REGION, corner_cameras

CAMERA = corner_cameras((1280, 960))[0]
PLACES = places_in(CAMERA, REGION)
SEEDS = st.integers(0, 10**6)


def boxes_at(*feet):
    return person_boxes(CAMERA, np.array([[x, y, 0.0] for x, y in feet]).reshape(-1, 3)).round()


def picture_of(boxes, light=100):
    picture = np.full((CAMERA.height, CAMERA.width, 3), light, np.uint8)
    for (left, top, right, bottom), colour in zip(boxes.astype(int), COLOURS, strict=False):
        picture[top:bottom, left:right] = colour
    return picture


def searched(pictures, detector=None):
    """For each picture its boxes, and how many pixels the detector got."""
    detector, results = detector or ColourDetector(), []
    for _, _, found in ClipSearch(detector, None, [PLACES])(enumerate({0: each} for each in pictures)):
        results.append((found.corners, detector.pixels))
        detector.pixels = 0
    return results


def same_people(found, expected):
    return len(found) == len(expected) and (matches(expected, found, 0.8) >= 0).all()


def test_every_person_in_the_region_is_on_a_place_and_one_far_outside_is_not():
    inside = boxes_at(*np.random.default_rng(0).uniform(-3, 4, (200, 2)))
    assert on_places(inside, PLACES).all()
    assert not on_places(boxes_at((12, 14)), PLACES).any()
    assert covers(PLACES, places_in(CAMERA, Region(-1, -1, 1, 1)))
    assert not covers(places_in(CAMERA, Region(-1, -1, 1, 1)), PLACES)


def test_a_camera_that_looks_away_from_the_region_has_no_places():
    away = Camera.looking_at("away", centre=(-8, -8, 4), target=(-16, -16, 0), size=(640, 480), focal=640, lens=LENS)
    assert len(places_in(away, None)) > len(places_in(away, REGION)) == 0


@given(SEEDS)
def test_each_wanted_box_lies_whole_in_a_tile_and_the_tiles_keep_their_limits(seed):
    rng = np.random.default_rng(seed)
    height = rng.uniform(20, 900, rng.integers(1, 60))
    wanted = corners_of(np.c_[rng.uniform(0, 3000, (len(height), 2)), height / 3, height])
    tiles = tiles_over(wanted, height, GENERAL_TILING)
    assert share_inside(wanted, tiles.corners).max(axis=1) == pytest.approx(1)
    assert tiles.pixels.sum() <= GENERAL_TILING.most_px * 1.001
    assert (sizes(tiles.corners).max(axis=1) * tiles.scale).max() <= GENERAL_TILING.longest_side_px * 1.001


def test_a_near_and_a_far_person_reach_the_detector_at_one_size():
    height = np.array([80.0, 640.0])
    tiles = tiles_over(corners_of(np.c_[[0, 900], [0, 300], height / 3, height]), height, GENERAL_TILING)
    assert sorted(tiles.scale) == pytest.approx(sorted(GENERAL_TILING.person_px / height))


@given(SEEDS, st.booleans())
def test_each_crop_of_a_mosaic_gets_its_own_boxes_back(seed, same_size):
    rng, crops, expected = np.random.default_rng(seed), [], []
    for width, height in rng.integers(30, 200, (rng.integers(1, 12), 2)):
        left, top = rng.integers([width - 20, height - 20])
        crops.append(np.zeros((height, width, 3), np.uint8))
        crops[-1][top : top + 20, left : left + 20] = COLOURS[0]
        expected.append([[left, top, left + 20, top + 20]])
    found = find_in_mosaics(crops, ColourDetector().find, (64, 64), (320, 320), same_size=same_size)
    assert [each.corners.tolist() for each in found] == expected


def test_someone_who_stands_still_stays_found_at_no_cost_until_they_leave():
    both, one = boxes_at((0, 0), (3, -1)), boxes_at((0, 0))
    results = searched([picture_of(both)] * 300 + [picture_of(one)])
    assert all(same_people(found, both) for found, _ in results[:-1])
    assert {pixels for _, pixels in results[1:-1]} == {0}
    assert same_people(results[-1][0], one)


@pytest.mark.parametrize("lights", [[100, 170, 170, 60], range(60, 180, 2)], ids=["switched", "dawn"])
def test_a_changing_light_loses_nobody(lights):
    people = boxes_at((0, 0), (3, -1), (-2, 2))
    assert all(same_people(found, people) for found, _ in searched(picture_of(people, each) for each in lights))


@pytest.mark.parametrize("step_m", [0.01, 0.4])
def test_a_walker_has_one_box_wherever_the_tiles_meet_and_costs_a_part_of_the_picture(step_m):
    path = [boxes_at((-3, 3), (x, -1)) for x in np.arange(-2, 3.5, step_m)[:60]]
    small_tiles = ColourDetector(replace(ColourDetector().tiling, longest_side_px=150))
    results = searched(map(picture_of, path), small_tiles)
    assert all(same_people(found, people) for (found, _), people in zip(results, path, strict=True))
    assert max(pixels for _, pixels in results[1:]) < results[0][1] / 5


def test_two_detectors_agree_unless_one_misses_the_people_who_moved():
    before, now = picture_of(boxes_at()), picture_of(boxes_at((0, 0), (3, -1), (-2, 2), (3, 3)))
    good, blind = ClipSearch(ColourDetector(), None, [PLACES]), ClipSearch(ColourDetector(), None, [PLACES])
    assert compare((good, blind), 0, before, now)["person"].share == 1
    blind.tiled.colours = COLOURS[:1]
    assert not compare((good, blind), 0, before, now)["person"].is_good


@pytest.mark.parametrize("there", [True, False])
def test_a_second_look_finds_whom_the_other_views_imply_only_if_the_picture_shows_them(scene_folder, tracker, there):
    cameras = corner_cameras()
    known = detections_csv.read(scene_folder / "detections.csv", [each.name for each in cameras])
    in_picture = np.flatnonzero((known.camera == 1) & (known.frame == 2))
    lacking = known[np.arange(len(known)) != in_picture[0]]
    solution = tracker.solve(cameras, Instants(np.arange(16), np.arange(16) / FPS), lacking)
    look, picture = (
        SecondLook(cameras, REGION, lacking, solution.candidates),
        read_picture(scene_folder / "frames/C2/2.jpg"),
    )
    assert look.needs(1, 2)
    assert not look.needs(0, 2)
    found = [each.corners for *_, each in look(ColourDetector(), [(2, {1: picture if there else 0 * picture})])]
    assert [same_people(each, corners_of(known.box[in_picture])) for each in found] == [True] * there
