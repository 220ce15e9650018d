"""Cutting the ground into patches that can be judged at a glance, and choosing the views of one."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from annotator.vision.fields_of_view import bounds_around, person_heights_px
from calibration.arrays import Bools, Floats
from calibration.camera import Camera, ground_of
from calibration.errors import InputError
from calibration.region import Region

# Polygons as lists of [x, y]. There are several where a patch cuts across a bend of the region.
Outline = list[list[list[float]]]
_SMALLEST_M2, _LARGEST_M2 = 4, 225
_POINTS = 20_000
_MOST_VIEWS = 3


def _heights(cameras: Sequence[Camera], points: Floats) -> Floats:
    feet = ground_of(cameras).under(points)
    return np.array([person_heights_px(camera, feet) for camera in cameras])


def patches_of(cameras: Sequence[Camera], region: Region | None, people: float) -> list[Outline]:
    """They cover what the cameras see of the region, in equal shares: one for each of the mean number of people."""
    low, high = np.reshape(region.bounds, (2, 2)) if region else bounds_around(cameras, None)
    points, area_each = np.random.default_rng(0).uniform(low, high, (_POINTS, 2)), np.prod(high - low) / _POINTS
    points = points[_heights(cameras, points).any(axis=0) & (region.contains(points) if region else True)]
    if not len(points):
        raise InputError("no camera sees the region")
    area = len(points) * area_each
    count = min(max(int(min(people, area / _SMALLEST_M2)), math.ceil(area / _LARGEST_M2)), len(points))
    seen = shapely.MultiPoint(points).convex_hull.buffer(4 * math.sqrt(area_each), join_style="mitre")
    whole = seen & (shapely.Polygon(region.corners) if region else shapely.box(*low, *high))
    boxes = _cut(points, np.array([low, high], float), count)
    parts = (shapely.get_parts(whole & shapely.box(*box.ravel())) for box in boxes)
    return [[shapely.get_coordinates(each)[:-1].round(3).tolist() for each in own if each.area] for own in parts]


def _cut(points: Floats, box: Floats, count: int) -> Iterator[Floats]:
    """Boxes with equally many of the points. A box is its low and its high corner."""
    if count == 1:
        yield box
        return
    axis = int(np.ptp(points, axis=0).argmax())
    points, middle = points[points[:, axis].argsort()], len(points) * (count // 2) // count
    before, after = box.copy(), box.copy()
    before[1, axis] = after[0, axis] = points[middle - 1 : middle + 1, axis].mean()
    yield from _cut(points[:middle], before, count // 2)
    yield from _cut(points[middle:], after, count - count // 2)


def shape_of(outline: Outline) -> shapely.MultiPolygon:
    return shapely.MultiPolygon([shapely.Polygon(corners) for corners in outline])


def views_of(cameras: Sequence[Camera], outline: Outline, has_picture: Bools) -> list[int]:
    """The cameras that show most of a patch, and largest. Each next one favours what the earlier ones lack."""
    shape = shape_of(outline)
    points = np.random.default_rng(0).uniform(shape.bounds[:2], shape.bounds[2:], (400, 2))
    merit = np.sqrt(_heights(cameras, points[shapely.intersects_xy(shape, *points.T)])) * has_picture[:, None]
    chosen: list[int] = []
    while len(chosen) < _MOST_VIEWS and merit.any():
        chosen.append(best := int(merit.sum(axis=1).argmax()))
        merit[:, merit[best] > 0] *= 0.2
        merit[best] = 0
    return chosen
