"""Where one box puts the centre of its object: a Gaussian that is long along the camera's ray."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from annotator.data.columns import expand_ranges, sum_by
from calibration.arrays import Bools, Floats, Ints
from calibration.ground import Ground
from calibration.table import Table
from calibration.tangents import Tangents

# The squared Mahalanobis distance beyond which two boxes do not show one object. The sigmas below are wide.
GATE = 6.0
# How far a box's middle strays from the centre: as a share of the box, and by the calibration in radians.
_SHARE, _RADIANS = 0.08, 0.003
# How far the range that a box's size suggests is off, as a share of it.
SIZE_SPREAD = 0.35
_PAIRS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Centres(Table):
    """One row for each box."""

    mean: Annotated[Floats, 3]
    covariance: Annotated[Floats, 3, 3]

    @classmethod
    def of(cls, boxes: Tangents, size: Floats, ground: Ground, grounded: Bools, spread: float = SIZE_SPREAD) -> Self:
        """`size` (n, 3) is that of each box's object. One that is not `grounded` may be at any height."""
        ray, cut, angle = boxes.ray, boxes.cut.any(axis=1), np.sqrt(boxes.extent[:, 0] * boxes.extent[:, 1])
        by_size = np.sqrt(size[:, 2] * size[:, :2].mean(axis=1)) / angle
        of_size, range_m = (by_size * spread * (1 + 2 * cut)) ** -2, by_size
        for _ in range(4):
            point = boxes.eye + range_m[:, None] * ray
            above = point[:, 2] - ground.heights(point[:, :2]) - size[:, 2] / 2
            climb = ray[:, 2] - (ground.slopes(point[:, :2]) * ray[:, :2]).sum(axis=1)
            of_ground = grounded / ((0.15 + 0.25 * cut) * size[:, 2] + _RADIANS * range_m) ** 2
            precision = of_size + of_ground * climb**2
            step = (of_size * (by_size - range_m) - of_ground * climb * above) / precision
            range_m = np.maximum(range_m + step, range_m / 3)
        across = (_SHARE * angle + _RADIANS) * range_m + 0.25 * cut * size.max(axis=1)
        along = ray[:, :, None] * ray[:, None]
        covariance = along / precision[:, None, None] + np.eye(3) * across[:, None, None] ** 2
        return cls(boxes.eye + range_m[:, None] * ray, covariance)

    def distances(self, a: Ints, b: Ints) -> Floats:
        """Squared, and in sigmas."""
        offset = self.mean[a] - self.mean[b]
        solved = np.linalg.solve(self.covariance[a] + self.covariance[b], offset[..., None])
        return np.asarray((offset * solved[..., 0]).sum(axis=1))

    def fused(self, group: Ints) -> Floats:
        """The centre that each group's boxes give together. Groups are numbered from 0 without a gap."""
        count, information, origin = group.max() + 1, np.linalg.inv(self.covariance), self.mean[0]
        pull = sum_by(group, information @ (self.mean - origin)[..., None], count)
        return np.asarray(origin + np.linalg.solve(sum_by(group, information, count), pull)[..., 0])


def pairs_within(group: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two rows of one group, a limited number at a time. `group` must not fall."""
    rows = np.arange(len(group))
    ends = np.searchsorted(group, group, side="right")
    batch = np.cumsum(ends - rows - 1) // _PAIRS_AT_ONCE
    for own in np.split(rows, np.flatnonzero(np.diff(batch)) + 1):
        first, second = expand_ranges(own + 1, ends[own])
        yield own[first], second
