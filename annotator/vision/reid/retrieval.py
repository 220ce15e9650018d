"""Multi-view retrieval (thesis eq. 4.1 and 4.2), and how it is scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator.data.columns import Features, rows_by
from calibration.arrays import Bools, Floats, Ints

AGGREGATORS: dict[str, Callable[..., Any]] = {"max": np.max, "mean": np.mean, "median": np.median}
# The best pair, which the thesis takes, is too often a fluke.
DEFAULT_AGGREGATOR = "mean"


@dataclass(frozen=True, eq=False)
class Sets:
    """Unit vectors in sets of one person each: their views at one frame, say, or a whole track."""

    vectors: Features
    members: list[Ints]
    person: Ints
    # In seconds, of each set's earliest and latest member.
    start: Floats
    end: Floats

    @classmethod
    def of(cls, vectors: Features, person: Ints, time: Floats, part: Ints) -> "Sets":
        """A set for each person and value of `part`, in that order."""
        members = rows_by(np.unique(np.c_[person, part], axis=0, return_inverse=True)[1].ravel())
        return cls(
            vectors,
            members,
            np.array([person[rows[0]] for rows in members], np.int64),
            np.array([time[rows].min() for rows in members]),
            np.array([time[rows].max() for rows in members]),
        )

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, sets: Ints) -> "Sets":
        members = [self.members[index] for index in sets]
        return Sets(self.vectors, members, self.person[sets], self.start[sets], self.end[sets])


@dataclass(frozen=True)
class Ranking:
    # Those with someone to find. The other figures are shares of them.
    queries: int
    rank1: float
    rank5: float
    rank10: float
    mean_ap: float


def similarities(queries: Sets, gallery: Sets, aggregator: str) -> Floats:
    """(queries, gallery): the cosines between all members of two sets, aggregated."""
    sizes = np.array([len(rows) for rows in gallery.members], np.int64)
    alike = [(sets, np.array([gallery.members[index] for index in sets])) for sets in rows_by(sizes)]
    result = np.empty((len(queries), len(gallery)))
    for index, rows in enumerate(queries.members):
        cosines = queries.vectors[rows] @ gallery.vectors.T
        for sets, members in alike:
            result[index, sets] = AGGREGATORS[aggregator](cosines[:, members], axis=(0, 2))
    return result


def earlier(queries: Sets, gallery: Sets, by_s: float = 0.0) -> Bools:
    """Temporal consistency: a query may only find what ended before it began."""
    return gallery.end < queries.start[:, None] - by_s


def ranking(similarity: Floats, right: Bools, allowed: Bools) -> Ranking | None:
    """All three are (queries, gallery). None if no query has both a right and a wrong answer to choose from."""
    asked = (right & allowed).any(axis=1) & (~right & allowed).any(axis=1)
    if not asked.any():
        return None
    hit = (right & allowed)[asked]
    # A tie goes to the wrong answer, or a model that gives everyone one vector would score by the gallery's order.
    hit = np.take_along_axis(hit, np.lexsort((hit, np.where(allowed, -similarity, np.inf)[asked])), axis=1)
    precision = hit.cumsum(axis=1) / np.arange(1, hit.shape[1] + 1)
    rank1, rank5, rank10 = (float(hit[:, :k].any(axis=1).mean()) for k in (1, 5, 10))
    return Ranking(len(hit), rank1, rank5, rank10, float(((precision * hit).sum(axis=1) / hit.sum(axis=1)).mean()))


def retrieve(queries: Sets, gallery: Sets, aggregator: str, allowed: Bools) -> Ranking | None:
    return ranking(similarities(queries, gallery, aggregator), queries.person[:, None] == gallery.person, allowed)
