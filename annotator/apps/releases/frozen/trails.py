"""Where somebody may be between and beyond the moments at which they were seen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator.apps.releases.frozen.snapshot import WINDOW
from annotator.data.tables import Instants, Tracks
from calibration.arrays import Bools, Floats, Ints

# Two observations that are further apart than this are not taken for one person's.
LONGEST_GAP_S = 5.0
# Somebody is taken to stay around for at least this long before and after they were seen.
HOLD_S = 1.0
# In a box's heights, and in those a second: a detector's jitter, a walk and a run.
_JITTER, _WALK, _RUN = 0.3, 1.0, 3.0
SAME_MOMENT_S = 1e-6


@dataclass(frozen=True, eq=False)
class TrailLinks:
    """A row an observation."""

    # The row of the same person's next observation, or -1.
    after: Ints
    # That is surely the same person, so the trail needs no loose end here.
    sure: Bools
    # They were not seen in between, so the trail must cover that time.
    bridged: Bools


@dataclass(frozen=True, eq=False)
class Trails:
    """Straight pieces, in the order of their first moments. Each starts at an observation, and may run backwards."""

    start: Floats
    stop: Floats
    at_start: Floats
    at_stop: Floats
    # It stops at an observation too.
    closed: Bools
    earliest: Floats

    @classmethod
    def through(cls, time: Floats, values: Floats, axes: int, links: TrailLinks, holds: Floats) -> Self:
        """The first `axes` columns of the values are a place. `holds` is (n, 2): the seconds before and after."""
        rows = np.flatnonzero(links.after >= 0)
        nexts = links.after[rows]
        span = (time[nexts] - time[rows])[:, None]
        leaving, arriving = np.zeros_like(values), np.zeros_like(values)
        leaving[rows, :axes] = arriving[nexts, :axes] = (values[nexts, :axes] - values[rows, :axes]) / span
        opens = np.ones(len(time), bool)
        opens[links.after[links.sure]] = False
        bridges = np.flatnonzero(links.bridged)
        pieces = [(bridges, time[links.after[bridges]], values[links.after[bridges]])]
        for loose, hold, velocity in ((opens, -holds[:, 0], leaving), (~links.sure, holds[:, 1], arriving)):
            # They may have stood still, or kept their pace.
            still, moving = np.flatnonzero(loose), np.flatnonzero(loose & velocity.any(axis=1))
            pieces.append((still, time[still] + hold[still], values[still]))
            pieces.append((moving, time[moving] + hold[moving], values[moving] + velocity[moving] * hold[moving, None]))
        origin, stop, at_stop = (np.concatenate(column) for column in zip(*pieces, strict=True))
        earliest = np.minimum(time[origin], stop)
        order = np.argsort(earliest, kind="stable")
        origin = origin[order]
        return cls(time[origin], stop[order], values[origin], at_stop[order], order < len(bridges), earliest[order])

    def at(self, time: float) -> tuple[Floats, Floats]:
        """The values of whoever is not seen at that moment, and the seconds to their nearest observation."""
        first, last = np.searchsorted(self.earliest, [time - LONGEST_GAP_S - SAME_MOMENT_S, time + SAME_MOMENT_S])
        start, stop, closed = self.start[first:last], self.stop[first:last], self.closed[first:last]
        share, since = (time - start) / (stop - start), np.abs(time - start)
        unseen = np.where(closed, np.minimum(since, np.abs(stop - time)), since)
        on = np.flatnonzero((share > 0) & (share <= 1 + SAME_MOMENT_S) & (unseen > SAME_MOMENT_S))
        one, other = self.at_start[first + on], self.at_stop[first + on]
        return one + (other - one) * share[on, None], unseen[on]


def trails_of_tracks(instants: Instants, tracks_at: Callable[[Instants], Tracks]) -> Trails:
    """Around the ends of tracks, and through their gaps. The values are a position and a size."""
    parts, goes_on = [], []
    for start in range(0, len(instants), WINDOW):
        tracks = tracks_at(instants[max(start - 2, 0) : start + WINDOW + 2])
        place = np.searchsorted(instants.frame, tracks.frame)
        key = tracks.id * (len(instants) + 2) + place
        # An end's neighbour gives its pace.
        around = np.array([np.isin(key + step, key) for step in (1, 2, -1, -2)])
        kept = ~around.all(axis=0) & (place >= start) & (place < start + WINDOW)
        parts.append(tracks[kept])
        goes_on.append(around[0, kept])
    ends = Tracks.concatenate(parts)
    order = np.lexsort((ends.frame, ends.id))
    ends, sure = ends[order], np.concatenate(goes_on)[order]
    time = instants.times_of(ends.frame)
    near = np.diff(time, append=np.inf) <= LONGEST_GAP_S
    after = np.where((np.diff(ends.id, append=-1) == 0) & (sure | near), np.arange(len(ends)) + 1, -1)
    # Square, so that it covers them whichever way they turn.
    side = ends.cuboids.size[:, :2].max(axis=1, initial=0)
    values = np.column_stack([ends.cuboids.position, side, side, ends.cuboids.size[:, 2]])
    return Trails.through(
        time, values, 3, TrailLinks(after, sure, (after >= 0) & ~sure), np.full((len(ends), 2), HOLD_S)
    )


def statures(boxes: Floats) -> Floats:
    """How tall each box's person is in pixels. Where the picture's edge cuts them off, the width tells more."""
    return np.maximum(np.maximum(boxes[:, 3], 2 * boxes[:, 2]), 1)


def trails_of_boxes(time: Floats, boxes: Floats) -> Trails:
    """Of one camera's boxes in the order of time. A loose end reaches at least to the next picture with boxes."""
    moments, starts, moment = np.unique(time, return_index=True, return_inverse=True)
    after, apart, waiting = np.full(len(time), -1), np.zeros(len(time)), np.empty(0, np.int64)
    marks, stature = np.column_stack([boxes[:, 0] + boxes[:, 2] / 2, boxes[:, 1], boxes[:, 3]]), statures(boxes)
    for now, rows in zip(moments, np.split(np.arange(len(time)), starts)[1:], strict=True):
        waiting = waiting[(after[waiting] < 0) & (now - time[waiting] <= LONGEST_GAP_S)]
        span = np.minimum(now - time[waiting], HOLD_S)[:, None]
        distance = np.linalg.norm(marks[waiting, None] - marks[rows], axis=2)
        distance /= np.maximum(stature[waiting, None], stature[rows])
        one, other = _nearest_first(np.where(distance <= _JITTER + _RUN * span, distance + span, np.inf))
        after[waiting[one]], apart[waiting[one]] = rows[other], distance[one, other]
        waiting = np.concatenate([waiting, rows])
    span = time[after] - time
    sure = (after >= 0) & (span <= HOLD_S) & (apart <= _JITTER + _WALK * span)
    steps = np.clip(np.diff(moments, prepend=-np.inf, append=np.inf), HOLD_S, LONGEST_GAP_S)
    holds = np.column_stack([steps[moment], steps[moment + 1]])
    return Trails.through(time, boxes, 2, TrailLinks(after, sure, after >= 0), holds)


def _nearest_first(cost: Floats) -> tuple[Ints, Ints]:
    """Pairs of a row and a column. The cheapest assignment overall would pass a missed person along a whole crowd."""
    rows, columns = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    while np.isfinite(cost).any():
        best, every = cost.argmin(axis=0), np.arange(cost.shape[1])
        mutual = np.flatnonzero((cost.argmin(axis=1)[best] == every) & np.isfinite(cost[best, every]))
        rows.append(best[mutual])
        columns.append(mutual)
        cost[best[mutual]] = cost[:, mutual] = np.inf
    return np.concatenate(rows), np.concatenate(columns)
