"""A bundle adjustment in which the points are people: poses, clocks, and where everyone stood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.data.tables import Detections
from annotator.vision.tracking.measurement.boxes import BEARING, FEET, HEAD, Boxes, measure
from annotator.vision.tracking.measurement.rig import NOMINAL_HEIGHT_M, Rig
from annotator.vision.tracking.measurement.triangulation import HEIGHT_SIGMA_M
from calibration.adjustment import Adjustment, Term, rotated
from calibration.arrays import Bools, Floats
from calibration.camera import Camera, ground_of, on_ground
from calibration.ground import Ground
from calibration.solving.clocks import Clocks
from calibration.solving.tracked_boxes import TrackedBoxes

# Of a box's bearing, head and feet. Arms swing and heads bob, but a foot is always on the ground.
_NOISE_M = np.array([0.1, 0.25, 0.02])
# Where a detector ends a head depends on how large it is in the picture, and on whether it is seen from above. So each
# camera has a constant of its own for that, which would otherwise be taken for an error of its height.
_CROWN_SIGMA_M = 0.05
# How far a camera is usually off. The loss is robust, so one that was bumped may be off by much more.
_TURN_SIGMA, _SHIFT_SIGMA_M = np.radians(0.5), 0.05
# The same few people repeat the same errors, so a camera's boxes count as no more than this many.
_MOST_INDEPENDENT = 300
# Someone who stands still repeats one error, so only this many frames of them count in each square metre.
_MOST_IN_ONE_PLACE = 8
# With fewer boxes that another view shares, a camera is left as it is.
_LEAST_BOXES = 20
# From straight above, no edge of a box is its head or its feet.
_STEEPEST = 0.9


def fit_cameras(
    given: Sequence[Camera], cameras: Sequence[Camera], observations: TrackedBoxes, periods_s: Floats, held_clock: int
) -> list[Camera]:
    """Better `cameras`, which stay near those `given` as far as the people allow. The first keeps its pose."""
    # The equations are those of the plane, and each box is then lifted by the ground under its track.
    ground, observations = ground_of(cameras), _without_repeats(observations)
    rig = Rig(on_ground(cameras, Ground(ground.level)))
    found = Detections(observations.instant, observations.camera, observations.box, np.ones(len(observations)))
    boxes = measure(rig, found, observations.instant)
    boxes = boxes[boxes.steepness < _STEEPEST]
    _, group, views = np.unique(observations.group[boxes.row], return_inverse=True, return_counts=True)
    boxes = boxes[views[group] > 1]
    movable = np.bincount(boxes.camera, minlength=len(cameras)) >= _LEAST_BOXES
    if not movable[1:].any():
        return list(cameras)
    seen = observations[boxes.row]
    _, first, group = np.unique(seen.group, return_index=True, return_inverse=True)
    people, person = np.unique(seen.person, return_inverse=True)
    seen = replace(seen, group=group, person=person)
    everyone, weight = np.arange(len(cameras)), min(1.0, _MOST_INDEPENDENT * movable.sum() / len(boxes))
    clocks = Clocks(given, cameras, seen)
    tables = {
        "place": seen.position[first] - rig.origin[:2],
        "height": np.full((len(people), 1), NOMINAL_HEIGHT_M),
        "pose": np.zeros((len(cameras), 6)),
        "clock": clocks.start,
        "crown": np.zeros((len(cameras), 1)),
    }

    def edges(rows: Bools, weight: float) -> list[Term]:
        return [_edges(rig, clocks, ground, boxes[rows], seen[rows], edge, weight) for edge in (BEARING, HEAD, FEET)]

    terms = [
        *edges(person >= 0, weight),
        Term(lambda height: (height - NOMINAL_HEIGHT_M) / HEIGHT_SIGMA_M, [("height", np.unique(person))], 2, weight),
        Term(lambda crown: crown / _CROWN_SIGMA_M, [("crown", everyone)]),
        *clocks.priors(),
        *_staying_near(given, cameras),
    ]
    free = {name: np.ones(table.shape, bool) for name, table in tables.items()}
    free["pose"][~movable | (everyone == 0)] = False
    free["clock"] = clocks.of_cameras(movable & (everyone != held_clock))
    tables = Adjustment(terms, free).solved(tables, steps=15, tolerance=3e-4)
    timing = {name: mask & (name in ("place", "clock")) for name, mask in free.items()}
    second = np.argsort(np.argsort(np.bincount(person)))[person] % 2 == 1
    halves = [
        Adjustment([*edges(half, 2 * weight), *clocks.priors()], timing).solved(tables, steps=5, tolerance=3e-4)
        for half in (second, ~second)
    ]
    tables["clock"] = clocks.settled(tables["clock"], [half["clock"] for half in halves], periods_s)
    free["clock"][:] = False
    tables = Adjustment(terms, free).solved(tables, steps=8, tolerance=3e-4)
    poses = zip(cameras, tables["pose"], strict=True)
    moved = [camera.moved(pose[:3], pose[3:]) if pose.any() else camera for camera, pose in poses]
    return clocks.applied(moved, tables["clock"], periods_s)


def _without_repeats(observations: TrackedBoxes) -> TrackedBoxes:
    _, first, group = np.unique(observations.group, return_index=True, return_inverse=True)
    spots = np.c_[observations.person, np.floor(observations.position)][first]
    _, spot, counts = np.unique(spots, axis=0, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(spot, kind="stable")) - (np.cumsum(counts) - counts)[spot]
    share = np.minimum(_MOST_IN_ONE_PLACE / counts[spot], 1)
    return observations[(np.ceil((rank + 1) * share) > np.ceil(rank * share))[group]]


def _edges(
    rig: Rig, clocks: Clocks, ground: Ground, boxes: Boxes, seen: TrackedBoxes, edge: int, weight: float
) -> Term:
    """One of the tracker's three equations of a box. Moving a camera is moving the person the other way."""
    whole = ~boxes.cut[:, edge]
    boxes, seen = boxes[whole], seen[whole]
    floor_m = ground.smoothed.heights(seen.position) - ground.level
    plane, centre = boxes.planes[:, edge], rig.centres[boxes.camera] - np.outer(floor_m, [0, 0, 1])
    steep = np.sqrt(np.maximum(1 - (plane[:, :2] ** 2).sum(axis=1), 0))
    upward, share_of_height = {BEARING: (2 * plane[:, 2], 0.5), HEAD: (steep, 1.0), FEET: (-steep, 0.0)}[edge]
    normal = np.c_[plane[:, :2], upward]
    sigma_m = np.hypot(_NOISE_M[edge], 1.5 * boxes.apparent_range_m / rig.focal_px[boxes.camera])
    sigma_m = np.hypot(sigma_m, (edge == FEET) * 0.4 * boxes.feet_hidden)

    before, after, share = clocks.around(seen)

    def residuals(place: Floats, height: Floats, pose: Floats, earlier: Floats, later: Floats, crown: Floats) -> Floats:
        clock = (1 - share) * (earlier - clocks.start[before]) + share * (later - clocks.start[after])
        state = np.c_[place + seen.velocity * (seen.lag_s[:, None] + clock), height + (edge == HEAD) * crown]
        reach = state * [1, 1, share_of_height] - centre
        change = (normal * (rotated(-pose[:, :3], reach - pose[:, 3:]) - reach)).sum(axis=1)
        misfit = (plane * state).sum(axis=1) - boxes.offsets[:, edge] + upward * floor_m + change
        return np.asarray(misfit / sigma_m)[:, None]

    rows = [
        ("place", seen.group),
        ("height", seen.person),
        ("pose", boxes.camera),
        ("clock", before),
        ("clock", after),
        ("crown", boxes.camera),
    ]
    return Term(residuals, rows, 1.5, weight)


def _staying_near(given: Sequence[Camera], cameras: Sequence[Camera]) -> list[Term]:
    old, new = (np.array([camera.centre for camera in each]) - given[0].centre for each in (given, cameras))
    turned = np.array([Rotation.from_matrix(b.R.T @ a.R).as_rotvec() for a, b in zip(given, cameras, strict=True)])
    rows, spread = np.arange(len(cameras)), np.linalg.norm(old, axis=1).mean()

    def growth(*poses: Floats) -> Floats:
        """The scale is held as the cameras' mean distance from the first."""
        distances = np.linalg.norm(new + np.concatenate(poses)[:, 3:], axis=1, keepdims=True)
        return np.asarray((distances.mean(axis=0, keepdims=True) - spread) / 1e-3)

    return [
        Term(lambda pose: (turned + pose[:, :3]) / _TURN_SIGMA, [("pose", rows)], 2),
        Term(lambda pose: (new - old + pose[:, 3:]) / _SHIFT_SIGMA_M, [("pose", rows)], 3),
        Term(growth, [("pose", row) for row in rows[:, None]]),
    ]
