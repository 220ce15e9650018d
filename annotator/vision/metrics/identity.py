"""Metrics that pair whole tracks: the identity counts, and HOTA as TrackEval computes it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from annotator.vision.metrics.comparison import FrameComparison
from calibration.arrays import Ints

THRESHOLDS = np.arange(1, 20) * 0.05
_EPSILON = np.finfo(float).eps


def _pairs(frame: FrameComparison, rows: Ints, columns: Ints) -> list[tuple[int, int]]:
    """Sums are kept by these (person, track) pairs. A table of all pairs would grow with the square of the length."""
    return list(zip(frame.truth[rows].tolist(), frame.found[columns].tolist(), strict=True))


def identified(frames: Iterable[FrameComparison]) -> int:
    """IDTP: the most labels that a one-to-one pairing of people and tracks can get right."""
    together = Counter(pair for frame in frames for pair in _pairs(frame, *np.nonzero(frame.closeness().near)))
    if not together:
        return 0
    people, tracks = (np.unique(column, return_inverse=True)[1] for column in np.array(list(together)).T)
    # Everyone gets a partner of last resort worth 1, so a real pair is worth its frames plus 1.
    worth = coo_array((np.array(list(together.values())) + 1.0, (people, tracks)))
    graph = hstack([worth, eye_array(worth.shape[0])], format="csr")
    rows, columns = min_weight_full_bipartite_matching(graph, maximize=True)
    return int(graph[rows, columns].sum()) - len(rows)


@dataclass(frozen=True)
class Hota:
    """Each is a mean over the thresholds."""

    hota: float
    detection: float
    association: float


def hota(frames: Iterable[FrameComparison]) -> Hota:
    people, tracks = Counter[int](), Counter[int]()
    # By person and track. Hours of a crowd have so many pairs that a tuple for each would double the memory.
    shared = defaultdict[int, defaultdict[int, float]](lambda: defaultdict(float))
    for frame in frames:
        people.update(frame.truth.tolist())
        tracks.update(frame.found.tolist())
        rows, columns = np.nonzero(similarity := frame.closeness().similarity)
        own = similarity[rows, columns]
        shares = own / (similarity.sum(axis=1)[rows] + similarity.sum(axis=0)[columns] - own)
        for (person, track), share in zip(_pairs(frame, rows, columns), shares.tolist(), strict=True):
            shared[person][track] += share

    def alignment(person: int, track: int) -> float:
        return shared[person][track] / (people[person] + tracks[track] - shared[person][track])

    # For each frame in which a pair was assigned, how many of the thresholds it met there.
    assigned = defaultdict[tuple[int, int], list[int]](list)
    for frame in frames:
        cells = np.nonzero(similarity := frame.closeness().similarity)
        score = np.zeros(similarity.shape)
        score[cells] = similarity[cells] * [alignment(*pair) for pair in _pairs(frame, *cells)]
        rows, columns = linear_sum_assignment(score, maximize=True)
        met = np.searchsorted(THRESHOLDS - _EPSILON, similarity[rows, columns], side="right")
        for pair, count in zip(_pairs(frame, rows[met > 0], columns[met > 0]), met[met > 0].tolist(), strict=True):
            assigned[pair].append(count)

    hits, association = np.zeros((2, len(THRESHOLDS)))
    for (person, track), counts in assigned.items():
        matches = np.greater.outer(counts, np.arange(len(THRESHOLDS))).sum(axis=0)
        hits += matches
        association += matches**2 / (people[person] + tracks[track] - matches)
    detection = hits / np.maximum(1, people.total() + tracks.total() - hits)
    association /= np.maximum(1, hits)
    return Hota(float(np.sqrt(detection * association).mean()), float(detection.mean()), float(association.mean()))
