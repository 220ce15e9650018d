"""Metrics that pair whole tracks: the identity counts, and HOTA as TrackEval computes it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from annotator.vision.metrics.comparison import FrameComparison
from calibration.arrays import Bools, Floats, Ints

THRESHOLDS = np.arange(1, 20) * 0.05
_EPSILON = np.finfo(float).eps


class _Pairs:
    """The (person, track) pairs that ever come close. A table of all pairs would grow with the square of the length."""

    def __init__(self, frames: Sequence[FrameComparison], close: Sequence[Bools]) -> None:
        self.cells = [np.nonzero(each) for each in close]
        ids = [np.c_[frame.truth[r], frame.found[c]] for frame, (r, c) in zip(frames, self.cells, strict=True)]
        self.ids, self.of_cell = np.unique(np.concatenate(ids), axis=0, return_inverse=True)
        self.by_frame = np.split(self.of_cell, np.cumsum([len(each) for each in ids])[:-1])

    def total(self, values: Floats) -> Floats:
        """Each pair's sum of a value given for every cell."""
        return np.bincount(self.of_cell, values, len(self.ids)).astype(float)


def identified(frames: Sequence[FrameComparison]) -> int:
    """IDTP: the most labels that a one-to-one pairing of people and tracks can get right."""
    pairs = _Pairs(frames, [frame.near for frame in frames])
    if not len(pairs.ids):
        return 0
    people, tracks = (np.unique(column, return_inverse=True)[1] for column in pairs.ids.T)
    # Everyone gets a partner of last resort worth 1, so a real pair is worth its frames plus 1.
    worth = coo_array((np.bincount(pairs.of_cell) + 1.0, (people, tracks)))
    graph = hstack([worth, eye_array(worth.shape[0])], format="csr")
    rows, columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return int(graph[rows, columns].sum()) - len(rows)


@dataclass(frozen=True)
class Hota:
    """Each is a mean over the thresholds."""

    hota: float
    detection: float
    association: float


def _lengths(ids: Sequence[Ints], wanted: Ints) -> Ints:
    known, counts = np.unique(np.concatenate(ids), return_counts=True)
    return counts[np.searchsorted(known, wanted)]


def hota(frames: Sequence[FrameComparison]) -> Hota:
    pairs = _Pairs(frames, [frame.similarity > 0 for frame in frames])
    truth, found = [frame.truth for frame in frames], [frame.found for frame in frames]
    lengths = _lengths(truth, pairs.ids[:, 0]) + _lengths(found, pairs.ids[:, 1])

    shares = []
    for frame, (rows, columns) in zip(frames, pairs.cells, strict=True):
        own = frame.similarity[rows, columns]
        shares.append(own / (frame.similarity.sum(axis=1)[rows] + frame.similarity.sum(axis=0)[columns] - own))
    potential = pairs.total(np.concatenate(shares))
    alignment = potential / (lengths - potential)

    assigned = []
    for frame, cells, of_cell in zip(frames, pairs.cells, pairs.by_frame, strict=True):
        score, chosen = np.zeros(frame.similarity.shape), np.zeros(frame.similarity.shape)
        score[cells] = alignment[of_cell] * frame.similarity[cells]
        chosen[linear_sum_assignment(score, maximize=True)] = 1
        assigned.append((chosen * frame.similarity)[cells])
    similarity = np.concatenate(assigned)

    matches = np.array([pairs.total((similarity >= alpha - _EPSILON) * 1.0) for alpha in THRESHOLDS])
    hits = matches.sum(axis=1)
    detection = hits / np.maximum(1, sum(map(len, truth + found)) - hits)
    association = (matches * matches / (lengths - matches)).sum(axis=1) / np.maximum(1, hits)
    return Hota(float(np.sqrt(detection * association).mean()), float(detection.mean()), float(association.mean()))
