"""All the cameras at once."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera, ground_of
from calibration.ignoring import covers_pixels

NOMINAL_HEIGHT_M = 1.72
# Detectors start to miss people below this size.
_CLEAR_HEIGHT_PX = 45


class Rig:
    def __init__(self, cameras: Sequence[Camera]) -> None:
        self.cameras = list(cameras)
        centres = np.array([camera.centre for camera in cameras])
        self.ground = ground_of(cameras)
        # Surveyed sites lie far from zero, where float32 features and normal equations lose their precision.
        self.origin: Floats = np.r_[centres[:, :2].mean(axis=0), self.ground.level]
        self.centres: Floats = centres - self.origin
        self.focal_px = np.array([abs(camera.K[1, 1]) for camera in cameras])

    def __len__(self) -> int:
        return len(self.cameras)

    def floor(self, position: Floats) -> Floats:
        """The ground's height at positions (..., 2 or more), with stairs as ramps."""
        return self.ground.smoothed.heights(position[..., :2] + self.origin[:2]) - self.ground.level

    def ranges(self, position: Floats) -> Floats:
        """(n, cameras): metres from each camera to the middle of a person at each ground position."""
        x, y, z = self.centres.T
        above = z - 0.9 - self.floor(position)[:, None]
        return np.asarray(np.sqrt((position[:, :1] - x) ** 2 + (position[:, 1:2] - y) ** 2 + above**2) + 1e-6)

    def coverage(self, position: Floats) -> Floats:
        """(n, cameras): 1 where a person would be in the picture and large enough to find, falling to 0."""
        chest = np.c_[position[:, :2], self.floor(position) + 1.1] + self.origin
        inside = np.empty((len(position), len(self)), bool)
        for index, camera in enumerate(self.cameras):
            pixels, exists = camera.project(chest)
            inside[:, index] = exists & camera.in_picture(pixels) & ~covers_pixels(camera.ignored, pixels)
        height_px = self.focal_px * NOMINAL_HEIGHT_M / self.ranges(position)
        return np.asarray(inside * np.minimum(height_px / _CLEAR_HEIGHT_PX, 1) ** 2)
