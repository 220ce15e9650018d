"""Rectified crops (thesis 4.2.2): a person as seen upright and square on, whatever the lens and the camera's tilt."""

import cv2
import numpy as np

from calibration.arrays import Bools, Floats, Picture
from calibration.camera import Camera
from calibration.cuboid import Cuboids

CROP_WIDTH, CROP_HEIGHT = 64, 128
WIDE_CROP = (240, 160)

_HALF_WIDTH_M = 0.3
# Above the head and below the feet, for calibration error.
_MARGIN_M = 0.1
_WIDE_MARGIN = 1.15
# The lens is evaluated on a coarse grid, between whose points it is as good as straight.
_GRID = (9, 17)
# The points of a body that are tested for being hidden: metres from its axis, and shares of its height.
_ACROSS_M, _UP = np.linspace(-0.17, 0.17, 4), (np.arange(8) + 0.5) / 8
# Whoever stands in the way is a column with a narrower head on it.
_BODY_RADIUS_M, _HEAD_RADIUS_M, _SHOULDERS = 0.22, 0.1, 0.86


def rectified_crops(camera: Camera, picture: Picture, feet: Floats, heights_m: Floats) -> tuple[Picture, Bools]:
    """(n, CROP_HEIGHT, CROP_WIDTH, 3) for people standing at `feet` (n, 3), and which are mostly in the picture.

    The thesis warps by a homography between four corners. Projecting the whole rectangle also undoes distortion.
    """
    if picture.shape[:2] != (camera.height, camera.width):
        camera = camera.resized(picture.shape[1], picture.shape[0])
    across = np.linspace(-_HALF_WIDTH_M, _HALF_WIDTH_M, _GRID[0])
    up = np.linspace(heights_m + _MARGIN_M, -_MARGIN_M, _GRID[1], axis=1)
    pixels, exists = camera.project(_facing(camera, feet, across, up))
    usable = exists.all(axis=(1, 2)) & (camera.in_picture(pixels).mean(axis=(1, 2)) > 0.5)

    crops = np.zeros((len(feet), CROP_HEIGHT, CROP_WIDTH, 3), np.uint8)
    for index in np.flatnonzero(usable):
        # A person much larger than the crop is sampled finely and then averaged, or stripes would alias.
        fineness = int(np.clip(np.ptp(pixels[index], axis=(0, 1)).max() / CROP_HEIGHT + 0.5, 1, 4))
        rows, columns = _spread(_GRID[1], fineness * CROP_HEIGHT), _spread(_GRID[0], fineness * CROP_WIDTH)
        u, v = (rows @ pixels[index].transpose(2, 0, 1) @ columns.T).astype(np.float32)
        fine = cv2.remap(picture, u, v, cv2.INTER_LINEAR)
        crops[index] = cv2.resize(fine, (CROP_WIDTH, CROP_HEIGHT), interpolation=cv2.INTER_AREA)
    return crops, usable


def is_wide(size: Floats) -> bool:
    """Whether a person's crop would cut off its sides. Mirrors `isWide` in frontend/src/geometry/cuboid.ts."""
    return bool(max(size[:2]) > 0.6 * size[2])


def wide_crop(camera: Camera, picture: Picture, cuboid: Cuboids) -> Picture | None:
    """All that the picture has of one cuboid, with a margin and without stretching. None if it is out of view."""
    camera = camera.resized(picture.shape[1], picture.shape[0])
    (bounds,), (visible,) = cuboid.boxes_in(camera)
    if not visible:
        return None
    low, high = bounds.reshape(2, 2).clip(0, [camera.width - 1, camera.height - 1])
    # How many of the picture's pixels make a square, across and down.
    square = np.array([abs(camera.K[0, 0] / camera.K[1, 1]), 1])
    step = _WIDE_MARGIN * max(float(((high - low) / square / WIDE_CROP).max()), 0.01)
    # As above, a large one is sampled finely and then averaged.
    fineness = int(np.clip(step + 0.5, 1, 4))
    width, height = (fineness * each for each in WIDE_CROP)
    corner = (low + high) / 2 - square * step / fineness * (np.array([width, height]) - 1) / 2
    picture_from_crop = np.c_[np.diag(square) * step / fineness, corner]
    fine = cv2.warpAffine(picture, picture_from_crop, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return np.asarray(cv2.resize(fine, WIDE_CROP, interpolation=cv2.INTER_AREA), np.uint8)


def hidden_shares(camera: Camera, bodies: Cuboids, crowd: Cuboids) -> Floats:
    """How much of each body, from 0 to 1, is behind nearer people. `crowd` may include the bodies themselves."""
    rays = _facing(camera, bodies.position, _ACROSS_M, bodies.size[:, 2:] * _UP) - camera.centre
    to_others = (crowd.position - camera.centre)[:, :2]
    reach = np.maximum((rays[..., :2] ** 2).sum(axis=-1, keepdims=True), 1e-12)
    # Axes: body, row, column, other person. This is how far along its ray each point passes that person.
    along = rays[..., :2] @ to_others.T / reach
    level = (camera.centre[2] + along * rays[..., 2:] - crowd.position[:, 2]) / crowd.size[:, 2]
    radius = np.where(level > _SHOULDERS, _HEAD_RADIUS_M, _BODY_RADIUS_M)
    through = ((to_others**2).sum(axis=1) - along**2 * reach < radius**2) & (along > 0) & (level > 0) & (level < 1)
    own_distance = np.linalg.norm((bodies.position - camera.centre)[:, :2], axis=1)
    nearer = np.linalg.norm(to_others, axis=1) < own_distance[:, None] - 1e-6
    return np.asarray((through & nearer[:, None, None]).any(axis=3).mean(axis=(1, 2)))


def _facing(camera: Camera, feet: Floats, across_m: Floats, up_m: Floats) -> Floats:
    """(n, rows, columns, 3): a grid on the upright plane that faces the camera. `up_m` is (n, rows)."""
    rightward = np.cross(feet - camera.centre, [0, 0, 1])
    length = np.linalg.norm(rightward, axis=1, keepdims=True)
    # Directly under the camera, every horizontal axis is as good as another.
    rightward = np.where(length > 1e-6, rightward / np.maximum(length, 1e-6), [1.0, 0, 0])
    across = across_m[:, None] * rightward[:, None, None]
    return np.asarray(feet[:, None, None] + across + up_m[..., None, None] * np.array([0, 0, 1]))


def _spread(knots: int, samples: int) -> Floats:
    """(samples, knots): the weights that interpolate evenly spaced knots at the centres of `samples` pixels."""
    place = (np.arange(samples) + 0.5) / samples * (knots - 1)
    return np.asarray(np.maximum(1 - np.abs(place[:, None] - np.arange(knots)), 0))
