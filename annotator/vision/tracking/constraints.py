"""Answers from a reviewer, which the decoder obeys: pairs of boxes that are, or are not, the same person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from annotator.data.columns import find
from annotator.data.tables import Detections
from annotator.vision.tracking.association.tracklets import Tracklets
from calibration.arrays import Ints
from calibration.errors import InputError

# A merge keeps one box a picture, so a longer overlap could replace what an answer was about.
_MOST_SHARED_FRAMES = 3


@dataclass(frozen=True)
class Constraints:
    """Pairs of rows of the detections."""

    must_link: Sequence[tuple[int, int]] = ()
    cannot_link: Sequence[tuple[int, int]] = ()

    @classmethod
    def of_people(cls, person: Mapping[int, int]) -> "Constraints":
        """From a number for each of some rows. Different numbers are different people."""
        first = {number: row for row, number in reversed([*person.items()])}
        same = [(first[number], row) for row, number in person.items()]
        return cls(same, list(combinations(first.values(), 2)))

    def among(self, rows: Ints) -> "Constraints":
        """What they say of those rising rows, which are then numbered from 0."""
        person = self.people()
        place = {
            row: index
            for row, index in zip(person, find(rows, np.array([*person], np.int64)).tolist(), strict=True)
            if index >= 0
        }
        first = {person[row]: index for row, index in reversed([*place.items()])}
        apart = [
            (first[person[a]], first[person[b]]) for a, b in self.cannot_link if {person[a], person[b]} <= first.keys()
        ]
        return Constraints([(first[person[row]], index) for row, index in place.items()], apart)

    @property
    def rows(self) -> Ints:
        return np.unique(np.array([*self.must_link, *self.cannot_link], np.int64))

    def people(self) -> dict[int, int]:
        """A number for each constrained row, which is the same for those that must be one person."""
        same = DisjointSet(self.rows.tolist())
        for a, b in self.must_link:
            same.merge(a, b)
        return {row: same[row] for row in same}

    def check(self, detections: Detections, usable_rows: Ints) -> None:
        if len(unusable := np.setdiff1d(self.rows, usable_rows)):
            raise InputError(f"a constraint names box {unusable[0]}, which does not exist or cannot show a person")
        person = self.people()
        for a, b in self.cannot_link:
            if person[a] == person[b]:
                raise InputError(f"boxes {a} and {b} are said both to be and not to be the same person")
        pictures: dict[tuple[int, int, int], int] = {}
        for row, number in person.items():
            if (other := pictures.setdefault((number, detections.frame[row], detections.camera[row]), row)) != row:
                raise InputError(f"boxes {other} and {row} are in the same picture, so they cannot be one person")


class Referee:
    """Follows one round of merging tracklets, and refuses a merge that would break a constraint.

    Tracklets that must be one person count as such from the start, even before the decoder has joined them.
    """

    def __init__(self, constraints: Constraints, tracklets: Tracklets) -> None:
        observations, rows = tracklets.observations, constraints.rows
        owners = observations.owners(rows)
        tracklet = dict(zip(rows.tolist(), tracklets.number[owners].tolist(), strict=True))
        self._instants = [set(part.tolist()) for part in np.split(observations.instant, tracklets.first[1:])]
        self._people = DisjointSet(range(len(tracklets)))
        for a, b in constraints.must_link:
            self._people.merge(tracklet[a], tracklet[b])

        # Two constrained boxes of one picture are also two people: a merge would have to drop one of them.
        picture = observations.instant[owners], (observations.rows[owners] == rows[:, None]).argmax(axis=1)
        together = np.logical_and(*(column[:, None] == column for column in picture)) & (rows[:, None] < rows)
        self._enemies: dict[int, set[int]] = {number: set() for number in tracklet.values()}
        for a, b in [*constraints.cannot_link, *rows[np.argwhere(together)].tolist()]:
            self._enemies[tracklet[a]].add(tracklet[b])
            self._enemies[tracklet[b]].add(tracklet[a])

    def allows(self, a: int, b: int) -> bool:
        ours, theirs = self._people.subset(a), self._people.subset(b)
        if b in ours or self._enemies.keys().isdisjoint(ours | theirs):
            return True
        if any(self._enemies.get(number, set()) & theirs for number in ours):
            return False
        # Only `a` and `b` were judged to be one person while both exist. Their other parts must not overlap.
        overlap = self._occupied(ours) & self._occupied(theirs)
        return len(overlap) <= _MOST_SHARED_FRAMES and overlap <= self._instants[a] & self._instants[b]

    def merge(self, a: int, b: int) -> None:
        self._people.merge(a, b)

    def people(self) -> Ints:
        """For each tracklet, one that stands for its whole person."""
        return np.array([self._people[number] for number in range(len(self._instants))], np.int64)

    def _occupied(self, numbers: set[int]) -> set[int]:
        return set().union(*(self._instants[number] for number in numbers))
