"""The hall's cleaning robot: its route between the people, and its picture."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from annotator.data.tables import Instants, Tracks
from annotator.demo import hall
from calibration.arrays import Floats, Picture
from calibration.camera import Camera
from calibration.cuboid import Cuboids, wrap_angle

CLASS = "robot"
# Not the preset's, so that the tracker has a size to find.
_SIZE = np.array([1.1, 0.65, 0.85])
_SPEED_M_S, _TURN_RADIUS_M = 0.5, 3.0
_ROUTES_TRIED = 1000
_SUBPIXEL_BITS = 4
# From the floor up: the rear, the front, the half width, the bottom and the top, as shares of its size, and a colour.
_BLOCKS = (
    (-0.47, 0.47, 0.47, 0.0, 0.18, (45, 48, 54)),
    (-0.5, 0.5, 0.5, 0.18, 0.45, (30, 150, 170)),
    (-0.5, 0.5, 0.5, 0.45, 0.86, (238, 240, 242)),
    (-0.48, 0.46, 0.45, 0.86, 1.0, (30, 150, 170)),
)
_SCREEN = np.array([[0.5, -0.35, 0.55], [0.5, 0.35, 0.55], [0.5, 0.35, 0.8], [0.5, -0.35, 0.8]])
_BEACON = np.array([[0.25, -0.2, 1], [0.42, -0.2, 1], [0.42, 0.2, 1], [0.25, 0.2, 1]])


def drive(rng: np.random.Generator, instants: Instants, people: Tracks) -> Tracks:
    """Straight on, and then round a bend. People do not see it, so it takes the route that is clearest of them."""
    metres = (instants.time - instants.time[0]) * _SPEED_M_S
    turns_at, side = rng.uniform(0.3, 0.5, (_ROUTES_TRIED, 1)) * metres[-1], rng.choice([-1, 1], (_ROUTES_TRIED, 1))
    yaw = np.pi / 2 * rng.integers(4, size=side.shape) + side * ((metres - turns_at) / _TURN_RADIUS_M).clip(0, np.pi)
    area = hall.WALKED
    low, high = np.array([area.x0, area.y0]), np.array([area.x1, area.y1])
    steps = np.diff(metres, prepend=0)[:, None] * np.stack([np.cos(yaw), np.sin(yaw)], axis=-1)
    routes = rng.uniform(low, high, (_ROUTES_TRIED, 1, 2)) + steps.cumsum(axis=1)
    clearance = np.minimum(routes - low, high - routes).min(axis=(1, 2))
    for place, frame in enumerate(instants.frame.tolist()):
        in_the_way = np.vstack([people.between(frame, frame).cuboids.position[:, :2], hall.PILLARS[:, :2]])
        clearance = np.minimum(clearance, np.linalg.norm(routes[:, place, None] - in_the_way, axis=-1).min(axis=1))
    best, ones = clearance.argmax(), np.ones(len(instants))
    cuboids = Cuboids(np.c_[routes[best], 0 * ones], np.outer(ones, _SIZE), wrap_angle(yaw[best]))
    return Tracks(instants.frame, np.full(len(ones), people.id.max() + 1), cuboids, ones, np.array(CLASS, object))


@contextmanager
def painted(robot: Cuboids, camera: Camera, background: Picture, depth: Floats) -> Iterator[None]:
    """Into the hall's picture and its depth, so that it hides who is behind it. Both are put back afterwards."""
    bounds, visible = robot.boxes_in(camera)
    left, top, right, bottom = (bounds[0] + [-8, -8, 8, 8]).clip(0).astype(int) if visible[0] else [0] * 4
    window = np.s_[top:bottom, left:right]
    before, depth_before = background[window].copy(), depth[window].copy()
    if before.size:
        patch, mask = before.copy(), np.zeros(before.shape[:2], np.uint8)
        for corners, colour in _faces(robot, camera):
            outline = ((camera.project(corners)[0] - [left, top]) * 2**_SUBPIXEL_BITS).astype(np.int32)
            cv2.fillConvexPoly(patch, outline, colour.tolist(), cv2.LINE_AA, _SUBPIXEL_BITS)
            cv2.fillConvexPoly(mask, outline, (1,), cv2.LINE_8, _SUBPIXEL_BITS)
        # As `Figures` measures a person's.
        distance = np.linalg.norm(robot.position[0] + [0, 0, 1.7] - camera.centre) - 0.3
        np.copyto(background[window], patch, where=(in_front := depth_before > distance)[..., None])
        depth[window][in_front & (mask > 0)] = distance
    try:
        yield
    finally:
        background[window], depth[window] = before, depth_before


def _faces(robot: Cuboids, camera: Camera) -> Iterator[tuple[Floats, Floats]]:
    """Those that face the camera, which is above it, in the order of painting. Each has its shaded colour."""
    faces = list[tuple[Floats, tuple[int, int, int]]]()
    for rear, front, half, bottom, top, colour in _BLOCKS:
        around = [(front, -half), (front, half), (rear, half), (rear, -half)]
        for one, other in zip(around, [*around[1:], around[0]], strict=True):
            faces.append((np.array([[*one, bottom], [*other, bottom], [*other, top], [*one, top]]), colour))
        faces.append((np.array([[*corner, top] for corner in around]), colour))
    for shares, colour in (*faces, (_SCREEN, (20, 24, 32)), (_BEACON, (250, 160, 30))):
        corners = (shares * _SIZE) @ robot.world_from_cuboid[0, :3, :3].T + robot.position[0]
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[1])
        if normal @ (camera.centre - corners[0]) > 0:
            yield corners, np.array(colour) * (0.8 + normal @ [0.1, -0.05, 0.2] / np.linalg.norm(normal))
