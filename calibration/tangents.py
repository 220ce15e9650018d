"""Boxes as evidence of a whole cuboid. Each side of a box is a plane through the camera, which the object touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.ground import Ground
from calibration.table import Table

# The columns of a body. Its lift is the height of its bottom above the ground.
X, Y, LIFT, YAW, LENGTH, WIDTH, HEIGHT = range(7)
SIZE = slice(LENGTH, HEIGHT + 1)

# How far a side strays from the object: as a share of the box, in pixels, and by the calibration in radians.
_SHARE, _PIXELS, _RADIANS = 0.035, 1.0, 0.001
_BORDER_PX = 2.5
# Clockwise, two points on each of the left, top, right and bottom side, as shares of the box.
_ON_SIDES = np.array([[[0, 0.75], [0, 0.25]], [[0.25, 0], [0.75, 0]], [[1, 0.25], [1, 0.75]], [[0.75, 1], [0.25, 1]]])


@dataclass(frozen=True, eq=False)
class Tangents(Table):
    """One row for each box."""

    # The camera's centre, and the unit ray through the box's middle.
    eye: Annotated[Floats, 3]
    ray: Annotated[Floats, 3]
    # (n, 4, 3): unit normals that point out of the box.
    normals: Annotated[Floats, 4, 3]
    # In radians: the box's extent across each side, and the noise of that side.
    extent: Annotated[Floats, 4]
    sigma: Annotated[Floats, 4]
    # The sides that lie on the picture's border. The object may go on beyond them.
    cut: Annotated[Bools, 4]
    # The lens can have produced the box.
    exists: Bools

    @classmethod
    def of(cls, cameras: Sequence[Camera], camera: Ints, boxes: Floats) -> Self:
        """`boxes` are left, top, width and height."""
        count = len(boxes)
        eye, rays, exists = np.zeros((count, 3)), np.zeros((count, 4, 2, 3)), np.zeros(count, bool)
        cut, pixel = np.zeros((count, 4), bool), np.zeros((count, 1))
        for index in np.unique(camera).tolist():
            rows, own = camera == index, cameras[index]
            low, high, last = boxes[rows, :2], boxes[rows, :2] + boxes[rows, 2:], np.array([own.width, own.height]) - 1
            cut[rows] = np.c_[low < _BORDER_PX, high > last - _BORDER_PX]
            low, high = low.clip(0, last), high.clip(0, last)
            rays[rows], real = own.rays(low[:, None, None] + _ON_SIDES * (high - low)[:, None, None])
            exists[rows] = real.all(axis=(1, 2)) & (high - low > 1).all(axis=1)
            eye[rows], pixel[rows] = own.centre, 1 / abs(own.K[1, 1])
        ray, normals = _unit(rays.sum(axis=(1, 2))), _unit(np.cross(rays[:, :, 0], rays[:, :, 1]))
        towards = np.einsum("nsk,nk->ns", normals, ray)
        extent = np.maximum(np.abs(towards) + np.roll(np.abs(towards), 2, axis=1), 1e-6)
        middling = np.sqrt(extent[:, :1] * extent[:, 1:2])
        sigma = np.sqrt((_SHARE * np.maximum(extent, middling)) ** 2 + (_PIXELS * pixel) ** 2 + _RADIANS**2)
        return cls(eye, ray, -np.sign(towards)[..., None] * normals, extent, sigma, cut, exists)

    def misfit(self, bodies: Floats, ground: Ground, rounding: float | Floats = 0.0) -> tuple[Floats, Floats]:
        """For a body (n, 7) at each box: the angles (n, 4) by which it sticks out of the sides, and their gradients.

        With a `rounding` of 0 the object fills its cuboid, and with 1 it is the ellipsoid inside.
        """
        normals, size = self.normals, bodies[:, None, SIZE] / 2
        offset = np.c_[bodies[:, :2], ground.heights(bodies[:, :2]) + bodies[:, LIFT] + size[:, 0, 2]] - self.eye
        cos, sin = np.cos(bodies[:, YAW, None]), np.sin(bodies[:, YAW, None])
        along, across = normals[..., 0] * cos + normals[..., 1] * sin, normals[..., 1] * cos - normals[..., 0] * sin
        local = np.stack([along, across, normals[..., 2]], axis=-1)
        half, rounding = local * size, np.reshape(rounding, (-1, 1, 1))
        # Slightly smoothed, so that a face that is seen edge on has a gradient.
        corner = half / np.sqrt(half**2 + (0.01 * size) ** 2)
        touching = (1 - rounding) * corner + rounding * _unit(half)
        metres = np.einsum("nsk,nk->ns", normals, offset) + (touching * half).sum(axis=2)

        gradient = np.empty((len(self), 4, 7))
        range_m = np.maximum(np.linalg.norm(offset, axis=1), 0.5)[:, None, None]
        gradient[..., :3] = normals - metres[..., None] * offset[:, None] / range_m**2
        gradient[..., YAW] = touching[..., 0] * size[..., 0] * across - touching[..., 1] * size[..., 1] * along
        gradient[..., SIZE] = touching * local / 2
        gradient[..., HEIGHT] += normals[..., 2] / 2
        return metres / range_m[..., 0], gradient / range_m

    def trust(self, misfit: Floats, sigma: Floats) -> Floats:
        """Weights from 0 to 1 for the sides. A box that is too small is common, since part of the object is hidden."""
        weight = 1 / (1 + (misfit / sigma) ** 2 / np.where(misfit > 0, 3, 8))
        return np.where(self.cut & (misfit > 0), 1e-4, weight)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
