"""Boxes as corners: left, top, right and bottom."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.classes import PERSON
from calibration.arrays import Floats, Ints, Names
from calibration.table import Table

# Low, because the tracker weighs a doubtful box against the other views.
LEAST_SCORE = 0.3


@dataclass(frozen=True, eq=False)
class Found(Table):
    """The boxes of one picture. Made without labels, they are people."""

    corners: Annotated[Floats, 4]
    score: Floats
    label: Names = field(default_factory=lambda: np.array(PERSON, object))

    def __post_init__(self) -> None:
        if not np.ndim(self.label):
            object.__setattr__(self, "label", self.label.repeat(len(self)))

    def labelled(self, labels: Collection[str]) -> "Found":
        return self[np.array([each in labels for each in self.label], bool)]

    @property
    def people(self) -> "Found":
        return self.labelled([PERSON])


def corners_of(boxes: Floats) -> Floats:
    """From left, top, width and height."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def boxes_of(corners: Floats) -> Floats:
    """As left, top, width and height."""
    return np.hstack([corners[:, :2], sizes(corners)])


def sizes(corners: Floats) -> Floats:
    return np.asarray(np.maximum(corners[..., 2:] - corners[..., :2], 0))


def areas(corners: Floats) -> Floats:
    size = sizes(corners)
    return np.asarray(size[..., 0] * size[..., 1])


def grown(corners: Floats, margin: Floats | float) -> Floats:
    return np.asarray(corners + np.multiply.outer(margin, [-1, -1, 1, 1]))


def intersections(first: Floats, second: Floats) -> Floats:
    """(n, m, 4)."""
    low, high = np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:])
    return np.concatenate([low, high], axis=2)


def share_inside(first: Floats, second: Floats) -> Floats:
    """(n, m): how much of each first box lies in each second one."""
    return np.asarray(areas(intersections(first, second)) / (areas(first)[:, None] + 1e-9))


def iou(first: Floats, second: Floats) -> Floats:
    shared = areas(intersections(first, second))
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared + 1e-9))


def matches(first: Floats, second: Floats, least_iou: float = 0.5) -> Ints:
    """For each first box its second one, or -1. No box is used twice."""
    shared, partner = iou(first, second), np.full(len(first), -1)
    ours, theirs = linear_sum_assignment(shared * (shared > least_iou), maximize=True)
    partner[ours] = np.where(shared[ours, theirs] > least_iou, theirs, -1)
    return partner
