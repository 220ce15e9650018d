"""Fitting a run's tracks around the work that stays: nobody proposed twice, and a labelled person carried on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotator.tables import Instants, Tracks
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.thinning import thinned
from calibration.arrays import Bools, Ints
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

    @property
    def key(self) -> tuple[int, int, int]:
        return int(self.keyframes.id[0]), int(self.keyframes.frame[0]), int(self.keyframes.frame[-1])


@dataclass(frozen=True)
class Work:
    """What people have settled. The tables have a row at each instant of the run's span."""

    # Everyone whom the run must leave alone.
    kept: Tracks
    # The proposals that were deleted, and those that were not: a deleted double must not take its twin with it.
    rejected: Tracks
    spared: Tracks
    done_frames: Ints


def reconcile(proposed: Tracks, tracked: Instants, span: Instants, work: Work, region: Region | None) -> list[Piece]:
    """`tracked` are the run's instants; `span` is every instant in their range, and one more on each side if any."""
    stretches = [_at_every_instant(each, tracked, span) for each in _stretches(proposed, tracked)]
    everyone = Tracks.concatenate(stretches)
    twins = ids_under(everyone, work.kept, SAME_PERSON_M)
    inside = (everyone.frame >= tracked.frame[0]) & (everyone.frame <= tracked.frame[-1])
    # Here, at every instant, or each entry and exit would be rounded inwards to a tracked one.
    if region:
        inside &= region.contains(everyone.cuboids.position)
    free = inside & (twins == NOBODY) & ~np.isin(everyone.frame, work.done_frames)
    former = partners(everyone[free], Tracks.concatenate([work.spared, work.rejected]), SAME_PERSON_M)
    free[free] = former < len(work.spared)
    occupied = defaultdict(set, {number: set(track.frame.tolist()) for number, track in work.kept.by_id()})
    pieces, start = [], 0
    for stretch in stretches:
        own = slice(start, start + len(stretch))
        start = own.stop
        for first, stop in _runs(free[own]):
            rows, frames = stretch[first:stop], set(stretch.frame[first:stop].tolist())
            beside = [row for row in (first - 1, stop) if 0 <= row < len(stretch)]
            candidates = [int(twin) for twin in twins[own][beside] if twin != NOBODY]
            continues = next((twin for twin in candidates if occupied[twin].isdisjoint(frames)), None)
            if continues is not None:
                occupied[continues] |= frames
            elif inside[own][beside].any() and np.ptp(span.times_of(rows.frame)) < MIN_REMAINDER_S:
                continue
            is_keyframe = np.isin(rows.frame, tracked.frame)
            is_keyframe[[0, -1]] = True
            pieces.append(Piece(thinned(rows[is_keyframe], span), continues))
    return pieces


def _stretches(proposed: Tracks, tracked: Instants) -> Iterator[Tracks]:
    for _, track in proposed.by_id():
        gaps = np.flatnonzero(np.diff(np.searchsorted(tracked.frame, track.frame)) > 1) + 1
        for rows in np.split(np.arange(len(track)), gaps):
            yield track[rows]


def _at_every_instant(stretch: Tracks, tracked: Instants, span: Instants) -> Tracks:
    """One that reaches an end of the run is held for an instant more, to meet whoever stands there."""
    first = span.frame[0] if stretch.frame[0] == tracked.frame[0] else stretch.frame[0]
    last = span.frame[-1] if stretch.frame[-1] == tracked.frame[-1] else stretch.frame[-1]
    at, times = span.between(first, last), span.times_of(stretch.frame)
    cuboids = stretch.cuboids.interpolated(times, at.time)
    return Tracks(at.frame, np.full(len(at), stretch.id[0]), cuboids, np.interp(at.time, times, stretch.score))


def _runs(mask: Bools) -> list[list[int]]:
    """The start and stop of each run of True."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())
