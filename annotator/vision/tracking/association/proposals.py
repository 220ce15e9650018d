"""Which states are worth a reviewer's time, and their cuboids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from annotator.data.classes import PERSON_SIZE
from annotator.data.columns import sum_by
from annotator.vision.tracking.association.states import ONE_CAMERA, TrackStates, state_features
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Bools, Floats, Ints
from calibration.cuboid import Cuboids
from calibration.table import Table

_WALKING_M_S = 0.3
_HEIGHT_RANGE_M = (0.8, 2.3)
# A track begins and ends at a sure state. Between them less will do, since a hole is also work for the reviewer.
_SURE, _PLAUSIBLE = 0.9, 0.35
# Where no second camera can confirm a person's distance, the probability is seldom high.
_SURE_IN_ONE_VIEW = 0.6
# A track must be expected to save more than it costs to look at: this many right states, or seconds, over wrong ones.
_LEAST_GAIN_STATES, _LEAST_GAIN_S = 1.5, 0.7
_SKIPPED_STEPS = 3


@dataclass(frozen=True, eq=False)
class Proposal(Table):
    """A row a state."""

    states: TrackStates
    # From 0, or -1 for a state that is withheld. A tracklet that was out of sight for long makes several.
    track: Ints
    # That a person stands there, whom no other track has.
    probability: Floats
    # NaN for someone who never walks.
    yaw: Floats

    @property
    def shown(self) -> "Proposal":
        return self[self.track >= 0]


def propose(
    scorer: Scorer,
    settings: Settings,
    tracklets: Tracklets,
    states: TrackStates,
    span_s: tuple[float, float],
    confirmed_rows: Sequence[tuple[int, int]] = (),
) -> Proposal:
    """`confirmed_rows` are pairs of boxes that a reviewer has called one person. They end up in one proposed track."""
    probability = expit(scorer.score_states(state_features(tracklets, states, span_s)))
    confirmed_observations = tracklets.observations.owners(np.array(confirmed_rows, np.int64).reshape(-1, 2))
    confirmed = np.flatnonzero(states.seen)[confirmed_observations]
    probability[confirmed] = 1.0

    sure = probability > np.where(states.coverage < ONE_CAMERA, _SURE_IN_ONE_VIEW, _SURE)
    plausible = probability > _PLAUSIBLE
    anchors = np.flatnonzero(plausible & _within_span(states, sure))
    silence_s = np.diff(states.time[anchors], prepend=-np.inf)
    # A slow camera's own step is no silence, but a stretch of the recording without any frames is.
    skipped = (np.diff(anchors, prepend=-1) > 1) | (silence_s > _SKIPPED_STEPS * tracklets.step_s)
    expired = skipped & (silence_s > settings.max_age_s)
    for earlier, later in np.sort(confirmed):
        expired[(anchors > earlier) & (anchors <= later)] = False
    begins = expired | (np.diff(states.tracklet[anchors], prepend=-1) != 0)
    first, last = anchors[begins], anchors[np.roll(begins, -1)]
    track = np.searchsorted(first, np.arange(len(states)), "right") - 1
    inside = (np.arange(len(states)) <= np.r_[last, -1][track]) & plausible

    gain = sum_by(track[inside], 2 * probability[inside] - 1, len(first))
    gain[track[confirmed]] = np.inf
    step_s = tracklets.step_s
    # A recording of a frame or two cannot show a longer track.
    least_gain = min(max(_LEAST_GAIN_STATES, _LEAST_GAIN_S / step_s), (1 + (span_s[1] - span_s[0]) / step_s) / 4)
    inside[inside] = gain[track[inside]] > least_gain
    return Proposal(states, np.where(inside, track, -1), probability, _headings(states))


def _within_span(states: TrackStates, marked: Bools) -> Bools:
    """The states from each tracklet's first marked one to its last."""
    since = np.maximum.accumulate(np.where(marked, states.tracklet, -1))
    until = np.minimum.accumulate(np.where(marked, states.tracklet, len(states))[::-1])[::-1]
    return np.asarray((since == states.tracklet) & (until == states.tracklet))


def _headings(states: TrackStates) -> Floats:
    """The direction of the walk. Someone standing keeps the last one, or else takes the first to come."""
    index = np.arange(len(states))
    walking = np.hypot(*states.velocity.T) > _WALKING_M_S
    last = np.maximum.accumulate(np.where(walking, index, 0))
    upcoming = np.minimum.accumulate(np.where(walking, index, len(states) - 1)[::-1])[::-1]
    source = np.where(walking[last] & (states.tracklet[last] == states.tracklet), last, upcoming)
    known = walking[source] & (states.tracklet[source] == states.tracklet)
    return np.where(known, np.arctan2(states.velocity[source, 1], states.velocity[source, 0]), np.nan)


def cuboids(rig: Rig, position: Floats, height_m: Floats, yaw: Floats) -> Cuboids:
    size = np.c_[np.tile(PERSON_SIZE[:2], (len(yaw), 1)), np.clip(height_m, *_HEIGHT_RANGE_M)]
    return Cuboids(rig.ground.under(position + rig.origin[:2]), size, np.nan_to_num(yaw))
