from dataclasses import replace

import numpy as np
import pytest

from calibration.camera import Camera, degrees_between
from calibration.errors import InputError
from calibration.readers.cameras_json import to_records
from calibration.reframing import turned
from calibration.solving.marks import Length, Line, Marks, Point, Setting
from calibration.solving.solver import solve
from tests.calibration.marking import clicks, line, misses_px, random_camera, spots_seen, surveyed, unplaced

pytestmark = pytest.mark.generated
FLOOR = np.array([[-3, -3, 0], [3, -3, 0], [3, 3, 0], [-3, 3, 0], [0, 1, 0], [1.5, -1, 0], [-2, 0.5, 0]], float)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def rig(rng, count=4, fisheye=False):
    return [random_camera(rng, fisheye, f"C{index + 1}", bearing=1.3 * index) for index in range(count)]


def floor_points(rng, cameras, spots=FLOOR, **fields):
    return [
        Point(index + 1, pixels=clicks(rng, cameras, spot, 0.5), **{key: each(spot) for key, each in fields.items()})
        for index, spot in enumerate(spots)
    ]


def people(rng, cameras):
    spots = FLOOR[:4] * 0.7
    return [
        Point(20 + index, "person", clicks(rng, cameras, spot), clicks(rng, cameras, spot + np.array([0, 0, 1.7])))
        for index, spot in enumerate(spots)
    ]


def in_the_first_points_world(camera):
    return camera.centre - FLOOR[0]


@pytest.mark.parametrize("top", [0, 2.5], ids=["floor", "raised"])
@pytest.mark.parametrize("fisheye", [False, True], ids=["opencv", "fisheye"])
def test_a_camera_is_recovered_from_twenty_noisy_points_of_which_two_are_wrong(rng, fisheye, top):
    camera = random_camera(rng, fisheye)
    marks, spots = surveyed(rng, camera, top)
    solution = solve(unplaced([camera]), marks)
    assert np.sqrt(np.mean(misses_px(rng, camera, solution.cameras[0], spots) ** 2)) < 1.2
    assert [each.point for each in solution.verdicts[0].points if each.wrong] == [1, 2]
    assert 0.7 < solution.verdicts[0].rms_px < 2


def test_map_coordinates_lose_no_precision(rng):
    camera, far = random_camera(rng), np.array([178350, 211106, 0])
    marks, spots = surveyed(rng, camera, 2.5)
    marks = replace(marks, points=[replace(point, world=tuple(point.world + far)) for point in marks.points])
    found = solve(unplaced([camera]), marks).cameras[0]
    assert misses_px(rng, camera.moved(np.zeros(3), far), found, spots + far).mean() < 1.2


@pytest.mark.parametrize("fisheye", [False, True], ids=["opencv", "fisheye"])
def test_a_rig_is_solved_from_floor_points_people_and_one_length(rng, fisheye):
    cameras = rig(rng, fisheye=fisheye)
    settings = {camera.name: Setting(lens=camera.lens.model) for camera in cameras}
    marks = Marks(floor_points(rng, cameras) + people(rng, cameras), [], [Length(1, 2, 6)], settings)
    solution = solve(unplaced(cameras), marks)
    for true, found in zip(cameras, solution.cameras, strict=True):
        assert np.linalg.norm(found.centre - in_the_first_points_world(true)) < 0.5
        assert np.abs(found.project(FLOOR / 2 - FLOOR[0])[0] - true.project(FLOOR / 2)[0]).max() < 4
    assert solution.positions[3] == pytest.approx([6, 6, 0], abs=0.06)


def test_cameras_on_their_sides_are_solved_too_with_the_scale_from_a_persons_height(rng):
    cameras = [turned(camera, 1) for camera in rig(rng, 3)]
    first, *others = people(rng, cameras)
    solution = solve(unplaced(cameras), Marks([*floor_points(rng, cameras), replace(first, height=1.7), *others]))
    assert solution.positions[3] == pytest.approx([6, 6, 0], abs=0.2)


def test_a_shared_lens_is_found_from_the_lines_in_one_of_its_views(rng):
    first, second = rig(rng, 2, fisheye=True)
    cameras = [first, replace(second, K=first.K, lens=first.lens)]
    lines = [line(rng, 30 + i, first, "along", (-8, y, 0), (8, y, 0)) for i, y in enumerate((-6, 0, 6))]
    lines += [line(rng, 40 + i, first, "across", (x, -9, 0), (x, 9, 0)) for i, x in enumerate((-5, 0, 4))]
    lines += [line(rng, 50 + i, first, "upright", (2, y, 0), (2, y, 5)) for i, y in enumerate((-6, 6))]
    lines.append(Line(60, "C1", "any", [(200, 900), (900, 700), (1700, 950)]))
    settings = {"C1": Setting(lens="fisheye"), "C2": Setting(like="C1")}
    solution = solve(
        unplaced(cameras), Marks(floor_points(rng, cameras, FLOOR[:4]), lines, [Length(1, 2, 6)], settings)
    )
    assert np.array_equal(solution.cameras[0].K, solution.cameras[1].K)
    assert solution.cameras[1].K[0, 0] == pytest.approx(first.K[0, 0], rel=0.02)
    assert [each.line for each in solution.verdicts[0].lines if each.wrong] == [60]


def test_a_bumped_camera_is_tied_to_those_that_are_kept_and_keeps_its_lens(rng):
    cameras = rig(rng, 3)
    bumped = [*cameras[:2], cameras[2].moved(np.array([0.1, 0, 0.2]), np.array([0.5, 0, 0]))]
    settings = {"C1": Setting(keep=True), "C2": Setting(keep=True), "C3": Setting(lens="present")}
    raised = Point(9, "raised", clicks(rng, cameras, np.array([1.0, 1, 2]), 0.5))
    solution = solve(bumped, Marks([*floor_points(rng, cameras), raised], settings=settings))
    assert to_records(solution.cameras[:2]) == to_records(cameras[:2])
    assert degrees_between(solution.cameras[2], cameras[2]) < 0.2
    assert np.array_equal(solution.cameras[2].K, cameras[2].K)
    assert solution.positions[9] == pytest.approx([1, 1, 2], abs=0.03)


def test_solving_a_calibrated_rig_from_nothing_keeps_its_world(rng):
    cameras = rig(rng, 3)
    settings = {camera.name: Setting(lens="present") for camera in cameras}
    solution = solve(cameras, Marks(floor_points(rng, cameras), [], [Length(1, 2, 6)], settings))
    assert max(np.linalg.norm(a.centre - b.centre) for a, b in zip(solution.cameras, cameras, strict=True)) < 0.1


def test_a_plan_and_a_tilted_cloud_give_coordinates_from_one_length(rng):
    camera = random_camera(rng)
    tilt = random_camera(rng).R
    references = {
        "plan": lambda spot: (400 + 50 * spot[0], 300 - 50 * spot[1]),
        "cloud": lambda spot: tuple(0.37 * tilt @ (spot - [0, 0, 1])),
    }
    for field, reference in references.items():
        points, settings = floor_points(rng, [camera], **{field: reference}), {"C1": Setting(lens="present")}
        assert "The scale is unknown" in solve([camera], Marks(points)).obstacle
        found = solve([camera], Marks(points, [], [Length(2, 3, 6)], settings)).cameras[0]
        assert found.centre == pytest.approx(in_the_first_points_world(camera), abs=0.1)


def said(cameras, marks):
    solution = solve(unplaced(cameras), marks)
    words = " ".join([solution.obstacle or "", *(each for verdict in solution.verdicts for each in verdict.advice)])
    return words, [isinstance(camera, Camera) for camera in solution.cameras]


@pytest.mark.parametrize(
    ("spots", "fields", "advice"),
    [
        (FLOOR[:3], {"world": tuple}, "3 of the 4 points"),
        (np.linspace(FLOOR[0], FLOOR[2], 6), {"world": tuple}, "lie in one line"),
        (FLOOR, {"world": lambda spot: (spot[1], spot[0], 0)}, "x and y swapped"),
        (FLOOR, {"world": tuple, "plan": lambda spot: tuple(spot[:2])}, "a world of their own"),
        (FLOOR[:2], {"cloud": tuple}, "three floor points"),
        (FLOOR, {}, "that another view shows too"),
    ],
)
def test_points_that_cannot_place_a_camera_are_told_what_to_add(rng, spots, fields, advice):
    cameras = rig(rng, 1)
    words, solved = said(cameras, Marks(floor_points(rng, cameras, spots, **fields)))
    assert advice in words
    assert solved == [False]


def test_a_rig_needs_a_length_and_a_camera_that_shares_nothing_is_left_out(rng):
    cameras = rig(rng, 3)
    points = floor_points(rng, cameras[:2]) + people(rng, cameras[:2])
    assert "The scale is unknown" in said(cameras, Marks(points))[0]
    words, solved = said(cameras, Marks(points, lengths=[Length(1, 2, 6)]))
    assert "0 of the 4 points" in words
    assert solved == [True, True, False]


def test_ill_placed_points_give_a_camera_and_say_what_it_rests_on(rng):
    camera = random_camera(rng)
    assert "cover" in said([camera], Marks(floor_points(rng, [camera], FLOOR / 4, world=tuple)))[0]
    above = Camera.looking_at("C1", centre=(0, 0, 8), target=(0, 0, 0), size=(1920, 1080), focal=1200, lens=camera.lens)
    marks = Marks(floor_points(rng, [above], spots_seen(rng, above, 12), world=tuple))
    assert "focal length is only known" in said([above], marks)[0]
    assert said([camera], surveyed(rng, camera, 2.5)[0]) == ("", [True])


def test_too_many_cameras_at_once_are_refused(rng):
    cameras = rig(rng, 41)
    assert "At most 40" in said(cameras, Marks(floor_points(rng, cameras, world=tuple)))[0]


def test_nonsense_is_answered_in_words():
    for seed in range(4):
        rng = np.random.default_rng(seed)
        cameras = rig(rng, 2)
        anywhere = lambda: tuple(rng.uniform(0, 1000, 2))  # noqa: B023, E731
        world = (1.0, 1.0, 0.0) if seed % 2 else None
        points = [Point(index, pixels={"C1": anywhere(), "C2": anywhere()}, world=world) for index in range(1, 9)]
        assert said(cameras, Marks(points, lengths=[Length(1, 2, 1)]))[0].strip()


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (Marks([Point(1, pixels={"C9": (1, 1)})]), "no camera C9"),
        (Marks([Point(1, pixels={"C1": (5000, 1)})]), "outside the picture"),
        (Marks([Point(1), Point(1)]), "same id"),
        (Marks([Point(1)], lengths=[Length(1, 2, 3)]), "two different points"),
        (Marks(settings={"C1": Setting(like="C2"), "C2": Setting(like="C1")}), "share"),
    ],
)
def test_contradictory_marks_are_refused(rng, marks, cause):
    with pytest.raises(InputError, match=cause):
        solve(rig(rng, 2), marks)
