"""A sequence's cameras as a format can describe them."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from annotator.formats.dataset import DatasetSequence
from calibration.camera import Camera, synchronised
from calibration.lens import OpenCVLens

# Whether a format can describe a camera's lens.
Holds = Callable[[Camera], bool]


def any_lens(camera: Camera) -> bool:
    return True


def opencv_lens(camera: Camera) -> bool:
    """What `cv2.projectPoints` gets right: it knows no fisheye, and ignores skew."""
    return camera.lens.model == OpenCVLens.model and not camera.K[0, 1]


def pinhole(camera: Camera) -> bool:
    return opencv_lens(camera) and not any(camera.lens.coefficients)


def opencv_coefficients(camera: Camera) -> list[float]:
    """At least the five that readers expect."""
    coefficients = list(camera.lens.coefficients)
    return coefficients + [0.0] * (5 - len(coefficients))


def cameras_for(source: DatasetSequence, holds: Holds = any_lens) -> list[Camera]:
    """A camera that the format cannot hold becomes a pinhole with the same pose, focal lengths and principal point."""
    # Exported pictures are numbered by frame, so their clocks already agree.
    cameras = [synchronised(each) if source.pictures else each for each in source.cameras]
    return cameras if holds is any_lens else [_squared(each if holds(each) else _straight(each)) for each in cameras]


def _straight(camera: Camera) -> Camera:
    matrix = camera.K.copy()
    matrix[0, 1] = 0
    return replace(camera, lens=OpenCVLens(), K=matrix, ignored=())


def recorded_pixels(straight: Camera, recorded: Camera) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
    """Where each of the pinhole's pixels lies in the recorded picture, for `cv2.remap`."""
    found = np.empty((straight.height, straight.width, 2), np.float32)
    columns, rays_from_pixels = np.arange(straight.width), np.linalg.inv(straight.K)
    for row in range(straight.height):
        rays = np.column_stack(np.broadcast_arrays(columns, row, 1.0)) @ rays_from_pixels.T
        pixels, exists = recorded.project_from_camera(rays)
        found[row] = np.where(exists[:, None], np.clip(pixels, -9, 2**15 - 9), -9)
    return cv2.convertMaps(found[..., 0].copy(), found[..., 1].copy(), cv2.CV_16SC2)


def _squared(camera: Camera) -> Camera:
    """With an R that survives becoming a quaternion or a vector: at map coordinates, its last digits are pixels."""
    rotation = Rotation.from_matrix(camera.R).as_matrix()
    if np.abs(rotation - camera.R).max() < 1e-14:
        return camera
    return replace(camera, R=rotation, t=rotation @ np.linalg.solve(camera.R, camera.t))
