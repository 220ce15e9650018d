"""The boxes of one frame, each with where it alone would put a person."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.data.columns import rank_within
from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.triangulation import PersonFit, planar_mahalanobis
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table


@dataclass(frozen=True, eq=False)
class Nodes(Table):
    boxes: Boxes
    alone: PersonFit
    # The same while doubting the feet. Candidates are chosen by this, so that a box with hidden feet keeps its own.
    loose: PersonFit
    range_m: Floats

    @cached_property
    def on_ground(self) -> Floats:
        """(5, n): the loose x and y, and their covariance's xx, xy and yy."""
        return np.vstack([self.loose.state[:, :2].T, self.loose.covariance[:, [0, 0, 1], [0, 1, 1]].T]).copy()


def loose_distance(first: Nodes, second: Nodes, ends: Ints, slack_m: float) -> Floats:
    """The squared Mahalanobis distance on the ground between pairs, with `slack_m` more in every direction."""
    ours, theirs = first.on_ground.take(ends[:, 0], axis=1), second.on_ground.take(ends[:, 1], axis=1)
    (x, y), (xx, xy, yy) = ours[:2] - theirs[:2], ours[2:] + theirs[2:]
    return planar_mahalanobis(x, y, xx + slack_m**2, xy, yy + slack_m**2)[0]


def nearest(ends: Ints, cost: Floats, k: int, same_set: bool) -> Bools:
    """Which pairs are among the `k` cheapest of either end. With `same_set`, both columns number the same nodes."""
    if same_set:
        ranks = rank_within(ends.T.ravel(), np.tile(cost, 2)).reshape(2, -1)
    else:
        ranks = np.array([rank_within(column, cost) for column in ends.T])
    return np.asarray(ranks.min(axis=0) < k)
