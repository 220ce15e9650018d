"""A bundle adjustment in which the points are people: poses, clocks, and where everyone stood."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.tables import Detections
from annotator.vision.refining.sightings import Sightings
from annotator.vision.tracking.boxes import BEARING, FEET, HEAD, Boxes, measure
from annotator.vision.tracking.fitting import HEIGHT_SIGMA_M
from annotator.vision.tracking.rig import NOMINAL_HEIGHT_M, Rig
from calibration.adjustment import Adjustment, Term, rotated
from calibration.arrays import Floats, Ints
from calibration.camera import Camera

# Of a box's bearing, head and feet. Arms swing and heads bob, but a foot is always on the ground.
_NOISE_M = np.array([0.08, 0.1, 0.04])
# How far a camera is usually off. The loss is robust, so one that was bumped may be off by much more.
_TURN_SIGMA, _SHIFT_SIGMA_M, _CLOCK_SIGMA_S = np.radians(0.5), 0.05, 0.5
# The same few people repeat the same errors, so a camera's boxes count as no more than this many.
_MOST_INDEPENDENT = 150
# With fewer boxes that another view shares, a camera is left as it is.
_LEAST_BOXES = 20
# From straight above, no edge of a box is its head or its feet.
_STEEPEST = 0.9


def fit_cameras(
    given: Sequence[Camera], cameras: Sequence[Camera], sightings: Sightings, periods_s: Floats, held_clock: int
) -> list[Camera]:
    """Better `cameras`, which stay near those `given` as far as the people allow. The first keeps its pose."""
    rig = Rig(cameras)
    found = Detections(sightings.instant, sightings.camera, sightings.box, np.ones(len(sightings)))
    boxes = measure(rig, found, sightings.instant)
    boxes = boxes[boxes.steepness < _STEEPEST]
    _, group, views = np.unique(sightings.group[boxes.row], return_inverse=True, return_counts=True)
    boxes = boxes[views[group] > 1]
    movable = np.bincount(boxes.camera, minlength=len(cameras)) >= _LEAST_BOXES
    if not movable[1:].any():
        return list(cameras)
    seen = sightings[boxes.row]
    _, first, group = np.unique(seen.group, return_index=True, return_inverse=True)
    people, person = np.unique(seen.person, return_inverse=True)
    everyone, weight = np.arange(len(cameras)), min(1.0, _MOST_INDEPENDENT * movable.sum() / len(boxes))
    tables = {
        "place": seen.position[first] - rig.origin[:2],
        "height": np.full((len(people), 1), NOMINAL_HEIGHT_M),
        "pose": np.zeros((len(cameras), 6)),
        "clock": np.zeros((len(cameras), 1)),
    }
    terms = [
        *(_edges(rig, boxes, seen, group, person, edge, weight) for edge in (BEARING, HEAD, FEET)),
        Term(lambda height: (height - NOMINAL_HEIGHT_M) / HEIGHT_SIGMA_M, [("height", np.unique(person))], 2, weight),
        Term(lambda clock: clock / _CLOCK_SIGMA_S, [("clock", everyone)]),
        *_staying_near(given, cameras),
    ]
    free = {name: np.ones(table.shape, bool) for name, table in tables.items()}
    free["pose"][~movable | (everyone == 0)] = free["clock"][~movable | (everyone == held_clock)] = False
    tables = Adjustment(terms, free).solved(tables, steps=15, tolerance=3e-4)
    # An instant is shown by a whole picture, so the poses must do with what whole pictures can give.
    tables["clock"], free["clock"][:] = np.round(tables["clock"] / periods_s[:, None]) * periods_s[:, None], False
    tables = Adjustment(terms, free).solved(tables, steps=8, tolerance=3e-4)
    return [
        replace(camera.moved(pose[:3], pose[3:]) if pose.any() else camera, time_offset=camera.time_offset + later)
        for camera, pose, later in zip(cameras, tables["pose"], tables["clock"][:, 0].tolist(), strict=True)
    ]


def _edges(rig: Rig, boxes: Boxes, seen: Sightings, group: Ints, person: Ints, edge: int, weight: float) -> Term:
    """One of the tracker's three equations of a box. Moving a camera is moving the person the other way."""
    whole = ~boxes.cut[:, edge]
    boxes, seen = boxes[whole], seen[whole]
    plane, centre = boxes.planes[:, edge], rig.centres[boxes.camera]
    steep = np.sqrt(np.maximum(1 - (plane[:, :2] ** 2).sum(axis=1), 0))
    upward, share_of_height = {BEARING: (2 * plane[:, 2], 0.5), HEAD: (steep, 1.0), FEET: (-steep, 0.0)}[edge]
    normal = np.c_[plane[:, :2], upward]
    sigma_m = np.hypot(_NOISE_M[edge], 1.5 * boxes.apparent_range_m / rig.focal_px[boxes.camera])
    sigma_m = np.hypot(sigma_m, (edge == FEET) * 0.4 * boxes.feet_hidden)

    def residuals(place: Floats, height: Floats, pose: Floats, clock: Floats) -> Floats:
        state = np.c_[place + seen.velocity * (seen.lag_s[:, None] + clock), height]
        reach = state * [1, 1, share_of_height] - centre
        change = (normal * (rotated(-pose[:, :3], reach - pose[:, 3:]) - reach)).sum(axis=1)
        misfit = (plane * state).sum(axis=1) - boxes.offsets[:, edge] + change
        return np.asarray(misfit / sigma_m)[:, None]

    rows = [("place", group[whole]), ("height", person[whole]), ("pose", boxes.camera), ("clock", boxes.camera)]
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
