"""The lenses that are solved for, as rows of numbers, so that every mark of every camera is projected at once.

A row is the log of the focal length, the log of fy / fx, the centre, k1, k2, and 1 for a fisheye.
"""

import numpy as np

from calibration.arrays import Floats
from calibration.lens import FisheyeLens, Lens, OpenCVLens

FOCAL, ASPECT, CX, CY, K1, K2, FISHEYE = range(7)
_NEWTON_STEPS = 6
_RADII = np.tan(np.linspace(0, 1.4, 200))


def lens_row(
    focal: float, size: tuple[int, int], fisheye: bool = False, k1: float = 0.0, aspect: float = 1.0
) -> Floats:
    """With a `k1`, it has the k2 that keeps it from folding."""
    return np.array([*np.log([focal, aspect]), (size[0] - 1) / 2, (size[1] - 1) / 2, k1, 0.7 * k1**2, fisheye])


def lens_of(row: Floats) -> tuple[Lens, Floats]:
    """The lens and its K."""
    (fx, fy), kind = _focals(row[None])[0], FisheyeLens if row[FISHEYE] else OpenCVLens
    return kind([row[K1], row[K2], 0, 0]), np.array([[fx, 0, row[CX]], [0, fy, row[CY]], [0, 0, 1]])


def _focals(rows: Floats) -> Floats:
    return np.exp(rows[:, FOCAL, None] + rows[:, ASPECT, None] * [0, 1])


def _bent(rows: Floats, radius: Floats) -> Floats:
    return radius * (1 + radius**2 * (rows[:, K1, None] + radius**2 * rows[:, K2, None]))


def pixels_of(rows: Floats, in_camera: Floats) -> Floats:
    """A point behind the camera lands far outside the picture."""
    off_axis, depth = np.hypot(in_camera[:, :1], in_camera[:, 1:2]) + 1e-12, in_camera[:, 2:]
    radius = np.where(rows[:, FISHEYE, None], np.arctan2(off_axis, depth), off_axis / np.maximum(depth, off_axis / 20))
    return np.asarray(in_camera[:, :2] / off_axis * _bent(rows, radius) * _focals(rows) + rows[:, CX : CY + 1])


def rays_of(rows: Floats, pixels: Floats) -> Floats:
    """Unit directions in the camera."""
    plane = (pixels - rows[:, CX : CY + 1]) / _focals(rows)
    radius = bent = np.hypot(plane[:, :1], plane[:, 1:]) + 1e-12
    for _ in range(_NEWTON_STEPS):
        slope = 1 + radius**2 * (3 * rows[:, K1, None] + 5 * radius**2 * rows[:, K2, None])
        radius = radius - (_bent(rows, radius) - bent) / np.maximum(slope, 0.1)
    angle = np.where(rows[:, FISHEYE, None], radius, np.arctan(radius))
    return np.hstack([plane / bent * np.sin(angle), np.cos(angle)])


def short_of_corners(rows: Floats, sizes: Floats) -> Floats:
    """(n, 1): how far inside the picture's corners the polynomial folds back. A fisheye's corners may be black."""
    corner = np.maximum(rows[:, CX : CY + 1], sizes - rows[:, CX : CY + 1]) / _focals(rows)
    bent = _bent(rows, _RADII)
    reach = (bent[:, 1:] * (np.diff(bent) > 0).cumprod(axis=1)).max(axis=1)
    return np.asarray(np.maximum(1.02 * np.hypot(*corner.T) - reach, 0) * (1 - rows[:, FISHEYE]))[:, None]
