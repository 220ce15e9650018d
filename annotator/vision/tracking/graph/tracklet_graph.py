"""The second level's graph. Its nodes are tracklets, and an edge asks whether two of them are the same person.

An edge leads to a tracklet from one that began no later. Usually that one has ended. If it runs alongside, the
question is whether the views of one person were split in two.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from annotator.data.columns import Features, expand_ranges, mean_by, rank_within, squash, stack_features
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.link_candidates import candidate_contacts
from annotator.vision.tracking.measurement.observations import OBSERVATION_FEATURES, Ties
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import carried
from annotator.vision.tracking.measurement.triangulation import mahalanobis
from calibration.arrays import Bools, Floats, Ints

TRACKLET_FEATURES = OBSERVATION_FEATURES + 11
LINK_FEATURES = 2 * OBSERVATION_FEATURES + 35
# The columns that the hand-set scores read.
LENGTH = OBSERVATION_FEATURES
GAP, FORWARD_COST, BACKWARD_COST, SPREAD, VOTE, ALONGSIDE, APART, CLASH, FAR_APART = range(9)

# In observations.
_LONG_ALONGSIDE = 8


@dataclass(frozen=True, eq=False)
class TrackletGraph:
    features: Features
    # (n, 2): tracklets.
    ends: Ints
    # (n, 2): the observations at which they meet: the second's first, and the first's last one until then.
    contacts: Ints
    link_features: Features

    @property
    def plainly_two(self) -> Bools:
        """The links whose tracklets run alongside for long, mostly a metre apart, and often both in one picture."""
        alongside, clash, far_apart = self.link_features[:, [ALONGSIDE, CLASH, FAR_APART]].T
        return np.asarray((alongside >= np.log1p(_LONG_ALONGSIDE)) & (clash > 1 / 3) & (far_apart > 0.5))


def tracklet_graph(
    rig: Rig, tracklets: Tracklets, ties: Ties, span_s: tuple[float, float], gap_s: float, gap_frames: int
) -> TrackletGraph:
    """Edges bridge up to `gap_s` or `gap_frames`, whichever is more. `span_s` is the time that was looked at."""
    contacts = candidate_contacts(tracklets, gap_s, gap_frames)
    of_observations = tracklets.observations.features
    link_features = stack_features(
        *_link_columns(rig, tracklets, ties, contacts),
        of_observations[contacts[:, 0]],
        of_observations[contacts[:, 1]],
        *_height_columns(tracklets, contacts),
        np.tile(tracklets.motion.features, (len(contacts), 1)),
    )
    return TrackletGraph(tracklet_features(tracklets, span_s), tracklets.number[contacts], contacts, link_features)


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
    observations, paths, motion = tracklets.observations, tracklets.paths, tracklets.motion
    (a, b), (earlier, later) = contacts.T, tracklets.number[contacts].T
    seconds = observations.time[b] - observations.time[a]
    ended = a == tracklets.last[earlier]
    # In the middle of a path the covariance is not computed, and small.
    at_a = np.where(ended[:, None, None], paths.end_covariance[a], np.diag([0.02, 0.02, 0.1, 0.1]))
    at_b, from_a, from_b = paths.end_covariance[b], paths.state[a], paths.state[b]
    ahead, ahead_spread = carried(from_a, at_a, seconds, motion)
    behind, behind_spread = carried(from_b, at_b, -seconds, motion)
    forward, spread = mahalanobis(from_b[:, :2] - ahead, ahead_spread + at_b[:, :2, :2])
    backward, back_spread = mahalanobis(from_a[:, :2] - behind, behind_spread + at_a[:, :2, :2])
    step = from_b[:, :2] - from_a[:, :2]
    turn, _ = mahalanobis(
        from_b[:, 2:] - from_a[:, 2:],
        at_a[:, 2:, 2:] + at_b[:, 2:, 2:] + motion.agility * seconds[:, None, None] * np.eye(2),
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


def _height_columns(tracklets: Tracklets, contacts: Ints) -> tuple[Floats, Floats]:
    """The difference in height against its uncertainty, and that uncertainty."""
    observations, ends = tracklets.observations, tracklets.number[contacts]
    weight = observations.seen.sum(axis=1) - 1.0
    squares = weight * np.minimum(np.abs(observations.height_m - tracklets.height_m[tracklets.number]), 0.2) ** 2
    # Errors last for a while, so a second counts as one measurement at most.
    evidence = np.bincount(tracklets.number, weight.clip(0, 2)) * min(tracklets.step_s, 1) / 2
    wobble = (np.bincount(tracklets.number, squares) + 3 * 0.05**2) / (np.bincount(tracklets.number, weight) + 3)
    sigma_m = np.sqrt((wobble / (evidence + 0.2) + 0.01**2)[ends].sum(axis=1))
    return squash(np.abs(np.diff(tracklets.height_m[ends])[:, 0]) / sigma_m), np.log(sigma_m / 0.05)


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
