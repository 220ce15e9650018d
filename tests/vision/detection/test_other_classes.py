from dataclasses import replace

import numpy as np
import pytest

from annotator.data.classes import PRESETS
from annotator.vision.detection.boxes import Found, matches
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.detection.places import object_places_in, places_in
from annotator.vision.detection.site.agreement import compare, passes
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.region import Region
from tests.plugins.colours import ColourDetector
from tests.scenes import COLOURS, LENS

CAMERA = Camera.looking_at("road", centre=(0, -25, 8), target=(0, 0, 0), size=(960, 400), focal=600, lens=LENS)
ROAD = Region(-16, -4, 16, 4)
COLOUR_OF = dict(zip(("person", "car", "bus", "bicycle"), COLOURS, strict=True))
PLACES = places_in(CAMERA, ROAD)
OTHERS = {name: object_places_in(CAMERA, ROAD, PRESETS[name]) for name in ("car", "bus", "bicycle")}


def at(name, x, y=0.0, size=None):
    cuboid = Cuboids(np.array([[x, y, 0.0]]), np.array([size or PRESETS[name].size]), np.zeros(1))
    return name, cuboid.boxes_in(CAMERA)[0][0].round().clip(0, [960, 400] * 2)


def picture_of(objects):
    picture = np.full((CAMERA.height, CAMERA.width, 3), 100, np.uint8)
    for name, corners in objects:
        left, top, right, bottom = corners.astype(int)
        picture[top:bottom, left:right] = COLOUR_OF[name]
    return picture


def search_with(detector=None):
    detector = detector or ColourDetector(replace(ColourDetector().tiling, longest_side_px=250))
    detector.label_of = {colour: name for name, colour in COLOUR_OF.items()}
    return ClipSearch(detector, None, [PLACES], [OTHERS])


def searched(scenes, search=None):
    return [found for *_, found in (search or search_with())(enumerate({0: picture_of(each)} for each in scenes))]


def shows(found, objects):
    partners = matches(np.array([corners for _, corners in objects]), found.corners, 0.8)
    names = [name for name, _ in objects]
    return len(found) == len(objects) and (partners >= 0).all() and found.label[partners].tolist() == names


@pytest.mark.parametrize(("length", "step_m"), [(11.5, 2), (11.5, 0.1), (18, 2)])
def test_a_bus_that_is_longer_than_a_tile_of_people_has_one_box(length, step_m):
    scenes = [[at("bus", x, size=(length, 2.55, 3.2))] for x in -8 + step_m * np.arange(9)]
    assert all(map(shows, searched(scenes), scenes))


def test_a_parked_car_costs_nothing_and_stays_found_while_someone_walks_past():
    car, search = at("car", 0), search_with()
    searched([[car]], search)
    first, search.tiled.pixels = search.tiled.pixels, 0
    assert all(shows(found, [car]) for found in searched([[car]] * 20, search))
    assert search.tiled.pixels == first
    scenes = [[car, at("person", x, -2.5)] for x in np.arange(-1.2, 1.2, 0.3)]
    assert all(shows(found.labelled(["car"]), [car]) for found in searched(scenes))


def test_a_parked_car_is_found_after_a_bus_has_uncovered_it_bit_by_bit():
    class NoParts(ColourDetector):
        def _in(self, crop):
            found = super()._in(crop)
            width, height = (found.corners[:, 2:] - found.corners[:, :2]).T
            return found[(found.label != "car") | (width > 1.5 * height)]

    car, path = at("car", -4, 1), [*np.arange(-3, 8, 0.5), *[8] * 8]
    found = searched([[car, at("bus", x, -2)] for x in path], search_with(NoParts()))
    assert "car" not in found[0].label
    assert shows(found[-1].labelled(["car"]), [car])


def test_a_rider_and_their_bicycle_keep_a_box_each_but_a_car_that_is_also_called_a_bus_keeps_one():
    class Twice(ColourDetector):
        def _in(self, crop):
            found = super()._in(crop)
            riders, cars = found.labelled(["bicycle"]), found.labelled(["car"])
            buses = Found(cars.corners, cars.score - 0.2, np.full(len(cars), "bus", object))
            return Found.concatenate([found, Found(riders.corners, riders.score), buses])

    scene = [at("bicycle", -5), at("car", 5)]
    assert sorted(searched([scene], search_with(Twice()))[0].label) == ["bicycle", "car", "person"]


def test_a_box_of_an_impossible_size_or_of_a_label_that_no_class_takes_is_dropped():
    scene = [at("car", -8), at("bus", 0, size=(1, 1, 1)), at("bicycle", 8)]
    assert shows(searched([scene], search_with().of_labels(["car", "bus"]))[0], scene[:1])


def test_a_detector_of_whole_pictures_finds_the_labels_that_are_asked_for():
    scene, search = [at("car", -8), at("person", 0), at("bicycle", 8)], search_with().of_labels(["car"])
    assert shows(searched([scene], replace(search, tiled=None, whole=search.tiled))[0], scene[:2])


def test_many_people_do_not_make_up_for_missed_cars_in_a_check():
    now = picture_of([*(at("person", x, -4) for x in range(-12, 13)), *(at("car", x, 4) for x in (-8, 0, 8))])
    site, general = search_with(), search_with()
    assert passes([compare((site, general), 0, picture_of([]), now)])
    site.tiled.colours = [COLOUR_OF["person"]]
    assert not passes([compare((site, general), 0, picture_of([]), now)])
