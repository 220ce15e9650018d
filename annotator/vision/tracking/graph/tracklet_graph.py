"""The second level's graph. Its nodes are tracklets, and an edge asks whether two of them are the same person.

An edge leads to a tracklet from one that began no later. Usually that one has ended. If it runs alongside, the
question is whether the views of one person were split in two.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from annotator.data.columns import Features, expand_ranges, mean_by, rank_within, squash, stack_features
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.nodes import nearest
from annotator.vision.tracking.measurement.observations import OBSERVATION_FEATURES, Ties
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import carried
from annotator.vision.tracking.measurement.triangulation import mahalanobis
from calibration.arrays import Floats, Ints

TRACKLET_FEATURES = OBSERVATION_FEATURES + 11
LINK_FEATURES = 2 * OBSERVATION_FEATURES + 31
# The columns that the hand-set scores read.
LENGTH = OBSERVATION_FEATURES
GAP, FORWARD_COST, BACKWARD_COST, SPREAD, VOTE, ALONGSIDE, APART, CLASH = range(8)

_NEIGHBOURS = 4
_GATE = 30.0
_FASTEST_M_S = 3.5
_PAIRS_AT_ONCE = 300_000


@dataclass(frozen=True, eq=False)
class TrackletGraph:
    features: Features
    # (n, 2): tracklets.
    ends: Ints
    # (n, 2): the observations at which they meet: the second's first, and the first's last one until then.
    contacts: Ints
    link_features: Features


def tracklet_graph(
    rig: Rig, tracklets: Tracklets, ties: Ties, span_s: tuple[float, float], gap_s: float, gap_frames: int
) -> TrackletGraph:
    """Edges bridge up to `gap_s` or `gap_frames`, whichever is more. `span_s` is the time that was looked at."""
    contacts = _candidates(tracklets, gap_s, gap_frames)
    of_observations = tracklets.observations.features
    link_features = stack_features(
        *_link_columns(rig, tracklets, ties, contacts), of_observations[contacts[:, 0]], of_observations[contacts[:, 1]]
    )
    return TrackletGraph(tracklet_features(tracklets, span_s), tracklets.number[contacts], contacts, link_features)


def _candidates(tracklets: Tracklets, gap_s: float, gap_frames: int) -> Ints:
    observations, first, last = tracklets.observations, tracklets.first, tracklets.last
    order = np.argsort(observations.instant[first], kind="stable")
    begins = first[order]
    # A few observations say too little to bridge a long gap, and there are too many such tracklets to try.
    bridge_s = np.minimum(gap_s, (3 + 2 * tracklets.length) * tracklets.step_s) + 1e-6
    by_time = np.searchsorted(observations.time[begins], (observations.time[last] + bridge_s)[order], "right")
    by_count = np.searchsorted(observations.instant[begins], observations.instant[last[order]] + gap_frames, "right")
    starts, stops = np.arange(len(order)) + 1, np.maximum(by_time, by_count)

    found, costs = [np.empty((0, 2), np.int64)], [np.empty(0)]
    batches = np.flatnonzero(np.diff(np.cumsum(stops - starts) // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(order)), batches):
        earlier, later = expand_ranges(starts[batch], stops[batch])
        b = begins[later]
        a = tracklets.latest(order[batch[earlier]], observations.instant[b])
        seconds = observations.time[b] - observations.time[a]
        state, spread = tracklets.paths.state, observations.covariance[:, 0, 0] + observations.covariance[:, 1, 1]
        reach = 1 + _FASTEST_M_S * seconds + 3 * np.sqrt(spread[a] + spread[b])
        near = np.hypot(state[a, 0] - state[b, 0], state[a, 1] - state[b, 1]) < reach
        near &= (seconds <= bridge_s[tracklets.number[b]]) | (
            observations.instant[b] - observations.instant[a] <= gap_frames
        )
        a, b, seconds = a[near], b[near], seconds[near]
        offset = state[b, :2] - state[a, :2] - seconds[:, None] * (state[a, 2:] + state[b, 2:]) / 2
        slack = (0.2 + 0.6 * seconds)[:, None, None] ** 2 * np.eye(2)
        distance, log_spread = mahalanobis(offset, observations.covariance[a] + observations.covariance[b] + slack)
        # Without this, a litter of one-box tracklets would crowd out the true continuation.
        substance = np.log(np.minimum(tracklets.length[tracklets.number[a]], tracklets.length[tracklets.number[b]]))
        found.append(np.c_[a, b][distance < _GATE])
        costs.append((distance / 2 + log_spread - np.minimum(substance, 2))[distance < _GATE])
    contacts = np.concatenate(found)
    return contacts[nearest(tracklets.number[contacts], np.concatenate(costs), _NEIGHBOURS, same_set=False)]


def tracklet_features(tracklets: Tracklets, span_s: tuple[float, float]) -> Features:
    observations, first, last, state = tracklets.observations, tracklets.first, tracklets.last, tracklets.paths.state
    spanned = observations.instant[last] - observations.instant[first] + 1
    views = observations.seen.sum(axis=1)
    return stack_features(
        tracklets.mean(observations.features),
        # Capped where the training scenes end.
        np.log(np.minimum(tracklets.length, 60)) / 2,
        np.log(np.minimum(observations.time[last] - observations.time[first], 20) + 0.2) / 2,
        tracklets.length / spanned,
        np.full(len(tracklets), np.log(tracklets.step_s + 0.02) / 2),
        tracklets.mean(np.hypot(*state[:, 2:].T)),
        np.log1p(np.hypot(*(state[last, :2] - state[first, :2]).T)),
        tracklets.mean(np.log1p(tracklets.paths.misfit)),
        tracklets.mean(np.minimum(np.abs(observations.height_m - tracklets.height_m[tracklets.number]) / 0.1, 3)),
        np.log(np.maximum.reduceat(views, first)),
        # A short tracklet is no surprise where the recording or the window cuts it.
        np.exp(2 * (span_s[0] - observations.time[first])),
        np.exp(2 * (observations.time[last] - span_s[1])),
    )


def _link_columns(rig: Rig, tracklets: Tracklets, ties: Ties, contacts: Ints) -> list[Floats]:
    observations, paths = tracklets.observations, tracklets.paths
    (a, b), (earlier, later) = contacts.T, tracklets.number[contacts].T
    seconds = observations.time[b] - observations.time[a]
    ended = a == tracklets.last[earlier]
    # In the middle of a path the covariance is not computed, and small.
    at_a = np.where(ended[:, None, None], paths.end_covariance[a], np.diag([0.02, 0.02, 0.1, 0.1]))
    at_b, from_a, from_b = paths.end_covariance[b], paths.state[a], paths.state[b]
    ahead, ahead_spread = carried(from_a, at_a, seconds)
    behind, behind_spread = carried(from_b, at_b, -seconds)
    forward, spread = mahalanobis(from_b[:, :2] - ahead, ahead_spread + at_b[:, :2, :2])
    backward, back_spread = mahalanobis(from_a[:, :2] - behind, behind_spread + at_a[:, :2, :2])
    step = from_b[:, :2] - from_a[:, :2]
    turn, _ = mahalanobis(
        from_b[:, 2:] - from_a[:, 2:], at_a[:, 2:, 2:] + at_b[:, 2:, 2:] + 0.3 * seconds[:, None, None] * np.eye(2)
    )
    on_the_way = sum(rig.coverage(from_a[:, :2] + share * step).sum(axis=1) for share in (0.25, 0.75)) / 2
    shared = (observations.seen[a] & observations.seen[b]).sum(axis=1)
    at_contact, overall = _votes(tracklets, ties, contacts)
    alongside, apart, far_apart, surprise, clash = _alongside(tracklets, contacts)
    cost = forward + backward + 2 * (spread + back_spread)
    return [
        np.log1p(2 * seconds),
        np.log1p(forward),
        np.log1p(backward),
        spread / 2,
        at_contact / np.maximum(shared, 1),
        np.log1p(alongside),
        apart,
        clash,
        far_apart,
        surprise,
        back_spread / 2,
        np.log1p(turn),
        ended.astype(float),
        np.log1p(observations.instant[b] - observations.instant[a]),
        (seconds == 0).astype(float),
        np.log1p(shared),
        np.log1p(at_contact),
        np.log1p(overall),
        np.log1p(on_the_way),
        *(np.log(0.1 + np.hypot(*v.T)) for v in (step, from_b[:, :2] - ahead, from_a[:, :2] - behind)),
        np.log(0.1 + np.hypot(*(step - seconds[:, None] * (from_a[:, 2:] + from_b[:, 2:]) / 2).T)),
        squash(np.hypot(*step.T) / (seconds + 0.1)),
        np.hypot(*from_a[:, 2:].T),
        np.hypot(*from_b[:, 2:].T),
        np.hypot(*(from_b[:, 2:] - from_a[:, 2:]).T),
        squash(np.abs(tracklets.height_m[earlier] - tracklets.height_m[later]) / 0.04),
        np.log1p(paths.misfit[a] + paths.misfit[b]),
        np.log1p(rank_within(earlier, cost)),
        np.log1p(rank_within(later, cost)),
    ]


def _votes(tracklets: Tracklets, ties: Ties, contacts: Ints) -> tuple[Floats, Floats]:
    """The summed belief of the box edges between the two observations, and between the two whole tracklets."""
    owners = tracklets.observations.owners(ties.rows)
    held = (owners >= 0).all(axis=1)

    def between(tied: Ints, asked: Ints, count: int) -> Floats:
        table = coo_array((ties.probability[held], tuple(np.sort(tied).T)), shape=(count, count)).tocsr()
        return np.asarray(table[tuple(np.sort(asked).T)]) if len(asked) else np.empty(0)

    number = tracklets.number
    return between(owners[held], contacts, len(number)), between(number[owners[held]], number[contacts], len(tracklets))


def _alongside(tracklets: Tracklets, contacts: Ints) -> Floats:
    """While both exist: the count of observations, their distance three ways, and how often one camera sees both."""
    observations, (earlier, later) = tracklets.observations, tracklets.number[contacts].T
    until = observations.instant[tracklets.last[earlier]]
    stops = np.where(until >= observations.instant[contacts[:, 1]], tracklets.latest(later, until) + 1, 0)
    edge, b = expand_ranges(contacts[:, 1], stops)
    a = tracklets.latest(earlier[edge], observations.instant[b])
    offset = tracklets.position_at(a, observations.time[b]) - observations.position[b]
    distance = np.hypot(*offset.T)
    surprise, _ = mahalanobis(offset, observations.covariance[a] + observations.covariance[b])
    clash = (observations.instant[a] == observations.instant[b]) & (observations.seen[a] & observations.seen[b]).any(
        axis=1
    )
    means = mean_by(edge, np.c_[np.log1p(2 * distance), distance > 1, np.log1p(surprise), clash], len(contacts))
    return np.vstack([np.bincount(edge, minlength=len(contacts)), means.T])
