"""Fitting a run's tracks around the work that stays: nobody proposed twice, and a labelled person carried on."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from annotator.apps.runs.identities import Anchors, NewSegment, Room, Track
from annotator.data.tables import Instants, Tracks
from annotator.vision.decimation import decimated
from annotator.vision.pairing import NOBODY, ids_under, nearest
from annotator.vision.review.refusals import STRAYING, refused_rows
from calibration.arrays import Bools, Ints
from calibration.ground import Ground
from calibration.region import Region

SAME_PERSON_M = 0.6
# What is left of a proposal around labelled work is noise if it is shorter than this.
MIN_REMAINDER_S = 1.0
# What is left around something refused is more of the same if it is shorter than this.
MIN_BESIDE_REFUSED_S = 2.0


@dataclass(frozen=True)
class Work:
    """What people have settled. The tables have a row at each frame that is asked about."""

    # Everyone whom the run must leave alone.
    kept: Tracks
    # The proposals that the run replaces. These are needed only at its own frames, and where something is refused.
    replaced: Tracks
    # Where somebody deleted a proposal or turned a suggestion down, and those of them at which a track was said to end.
    refused: Tracks
    endings: Tracks
    done_frames: Ints


class Reconciliation:
    """Each frame is judged by itself, so that an edit made meanwhile costs only the frames that it touched."""

    def __init__(
        self,
        proposed: Tracks,
        tracked: Instants,
        span: Instants,
        region: Region | None,
        ground: Ground,
        same_m: float = SAME_PERSON_M,
    ) -> None:
        """`tracked` are the run's frames; `span` is every frame in their range, and one more on each side."""
        self._tracked, self._span, self._ground, self._same_m = tracked, span, ground, same_m
        self._stretches = [_at_every_frame(each, tracked, span, ground) for each in proposed.stretches(tracked.frame)]
        self._everyone = everyone = Tracks.concatenate(self._stretches)
        self._inside = (everyone.frame >= tracked.frame[0]) & (everyone.frame <= tracked.frame[-1])
        # Here, at every frame, or each entry and exit would be rounded inwards to a tracked one.
        if region:
            self._inside &= region.contains(everyone.cuboids.position)
        self._is_tracked = np.isin(everyone.frame, tracked.frame)
        self._twins, self._former = np.full((2, len(everyone)), NOBODY)
        self._open, self._at_an_ending = self._inside.copy(), np.zeros(len(everyone), bool)
        self._to_refused_m = np.full(len(everyone), np.inf)
        self._decimated: dict[tuple[int, int], Tracks] = {}

    def take_in(self, frames: Ints, work: Work) -> None:
        """Replaces what was known of the work at these frames."""
        rows = np.flatnonzero(np.isin(self._everyone.frame, frames))
        self._former[rows], self._to_refused_m[rows], self._at_an_ending[rows] = NOBODY, np.inf, False
        ours = self._everyone[rows]
        self._twins[rows] = twins = ids_under(ours, work.kept, self._same_m)
        self._open[rows] = self._inside[rows] & (twins == NOBODY) & ~np.isin(ours.frame, work.done_frames)
        rows = rows[self._open[rows]]
        self._former[rows] = ids_under(self._everyone[rows], work.replaced, self._same_m)
        # Whoever was left standing comes first: a deleted double must not take its twin with it.
        rows = rows[(self._former[rows] == NOBODY) & np.isin(self._everyone.frame[rows], work.refused.frame)]
        self._to_refused_m[rows] = nearest(self._everyone[rows], work.refused, STRAYING * self._same_m)[0]
        self._at_an_ending[rows] = np.isfinite(nearest(self._everyone[rows], work.endings, self._same_m)[0])

    def pieces(self, room: Room) -> tuple[list[NewSegment], Anchors]:
        """Those that continue somebody take their place in the `room`."""
        pieces, anchors, start, part = [], defaultdict[Track, list[tuple[int, int]]](list), 0, 0
        for stretch in self._stretches:
            own = slice(start, start + len(stretch))
            start, refused = own.stop, refused_rows(self._to_refused_m[own], self._same_m)
            # On the two sides of an ending, a track of the run is two people.
            parts = part + np.cumsum(self._at_an_ending[own])
            part = int(parts[-1])
            if (self._twins[own] != NOBODY).all():
                for end in (0, -1):
                    anchors[int(stretch.id[0]), part].append((int(stretch.frame[end]), int(self._twins[own][end])))
            for first, stop in _runs(self._open[own] & ~refused):
                rows, ends = slice(own.start + first, own.start + stop), stretch.frame[[first, stop - 1]].tolist()
                beside = [row for row in (first - 1, stop) if 0 <= row < len(stretch)]
                candidates = [int(twin) for twin in self._twins[own][beside] if twin != NOBODY]
                continues = next((twin for twin in candidates if room.is_free(twin, *ends)), None)
                tracked, track = self._is_tracked[rows], (int(stretch.id[0]), int(parts[first]))
                if continues is not None:
                    room.take(continues, *ends)
                    anchors[track] += [(frame, continues) for frame in ends]
                elif self._is_noise(rows, refused[beside], self._inside[own][beside]):
                    continue
                formerly = np.c_[stretch.frame[first:stop][tracked], self._former[rows][tracked]]
                pieces.append(NewSegment(self._keyframes(rows.start, rows.stop), track, continues, formerly))
        return pieces, anchors

    def _is_noise(self, rows: slice, beside_refused: Bools, beside_inside: Bools) -> bool:
        seconds = np.ptp(self._span.times_of(self._everyone.frame[rows][[0, -1]]))
        if beside_refused.any() and seconds < MIN_BESIDE_REFUSED_S and (self._former[rows] == NOBODY).all():
            return True
        return bool((beside_inside & ~beside_refused).any() and seconds < MIN_REMAINDER_S)

    def _keyframes(self, start: int, stop: int) -> Tracks:
        if (start, stop) not in self._decimated:
            rows = self._everyone[start:stop]
            is_keyframe = np.isin(rows.frame, self._tracked.between(*rows.frame[[0, -1]]).frame)
            is_keyframe[[0, -1]] = True
            self._decimated[start, stop] = decimated(rows[is_keyframe], self._span, self._ground)
        return self._decimated[start, stop]


def _at_every_frame(stretch: Tracks, tracked: Instants, span: Instants, ground: Ground) -> Tracks:
    """One that reaches an end of the run is held for a frame more, to meet whoever stands there."""
    first = span.frame[0] if stretch.frame[0] == tracked.frame[0] else stretch.frame[0]
    last = span.frame[-1] if stretch.frame[-1] == tracked.frame[-1] else stretch.frame[-1]
    return stretch.interpolated(span, span.between(first, last), ground)


def _runs(mask: Bools) -> list[list[int]]:
    """The start and stop of each run of True."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())
