"""Where in a camera's picture a person can be, and how large they are there."""

import numpy as np

from annotator.data.classes import PERSON_SIZE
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


def person_boxes(camera: Camera, feet: Floats) -> Floats:
    """The corners of a person of the usual size at each of these points, unclipped. Zeros if out of sight."""
    return Cuboids(feet, np.tile(PERSON_SIZE, (len(feet), 1)), np.zeros(len(feet))).boxes_in(camera)[0]


def places_in(camera: Camera, region: Region | None, margin_m: float = MARGIN_M) -> Floats:
    """(n, 4): the corners of a person at each place, unclipped. Empty if the camera sees none of the region."""
    step = max(camera.width, camera.height) / _RAYS_ACROSS
    pixels = np.mgrid[0 : camera.width : step, 0 : camera.height : step].reshape(2, -1).T
    directions, exists = camera.rays(pixels)
    casts = [camera.ground.cast(camera.centre - [0, 0, height], directions[exists]) for height in _BODY_HEIGHTS_M]
    feet = np.concatenate([points[hits] for points, hits in casts])
    if region:
        feet = feet[region.depth(feet) > -margin_m]
    # Near the camera, many rays meet the ground in one place.
    feet = feet[np.unique(np.floor(feet[:, :2] / _GROUND_STEP_M) @ [1, 1j], return_index=True)[1]]
    corners = person_boxes(camera, feet)
    corners = corners[sizes(corners).max(axis=1) >= _SMALLEST_PX]
    corners = corners[~camera.ignores(boxes_of(corners))]
    level = np.rint(np.log(sizes(corners).max(axis=1)) / _SPACING)[:, None]
    cell = np.floor((corners[:, :2] + corners[:, 2:]) / 2 / (_SPACING * np.exp(level * _SPACING)))
    return np.asarray(corners[np.unique(np.hstack([level, cell]), axis=0, return_index=True)[1]])


def on_places(corners: Floats, places: Floats) -> Bools:
    """Which boxes are about as large as a person at one of the places, and about there."""
    return np.asarray(_best_iou(corners, places) > _ON_PLACE_IOU)


def covers(searched: Floats, needed: Floats) -> bool:
    """Whether a search of the first places finds the people at the second ones."""
    return bool((_best_iou(needed[:: len(needed) // _MOST_COMPARED + 1], searched) > _ON_PLACE_IOU).all())


def _best_iou(corners: Floats, places: Floats) -> Floats:
    parts = np.array_split(corners, len(corners) // _BOXES_AT_ONCE + 1)
    return np.concatenate([iou(part, places).max(axis=1, initial=0) for part in parts])
