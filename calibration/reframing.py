"""A calibration, for pictures that were scaled, cropped or turned since it was made."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from calibration.arrays import Floats
from calibration.camera import AnyCamera, Camera, scaling
from calibration.errors import InputError, OpenQuestion
from calibration.ignoring import redrawn
from calibration.lens import OpenCVLens

# Encoders round a side to an even number of pixels.
_ROUNDING_PX = 1.5


class Reframing(StrEnum):
    """What happened to the picture, where its shape is not the calibration's."""

    STRETCHED = "stretched"
    CROPPED = "cropped"
    TURNED_LEFT = "turned-left"
    TURNED_RIGHT = "turned-right"


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    (small_width, small_height), (width, height) = sorted([size, other])
    return abs(small_width * height / width - small_height) <= _ROUNDING_PX


def fitted(camera: AnyCamera, size: tuple[int, int], fit: Reframing | None) -> tuple[AnyCamera, str | None]:
    """The camera for pictures of that size, and a note of what was done. `fit` counts only if the shapes differ."""
    own = (camera.width, camera.height)
    if own == size or camera.K is None:
        return replace(camera, width=size[0], height=size[1]), None
    sizes = f"camera {camera.name} was calibrated at {own[0]}x{own[1]} and recorded at {size[0]}x{size[1]}"
    if same_shape(own, size):
        return _stretched(camera, size), f"The {sizes}, so its calibration is scaled."
    possible = list(Reframing) if same_shape(own[::-1], size) else [Reframing.STRETCHED, Reframing.CROPPED]
    if fit not in possible:
        raise OpenQuestion(f"{sizes}: the shapes differ, so its pictures were changed in some way", "fit", possible)
    if fit == Reframing.CROPPED:
        camera = _cropped(camera, size)
    elif fit != Reframing.STRETCHED:
        camera = turned(camera, 1 if fit == Reframing.TURNED_LEFT else 3)
    return _stretched(camera, size), f"The {sizes}, so its calibration is {fit.replace('-', ' ')}."


def _redrawn(camera: AnyCamera, size: tuple[int, int], new_from_old: Floats) -> AnyCamera:
    matrix, ignored = new_from_old @ np.asarray(camera.K), redrawn(camera.ignored, new_from_old)
    return replace(camera, width=size[0], height=size[1], K=matrix, ignored=ignored)


def _stretched(camera: AnyCamera, size: tuple[int, int]) -> AnyCamera:
    return _redrawn(camera, size, scaling(size[0] / camera.width, size[1] / camera.height))


def _cropped(camera: AnyCamera, size: tuple[int, int]) -> AnyCamera:
    """Equally from two opposite edges, with the other side kept whole, as when a 4:3 sensor films 16:9."""
    scale = max(size[0] / camera.width, size[1] / camera.height)
    new_from_old = scaling(scale, scale)
    new_from_old[:2, 2] -= (np.array([camera.width, camera.height]) * scale - size) / 2
    return _redrawn(camera, size, new_from_old)


def turned(camera: AnyCamera, quarters: int) -> AnyCamera:
    """For its pictures turned counter-clockwise, as `numpy.rot90` turns them."""
    if quarters % 4 == 0 or camera.K is None or camera.lens is None:
        return camera
    (fx, skew, cx), (_, fy, cy), _ = camera.K
    if skew:
        raise InputError(f"camera {camera.name} has skew, so its calibration cannot be turned")
    lens, old = camera.lens, list(camera.lens.coefficients)
    if isinstance(lens, OpenCVLens) and old:
        thin_prism = [*old[10:12], *(-value for value in old[8:10])]
        lens = OpenCVLens([*old[:2], -old[3], old[2], *old[4:8], *thin_prism])
    matrix = np.array([[fy, 0, cy], [0, fx, camera.width - 1 - cx], [0, 0, 1]])
    ignored = redrawn(camera.ignored, [[0, 1, 0], [-1, 0, camera.width - 1]])
    camera = replace(camera, width=camera.height, height=camera.width, lens=lens, K=matrix, ignored=ignored)
    if isinstance(camera, Camera):
        new_from_old = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
        camera = replace(camera, R=new_from_old @ camera.R, t=new_from_old @ camera.t)
    return turned(camera, quarters - 1)
