"""Where on the ground a camera can show a person. It knows nothing of walls."""

from collections.abc import Sequence

import numpy as np

from annotator.data.classes import PERSON_SIZE
from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.region import Region

# A smaller person can be neither found nor labelled, so this is where a view ends.
LEAST_HEIGHT_PX = 20
_FARTHEST_M = 40.0


def bounds_around(cameras: Sequence[Camera], region: Region | None) -> tuple[Floats, Floats]:
    """The cameras, with the region or else the ground that they look at."""
    points = [camera.centre[:2] for camera in cameras] + list(np.array(region.corners) if region else [])
    for camera in () if region else cameras:
        pixels = np.stack(np.meshgrid(np.linspace(0, camera.width, 9), np.linspace(0, camera.height, 17)), axis=-1)
        ground, hits = camera.cast_to_ground(pixels.reshape(-1, 2))
        points += list(ground[hits & (np.linalg.norm(ground - camera.centre, axis=1) < _FARTHEST_M), :2])
    margin = 1 + 0.08 * np.ptp(points, axis=0).max()
    return np.min(points, axis=0) - margin, np.max(points, axis=0) + margin


def person_heights_px(camera: Camera, feet: Floats) -> Floats:
    """Roughly, of someone who stands there. It is 0 where their waist is not in the picture, or they are too small."""
    waist = feet + np.array([0, 0, PERSON_SIZE[2] / 2])
    heights = camera.K[1, 1] * PERSON_SIZE[2] / np.maximum(np.linalg.norm(waist - camera.centre, axis=-1), 0.1)
    return np.where((heights >= LEAST_HEIGHT_PX) & camera.sees(waist), heights, 0)
