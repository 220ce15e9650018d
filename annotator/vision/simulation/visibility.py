"""Where bodies and obstacles fall in one camera's picture, and what hides what. Boxes are left, top, right, bottom."""

from dataclasses import dataclass

import numpy as np

from annotator.data.columns import rows_by
from calibration.arrays import Bools, Floats, Ints, Names
from calibration.camera import Camera
from calibration.cuboid import Cuboids

# Forward, leftward and upward, as shares of a cuboid: feet, hands, shoulders, chest, back and the top of the head.
_OUTLINE = np.array(
    [
        [0.35, 0.22, 0], [-0.3, -0.22, 0], [0.2, -0.5, 0.48], [-0.2, 0.5, 0.48], [0, 0.47, 0.8], [0, -0.47, 0.8],
        [0.4, 0, 0.68], [-0.45, 0, 0.7], [0.15, 0.1, 0.99], [-0.1, -0.1, 1],
    ]
)  # fmt: skip
# The left half of others. A car has a bonnet, rounded corners and a narrow roof, and its wheels are set in.
_HALVES = {
    "car": [
        [0.3, 0.48, 0], [-0.3, 0.48, 0], [0.5, 0.33, 0.25], [-0.5, 0.38, 0.3],
        [0.42, 0.47, 0.5], [-0.45, 0.47, 0.65], [0.1, 0.35, 1], [-0.28, 0.35, 1],
    ],
    "bus": [
        [0.3, 0.5, 0], [-0.27, 0.5, 0], [0.5, 0.47, 0.1], [-0.5, 0.48, 0.12],
        [0.5, 0.47, 0.5], [-0.5, 0.48, 0.5], [0.48, 0.45, 1], [-0.49, 0.45, 1],
    ],
    "cyclist": [
        [0.3, 0.04, 0], [-0.3, 0.04, 0], [0.5, 0.04, 0.2], [-0.5, 0.04, 0.2],
        [0.22, 0.5, 0.6], [0, 0.35, 0.1], [-0.05, 0.4, 0.82], [0.05, 0.12, 1],
    ],
}  # fmt: skip
_HALVES["robot"] = _HALVES["bus"]
_COLUMNS = np.array([0.15, 0.38, 0.62, 0.85])
BANDS = 8
_ROWS = (np.arange(BANDS) + 0.5) / BANDS
_PILLAR_HEIGHT_M = 4.0


@dataclass(frozen=True, eq=False)
class Sight:
    # (n, BANDS, columns): which parts of each box, from the top down, the camera sees.
    visible: Bools
    # The row of the person who hides the most of each, or -1.
    hidden_by: Ints


def body_boxes(camera: Camera, bodies: Cuboids, stride_m: Floats, kinds: Names | None = None) -> tuple[Floats, Bools]:
    """Tight, unclipped boxes, and which of them reach into the picture. Without `kinds`, all are people."""
    points = _OUTLINE * bodies.size[:, None]
    points[:, :2, 0] += stride_m[:, None] * [0.5, -0.5]
    for kind, half in _HALVES.items():
        if kinds is not None and (own := kinds == kind).any():
            points = points[:, np.arange(2 * len(half)) % points.shape[1]]
            points[own] = np.r_[half, np.multiply(half, [1, -1, 1])] * bodies.size[own, None]
    world_from_body = bodies.world_from_cuboid
    pixels, exists = camera.project(points @ world_from_body[:, :3, :3].transpose(0, 2, 1) + bodies.position[:, None])
    boxes = np.hstack([pixels.min(axis=1), pixels.max(axis=1)])
    inside = (boxes[:, 2:] > 0).all(axis=1) & (boxes[:, :2] < [camera.width, camera.height]).all(axis=1)
    return boxes, np.asarray(inside & exists.all(axis=1))


def look(camera: Camera, boxes: Floats, bodies: Cuboids, instant: Ints, obstacles: Floats) -> Sight:
    """An obstacle is x, y, radius and, unless it reaches the ceiling, its height."""
    size = boxes[:, 2:] - boxes[:, :2]
    u, v = boxes[:, :1] + size[:, :1] * _COLUMNS, boxes[:, 1:2] + size[:, 1:] * _ROWS
    visible = ((v >= 0) & (v < camera.height))[:, :, None] & ((u >= 0) & (u < camera.width))[:, None]
    visible &= ~_behind_obstacles(camera, bodies, obstacles)

    distance = np.linalg.norm(bodies.position - camera.centre, axis=1)
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    hidden_by = np.full(len(boxes), -1)
    for rows in rows_by(instant):
        if len(rows) < 2:
            continue
        # Axes: the person behind, the person in front, band, column. A head is narrower than its box.
        depth = (v[rows, None] - boxes[rows, 1:2]) / size[rows, 1:]
        half_width = np.where(depth < 0.15, 0.2, 0.45) * size[rows, :1] * ((depth > 0) & (depth < 1))
        half_width *= (distance[rows, None] > distance[rows])[..., None]
        covers = np.abs(u[rows, None] - middle[rows, None])[:, :, None] < half_width[..., None]
        visible[rows] &= ~covers.any(axis=1)
        covered = covers.mean(axis=(2, 3))
        hidden_by[rows] = np.where(covered.max(axis=1) > 0.25, rows[covered.argmax(axis=1)], -1)
    return Sight(visible, hidden_by)


def _behind_obstacles(camera: Camera, bodies: Cuboids, obstacles: Floats) -> Bools:
    hidden = np.zeros((len(bodies), BANDS, len(_COLUMNS)), bool)
    ray = bodies.position[:, :2] - camera.centre[:2]
    reach = np.linalg.norm(ray, axis=1) + 1e-9
    for x, y, radius, *height in obstacles:
        dx, dy = x - camera.centre[0], y - camera.centre[1]
        along = (ray[:, 0] * dx + ray[:, 1] * dy) / reach**2
        rightward = (ray[:, 1] * dx - ray[:, 0] * dy) / reach
        across = np.abs(rightward[:, None] - along[:, None] * (_COLUMNS - 0.5) * bodies.size[:, 1:2]) < radius
        ray_height = camera.centre[2] + along[:, None] * ((1 - _ROWS) * bodies.size[:, 2:] - camera.centre[2])
        below = (ray_height < (height[0] if height else _PILLAR_HEIGHT_M)) & ((along > 0) & (along < 1))[:, None]
        hidden |= below[:, :, None] & across[:, None]
    return hidden
