"""Moving a cuboid onto the 2D boxes that a detector drew around the same object."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.optimize import least_squares

from calibration.arrays import Floats
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, wrap_angle
from calibration.tangents import SIZE, YAW, Tangents

SEARCH_RADIUS_M = 0.9
# How far a box's middle, top and bottom stray from the body's, as shares of its height in the picture.
_SPREAD = np.array([0.045, 0.05, 0.05])
_GATE = 14.0
# In a plan view, how far in front of the body's axis the nearest foot is.
FOOT_M = 0.12
_USUAL_ROUNDING = 0.15
_DIFFERENCE_M = 1e-5
# As a `size_spread`, it leaves the size as it is.
SIZE_KEPT = 1e-4


def _expected(camera: Camera, feet: Floats, height: float | Floats) -> tuple[Floats, Floats]:
    """The middle, top and bottom (n, 3) of the boxes of people standing at `feet`, and their spreads in pixels."""
    towards = (camera.centre - feet) * [1, 1, 0]
    toe = feet + FOOT_M * towards / np.maximum(np.linalg.norm(towards, axis=1, keepdims=True), 1e-6)
    (base, head), exists = camera.project(np.stack([toe, feet + np.multiply.outer(height, [0, 0, 1])]))
    ends = np.column_stack([head[:, 1], base[:, 1]]).clip(0, camera.height - 1)
    expected = np.column_stack([(base[:, 0] + head[:, 0]) / 2, ends.min(axis=1), ends.max(axis=1)])
    tall_px = np.where(exists.all(axis=0), np.maximum(np.linalg.norm(head - base, axis=1), 8), np.nan)
    return expected, tall_px[:, None] * _SPREAD


def _misfit(seen: Floats, expected: Floats, spread: Floats) -> Floats:
    error = (seen - expected) / spread
    # A box that ends too high is most often a person whose legs are hidden.
    error[..., 2] = np.where(error[..., 2] < 0, 2 * np.tanh(error[..., 2] / 2), error[..., 2])
    return np.asarray(np.nan_to_num(error, nan=_GATE))


def snap(
    cuboid: Cuboids, cameras: Sequence[Camera], boxes: Sequence[Floats], *, size_spread: float | None = None
) -> tuple[Cuboids, int]:
    """One cuboid, fitted to each camera's boxes (left, top, width, height), and the number of views that agree.

    Without `size_spread` it is a person's, of which only the place and the height are fitted. With it, the yaw and the
    whole size are fitted too, and the size is taken to be right to about that share.
    """
    return (
        _snap_person(cuboid, cameras, boxes) if size_spread is None else _snap_body(cuboid, cameras, boxes, size_spread)
    )


def _snap_body(
    cuboid: Cuboids, cameras: Sequence[Camera], boxes: Sequence[Floats], spread: float
) -> tuple[Cuboids, int]:
    ground, position, size = ground_of(cameras), cuboid.position[0], cuboid.size[0]
    camera = np.repeat(np.arange(len(cameras)), [len(own) for own in boxes])
    tangents = Tangents.of(cameras, camera, np.concatenate(boxes))
    start = np.r_[position[:2], position[2] - ground.heights(position), cuboid.yaw, size, _USUAL_ROUNDING]
    # The ground may be a little off, but the cuboid's height above it is the user's to set.
    sigma = np.r_[[0.3 + 0.15 * size[0]] * 2, 0.05, 0.3, size * spread, _USUAL_ROUNDING]

    def misfit(own: Tangents, body: Floats) -> tuple[Floats, Floats]:
        angles, gradient = own.misfit(np.tile(body[:7], (len(own), 1)), ground, body[7])
        return np.where(own.cut, np.minimum(angles, 0), angles) / own.sigma, gradient / own.sigma[..., None]

    errors, gradient = misfit(tangents, start)
    expected = (gradient * sigma[:7] ** 2) @ gradient.transpose(0, 2, 1) + 2 * np.eye(4)
    cost = (errors * np.linalg.solve(expected, errors[..., None])[..., 0]).sum(axis=1)
    ahead = ((position - tangents.eye) * tangents.ray).sum(axis=1) > 0
    near = np.flatnonzero(tangents.exists & ahead & (cost < _GATE))
    near = near[np.argsort(cost[near], kind="stable")]
    chosen = tangents[near[np.unique(camera[near], return_index=True)[1]]]
    if not len(chosen):
        return cuboid, 0

    def residuals(change: Floats) -> Floats:
        return np.concatenate([misfit(chosen, start + change * sigma)[0].ravel(), change])

    low = np.r_[[-np.inf] * 4, [-0.7 / spread] * 3, -1]
    body = (
        start
        + sigma * least_squares(residuals, np.zeros(8), loss="cauchy", f_scale=2, bounds=(low, np.inf), ftol=1e-4).x
    )
    return Cuboids(ground.carried(position, body[:2])[None], body[None, SIZE], wrap_angle(body[[YAW]])), len(chosen)


def _snap_person(cuboid: Cuboids, cameras: Sequence[Camera], boxes: Sequence[Floats]) -> tuple[Cuboids, int]:
    """First the spot nearby that the most views support, so that each view's box is the same person's."""
    start, height = cuboid.position[0], float(cuboid.size[0, 2])
    steps = np.linspace(-SEARCH_RADIUS_M, SEARCH_RADIUS_M, 25)
    offsets = np.stack(np.meshgrid(steps, steps, [0.0]), axis=-1).reshape(-1, 3)
    ground = ground_of(cameras)
    lift = np.array([0, 0, start[2] - ground.heights(start)])
    views, costs, tried = [], [], ground.smoothed.under(start + offsets) + lift
    for camera, own in zip(cameras, boxes, strict=True):
        if len(own):
            seen = np.column_stack([own[:, 0] + own[:, 2] / 2, own[:, 1], own[:, 1] + own[:, 3]])
            expected, spread = _expected(camera, tried, height)
            # The height is not known yet, so the top counts for less.
            spread = spread * [1, 2.5, 1]
            # Most boxes are too far to the side for any spot.
            seen = seen[((seen[:, :1] - expected[:, 0]) ** 2 < _GATE * spread[:, 0] ** 2).any(axis=1)]
            if len(seen):
                costs.append((_misfit(seen[:, None], expected, spread) ** 2).sum(axis=2))
                views.append((camera, seen))
    support = np.sum([np.maximum(1 - cost.min(axis=0) / _GATE, 0) for cost in costs], axis=0)
    # Nearness weighs in as a share, so that a neighbour whom more cameras see does not win by that alone.
    spot = int(np.argmax(support * np.exp(-(offsets**2).sum(axis=1) / (2 * 0.6**2))))
    chosen = [
        (camera, seen[cost[:, spot].argmin()])
        for (camera, seen), cost in zip(views, costs, strict=True)
        if cost[:, spot].min() < _GATE
    ]
    if not chosen:
        return cuboid, 0
    slope = ground.smoothed.slopes(tried[spot])

    @lru_cache(maxsize=1)
    def residuals_and_jacobian(*unknowns: float) -> tuple[Floats, Floats]:
        """Projecting four points costs as much as one, so the differences are taken in the same pass."""
        points = unknowns + _DIFFERENCE_M * np.eye(4, 3, -1)
        # The cells are level, so the ground's slope at the spot stands in for it.
        rise = (points[:, :2] - offsets[spot, :2]) @ slope
        feet = np.column_stack([start[:2] + points[:, :2], tried[spot, 2] + rise])
        errors = [_misfit(seen, *_expected(camera, feet, points[:, 2])) for camera, seen in chosen]
        each = np.hstack([*errors, (points - [0, 0, height]) / [1.0, 1.0, 0.25]])
        return each[0], (each[1:] - each[0]).T / _DIFFERENCE_M

    def residuals(unknowns: Floats) -> Floats:
        return residuals_and_jacobian(*unknowns)[0].copy()

    def jacobian(unknowns: Floats) -> Floats:
        return residuals_and_jacobian(*unknowns)[1].copy()

    bounds = ([-2 * SEARCH_RADIUS_M] * 2 + [height / 2], [2 * SEARCH_RADIUS_M] * 2 + [height * 2])
    x, y, fitted = least_squares(residuals, [*offsets[spot, :2], height], jacobian, bounds, loss="soft_l1", ftol=1e-4).x
    position = ground.carried(start, start[:2] + np.array([x, y]))[None]
    moved = replace(cuboid, position=position, size=np.array([[*cuboid.size[0, :2], fitted]]))
    return moved, len(chosen)
