"""The 3D IoU of upright cuboids that are turned about z."""

import numpy as np

from calibration.arrays import Floats
from calibration.cuboid import UNIT_CORNERS, Cuboids


def iou_3d(ours: Cuboids, theirs: Cuboids) -> Floats:
    """Row by row. NaN where a size or a yaw is."""
    rise = theirs.position[:, 2] - ours.position[:, 2]
    height = (np.minimum(ours.size[:, 2], rise + theirs.size[:, 2]) - np.maximum(0, rise)).clip(0)
    shared = _shared_area(ours, theirs) * height
    return np.asarray(shared / (ours.size.prod(axis=1) + theirs.size.prod(axis=1) - shared)).clip(0, 1)


def _turned(x: Floats, y: Floats, angle: Floats) -> tuple[Floats, Floats]:
    cos, sin = np.cos(angle), np.sin(angle)
    return cos * x - sin * y, sin * x + cos * y


def _shared_area(ours: Cuboids, theirs: Cuboids) -> Floats:
    """By Green's theorem: in our axes, the integral of x dy around their footprint, with both clamped to ours.

    Unlike clipping polygons, this takes the same steps for every pair, so that NumPy can do all pairs at once.
    """
    dx, dy = (theirs.position - ours.position)[:, :2].T
    centre_x, centre_y = _turned(dx, dy, -ours.yaw)
    along, across = (UNIT_CORNERS[:4, axis, None] * theirs.size[:, axis] for axis in (0, 1))
    x, y = _turned(along, across, theirs.yaw - ours.yaw)
    x, y, (half_length, half_width) = x + centre_x, y + centre_y, ours.size[:, :2].T / 2
    next_x, next_y = np.roll(x, -1, axis=0), np.roll(y, -1, axis=0)
    # The two ends of the part of each edge that lies within our width.
    ends_y = np.clip([y, next_y], -half_width, half_width)
    ends_x = x + (next_x - x) * ((ends_y - y) / np.where(next_y == y, 1, next_y - y)).clip(0, 1)
    clamped = ends_x.clip(-half_length, half_length)
    integral, span = clamped * (ends_x - clamped / 2), ends_x[1] - ends_x[0]
    upright = np.abs(span) < 1e-7
    mean_x = np.where(upright, clamped[0], (integral[1] - integral[0]) / np.where(upright, 1, span))
    return np.asarray((mean_x * (ends_y[1] - ends_y[0])).sum(axis=0))
