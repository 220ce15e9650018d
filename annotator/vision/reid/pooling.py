"""Ways to compare two tracklets by pooling each one's embeddings into one vector."""

from collections.abc import Callable

import numpy as np

from annotator.data.columns import Features, sum_by, unit
from annotator.vision.reid.embedded import Embedded
from calibration.arrays import Floats, Ints

_ROWS_AT_ONCE = 512

# Given embeddings, the tracklet of each (from 0, with none left out) and (n, 2) tracklets: a cosine for each pair.
Pooling = Callable[[Embedded, Ints, Ints], Floats]


def mean_vectors(vectors: Features, tracklet: Ints) -> Features:
    return unit(sum_by(tracklet, vectors, tracklet.max() + 1))


def mean_pooling(embedded: Embedded, tracklet: Ints, pairs: Ints) -> Floats:
    return _cosines(mean_vectors(embedded.vectors, tracklet), pairs)


def max_pooling(embedded: Embedded, tracklet: Ints, pairs: Ints) -> Floats:
    """The largest value in each dimension, of either sign: unlike a ReLU's features, ours say as much below zero."""
    both = np.maximum(np.c_[embedded.vectors, -embedded.vectors], 0)
    pooled = np.zeros((tracklet.max() + 1, both.shape[1]), np.float32)
    np.maximum.at(pooled, tracklet, both)
    return _cosines(unit(pooled), pairs)


def _cosines(vectors: Features, pairs: Ints) -> Floats:
    return np.asarray(np.einsum("nd,nd->n", vectors[pairs[:, 0]], vectors[pairs[:, 1]]), float)


def alike_pairs(vectors: Features, tracklet: Ints, each: int) -> Ints:
    """(n, 2), the lower first: every tracklet with those most like it, so that no pooling has to score all pairs."""
    means, pairs = mean_vectors(vectors, tracklet), []
    for first in range(0, len(means), _ROWS_AT_ONCE):
        cosines = means[first : first + _ROWS_AT_ONCE] @ means.T
        nearest = np.argpartition(-cosines, min(each, len(means) - 1), axis=1)[:, : each + 1]
        pairs.append(np.c_[np.repeat(first + np.arange(len(nearest)), nearest.shape[1]), nearest.ravel()])
    found = np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)
    return np.asarray(found[found[:, 0] < found[:, 1]])
