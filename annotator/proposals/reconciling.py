"""Fitting a run's tracks around the work that stays: nobody proposed twice, and a labelled person carried on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.tables import Instants, Tracks
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.thinning import thinned
from calibration.arrays import Bools, Ints
from calibration.ground import Ground
from calibration.region import Region

SAME_PERSON_M = 0.6
# What is left of a proposal around labelled work is noise if it is shorter than this.
MIN_REMAINDER_S = 1.0


@dataclass(frozen=True)
class Piece:
    """A segment to be."""

    keyframes: Tracks
    # The number of the existing person whom it continues, if any.
    continues: int | None

    @cached_property
    def key(self) -> tuple[int, int, int]:
        return int(self.keyframes.id[0]), int(self.keyframes.frame[0]), int(self.keyframes.frame[-1])


@dataclass(frozen=True)
class Work:
    """What people have settled. The tables have a row at each instant that is asked about."""

    # Everyone whom the run must leave alone.
    kept: Tracks
    # The proposals that were deleted, and those that were not: a deleted double must not take its twin with it.
    rejected: Tracks
    spared: Tracks
    done_frames: Ints


class Fit:
    """Each instant is judged by itself, so that an edit made meanwhile costs only the instants that it touched."""

    def __init__(
        self, proposed: Tracks, tracked: Instants, span: Instants, region: Region | None, ground: Ground
    ) -> None:
        """`tracked` are the run's instants; `span` is every instant in their range, and one more on each side."""
        self._tracked, self._span, self._ground = tracked, span, ground
        self._stretches = [_at_every_instant(each, tracked, span, ground) for each in _stretches(proposed, tracked)]
        self._everyone = everyone = Tracks.concatenate(self._stretches)
        self._inside = (everyone.frame >= tracked.frame[0]) & (everyone.frame <= tracked.frame[-1])
        # Here, at every instant, or each entry and exit would be rounded inwards to a tracked one.
        if region:
            self._inside &= region.contains(everyone.cuboids.position)
        self._twins, self._free = np.full(len(everyone), NOBODY), self._inside.copy()
        self._present: dict[int, set[int]] = defaultdict(set)
        self._thinned: dict[tuple[int, int], Tracks] = {}

    def take_in(self, frames: Ints, work: Work) -> None:
        """Replaces what was known of the work at these frames."""
        rows = np.flatnonzero(np.isin(self._everyone.frame, frames))
        ours = self._everyone[rows]
        self._twins[rows] = twins = ids_under(ours, work.kept, SAME_PERSON_M)
        free = self._inside[rows] & (twins == NOBODY) & ~np.isin(ours.frame, work.done_frames)
        former = partners(ours[free], Tracks.concatenate([work.spared, work.rejected]), SAME_PERSON_M)
        free[free] = former < len(work.spared)
        self._free[rows] = free
        self._present.update((frame, set()) for frame in frames.tolist())
        for frame, number in zip(work.kept.frame.tolist(), work.kept.id.tolist(), strict=True):
            self._present[frame].add(number)

    def pieces(self) -> list[Piece]:
        pieces, start, continued = [], 0, defaultdict[int, set[int]](set)

        def has_room(number: int, frames: list[int]) -> bool:
            return continued[number].isdisjoint(frames) and not any(number in self._present[each] for each in frames)

        for stretch in self._stretches:
            own = slice(start, start + len(stretch))
            start = own.stop
            for first, stop in _runs(self._free[own]):
                frames = stretch.frame[first:stop]
                beside = [row for row in (first - 1, stop) if 0 <= row < len(stretch)]
                candidates = [int(twin) for twin in self._twins[own][beside] if twin != NOBODY]
                continues = next((twin for twin in candidates if has_room(twin, frames.tolist())), None)
                if continues is not None:
                    continued[continues].update(frames.tolist())
                elif self._inside[own][beside].any() and np.ptp(self._span.times_of(frames[[0, -1]])) < MIN_REMAINDER_S:
                    continue
                pieces.append(Piece(self._keyframes(own.start + first, own.start + stop), continues))
        return pieces

    def _keyframes(self, start: int, stop: int) -> Tracks:
        if (start, stop) not in self._thinned:
            rows = self._everyone[start:stop]
            is_keyframe = np.isin(rows.frame, self._tracked.between(*rows.frame[[0, -1]]).frame)
            is_keyframe[[0, -1]] = True
            self._thinned[start, stop] = thinned(rows[is_keyframe], self._span, self._ground)
        return self._thinned[start, stop]


def _stretches(proposed: Tracks, tracked: Instants) -> Iterator[Tracks]:
    for _, track in proposed.by_id():
        gaps = np.flatnonzero(np.diff(np.searchsorted(tracked.frame, track.frame)) > 1) + 1
        for rows in np.split(np.arange(len(track)), gaps):
            yield track[rows]


def _at_every_instant(stretch: Tracks, tracked: Instants, span: Instants, ground: Ground) -> Tracks:
    """One that reaches an end of the run is held for an instant more, to meet whoever stands there."""
    first = span.frame[0] if stretch.frame[0] == tracked.frame[0] else stretch.frame[0]
    last = span.frame[-1] if stretch.frame[-1] == tracked.frame[-1] else stretch.frame[-1]
    at, times = span.between(first, last), span.times_of(stretch.frame)
    cuboids = stretch.cuboids.interpolated(times, at.time, ground)
    return Tracks(at.frame, np.full(len(at), stretch.id[0]), cuboids, np.interp(at.time, times, stretch.score))


def _runs(mask: Bools) -> list[list[int]]:
    """The start and stop of each run of True."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())
