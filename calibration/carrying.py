"""Labels from one calibration to another: where they must stand to look as they did."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Bools, Floats
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, wrap_angle

# Decides only what no view does, such as the place of a cuboid that none sees.
_STAY = 1e-10
_NOSE_M = 0.25
# Who is farther than this from the ground was given a z on purpose, and keeps it.
_STANDING_M = 0.05


def _seen(camera: Camera, points: Floats) -> tuple[Floats, Bools]:
    pixels, exists = camera.project(points)
    seen = exists & camera.in_picture(pixels)
    return np.where(seen[..., None], pixels, 0), seen


def _carried(feet: Floats, heights: Floats, old: Sequence[Camera], new: Sequence[Camera]) -> Floats:
    """Least squares, on the level, of the angles between a body's axis and the rays of the pixels that it had."""
    points = feet + np.array([0, 0.5, 1])[:, None, None] * np.outer(heights, [0, 0, 1])
    information, pull = np.tile(_STAY * np.eye(2), (len(feet), 1, 1)), np.zeros((len(feet), 2))
    for before, after in zip(old, new, strict=True):
        pixels, seen = _seen(before, points)
        rays, exists = after.rays(pixels)
        weight = (seen & exists) / (((points - before.centre) ** 2).sum(axis=-1) + 1e-6)
        across = weight[..., None, None] * (np.eye(3) - rays[..., :, None] * rays[..., None, :])
        information += across[..., :2, :2].sum(axis=0)
        pull += np.einsum("knij,knj->ni", across[..., :2, :], after.centre - points)
    return np.asarray(feet + np.pad(np.linalg.solve(information, pull[..., None])[..., 0], ((0, 0), (0, 1))))


def refitted(cuboids: Cuboids, old: Sequence[Camera], new: Sequence[Camera]) -> Cuboids:
    """Moved, turned, and stood on the new ground. Sizes stay, since a track has one for all its keyframes."""
    start, was, ground = cuboids.position, ground_of(old), ground_of(new)
    standing = np.abs(start[:, 2] - was.heights(start)) < _STANDING_M
    ahead = _NOSE_M * np.c_[np.cos(cuboids.yaw), np.sin(cuboids.yaw), np.zeros(len(cuboids))]
    feet, nose = (_carried(cuboids.position + step, cuboids.size[:, 2], old, new) for step in (0, ahead))
    dx, dy, _ = (nose - feet).T
    # At a picture's edge the two may be seen by different cameras, and then say nothing of the heading.
    alike = np.all([_seen(each, cuboids.position)[1] == _seen(each, cuboids.position + ahead)[1] for each in old], 0)
    feet[standing, 2] += (ground.heights(feet) - was.heights(start))[standing]
    return Cuboids(feet, cuboids.size, np.where(alike, wrap_angle(np.arctan2(dy, dx)), cuboids.yaw))


def slides_px(cuboids: Cuboids, old: Camera, new: Camera) -> Floats:
    """How far the feet of the cuboids that a camera sees would be drawn from where they were, if left in place."""
    before, seen = _seen(old, cuboids.position)
    after, exists = new.project(cuboids.position)
    across = np.hypot(old.width, old.height)
    return np.asarray(np.where(exists, np.linalg.norm(after - before, axis=1), across).clip(max=across)[seen])
