import json
import re

import numpy as np
import pytest
import shapely

from annotator.data.tables import Tracks
from annotator.vision.metrics import cuboids
from annotator.vision.metrics.overlap import iou_3d
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from tests.editing import command

WHOLE = "x,length,width,height,yaw"


@pytest.mark.parametrize("on_a_grid", [False, True])
def test_3d_iou_equals_shapelys_for_random_cuboids_and_for_those_that_share_edges(on_a_grid):
    random = np.random.default_rng(0)

    def some(count=1000):
        position, size, yaw = (
            random.uniform(*each) for each in ((-1, 1, (count, 3)), (1, 5, (count, 3)), (-2, 2, count))
        )
        if on_a_grid:
            position, size, yaw = position.round(), size.round(), yaw.round()
        return Cuboids(position, size, yaw * np.pi / 2)

    a, b = some(), some()
    footprints = (shapely.polygons(each.corners_in_world[:, :4, :2].round(9)) for each in (a, b))
    bottoms, tops = np.array([each.corners_in_world[:, [0, 4], 2] for each in (a, b)]).transpose(2, 0, 1)
    shared = shapely.area(shapely.intersection(*footprints)) * (tops.min(axis=0) - bottoms.max(axis=0)).clip(0)
    expected = shared / (a.size.prod(axis=1) + b.size.prod(axis=1) - shared)
    assert (expected > 0.1).sum() > 300
    assert iou_3d(a, b) == pytest.approx(expected, abs=1e-6)
    assert iou_3d(a, a) == pytest.approx(1)


def test_errors_are_those_of_the_matched_pairs_and_count_reversed_headings(monkeypatch):
    def cars(numbers, y, length, yaw):
        count = len(numbers)
        shapes = Cuboids(np.c_[[5e6] * count, y, [0] * count], np.c_[length, [2] * count, [1] * count], np.radians(yaw))
        return Tracks(np.array(numbers) % 2, np.array(numbers), shapes, np.ones(count))

    truth = cars([1, 2, 3, 4], [0, 10, 20, 30], [4, 4, 8, 4], [179, 0, 90, 0])
    found = cars([7, 6, 5, 8], [20, 10, 0, 35], [7, 4.4, 4, 9], [-90, 10, -179, 0])
    monkeypatch.setattr(cuboids, "_PAIRS_AT_ONCE", 2)
    errors = cuboids.cuboid_errors(truth, found)
    keys = ("matched", "length_error_m", "length_error_percent", "width_error_m", "yaw_error_deg", "reversed_percent")
    assert [errors[key] for key in keys] == pytest.approx([3, 0.4, 10, 0, 10, 100 / 3], abs=1e-3)


@pytest.fixture
def bus(tmp_path):
    """Scores a bus against a true one of 12 by 2.5 by 3 m. Both files have a person too."""

    def run(columns, cells, *options):
        for name, header, row in (("truth", WHOLE, "0,12,2.5,3,0"), ("found", columns, cells)):
            person = "9" + "," * header.count(",")
            (tmp_path / f"{name}.csv").write_text(f"frame,id,y,class,{header}\n0,1,0,bus,{row}\n0,2,9,,{person}\n")
        text = command("evaluate", tmp_path / "truth.csv", tmp_path / "found.csv", *options)
        return json.loads(text) if "--json" in options else text

    return run


def test_the_command_has_a_row_for_each_class_after_the_table_for_people(bus):
    text = bus(WHOLE, f"0,9,2.5,3,{np.pi}")
    assert re.match(r" +MOTA.*\nground +100.0.*\n\nclass +MOTA.*\nperson +100.0.*\nbus +100.0", text)
    assert re.search(r"\nperson +1( +not given){6}\n", text)
    assert re.search(r"\nbus +1 +0.750 +3.00 m \(25.0%\)( +0.00 m \(0.0%\)){2} +180.0 deg +100.0%\n", text)


def test_what_a_file_does_not_give_is_not_scored_but_is_still_projected(bus, scene_folder):
    keys, options = ("iou_3d", "length_error_m", "height_error_m", "yaw_error_deg"), ("--json", "--class", "bus")
    assert [bus("x,height", "0,2", *options)[key] for key in keys] == [None, None, 1, None]
    assert [bus("x,yaw", "0,0", *options)[key] for key in keys] == [None, None, None, 0]
    views = bus("x", "0", *options, "--cameras", scene_folder / "cameras.json")["cameras"]
    assert sum(view["false"] for view in views.values()) > 0


def test_matching_by_3d_iou_takes_a_shifted_bus_and_refuses_one_that_stands_across(bus):
    options, shifted, across = ("--json", "--class", "bus"), "4,12,2.5,3,0", "0,12,2.5,3,1.57"
    assert [bus(WHOLE, each, *options)["IDF1"] for each in (shifted, across)] == [0, 100]
    assert [bus(WHOLE, each, *options, "--iou", 0.5)["IDF1"] for each in (shifted, across)] == [100, 0]
    assert bus(WHOLE, shifted, *options, "--iou", 0.5)["MOTP"] == pytest.approx(50)
    with pytest.raises(InputError, match="yaw in every row of the result"):
        bus("x", "0", *options, "--iou", 0.5)
    with pytest.raises(InputError, match="at most 1"):
        bus("x", "0", "--iou", 50)
