"""Which states are worth a reviewer's time, and their cuboids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from annotator.data.classes import PERSON_SIZE
from annotator.data.columns import sum_by
from annotator.vision.tracking.association.states import TrackStates, state_features
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.observations import MEAN_SCORE
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Bools, Floats, Ints
from calibration.cuboid import Cuboids
from calibration.table import Table

_WALKING_M_S = 0.3
_HEIGHT_RANGE_M = (0.8, 2.3)
# Between two sure states less will do, since a hole in a track is also work for the reviewer.
_SURE, _PLAUSIBLE = 0.9, 0.35
# A likely state is sure too if its boxes' scores come to this share of the covering cameras, for this long around it.
_LIKELY, _SHARE_OF_ALL, _ALL_WINDOW_S = 0.5, 0.9, 1.0
# A track must be expected to save more than it costs to look at: this many right states, or seconds, over wrong ones.
_LEAST_GAIN_STATES, _LEAST_GAIN_S = 1.5, 0.7
# The minimum of views is this share of what is usual at the site, on average over this long before and after.
_SHARE_OF_USUAL, _VIEWS_WINDOW_S = 2 / 3, 2.0
# However many views are usual, a second one nearly throughout is enough.
_MOST_VIEWS_ASKED = 1.9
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
    noise: NoiseModel,
    tracklets: Tracklets,
    states: TrackStates,
    span_s: tuple[float, float],
    confirmed_rows: Sequence[tuple[int, int]] = (),
) -> Proposal:
    """`confirmed_rows` are pairs of boxes that a reviewer has called one person. They end up in one proposed track."""
    probability = expit(scorer.score_states(state_features(tracklets, states, span_s)))
    sure = (probability > _SURE) | ((probability > _LIKELY) & _is_seen_by_all(tracklets, states))
    plausible = probability > _PLAUSIBLE
    enough_views = _has_enough_views(noise, tracklets, states) if settings.corroboration else np.ones(len(states), bool)
    confirmed_observations = tracklets.observations.owners(np.array(confirmed_rows, np.int64).reshape(-1, 2))
    confirmed = np.flatnonzero(states.seen)[confirmed_observations]
    probability[confirmed], sure[confirmed], plausible[confirmed], enough_views[confirmed] = 1.0, True, True, True

    anchors = np.flatnonzero(plausible & enough_views & _within_span(states, sure & enough_views))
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


def _is_seen_by_all(tracklets: Tracklets, states: TrackStates) -> Bools:
    """The network doubts a runner, and someone whom only one camera covers, however clear their boxes are."""
    observations = tracklets.observations
    support = observations.seen.sum(axis=1) * observations.quality[:, MEAN_SCORE]
    counts = np.c_[support, np.maximum(states.coverage[states.seen], 1)]
    clear, covering = tracklets.nearby_mean(counts, _ALL_WINDOW_S, _ALL_WINDOW_S)[states.observation].T
    return np.asarray(states.seen & (clear >= _SHARE_OF_ALL * covering))


def _has_enough_views(noise: NoiseModel, tracklets: Tracklets, states: TrackStates) -> Bools:
    """Whether about as many of the covering cameras see each state as is usual here. One camera alone is trusted.

    What fails is often a reflection, or someone on stairs whom the ground plane puts metres from where they are.
    """
    observations = tracklets.observations
    counts = np.c_[observations.seen.sum(axis=1), states.coverage[states.seen]]
    views, covering = tracklets.nearby_mean(counts, _VIEWS_WINDOW_S, _VIEWS_WINDOW_S)[states.observation].T
    asked = np.maximum(
        min(_SHARE_OF_USUAL * noise.usual_views, _MOST_VIEWS_ASKED), _SHARE_OF_USUAL * noise.usual_share * covering
    )
    return np.asarray((views >= asked) | (states.coverage < 1.5))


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
