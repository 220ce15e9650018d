"""An observation is one person at one frame: at most one box from each camera, and the position that they fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy.special import expit

from annotator.data.columns import Features, mean_by, squash, stack_features, sum_by
from annotator.vision.tracking.measurement.boxes import BEARING, FEET, HEAD, Boxes
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.triangulation import fit_people, misfit_cost, variances
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table

OBSERVATION_FEATURES = 20
# The columns that the hand-set scores read.
VIEWS, UNSEEN = range(2)

# What no number of views removes: a body sways about its path.
SWAY_M = 0.06


@dataclass(frozen=True, eq=False)
class Ties(Table):
    """The first level's belief that two boxes show the same person."""

    # Rows of the detections.
    rows: Annotated[Ints, 2]
    probability: Floats


@dataclass(frozen=True, eq=False)
class Observations(Table):
    instant: Ints
    time: Floats
    # (n, cameras): rows of the detections, or -1.
    rows: Annotated[Ints, 0]
    position: Annotated[Floats, 2]
    covariance: Annotated[Floats, 2, 2]
    height_m: Floats
    # (n, cameras): the chance of a box if nobody stood in the way, and with those who do.
    coverage: Annotated[Floats, 0]
    exposure: Annotated[Floats, 0]
    # What the boxes say for it, as features.
    quality: Annotated[Features, 0]

    @property
    def seen(self) -> Bools:
        return self.rows >= 0

    @cached_property
    def features(self) -> Features:
        seen = self.seen
        return stack_features(
            np.log(seen.sum(axis=1)),
            np.log1p((self.exposure * ~seen).sum(axis=1)),
            np.log1p((self.coverage * ~seen).sum(axis=1)),
            seen.sum(axis=1) == 1,
            (self.exposure * seen).sum(axis=1) / seen.sum(axis=1),
            np.log(self.covariance[:, 0, 0] + self.covariance[:, 1, 1]) / 2 + 1.5,
            self.quality,
        )

    def owners(self, rows: Ints) -> Ints:
        """The observation that holds each of these detections, or -1."""
        owner, camera = np.nonzero(self.seen)
        held = self.rows[owner, camera]
        if not len(held):
            return np.full(rows.shape, -1)
        low, high = held.min() - 1, held.max() + 1
        table = np.full(high - low + 1, -1)
        table[held - low] = owner
        return np.asarray(table[np.clip(rows, low, high) - low])


def describe(
    rig: Rig,
    noise: NoiseModel,
    boxes: Boxes,
    time: Floats,
    person: Ints,
    real_logit: Floats,
    ends: Ints,
    belief: Floats,
) -> Observations:
    """`person` numbers the boxes' groups from 0 in order of frame; `ends` and `belief` are their view edges."""
    count = int(person.max(initial=-1)) + 1
    fit, _ = fit_people(boxes, person, count, noise.height_m)
    rows, instant, at = np.full((count, len(rig)), -1), np.zeros(count, np.int64), np.zeros(count)
    rows[person, boxes.camera], instant[person], at[person] = boxes.row, boxes.instant, time
    views = np.bincount(person, minlength=count)

    inner = person[ends[:, 0]] == person[ends[:, 1]]
    cohesion = sum_by(person[ends[inner, 0]], belief[inner], count) / np.maximum(views * (views - 1) / 2, 1)
    rival, best_box = np.zeros(len(boxes)), np.full(count, -8.0)
    np.maximum.at(rival, ends[~inner].ravel(), np.repeat(belief[~inner], 2))
    np.maximum.at(best_box, person, real_logit)
    residuals, ranges = boxes.residuals(fit.state[person]), rig.ranges(fit.state)
    coverage = rig.coverage(fit.state) * noise.recall
    blocked, nearness, claims = np.zeros(coverage.shape, bool), np.zeros((count, 2)), np.zeros((len(boxes), 2))
    for now in np.unique(instant):
        here, those = (slice(*np.searchsorted(column, [now, now + 1])) for column in (instant, boxes.instant))
        blocked[here] = _blocked(boxes[those], person[those] - here.start, fit.state[here], ranges[here])
        claims[those] = _claims(boxes[those], person[those] - here.start, fit.state[here], rows[here] >= 0)
        nearness[here] = crowding(fit.state[here, :2], views[here])

    misfit = np.log1p(misfit_cost((residuals / np.sqrt(variances(boxes))).T))
    # Feet off the ground in every view mean steps or a slope.
    lift = squash(residuals[:, FEET] / 0.1) * ~boxes.cut[:, FEET]
    of_boxes = np.c_[
        expit(real_logit), boxes.score, rival, misfit, boxes.feet_hidden, boxes.cut.any(axis=1), lift, claims
    ]
    tallness = squash((fit.state[:, 2] - noise.height_m) / 0.15)
    quality = stack_features(cohesion, best_box / 4, mean_by(person, of_boxes, count), tallness, nearness)
    covariance = fit.covariance[:, :2, :2] + SWAY_M**2 * np.eye(2)
    return Observations(
        instant, at, rows, fit.state[:, :2], covariance, fit.state[:, 2], coverage, coverage * ~blocked, quality
    )


def _blocked(boxes: Boxes, person: Ints, states: Floats, ranges: Floats) -> Bools:
    """(people, cameras): where someone else's box, no farther off, covers most of a person."""
    residuals, range_m = boxes.all_residuals(states), ranges[:, boxes.camera].T
    covers = np.abs(residuals[BEARING]) < boxes.size_rad[:, :1] * range_m / 2 + 0.05
    covers &= (residuals[HEAD] < 0.7) & (ranges[person, boxes.camera][:, None] < range_m + 0.5)
    covers[np.arange(len(boxes)), person] = False
    return np.asarray(covers.T @ (boxes.camera[:, None] == np.arange(ranges.shape[1])))


def _claims(boxes: Boxes, person: Ints, states: Floats, seen: Bools) -> Floats:
    """How well each box would fit another person seen by several views: one who has a box in its camera, one not."""
    fit = np.exp(-misfit_cost(boxes.all_residuals(states) / np.sqrt(variances(boxes) + 0.1**2).T[..., None]) / 3)
    fit *= seen.sum(axis=1) > 1
    fit[np.arange(len(boxes)), person] = 0
    served = seen[:, boxes.camera].T
    return np.column_stack([(fit * served).max(axis=1), (fit * ~served).max(axis=1)])


def crowding(position: Floats, support: Ints | Floats) -> Floats:
    """How near the nearest other person is, and the nearest better supported one, of whom this may be a double."""
    x, y = position.T
    distance = np.hypot(x[:, None] - x, y[:, None] - y)
    np.fill_diagonal(distance, np.inf)
    nearest = [distance.min(axis=1), np.where(support > support[:, None], distance, np.inf).min(axis=1)]
    return np.asarray(np.log(np.clip(np.column_stack(nearest), 0.1, 3)))


def fused(observations: Observations, tracklet: Ints, pinned: Ints) -> tuple[Observations, Ints]:
    """In order of tracklet and frame, with a tracklet's observations of one frame made into one.

    Where two have a box from the same camera, a `pinned` row stays, or else that of the better supported observation.
    """
    strength = observations.seen.sum(axis=1) + 0.1 * observations.quality[:, 1]
    order = np.lexsort((-strength, observations.instant, tracklet))
    observations, tracklet = observations[order], tracklet[order]
    first = np.ones(len(order), bool)
    first[1:] = (np.diff(tracklet) != 0) | (np.diff(observations.instant) != 0)
    kept = observations[first]
    for weaker, into in zip(np.flatnonzero(~first), np.cumsum(first)[~first] - 1, strict=True):
        rows = observations.rows[weaker]
        taken = (rows >= 0) & ((kept.rows[into] < 0) | np.isin(rows, pinned))
        if taken.sum() == (rows >= 0).sum():
            gain = kept.covariance[into] @ np.linalg.inv(kept.covariance[into] + observations.covariance[weaker])
            kept.position[into] += gain @ (observations.position[weaker] - kept.position[into])
            kept.covariance[into] -= gain @ kept.covariance[into]
        kept.rows[into, taken] = rows[taken]
    return kept, tracklet[first]
