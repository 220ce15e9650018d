"""Tracklets at every frame that they span, gaps included, and the evidence for each of those states."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.spatial import KDTree

from annotator.data.columns import Features, expand_ranges, rows_by, squash, stack_features
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.tracklet_graph import TRACKLET_FEATURES, tracklet_features
from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.observations import OBSERVATION_FEATURES, SWAY_M, UNSEEN, VIEWS, crowding
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import Paths
from annotator.vision.tracking.measurement.triangulation import fit_people
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table

STATE_FEATURES = TRACKLET_FEATURES + 3 * OBSERVATION_FEATURES + 24
# The column that the hand-set scores read, after the tracklet's own.
GAP_S = TRACKLET_FEATURES
# A state's coverage is below this where a single camera has its place in view.
ONE_CAMERA = 1.5

# Beyond this, a path through a gap straightens, or it would overshoot.
_CURVED_GAP_S = 2.5
_PLACE_OBSERVATIONS, _PLACE_NEIGHBOURS = 2000, 16


@dataclass(frozen=True, eq=False)
class TrackStates(Table):
    """In order of tracklet, then frame."""

    tracklet: Ints
    instant: Ints
    time: Floats
    # The tracklet's observation at this frame if it is `seen`, or else its last before.
    observation: Ints
    seen: Bools
    position: Annotated[Floats, 2]
    velocity: Annotated[Floats, 2]
    # How many cameras have the place in view.
    coverage: Floats


def walk_through(rig: Rig, tracklets: Tracklets, boxes: Boxes, times: Floats, first_instant: int = 0) -> TrackStates:
    """Each observation is fitted again to its views, with the person's one height. `times` start at `first_instant`."""
    observations, number = tracklets.observations, tracklets.number
    owner = observations.owners(boxes.row)
    fit, _ = fit_people(boxes[owner >= 0], owner[owner >= 0], len(number), tracklets.height_m[number], 0.05)
    covariance = fit.covariance[:, :2, :2] + SWAY_M**2 * np.eye(2)
    state = Paths(number, observations.time, fit.state[:, :2], covariance, tracklets.motion).state

    after = np.minimum(np.arange(len(number)) + 1, tracklets.last[number])
    before, instant = expand_ranges(
        observations.instant, np.maximum(observations.instant[after], observations.instant + 1)
    )
    time, span = times[instant - first_instant], (observations.time[after] - observations.time)[before, None]
    share = (time - observations.time[before])[:, None] / np.where(span > 0, span, np.inf)
    start, end = state[before], state[after[before]]
    chord = end[:, :2] - start[:, :2]
    bulge = (1 - share) * (span * start[:, 2:] - chord) - share * (span * end[:, 2:] - chord)
    position = start[:, :2] + share * chord + share * (1 - share) * bulge / np.maximum(span / _CURVED_GAP_S, 1)
    velocity = (1 - share) * start[:, 2:] + share * end[:, 2:]
    return TrackStates(
        number[before],
        instant,
        time,
        before,
        instant == observations.instant[before],
        position,
        velocity,
        rig.coverage(position).sum(axis=1),
    )


def state_features(tracklets: Tracklets, states: TrackStates, span_s: tuple[float, float]) -> Features:
    observations, before = tracklets.observations, states.observation
    own, views = observations.features, np.log(observations.seen.sum(axis=1))
    first, last = tracklets.first[states.tracklet], tracklets.last[states.tracklet]
    after = before + ~states.seen
    since_s, until_s = states.time - observations.time[before], observations.time[after] - states.time
    nearer = np.where(since_s <= until_s, before, after)
    strength, nearness = strengths(tracklets)[states.tracklet], np.empty((len(states), 2))
    for rows in rows_by(states.instant):
        nearness[rows] = crowding(states.position[rows], strength[rows])
    return stack_features(
        tracklet_features(tracklets, span_s)[states.tracklet],
        np.log1p(since_s + until_s),
        np.log1p(np.minimum(since_s, until_s)),
        ~states.seen,
        np.log1p(np.linalg.norm(observations.position[after] - observations.position[before], axis=1)),
        np.log(0.2 + np.minimum(states.time - observations.time[first], 4)),
        np.log(0.2 + np.minimum(observations.time[last] - states.time, 4)),
        np.log1p(states.coverage),
        np.hypot(*states.velocity.T),
        np.log1p(tracklets.paths.misfit[nearer]),
        np.log(0.05 + np.linalg.norm(states.position - observations.position[nearer], axis=1)),
        squash((observations.height_m[nearer] - tracklets.height_m[states.tracklet]) / 0.1),
        tracklets.nearby_mean(views, 1.5, 0)[before],
        tracklets.nearby_mean(views, 0, 1.5)[after],
        nearness,
        own[nearer],
        tracklets.nearby_mean(own, 0.6, 0.6)[nearer],
        tracklets.nearby_mean(own, 2.1, 2.1)[nearer],
        _usual_there(tracklets, states.position),
        np.tile(tracklets.motion.features, (len(states), 1)),
    )


def _usual_there(tracklets: Tracklets, position: Floats) -> Floats:
    """How people are seen around each position at other times, and at the whole site.

    Where the cameras never agree, the ground is not where the calibration says, or the boxes show no people.
    """
    observations = tracklets.observations
    rows = np.flatnonzero(observations.instant % (len(observations) // _PLACE_OBSERVATIONS + 1) == 0)
    rows = rows if len(rows) else np.arange(len(observations))
    lasting = np.log(tracklets.length.clip(max=20))[tracklets.number]
    seen: Floats = np.column_stack([observations.features[:, [VIEWS, UNSEEN]], lasting])
    ranks = np.arange(min(_PLACE_NEIGHBOURS, len(rows))) + 1
    distance, near = map(np.asarray, KDTree(observations.position[rows]).query(position, ranks))
    at_site = np.average(seen, axis=0, weights=observations.seen.sum(axis=1) ** 2)
    around = seen[rows][near].mean(axis=1)
    return np.column_stack([around, np.log(0.1 + distance[:, -1]), np.tile(at_site, (len(position), 1))])


def strengths(tracklets: Tracklets) -> Floats:
    """The number of boxes in each."""
    return np.bincount(tracklets.number, tracklets.observations.seen.sum(axis=1)).astype(float)
