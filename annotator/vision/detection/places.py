"""Where in a camera's picture a person or another object can be, and how large it is there."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotator.data.classes import PERSON_SIZE, ObjectClass
from annotator.vision.detection.boxes import boxes_of, iou, sizes
from calibration.arrays import Bools, Floats
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.region import Region

# People are followed a little way beyond the region, so that one who steps out and back keeps their id.
MARGIN_M = 1.5
# No detector finds people who are smaller.
_SMALLEST_PX = 16
_RAYS_ACROSS, _GROUND_STEP_M = 160, 0.2
# Someone whose feet are below the picture still shows one of these heights.
_BODY_HEIGHTS_M = (0.0, 0.9, 1.6)
# Places are about this far apart, as a share of a person's size.
_SPACING = 0.25
_ON_PLACE_IOU = 0.3
_BOXES_AT_ONCE, _MOST_COMPARED = 100, 400
_YAWS = np.radians([0, 45, 90, 135])

# One camera's places for each label that is searched for beside people.
PlacesByLabel = Mapping[str, Floats]


def person_boxes(camera: Camera, feet: Floats) -> Floats:
    """The corners of a person of the usual size at each of these points, unclipped. Zeros if out of sight."""
    return Cuboids(feet, np.tile(PERSON_SIZE, (len(feet), 1)), np.zeros(len(feet))).boxes_in(camera)[0]


def places_in(camera: Camera, region: Region | None, margin_m: float = MARGIN_M) -> Floats:
    """(n, 4): the corners of a person at each place, unclipped. Empty if the camera sees none of the region."""
    corners = _findable(camera, person_boxes(camera, _ground_seen(camera, region, margin_m)))
    return _thinned(corners, sizes(corners).max(axis=1, keepdims=True))


def object_places_in(camera: Camera, region: Region | None, of: ObjectClass, margin_m: float = MARGIN_M) -> Floats:
    """As `places_in`, for an object of that class's usual size that may point any way."""
    feet = _ground_seen(camera, region, margin_m)
    # Finer steps would only give places that are thinned out again.
    feet = feet[np.unique(np.floor(feet[:, :2] / (_SPACING / 2 * max(of.size))) @ [1, 1j], return_index=True)[1]]
    position, yaw = np.repeat(feet, len(_YAWS), axis=0), np.tile(_YAWS, len(feet))
    corners = _findable(camera, Cuboids(position, np.tile(of.size, (len(yaw), 1)), yaw).boxes_in(camera)[0])
    return _thinned(corners, sizes(corners))


def of_all_labels(places: PlacesByLabel) -> Floats:
    corners = np.vstack([np.empty((0, 4)), *places.values()])
    return _thinned(corners, sizes(corners))


def cameras_with(places: Sequence[Floats], others: Sequence[PlacesByLabel]) -> list[int]:
    """Those that have a place of any label."""
    pairs = enumerate(zip(places, others, strict=True))
    return [camera for camera, (people, rest) in pairs if len(people) or any(map(len, rest.values()))]


def _ground_seen(camera: Camera, region: Region | None, margin_m: float) -> Floats:
    step = max(camera.width, camera.height) / _RAYS_ACROSS
    pixels = np.mgrid[0 : camera.width : step, 0 : camera.height : step].reshape(2, -1).T
    directions, exists = camera.rays(pixels)
    casts = [camera.ground.cast(camera.centre - [0, 0, height], directions[exists]) for height in _BODY_HEIGHTS_M]
    feet = np.concatenate([points[hits] for points, hits in casts])
    if region:
        feet = feet[region.depth(feet) > -margin_m]
    # Near the camera, many rays meet the ground in one place.
    return np.asarray(feet[np.unique(np.floor(feet[:, :2] / _GROUND_STEP_M) @ [1, 1j], return_index=True)[1]])


def _findable(camera: Camera, corners: Floats) -> Floats:
    corners = corners[sizes(corners).max(axis=1) >= _SMALLEST_PX]
    return np.asarray(corners[~camera.ignores(boxes_of(corners))])


def _thinned(corners: Floats, size: Floats) -> Floats:
    """One of each that are about as large and about in one spot. `size` has one column, or width and height."""
    level = np.rint(np.log(np.maximum(size, 1)) / _SPACING)
    step = _SPACING * np.exp(level.max(axis=1, keepdims=True) * _SPACING)
    cell = np.floor((corners[:, :2] + corners[:, 2:]) / 2 / step)
    return np.asarray(corners[np.unique(np.hstack([level, cell]), axis=0, return_index=True)[1]])


def on_places(corners: Floats, places: Floats, least_iou: float = _ON_PLACE_IOU) -> Bools:
    """Which boxes are about as large as the object at one of the places, and about there."""
    return np.asarray(_best_iou(corners, places) > least_iou)


def covers(searched: Floats, needed: Floats) -> bool:
    """Whether a search of the first places finds the objects at the second ones."""
    return bool((_best_iou(needed[:: len(needed) // _MOST_COMPARED + 1], searched) > _ON_PLACE_IOU).all())


def _best_iou(corners: Floats, places: Floats) -> Floats:
    parts = np.array_split(corners, len(corners) // _BOXES_AT_ONCE + 1)
    return np.concatenate([iou(part, places).max(axis=1, initial=0) for part in parts])
