"""Labels, a region or a ground from one calibration to another: where they must be to look as they did."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats
from calibration.camera import Camera, ground_of, seeing_in_both
from calibration.cuboid import Cuboids, wrap_angle
from calibration.ground import NO_MESH, Ground, Relief
from calibration.readers.mesh import Mesh
from calibration.region import Region
from calibration.similarity import Similarity, world_move
from calibration.walkable import MOST_CELLS

_PERSON_HEIGHT_M = 1.75
# Decides only what no view does, such as the place of a cuboid that none sees.
_STAY = 1e-10
_NOSE_M = 0.25
# Who is farther than this from the ground was given a z on purpose, and keeps it.
_STANDING_M = 0.05
# A region is followed at so many spots each way. It is not redrawn for less than this.
_SPOTS, _REGION_STAYS_M = 15, 0.01


def _carried(feet: Floats, heights: Floats, old: Sequence[Camera], new: Sequence[Camera], move: Similarity) -> Floats:
    """Least squares, on the level, of the angles between a body's axis and the rays of the pixels that it had."""
    points = feet + np.array([0, 0.5, 1])[:, None, None] * np.outer(heights, [0, 0, 1])
    moved = move.apply(points)
    information, pull = np.tile(_STAY * np.eye(2), (len(feet), 1, 1)), np.zeros((len(feet), 2))
    for before, after in zip(old, new, strict=True):
        seen = before.sees(points)
        rays, exists = after.rays(np.where(seen[..., None], before.project(points)[0], 0))
        weight = (seen & exists) / (((points - before.centre) ** 2).sum(axis=-1) + 1e-6)
        across = weight[..., None, None] * (np.eye(3) - rays[..., :, None] * rays[..., None, :])
        information += across[..., :2, :2].sum(axis=0)
        pull += np.einsum("knij,knj->ni", across[..., :2, :], after.centre - moved)
    return np.asarray(moved[0] + np.pad(np.linalg.solve(information, pull[..., None])[..., 0], ((0, 0), (0, 1))))


def refitted(cuboids: Cuboids, old: Sequence[Camera], new: Sequence[Camera]) -> Cuboids:
    """Moved, turned, and stood on the new ground. Sizes stay, since a track has one for all its keyframes."""
    start, move = cuboids.position, world_move(old, new)
    above = start[:, 2] - ground_of(old).heights(start)
    ahead = _NOSE_M * np.c_[np.cos(cuboids.yaw), np.sin(cuboids.yaw), np.zeros(len(cuboids))]
    feet, nose = (_carried(start + step, cuboids.size[:, 2], old, new, move) for step in (0, ahead))
    dx, dy, _ = (nose - feet).T
    # At a picture's edge the two may be seen by different cameras, and then say nothing of the heading.
    alike = np.all([each.sees(start) == each.sees(start + ahead) for each in old], 0)
    feet[:, 2] = np.where(np.abs(above) < _STANDING_M, ground_of(new).heights(feet) + above, feet[:, 2])
    return Cuboids(feet, cuboids.size, wrap_angle(np.where(alike, np.arctan2(dy, dx), cuboids.yaw + move.turn)))


def carried_region(region: Region, old: Sequence[Camera], new: Sequence[Camera]) -> Region:
    """It keeps its shape, and follows people who stand all over it: its corners may be out of every view."""
    x, y = np.meshgrid(np.linspace(region.x0, region.x1, _SPOTS), np.linspace(region.y0, region.y1, _SPOTS))
    feet, move = ground_of(old).under(np.c_[x.ravel(), y.ravel()]), world_move(old, new)
    seen = [camera.sees(feet) for camera, _ in seeing_in_both(old, new)]
    feet = feet[region.contains(feet) & np.any(seen, axis=0)]
    if len(feet) >= _SPOTS:
        move = Similarity.fitted(feet, _carried(feet, np.full(len(feet), _PERSON_HEIGHT_M), old, new, move))
    corners = np.array(region.corners)
    if np.abs(move.apply(corners) - corners).max() < _REGION_STAYS_M:
        return region
    return Region.from_json(move.apply(corners).round(3).tolist())


def carried_ground(ground: Ground, move: Similarity) -> Ground:
    level = round(move.scale * ground.level + move.rise, 3) + 0.0
    if not (relief := ground.relief):
        return Ground(level)
    corners = move.apply(np.array(Region(*relief.bounds).corners))
    low, extent = corners.min(axis=0), np.ptp(corners, axis=0)
    cell_m = max(relief.cell_m * move.scale, float(np.sqrt(extent.prod() / (2 * MOST_CELLS))))
    x, y = (
        start + (np.arange(np.ceil(span / cell_m - 1e-6)) + 0.5) * cell_m
        for start, span in zip(low, extent, strict=True)
    )
    # With no plane, what the mesh does not cover has no height.
    z = Ground(np.nan, relief).heights(move.inverse().apply(np.stack(np.meshgrid(x, y), axis=-1)))
    heights_mm = np.where(np.isnan(z), NO_MESH, np.rint((z * move.scale + move.rise) * 1000)).astype(np.int32)
    mesh = Mesh.from_ply(relief.ply)
    ply = Mesh(move.apply(mesh.vertices), mesh.faces).to_ply()
    return Ground(level, Relief(float(low[0]), float(low[1]), cell_m, heights_mm, ply))


def slides_px(cuboids: Cuboids, old: Camera, new: Camera) -> Floats:
    """How far the feet of the cuboids that a camera sees would be drawn from where they were, if left in place."""
    feet = cuboids.position[old.sees(cuboids.position)]
    (before, _), (after, exists) = old.project(feet), new.project(feet)
    across = np.hypot(old.width, old.height)
    return np.asarray(np.where(exists, np.linalg.norm(after - before, axis=1), across).clip(max=across))
