"""A standing person's position and height from one 2D box (thesis 4.2.1)."""

import numpy as np

from calibration.arrays import Bools, Floats
from calibration.camera import Camera


def stand_in_boxes(camera: Camera, boxes: Floats) -> tuple[Floats, Floats, Bools]:
    """Ground positions (n, 3), heights (n,), and which boxes (left, top, width, height) give both.

    The head is the point of the top ray that is horizontally nearest to the feet: least squares over x and y,
    since the thesis's eq. 4.6 divides by the x part alone and fails for a ray that has none.
    """
    left, top, width, height = boxes.T
    feet, on_ground = camera.cast_to_ground(np.stack([left + width / 2, top + height], axis=-1))
    head_rays, has_head = camera.rays(np.stack([left + width / 2, top], axis=-1))
    level = (head_rays[:, :2] ** 2).sum(axis=1)
    reach = ((feet - camera.centre)[:, :2] * head_rays[:, :2]).sum(axis=1) / np.maximum(level, 1e-12)
    heights = camera.centre[2] + reach * head_rays[:, 2] - feet[:, 2]
    return feet, heights, on_ground & has_head & (reach > 0) & (heights > 0)
