"""People as upright cuboids, many at a time."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from calibration.arrays import Bools, Floats, Ints
from calibration.camera import NEAR_PLANE_M, Camera
from calibration.ground import FLAT, Ground
from calibration.lens import OpenCVLens
from calibration.table import Table

# The bottom face counter-clockwise from the front left corner, then the top face in the same order.
UNIT_CORNERS = np.array([[x, y, z] for z in (0, 1) for x, y in ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))])
EDGES = np.array([edge for i in range(4) for edge in ((i, (i + 1) % 4), (i + 4, (i + 1) % 4 + 4), (i, i + 4))])
_EDGE_SAMPLES = 5
# The corners, and the samples between them, as weights of the corners.
_OUTLINE = np.unique(np.linspace(np.eye(8)[EDGES[:, 0]], np.eye(8)[EDGES[:, 1]], _EDGE_SAMPLES).reshape(-1, 8), axis=0)
# So that their samples stay in the processor's cache.
_CUBOIDS_AT_ONCE = 256


def wrap_angle(radians: ArrayLike) -> Floats:
    """Into (-pi, pi]; an angle already there is returned bit for bit."""
    angle = np.asarray(radians, float)
    return np.where((angle > -np.pi) & (angle <= np.pi), angle, np.pi - (np.pi - angle) % (2 * np.pi))


def turned_like(yaw: ArrayLike, other: ArrayLike) -> Floats:
    """Of a yaw and its opposite, which give the same cuboid, the one that is nearer to another."""
    return wrap_angle(np.asarray(yaw, float) + np.pi * (np.cos(np.subtract(yaw, other)) < 0))


def headings_of_walk(times: Floats, positions: Floats) -> Floats | None:
    """The yaw at each time, along the path a second around it. Who stands still keeps facing the way they came."""
    ahead, behind = (np.array([np.interp(times + shift, times, axis) for axis in positions.T]) for shift in (0.5, -0.5))
    moving = np.flatnonzero(np.hypot(*(ahead - behind)) > 0.15)
    if not len(moving):
        return None
    dx, dy = (ahead - behind)[:, moving[np.maximum(np.searchsorted(moving, np.arange(len(times)), "right") - 1, 0)]]
    return np.asarray(np.arctan2(dy, dx))


@dataclass(frozen=True, eq=False)
class Cuboids(Table):
    # The centre of each bottom face.
    position: Annotated[Floats, 3]
    # Extents along the local axes, so length (the heading), width, height.
    size: Annotated[Floats, 3]
    # Radians, counter-clockwise from world x.
    yaw: Floats

    @property
    def world_from_cuboid(self) -> Floats:
        """(n, 4, 4): a turn about z, then the move to the position (thesis eq. 3.4)."""
        matrices = np.tile(np.eye(4), (len(self), 1, 1))
        matrices[:, 0, 0] = matrices[:, 1, 1] = np.cos(self.yaw)
        matrices[:, 1, 0] = np.sin(self.yaw)
        matrices[:, 0, 1] = -np.sin(self.yaw)
        matrices[:, :3, 3] = self.position
        return matrices

    @property
    def corners_in_world(self) -> Floats:
        """(n, 8, 3), in the order of UNIT_CORNERS."""
        corners_in_cuboid = UNIT_CORNERS * self.size[:, None]
        matrices = self.world_from_cuboid
        return np.asarray(corners_in_cuboid @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3])

    def interpolated(self, times: Floats, at: Floats, ground: Ground = FLAT) -> "Cuboids":
        """One person's cuboids at other times, given these at rising `times`.

        Yaw turns the short way. What is interpolated of z is the height above the ground, so feet follow stairs.
        """
        before = np.clip(np.searchsorted(times, at, side="right") - 1, 0, len(times) - 1)
        after = np.minimum(before + 1, len(times) - 1)
        span = times[after] - times[before]
        share = np.maximum(at - times[before], 0) / np.where(span > 0, span, np.inf)
        a, b = self[before], self[after]
        position = a.position + share[:, None] * (b.position - a.position)
        if ground.relief:
            start, end = ground.heights(a.position), ground.heights(b.position)
            position[:, 2] += ground.heights(position) - (start + share * (end - start))
        return Cuboids(
            position,
            a.size + share[:, None] * (b.size - a.size),
            wrap_angle(a.yaw + share * wrap_angle(b.yaw - a.yaw)),
        )

    def boxes_in(self, camera: Camera) -> tuple[Floats, Bools]:
        """Each projection's bounds as unclipped left, top, right, bottom, and whether they reach into the picture."""
        corners = self.corners_in_world
        in_camera = camera.camera_from_world(corners.transpose(1, 0, 2))
        in_front = in_camera[..., 2] >= NEAR_PLANE_M
        low, high = np.full((len(self), 2), np.inf), np.full((len(self), 2), -np.inf)

        def bound(rows: Ints, pixels: Floats, exists: Bools) -> None:
            """The points come first, then the rows."""
            pixels[~exists] = np.nan
            low[rows], high[rows] = np.fmin.reduce(pixels), np.fmax.reduce(pixels)

        # Edges that are not clipped share their ends, and without distortion those are their extremes.
        straight = camera.lens.model == OpenCVLens.model and not any(camera.lens.coefficients)
        whole = np.flatnonzero(in_front.all(axis=0))
        for start in range(0, len(whole), _CUBOIDS_AT_ONCE):
            rows = whole[start : start + _CUBOIDS_AT_ONCE]
            points = in_camera[:, rows]
            bound(rows, *camera.project_from_camera(points if straight else np.tensordot(_OUTLINE, points, 1)))
        if len(cut := np.flatnonzero(in_front.any(axis=0) & ~in_front.all(axis=0))):
            pixels, exists = camera.project_edges(
                corners[cut][:, EDGES[:, 0]], corners[cut][:, EDGES[:, 1]], _EDGE_SAMPLES
            )
            bound(cut, pixels.reshape(len(cut), -1, 2).transpose(1, 0, 2), exists.reshape(len(cut), -1).T)
        visible = np.asarray(((high > 0) & (low < [camera.width - 1, camera.height - 1])).all(axis=1))
        return np.where(visible[:, None], np.hstack([low, high]), 0.0), visible
