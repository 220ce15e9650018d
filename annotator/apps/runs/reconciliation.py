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
        self._region, self._stretches = region, list(proposed.stretches(tracked.frame))
        # For each stretch, its first and last place in the span.
        self._ends = np.array([_ends_in(span, each, tracked) for each in self._stretches], np.int64).reshape(-1, 2)
        # The arrays have a row for each stretch at every frame. Hours of a crowd have millions, so they hold no cuboid.
        self._starts = np.r_[0, np.cumsum(np.diff(self._ends)[:, 0] + 1)]
        self._inside, self._open, self._at_an_ending = np.zeros((3, self._starts[-1]), bool)
        self._twins, self._former = np.full((2, self._starts[-1]), NOBODY, np.int32)
        self._to_refused_m = np.full(self._starts[-1], np.inf, np.float32)
        self._is_tracked = np.isin(span.frame, tracked.frame)
        self._decimated: dict[tuple[int, int, int], Tracks] = {}

    def take_in(self, frames: Ints, work: Work) -> None:
        """Replaces what was known of the work at these rising frames. Nothing is proposed at a frame before that."""
        rows, ours = self._at(np.searchsorted(self._span.frame, frames))
        self._former[rows], self._to_refused_m[rows], self._at_an_ending[rows] = NOBODY, np.inf, False
        inside = (ours.frame >= self._tracked.frame[0]) & (ours.frame <= self._tracked.frame[-1])
        # Here, at every frame, or each entry and exit would be rounded inwards to a tracked one.
        if self._region:
            inside &= self._region.contains(ours.cuboids.position)
        self._inside[rows] = inside
        self._twins[rows] = twins = ids_under(ours, work.kept, self._same_m)
        self._open[rows] = is_open = inside & (twins == NOBODY) & ~np.isin(ours.frame, work.done_frames)
        rows, ours = rows[is_open], ours[is_open]
        self._former[rows] = ids_under(ours, work.replaced, self._same_m)
        # Whoever was left standing comes first: a deleted double must not take its twin with it.
        alone = (self._former[rows] == NOBODY) & np.isin(ours.frame, work.refused.frame)
        rows, ours = rows[alone], ours[alone]
        self._to_refused_m[rows] = nearest(ours, work.refused, STRAYING * self._same_m)[0]
        self._at_an_ending[rows] = np.isfinite(nearest(ours, work.endings, self._same_m)[0])

    def _at(self, places: Ints) -> tuple[Ints, Tracks]:
        """The rows at those rising places in the span, and their cuboids."""
        starts, stops = np.searchsorted(places, self._ends + np.array([0, 1])).T
        rows, parts = [places[:0]], []
        for index in np.flatnonzero(stops > starts):
            own = places[starts[index] : stops[index]]
            rows.append(self._starts[index] + own - self._ends[index, 0])
            parts.append(self._stretches[index].interpolated(self._span, self._span[own], self._ground))
        return np.concatenate(rows), Tracks.concatenate(parts)

    def pieces(self, room: Room) -> tuple[list[NewSegment], Anchors]:
        """Those that continue somebody take their place in the `room`."""
        pieces, anchors, part = [], defaultdict[Track, list[tuple[int, int]]](list), 0
        for index, (stretch, (begin, final)) in enumerate(zip(self._stretches, self._ends.tolist(), strict=True)):
            own, frames = slice(*self._starts[index : index + 2]), self._span.frame[begin : final + 1]
            refused = refused_rows(self._to_refused_m[own].astype(float), self._same_m)
            # On the two sides of an ending, a track of the run is two people.
            parts = part + np.cumsum(self._at_an_ending[own])
            part = int(parts[-1])
            if (self._twins[own] != NOBODY).all():
                for end in (0, -1):
                    anchors[int(stretch.id[0]), part].append((int(frames[end]), int(self._twins[own][end])))
            for first, stop in _runs(self._open[own] & ~refused):
                rows, ends = slice(own.start + first, own.start + stop), frames[[first, stop - 1]].tolist()
                beside = [row for row in (first - 1, stop) if 0 <= row < len(frames)]
                candidates = [int(twin) for twin in self._twins[own][beside] if twin != NOBODY]
                continues = next((twin for twin in candidates if room.is_free(twin, *ends)), None)
                places, track = slice(begin + first, begin + stop), (int(stretch.id[0]), int(parts[first]))
                if continues is not None:
                    room.take(continues, *ends)
                    anchors[track] += [(frame, continues) for frame in ends]
                elif self._is_noise(rows, np.ptp(self._span.time[places]), refused[beside], self._inside[own][beside]):
                    continue
                formerly = np.c_[frames[first:stop], self._former[rows]][self._is_tracked[places]]
                pieces.append(NewSegment(self._keyframes(index, places.start, places.stop), track, continues, formerly))
        return pieces, anchors

    def _is_noise(self, rows: slice, seconds: float, beside_refused: Bools, beside_inside: Bools) -> bool:
        if beside_refused.any() and seconds < MIN_BESIDE_REFUSED_S and (self._former[rows] == NOBODY).all():
            return True
        return bool((beside_inside & ~beside_refused).any() and seconds < MIN_REMAINDER_S)

    def _keyframes(self, index: int, start: int, stop: int) -> Tracks:
        """Of that stretch, between those places in the span."""
        if (index, start, stop) not in self._decimated:
            is_keyframe = self._is_tracked[start:stop].copy()
            is_keyframe[[0, -1]] = True
            rows = self._stretches[index].interpolated(self._span, self._span[start:stop][is_keyframe], self._ground)
            self._decimated[index, start, stop] = decimated(rows, self._span, self._ground)
        return self._decimated[index, start, stop]


def _ends_in(span: Instants, stretch: Tracks, tracked: Instants) -> Ints:
    """One that reaches an end of the run is held for a frame more, to meet whoever stands there."""
    first = span.frame[0] if stretch.frame[0] == tracked.frame[0] else stretch.frame[0]
    last = span.frame[-1] if stretch.frame[-1] == tracked.frame[-1] else stretch.frame[-1]
    return np.searchsorted(span.frame, [first, last])


def _runs(mask: Bools) -> list[list[int]]:
    """The start and stop of each run of True."""
    return list(np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist())
