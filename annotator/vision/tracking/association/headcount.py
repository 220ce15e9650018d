"""Making the tracks fit a known number of people: the best paths through them, one for each person."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from annotator.data.columns import expand_ranges, sum_by
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.pace import pace_of
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Floats, Ints
from calibration.region import Region

# One person's tracks may overlap this long, and their ends may be this far off.
_OVERLAP_S, _SLACK_M = 1.0, 1.0
_HEIGHT_SIGMA_M = 0.06
# The seconds of a sure track that outweigh one unit of a link's negative log likelihood.
_SECONDS_A_NAT = 0.2
# For each person, how many of the next tracks to begin are tried as a continuation.
_TRIED_A_PERSON = 10


def with_headcount(
    solution: Solution, instants: Instants, detections: Detections, people: int, region: Region | None
) -> Solution:
    """At most `people` ids enter the region. Tracks are joined where they can be, and the weakest others withheld."""
    tracks = solution.tracks
    inside = region.contains(tracks.cuboids.position) if region else np.ones(len(tracks), bool)
    ids = np.unique(tracks.id[inside])
    if len(ids) <= people:
        return solution
    rows = np.flatnonzero(np.isin(tracks.id, ids))
    rows = rows[np.lexsort((tracks.frame[rows], tracks.id[rows]))]
    first, last = (rows[np.searchsorted(tracks.id[rows], ids, side) - (side == "right")] for side in ("left", "right"))
    step_s = float(np.median(np.diff(instants.time))) if len(instants) > 1 else 1.0
    worth_s = sum_by(tracks.id, step_s * inside * np.maximum(2 * tracks.score - 1, 0), ids[-1] + 1)[ids]
    successor = _paths(worth_s, *_links(tracks, instants, first, last, _TRIED_A_PERSON * people), people)

    new_id, until = np.arange(tracks.id.max() + 1), np.full(tracks.id.max() + 1, np.iinfo(np.int64).max)
    for track in np.argsort(tracks.frame[first], kind="stable").tolist():
        if successor[track] == track:
            until[ids[track]] = np.iinfo(np.int64).min
        elif successor[track] < len(ids):
            new_id[ids[successor[track]]] = new_id[ids[track]]
            until[ids[track]] = tracks.frame[first[successor[track]]]
    kept, identity = tracks[tracks.frame < until[tracks.id]], solution.identity
    identity = np.where((identity >= 0) & (detections.frame < until[identity]), new_id[identity], -1)
    return replace(solution, tracks=replace(kept, id=new_id[kept.id]).in_frame_order(), identity=identity)


def _links(tracks: Tracks, instants: Instants, first: Ints, last: Ints, tried: int) -> tuple[Ints, Ints, Floats]:
    """The earlier and the later of each pair of tracks that one person could walk, and what joining them costs."""
    begins_s, ends_s = instants.times_of(tracks.frame[first]), instants.times_of(tracks.frame[last])
    order = np.argsort(begins_s, kind="stable")
    starts = np.searchsorted(begins_s[order], np.maximum(ends_s - _OVERLAP_S, begins_s), "right")
    earlier, later = expand_ranges(starts, np.minimum(starts + tried, len(order)))
    later = order[later]
    left, arrived, pace = tracks.cuboids[last[earlier]], tracks.cuboids[first[later]], pace_of(tracks, instants)
    gap_s, step_m = np.abs(begins_s[later] - ends_s[earlier]), np.hypot(*(arrived.position - left.position)[:, :2].T)
    spread_m = _SLACK_M / 2 + max(pace.brisk_m_s, 1) / 2 * gap_s
    cost = (step_m / spread_m) ** 2 / 2 + 2 * np.log(spread_m / (_SLACK_M / 2))
    cost += np.minimum(((arrived.size - left.size)[:, 2] / _HEIGHT_SIGMA_M) ** 2 / 2, 4)
    possible = (step_m < 2 * _SLACK_M + pace.fastest_m_s * gap_s) & (ends_s[later] > ends_s[earlier])
    return earlier[possible], later[possible], _SECONDS_A_NAT * cost[possible]


def _paths(worth_s: Floats, earlier: Ints, later: Ints, cost: Floats, people: int) -> Ints:
    """Each track's successor: itself if it is on no path, and a number past the tracks if it ends one.

    It is an assignment of ends to beginnings, in which each person has one more of either.
    """
    count, own = len(worth_s), np.arange(len(worth_s))
    track, person = np.repeat(own, people), np.tile(count + np.arange(people), count)
    absent = count + np.arange(people)
    ends, beginnings = np.r_[own, earlier, track, person, absent], np.r_[own, later, person, track, absent]
    # A weight of zero would be no edge.
    weights = 1 + np.r_[worth_s, cost, np.zeros(2 * len(track) + people)]
    table = coo_array((weights, (ends.astype(np.int32), beginnings.astype(np.int32)))).tocsr()
    return np.asarray(min_weight_full_bipartite_matching(table)[1][:count], np.int64)
