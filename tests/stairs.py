"""A flight of stairs up to a landing, among the cameras of `scenes`, and people who climb it."""

import numpy as np

from annotator.data.tables import Tracks
from calibration.cuboid import Cuboids
from calibration.readers.mesh import Mesh

STEPS, GOING_M, RISE_M = 6, 0.3, 0.17
FOOT_X, END_X, HALF_WIDTH_M = -0.6, 3.6, 2.0


def height_at(x, y):
    step = np.clip(np.floor((np.asarray(x) - FOOT_X) / GOING_M) + 1, 0, STEPS)
    return step * RISE_M * (np.asarray(x) < END_X) * (np.abs(y) < HALF_WIDTH_M)


def middle_of(step, y=0.0):
    """Counting from 1."""
    return np.array([FOOT_X + (step - 0.5) * GOING_M, y, step * RISE_M])


def quads():
    """Treads and risers, with the last tread as the landing."""
    profile = [(FOOT_X + step * GOING_M, (step + up) * RISE_M) for step in range(STEPS) for up in (0, 1)]
    profile.append((END_X, STEPS * RISE_M))
    vertices = np.array([(x, side * HALF_WIDTH_M, z) for x, z in profile for side in (-1, 1)])
    return vertices, 2 * np.arange(len(profile) - 1)[:, None] + [0, 2, 3, 1]


def as_obj(vertices, faces):
    lines = [f"v {x:.9f} {y:.9f} {z:.9f}" for x, y, z in vertices]
    return "\n".join([*lines, *("f " + " ".join(map(str, face + 1)) for face in faces)]).encode() + b"\n"


def as_ply(vertices, faces):
    return Mesh(vertices, np.concatenate([faces[:, :3], faces[:, [0, 2, 3]]])).to_ply()


def climbers(frames, fps):
    """One goes up at 1 m/s, and one comes down."""
    frame, down = np.divmod(np.arange(2 * frames), 2)
    x, y = np.where(down, 3 - frame / fps, frame / fps - 3), np.where(down, 1.0, -1.0)
    cuboids = Cuboids(np.c_[x, y, height_at(x, y)], np.tile([0.4, 0.45, 1.75], (len(x), 1)), np.pi * down)
    return Tracks(frame, down + 1, cuboids, np.ones(len(x)))
