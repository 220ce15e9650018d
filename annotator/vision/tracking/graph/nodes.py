"""The boxes of one frame, each with where it alone would put a person."""

from dataclasses import dataclass

import numpy as np

from annotator.data.columns import rank_within
from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.triangulation import PersonFit, mahalanobis
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table


@dataclass(frozen=True, eq=False)
class Nodes(Table):
    boxes: Boxes
    alone: PersonFit
    # The same while doubting the feet. Candidates are chosen by this, so that a box with hidden feet keeps its own.
    loose: PersonFit
    range_m: Floats


def loose_distance(first: Nodes, second: Nodes, ends: Ints, slack_m: float) -> Floats:
    """The squared Mahalanobis distance on the ground between pairs, with `slack_m` more in every direction."""
    i, j = ends.T
    covariance = first.loose.covariance[i, :2, :2] + second.loose.covariance[j, :2, :2] + slack_m**2 * np.eye(2)
    return mahalanobis(first.loose.state[i, :2] - second.loose.state[j, :2], covariance)[0]


def nearest(ends: Ints, cost: Floats, k: int, same_set: bool) -> Bools:
    """Which pairs are among the `k` cheapest of either end. With `same_set`, both columns number the same nodes."""
    if same_set:
        ranks = rank_within(ends.T.ravel(), np.tile(cost, 2)).reshape(2, -1)
    else:
        ranks = np.array([rank_within(column, cost) for column in ends.T])
    return np.asarray(ranks.min(axis=0) < k)
