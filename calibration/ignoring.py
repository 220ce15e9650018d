"""The parts of a camera's picture in which a box shows nobody who matters: a mirror, a poster, a window."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.arrays import Bools, Floats
from calibration.region import Corners

MOST_AREAS = 50
# Polygons in pixels.
Areas = tuple[Corners, ...]


def _union(areas: Areas) -> BaseGeometry:
    return shapely.union_all([shapely.Polygon(corners) for corners in areas])


def covers_pixels(areas: Areas, pixels: Floats) -> Bools:
    if not areas:
        return np.zeros(pixels.shape[:-1], bool)
    return np.asarray(shapely.intersects_xy(_union(areas), pixels[..., 0], pixels[..., 1]))


def covers_boxes(areas: Areas, boxes: Floats, size: tuple[int, int]) -> Bools:
    """Which boxes (left, top, width, height) have more than half of their part of the picture in the areas."""
    covered = np.zeros(len(boxes), bool)
    if areas:
        union = _union(areas)
        corners = np.nan_to_num(np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]).clip(0, [*size, *size])
        near = np.flatnonzero(((corners[:, 2:] > union.bounds[:2]) & (corners[:, :2] < union.bounds[2:])).all(axis=1))
        shapes = shapely.box(*corners[near].T)
        covered[near] = shapely.area(shapely.intersection(shapes, union)) > shapely.area(shapes) / 2
    return covered


def redrawn(areas: Areas, new_from_old: Floats | Sequence[Sequence[float]]) -> Areas:
    """For a picture whose pixels have moved by that affine matrix."""
    matrix = np.asarray(new_from_old)
    return tuple(tuple(map(tuple, (corners @ matrix[:2, :2].T + matrix[:2, 2]).tolist())) for corners in areas)
