"""Stringing observations by the box graph's temporal edges alone, which is much faster than a round of linking."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotator.data.columns import rank_within
from annotator.vision.tracking.measurement.observations import Observations, Ties
from calibration.arrays import Floats, Ints


def best_steps(observations: Observations, ties: Ties, least: float) -> tuple[Ints, Floats]:
    """(n, 2) observations in consecutive frames that are each other's best match, and their edges' mean belief."""
    ends, count = observations.owners(ties.rows), len(observations)
    kept = (ends >= 0).all(axis=1) & (np.diff(observations.instant[ends], axis=1)[:, 0] == 1)
    votes = coo_array((ties.probability[kept], tuple(ends[kept].T)), shape=(count, count))
    votes.sum_duplicates()
    steps = np.column_stack(votes.coords).astype(np.int64)
    belief = votes.data / observations.seen.sum(axis=1)[steps].min(axis=1)
    sure = (
        (belief > least) & (rank_within(steps[:, 0], -votes.data) == 0) & (rank_within(steps[:, 1], -votes.data) == 0)
    )
    return steps[sure], np.minimum(belief[sure], 1)


def chained(count: int, pairs: Ints) -> Ints:
    """A number for each of `count` things, which those that (n, 2) `pairs` connect share."""
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
