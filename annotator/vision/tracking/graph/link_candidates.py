"""Which pairs of tracklets are worth an edge: for each, the few that its path fits best."""

import numpy as np

from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.nodes import nearest
from annotator.vision.tracking.measurement.triangulation import planar_mahalanobis
from calibration.arrays import Floats, Ints

_NEIGHBOURS = 3
_GATE, _FINITE = 30.0, 1e9
# As a multiple of the spread of the velocity at the site.
_SLACK = 0.6
# Beginnings are compared with all that precedes them in blocks, which fit in the processor's cache.
_BEGINNINGS_AT_ONCE = 64


def candidate_contacts(tracklets: Tracklets, gap_s: float, gap_frames: int) -> Ints:
    """(n, 2) observations: the second begins its tracklet, and the first is the last of another until then."""
    observations, number = tracklets.observations, tracklets.number
    instant, time = observations.instant, observations.time
    order = np.argsort(instant[tracklets.first], kind="stable")
    begins, rank = tracklets.first[order], np.argsort(order)[number]
    # A few observations say too little to bridge a long gap, and there are too many such tracklets to try.
    bridge_s = (np.minimum(gap_s, (3 + 2 * tracklets.length) * tracklets.step_s) + 1e-6)[number]

    # Each observation may meet a run of the beginnings: until its tracklet's next, or as far as a gap may reach.
    starts = np.maximum(np.searchsorted(instant[begins], instant), rank + 1)
    stops = np.roll(np.searchsorted(instant[begins], instant), -1)
    near_in_frames = np.searchsorted(instant[begins], instant + gap_frames, "right")
    by_time = np.searchsorted(time[begins], time + bridge_s, "right")
    stops[tracklets.last] = np.maximum(by_time, near_in_frames)[tracklets.last]
    meeting = np.flatnonzero(stops > starts)
    meeting = meeting[np.argsort(starts[meeting], kind="stable")]
    starts, stops, near_in_frames = starts[meeting], stops[meeting], near_in_frames[meeting]
    limits = starts, near_in_frames, stops
    reached = np.maximum.accumulate(stops)

    covariance = observations.covariance
    # Without this, a litter of one-box tracklets would crowd out the true continuation.
    substance = np.minimum(np.log(tracklets.length), 2)[number]
    columns = [*tracklets.paths.state.T, covariance[:, 0, 0], covariance[:, 0, 1], covariance[:, 1, 1], substance]
    table, slack_m_s = np.array(columns, np.float32), _SLACK * max(tracklets.motion.speed_m_s, 1)
    found, costs = [np.empty((0, 2), np.int64)], [np.empty(0)]
    for first in range(0, len(begins), _BEGINNINGS_AT_ONCE):
        places = np.arange(first, min(first + _BEGINNINGS_AT_ONCE, len(begins)))
        rows = np.arange(np.searchsorted(reached, first, "right"), np.searchsorted(starts, places[-1], "right"))
        rows = rows[stops[rows] > first]
        a, b = meeting[rows], begins[places]
        seconds = (time[b, None] - time[a]).astype(np.float32)
        cost = _cost(table.take(a, 1)[:, None], table.take(b, 1)[..., None], seconds, slack_m_s)
        place = (places - first).astype(np.int8)[:, None]
        begin, near, stop = ((each[rows] - first).clip(0, len(b)).astype(np.int8) for each in limits)
        allowed = (
            (place >= begin) & (place < stop) & ((place < near) | (seconds <= bridge_s[b, None].astype(np.float32)))
        )
        cost = np.where(allowed, cost, np.inf)
        kept = np.flatnonzero(cost <= np.minimum(np.maximum(_cut_off(cost.T), _cut_off(cost)[:, None]), _FINITE))
        found.append(np.c_[a[kept % len(a)], b[kept // len(a)]])
        costs.append(cost.ravel()[kept])
    contacts = np.concatenate(found)
    return contacts[nearest(number[contacts], np.concatenate(costs), _NEIGHBOURS, same_set=False)]


def _cost(earlier: np.ndarray, later: np.ndarray, seconds: np.ndarray, slack_m_s: float) -> Floats:
    """Infinite outside the gate. Rows of `earlier` and `later` are the state, the covariance and the substance."""
    x, y = later[:2] - earlier[:2] - seconds / 2 * (earlier[2:4] + later[2:4])
    xx, xy, yy = earlier[4:7] + later[4:7]
    slack = (0.2 + slack_m_s * np.abs(seconds)) ** 2
    distance, determinant = planar_mahalanobis(x, y, xx + slack, xy, yy + slack)
    return np.where(distance < _GATE, (distance + np.log(determinant)) / 2 - np.minimum(earlier[7], later[7]), np.inf)


def _cut_off(cost: Floats) -> Floats:
    """For each row, the cost of its last neighbour."""
    if cost.shape[1] < _NEIGHBOURS:
        return np.full(len(cost), np.inf, cost.dtype)
    return np.asarray(np.partition(cost, _NEIGHBOURS - 1, axis=1)[:, _NEIGHBOURS - 1])
