"""The labelled part of the ground."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from calibration.arrays import Bools, Floats
from calibration.errors import InputError

MOST_CORNERS = 200
_INSET_M = 0.01
Corners = tuple[tuple[float, float], ...]


def checked_corners(points: Sequence[Sequence[float]]) -> Corners:
    """Those of a simple polygon, either way round. A corner that is given twice in a row counts once."""
    given = [(float(x) + 0.0, float(y) + 0.0) for x, y in points]
    corners = tuple(
        corner for corner, following in zip(given, given[1:] + given[:1], strict=True) if corner != following
    )
    if not 3 <= len(corners) <= MOST_CORNERS:
        raise InputError(f"a polygon has 3 to {MOST_CORNERS} corners, not {len(corners):,}")
    if not (np.abs(corners) <= 1e12).all():
        raise InputError("a polygon's corners must be finite numbers")
    if not shapely.Polygon(corners).is_valid:
        raise InputError("a polygon's edges must not cross or lie on each other; list its corners in order")
    return corners


@dataclass(frozen=True)
class Region:
    """A rectangle in metres, or the bounds of a `Polygon`. It limits what is output and scored, not what is tracked."""

    x0: float
    y0: float
    x1: float
    y1: float

    def __post_init__(self) -> None:
        if not (all(map(math.isfinite, self.bounds)) and self.x0 < self.x1 and self.y0 < self.y1):
            raise InputError(f"a region is X0,Y0,X1,Y1 in metres with X0 < X1 and Y0 < Y1, not {self.bounds}")

    @staticmethod
    def from_json(value: Sequence[Any]) -> "Region":
        """From [x0, y0, x1, y1], or from corners [[x, y], ...]."""
        if len(value) == 4 and not np.ndim(value[0]):
            # Adding zero turns -0.0 into 0.0, as PostgreSQL's JSON does.
            return Region(*(each + 0 for each in value))
        corners = checked_corners(value)
        box = Region(*shapely.Polygon(corners).bounds)
        return box if set(corners) == set(box.corners) else Polygon(*box.bounds, corners)

    def to_json(self) -> list[Any]:
        return list(self.bounds)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def corners(self) -> Corners:
        return (self.x0, self.y0), (self.x1, self.y0), (self.x1, self.y1), (self.x0, self.y1)

    def contains(self, points: Floats) -> Bools:
        """The edge is inside."""
        x, y = points[..., 0], points[..., 1]
        return np.asarray((x >= self.x0) & (x <= self.x1) & (y >= self.y0) & (y <= self.y1))

    def depth(self, points: Floats) -> Floats:
        """Metres inside the edge; negative outside."""
        x, y = points[..., 0], points[..., 1]
        return np.asarray(np.minimum(np.minimum(x - self.x0, self.x1 - x), np.minimum(y - self.y0, self.y1 - y)))

    def drawn_in(self, points: Floats) -> Floats:
        """For points (n, 2), the nearest that are inside by enough to stay there when rounded."""
        return np.clip(points, [self.x0 + _INSET_M, self.y0 + _INSET_M], [self.x1 - _INSET_M, self.y1 - _INSET_M])


@dataclass(frozen=True)
class Polygon(Region):
    """Made by `Region.from_json`."""

    outline: Corners

    def to_json(self) -> list[Any]:
        return [list(corner) for corner in self.outline]

    @property
    def corners(self) -> Corners:
        return self.outline

    @cached_property
    def _shape(self) -> shapely.Polygon:
        return shapely.Polygon(self.outline)

    def contains(self, points: Floats) -> Bools:
        return np.asarray(shapely.intersects_xy(self._shape, points[..., 0], points[..., 1]))

    def depth(self, points: Floats) -> Floats:
        distance = shapely.distance(self._shape.exterior, shapely.points(points[..., :2]))
        return np.asarray(np.where(self.contains(points), distance, -distance))

    def drawn_in(self, points: Floats) -> Floats:
        inner = self._shape.buffer(-_INSET_M) or self._shape
        return np.asarray(shapely.get_coordinates(shapely.shortest_line(inner, shapely.points(points)))[::2])
