"""How fast the people of a sequence move. Whatever judges a speed asks here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from annotator.data.tables import Instants, Tracks
from calibration.arrays import Floats, Ints

# A speed counts once somebody has held it over three such spans in a row, which no jump does.
_SPAN_S = 1 / 3
_WALKING_M_S = 2.0
# Even where everybody walks, somebody may dash this fast.
_DASH_M_S = 7.0
# Nobody runs faster. A higher speed is believed only where most people reach it, as on ice.
_RECORD_M_S = 12.5
_PEAK_OVER_HELD = 1.4


@dataclass(frozen=True)
class Pace:
    """The default is that of a place where everybody walks."""

    # A faster move is a jump.
    fastest_m_s: float = _DASH_M_S
    # What people hold in their fastest twentieth of the time, and the most that each has held.
    brisk_m_s: float = 0.0
    own_m_s: Mapping[int, float] = field(default_factory=dict)

    def speed_of(self, *people: int) -> float:
        """What would be no surprise from one of these people."""
        return max([self.brisk_m_s, *(self.own_m_s.get(person, 0.0) for person in people)])

    def hurry_of(self, *people: int) -> float:
        """The factor for a speed that was chosen for walkers. It is 1 for them."""
        return max(round(self.speed_of(*people) / _WALKING_M_S, 1), 1.0)


def pace_of(rows: Tracks, instants: Instants, segment: Ints | None = None) -> Pace:
    """A track is broken where it misses one of the `instants`, unless the rows on both sides share a `segment`."""
    if len(rows) < 2 or len(instants) < 2:
        return Pace()
    order = np.lexsort((rows.frame, rows.id))
    person, instant = rows.id[order], np.searchsorted(instants.frame, rows.frame[order])
    gaps = np.diff(instant) > 1
    if segment is not None:
        gaps &= np.diff(segment[order]) != 0
    starts = np.flatnonzero(np.r_[True, gaps | (np.diff(person) != 0)])
    step_s = float(np.median(np.diff(instants.time)))
    span_s = step_s * float(np.ceil(_SPAN_S / step_s))
    path, held, peak = _held_speeds(starts, instants.time[instant], rows.cuboids.position[order, :2], span_s)
    if not len(held):
        return Pace()
    people, owner = np.unique(person[starts][path], return_inverse=True)
    claimed, own = np.zeros((2, len(people)))
    np.maximum.at(claimed, owner, held)
    common = float(np.median(claimed)) if len(people) > 2 else 0.0
    held = np.where(peak <= max(_RECORD_M_S, _PEAK_OVER_HELD * common), held, 0)
    np.maximum.at(own, owner, held)
    fastest = max(float(np.ceil(_PEAK_OVER_HELD * own.max())), _DASH_M_S)
    return Pace(fastest, float(np.quantile(held, 0.95)), dict(zip(people.tolist(), own.tolist(), strict=True)))


def _held_speeds(starts: Ints, time: Floats, xy: Floats, span_s: float) -> tuple[Ints, Floats, Floats]:
    """For every three spans in a row on the paths that begin at `starts`: the path, the speed held, and the highest."""
    lengths = np.diff(np.r_[starts, len(time)])
    seconds = time[starts + lengths - 1] - time[starts]
    # The paths are laid end to end in time, so that one interpolation samples them all.
    begins = np.cumsum(seconds + 1) - seconds
    clock = time + np.repeat(begins - time[starts], lengths)
    counts = (seconds / span_s + 1e-6).astype(np.int64) + 1
    path = np.repeat(np.arange(len(starts)), counts)
    ticks = begins[path] + span_s * (np.arange(len(path)) - (np.cumsum(counts) - counts)[path])
    places = np.column_stack([np.interp(ticks, clock, axis) for axis in xy.T])
    first = np.flatnonzero(path[3:] == path[:-3])
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=1)[first[:, None] + np.arange(3)] / span_s
    onward = np.linalg.norm(places[first + 3] - places[first], axis=1) / (3 * span_s)
    return path[first], np.minimum(speeds.min(axis=1), onward), speeds.max(axis=1)
