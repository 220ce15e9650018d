"""One solution from those of overlapping windows. Each frame comes from one window, and shared boxes carry the ids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.columns import find, rows_by, sum_by
from annotator.data.growing import GrowingTable
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table

# Two windows may disagree on a swap inside their overlap, so a box counts for less the further it is from the cut.
_FADING_S = 1.5
# Of the one with fewer boxes. Less is a stray box or two.
_LEAST_SHARED = 1 / 3


@dataclass(frozen=True)
class Span:
    """First and last frames."""

    seen: tuple[int, int]
    decided: tuple[int, int]

    def rows_of(self, detections: Detections) -> Ints:
        return np.flatnonzero((detections.frame >= self.seen[0]) & (detections.frame <= self.seen[1]))

    def decides(self, frames: Ints) -> Bools:
        return (frames >= self.decided[0]) & (frames <= self.decided[1])


@dataclass(frozen=True, eq=False)
class CandidateTable(Candidates, Table):
    boxes: Annotated[Ints, 0]


def joined(
    instants: Instants,
    detections: Detections,
    spans: Sequence[Span],
    solutions: Iterable[Solution],
    on_candidates: Callable[[Candidates], None] | None,
) -> Solution:
    """The spans are in order of time. Where one is left out, nobody is tracked, and no id crosses it."""
    identity, people, tracklets = np.full(len(detections), -1), _Numbering(1), _Numbering(0)
    tracks, links, kept = GrowingTable(Tracks), GrowingTable(Links), list[CandidateTable]()
    for span, solution in zip(spans, solutions, strict=True):
        rows, (first, last) = span.rows_of(detections), span.decided
        frames = detections.frame[rows]
        weight = np.exp(-np.abs(instants.times_of(frames) - instants.between(first, last).time[0]) / _FADING_S)

        own = solution.tracks.between(first, last)
        number = people.next_window(rows, weight, solution.identity, own.id, own.id, own.id)
        tracks.add(replace(own, id=number[own.id]).in_frame_order())
        identity[rows[span.decides(frames)]] = number[solution.identity[span.decides(frames)]]

        candidates, tracklet = CandidateTable(**vars(solution.candidates)), np.full(len(rows), -1)
        boxed = candidates.boxes >= 0
        tracklet[candidates.boxes[boxed]] = candidates.states.id[boxed.nonzero()[0]]
        candidates = candidates[span.decides(candidates.states.frame)]
        states, boxes = candidates.states, np.r_[rows, -1][candidates.boxes]
        # A tracklet has a state at every frame that it spans, so only those that reach a cut can cross it.
        entering, leaving = states.id[states.frame == first], states.id[states.frame == last]
        number = tracklets.next_window(rows, weight, tracklet, states.id, entering, leaving)
        candidates = replace(candidates, states=replace(states, id=number[states.id]), boxes=boxes)
        if on_candidates:
            on_candidates(candidates)
            candidates = _ends_of_tracks(candidates, identity)
        kept.append(candidates)

        decided = solution.links[span.decides(frames[solution.links.rows].max(axis=1))]
        links.add(replace(decided, rows=rows[decided.rows]))
    return Solution(tracks.finish(), identity, links.finish(), CandidateTable.concatenate(kept))


def _ends_of_tracks(candidates: CandidateTable, identity: Ints) -> CandidateTable:
    """Each track's first and last state that has a box, which is all that long-term re-association needs of them."""
    owner = np.where(candidates.boxes >= 0, identity[candidates.boxes], -1).max(axis=1, initial=-1)
    ends = [rows[[0, -1]] for rows in rows_by(owner) if owner[rows[0]] >= 0]
    return candidates[np.unique(np.array(ends, np.int64))]


class _Numbering:
    """Gives the ids of one window after another numbers that last through the recording."""

    def __init__(self, first: int) -> None:
        self._unused = first
        # The last window's boxes, and for each the number that may go on, or -1.
        self._rows, self._numbers = np.empty((2, 0), np.int64)

    def next_window(self, rows: Ints, weight: Floats, owner: Ints, ids: Ints, entering: Ints, leaving: Ints) -> Ints:
        """A number for each id, in an array that the ids index. It is -1 for those not among `ids`, and for -1.

        `owner` is the id of each box of `rows`. New numbers are in the order of `ids`. Those `entering` may take a
        number from the window before, and those `leaving` may hand theirs on.
        """
        number = np.full(max(owner.max(initial=0), ids.max(initial=0)) + 2, -1)
        before = find(self._rows, rows)
        shared = before >= 0
        ours = np.where(np.isin(owner, entering), owner, -1)[shared]
        matched, inherited = _matches(ours, self._numbers[before[shared]], weight[shared])
        number[matched] = inherited

        in_order = ids[np.sort(np.unique(ids, return_index=True)[1])]
        new = in_order[number[in_order] < 0]
        number[new] = self._unused + np.arange(len(new))
        self._unused += len(new)
        self._rows, self._numbers = rows, np.where(np.isin(owner, leaving), number[owner], -1)
        return number


def _matches(ours: Ints, theirs: Ints, weight: Floats) -> tuple[Ints, Ints]:
    """Pairs of ids, one to one, that own the same boxes. Each box has an owner on either side, or -1."""
    (our_ids, row), (their_ids, column) = (np.unique(each, return_inverse=True) for each in (ours, theirs))
    shared = sum_by(row * len(their_ids) + column, weight, len(our_ids) * len(their_ids))
    shared = shared.reshape(len(our_ids), len(their_ids))
    enough = shared > _LEAST_SHARED * np.minimum.outer(shared.sum(axis=1), shared.sum(axis=0))
    enough &= np.outer(our_ids >= 0, their_ids >= 0)
    a, b = linear_sum_assignment(shared * enough, maximize=True)
    return our_ids[a[enough[a, b]]], their_ids[b[enough[a, b]]]
