"""Which boxes show one object: extended Kalman filters, run through the frames in order.

One box leaves the heading open, so each object has a filter for each of a few headings, and the likeliest counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from annotator.vision.detection.boxes import corners_of, iou
from annotator.vision.progress import Progress
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Priors, Sightings, lift_sigma_m
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.table import Table
from calibration.tangents import LIFT, SIZE, YAW, Tangents, X, Y

# Beside the body's columns: the speed, which is negative backwards, and the curvature of the path.
_SPEED, _CURVATURE, _COLUMNS = 7, 8, 9
_HEADINGS = 6
# How well the object's shape is known is settled later, so the filters allow for more noise.
_NOISE, _ROUNDING, _WIDER = 1.4, 0.1, 1.5
# In the units of a box's log likelihood: what a new object scores, and a label that the object's class does not take.
_NEW, _OTHER_LABEL = -3.0, -2.5
_CONFIRMED_BOXES, _LOST_S, _UNCONFIRMED_LOST_S = 4, 3.0, 0.5
_DUPLICATE_IOU = 0.55


@dataclass(frozen=True, eq=False)
class _Filters(Table):
    number: Ints
    # An index into the classes.
    kind: Ints
    state: Annotated[Floats, _HEADINGS, _COLUMNS]
    covariance: Annotated[Floats, _HEADINGS, _COLUMNS, _COLUMNS]
    log_weight: Annotated[Floats, _HEADINGS]
    boxes: Ints
    seen_s: Floats


class Filtering:
    def __init__(self, cameras: Sequence[Camera], priors: Priors, sightings: Sightings) -> None:
        self._ground, self._priors, self._sightings = ground_of(cameras).smoothed, priors, sightings
        # By name, so that the order of the cameras changes nothing.
        self._order = np.argsort([camera.name for camera in cameras])
        self._owner, self._filters, self._born = np.full(len(sightings), -1), _Filters.empty(), 0

    def run(self, times: Floats, progress: Progress) -> tuple[Paths, Ints]:
        """Each object's bodies at the instants at which it has a box, and the object of each box, or -1."""
        bounds, history, best = (
            np.searchsorted(self._sightings.instant, np.arange(len(times) + 1)),
            [],
            dict[int, int](),
        )
        for instant, time in enumerate(times.tolist()):
            progress("Following the vehicles", instant / len(times))
            step_s, filters = time - times[max(instant - 1, 0)], self._filters
            lost_s = np.where(filters.boxes >= _CONFIRMED_BOXES, _LOST_S, _UNCONFIRMED_LOST_S)
            self._filters = _predicted(filters[time - filters.seen_s <= lost_s + step_s + 1e-6], self._priors, step_s)
            rows = np.arange(*bounds[instant : instant + 2])
            pictures = [own for index in self._order if len(own := rows[self._sightings.camera[rows] == index])]
            for own in pictures:
                self._assign(own, np.arange(len(self._filters)), time)
            earlier = len(self._filters)
            for own in pictures:
                self._assign(self._unexplained(own), np.arange(earlier, len(self._filters)), time)
                self._begin(self._unexplained(own), time)
            seen = self._filters[self._filters.seen_s == time]
            history.append((seen.number, np.full(len(seen), instant), seen.state[..., :_SPEED]))
            best |= zip(seen.number.tolist(), seen.log_weight.argmax(axis=1).tolist(), strict=True)
        number, instants, states = map(np.concatenate, zip(*history, strict=True))
        bodies = states[np.arange(len(number)), np.array([best[each] for each in number.tolist()], np.int64)]
        return Paths(number, instants, bodies)[np.lexsort((instants, number))], self._owner

    def _unexplained(self, rows: Ints) -> Ints:
        """Of one picture's boxes, those that have no object, and do not repeat a better box."""
        free, box = self._owner[rows] < 0, self._sightings.box[rows]
        if not free.any():
            return rows[free]
        corners = corners_of(box)
        better = ~free | np.tri(len(rows), k=-1, dtype=bool)
        return np.asarray(rows[free & ~(better & (iou(corners, corners) > _DUPLICATE_IOU)).any(axis=1)])

    def _assign(self, rows: Ints, among: Ints, time: float) -> None:
        """Gives one picture's boxes to some of the objects."""
        if not (len(rows) and len(among)):
            return
        filters, boxes = self._filters, self._sightings[rows]
        near = self._near(filters[among], boxes.tangents)
        candidate, box = np.nonzero(near)
        own = filters[among[candidate]]
        state, covariance, likelihood = self._updated(own.state, own.covariance, boxes.tangents[box], 2)
        log_weight, pair = own.log_weight + likelihood, np.cumsum(near).reshape(near.shape) - 1
        total, gain = logsumexp(log_weight, axis=1), np.zeros(near.shape)
        # An object that has been seen often is preferred to one that may be a stray box.
        gain[near] = total - _NEW + _OTHER_LABEL * ~boxes.taken[box, own.kind]
        gain[near] += (gain[near] > 0) * np.log1p(np.minimum(own.boxes, 10))
        a, b = linear_sum_assignment(gain.clip(0), maximize=True)
        a, b = a[gain[a, b] > 0], b[gain[a, b] > 0]
        chosen, taken = pair[a, b], among[a]
        filters.state[taken], filters.covariance[taken] = state[chosen], covariance[chosen]
        filters.log_weight[taken] = log_weight[chosen] - total[chosen, None]
        filters.boxes[taken], filters.seen_s[taken] = filters.boxes[taken] + 1, time
        self._owner[rows[b]] = filters.number[taken]

    def _near(self, filters: _Filters, tangents: Tangents) -> np.ndarray:
        """(objects, boxes): whose middle is close enough to the box's for the full test."""
        best = np.arange(len(filters)), filters.log_weight.argmax(axis=1)
        state, spread_m = filters.state[best], np.sqrt(np.trace(filters.covariance[best][:, :2, :2], axis1=1, axis2=2))
        offset = np.c_[state[:, :2], self._ground.heights(state[:, :2]) + state[:, 6] / 2] - tangents.eye[0]
        beside_m = np.linalg.norm(np.cross(offset[:, None], tangents.ray), axis=2)
        reach_m = np.linalg.norm(state[:, SIZE], axis=1) / 2 + 3 * spread_m
        return np.asarray((beside_m < reach_m[:, None]) & (offset @ tangents.ray.T > 0))

    def _updated(
        self, state: Floats, covariance: Floats, tangents: Tangents, rounds: int
    ) -> tuple[Floats, Floats, Floats]:
        """Each object's filters after its box, and the box's log likelihood under each."""
        tangents = tangents[np.repeat(np.arange(len(state)), _HEADINGS)]
        before, covariance = state.reshape(-1, _COLUMNS), covariance.reshape(-1, _COLUMNS, _COLUMNS)
        now, sigma = before, _NOISE * tangents.sigma
        for turn in range(rounds):
            misfit, gradient = tangents.misfit(now[:, :_SPEED], self._ground, _ROUNDING)
            shared = covariance[:, :, :_SPEED] @ gradient.transpose(0, 2, 1)
            expected = gradient @ shared[:, :_SPEED]
            # At first a side's misfit includes the error of the prediction.
            spread = sigma if turn else np.sqrt(sigma**2 + np.diagonal(expected, axis1=1, axis2=2))
            trust = np.where(tangents.cut, 1e-4, tangents.trust(misfit, spread))
            innovation = expected + np.eye(4) * (sigma**2 / trust)[:, None]
            inverse = np.linalg.inv(innovation)
            error = misfit - np.einsum("nsk,nk->ns", gradient, (now - before)[:, :_SPEED])
            pull = np.einsum("nst,nt->ns", inverse, error)
            now = before - np.einsum("nks,ns->nk", shared, pull)
            now[:, SIZE] = np.maximum(now[:, SIZE], before[:, SIZE] / 2)
        # A side on the border says only that the object reaches it.
        scale = np.where(tangents.cut, sigma * 300, tangents.extent)
        short = np.minimum((np.minimum(misfit, 0) * tangents.cut / sigma / 2) ** 2, 25).sum(axis=1)
        cost = (error * pull).sum(axis=1) + np.linalg.slogdet(innovation)[1] - 2 * np.log(scale).sum(axis=1) + short
        cost -= 2 * np.log(np.where(tangents.cut, 1, trust)).sum(axis=1)
        after = covariance - shared @ inverse @ shared.transpose(0, 2, 1)
        after = (after + after.transpose(0, 2, 1)) / 2
        return now.reshape(state.shape), after.reshape(*state.shape, _COLUMNS), -cost.reshape(-1, _HEADINGS) / 2

    def _begin(self, rows: Ints, time: float) -> None:
        """A box on two borders of the picture says too little."""
        if not len(rows := rows[self._sightings.tangents.cut[rows].sum(axis=1) < 2]):
            return
        boxes = self._sightings[rows]
        tangents, prior = boxes.tangents, self._priors[boxes.usual]
        across = np.where(tangents.cut[:, 1::2].any(axis=1), 0, 1)
        range_m = np.prod(prior.size, axis=1) ** (1 / 3) / tangents.extent[np.arange(len(rows)), across]
        state, covariance = (
            np.zeros((len(rows), _HEADINGS, _COLUMNS)),
            np.zeros((len(rows), _HEADINGS, _COLUMNS, _COLUMNS)),
        )
        state[..., :2] = (tangents.eye + range_m[:, None] * tangents.ray)[:, None, :2]
        bearing = np.arctan2(tangents.ray[:, 1:2], tangents.ray[:, :1])
        state[..., YAW], state[..., SIZE] = (
            bearing + (np.arange(_HEADINGS) + 0.25) * np.pi / _HEADINGS,
            prior.size[:, None],
        )
        sigmas = {X: range_m, Y: range_m, LIFT: lift_sigma_m(range_m), _SPEED: prior.speed_m_s}
        for column, sigma in (sigmas | {YAW: 0.25, _CURVATURE: 0.04}).items():
            covariance[..., column, column] = np.reshape(sigma, (-1, 1)) ** 2
        covariance[..., SIZE, SIZE] = _WIDER**2 * prior.size_covariance[:, None]
        state, covariance, likelihood = self._updated(state, covariance, tangents, 4)
        total, numbers = logsumexp(likelihood, axis=1), self._born + np.arange(len(rows))
        counts, times = np.ones(len(rows), np.int64), np.full(len(rows), time)
        new = _Filters(numbers, boxes.usual, state, covariance, likelihood - total[:, None], counts, times)
        # No object of that class that stands on the ground gives such a box.
        possible = total > 2 * _NEW
        self._filters, self._born = _Filters.concatenate([self._filters, new[possible]]), self._born + len(rows)
        self._owner[rows[possible]] = numbers[possible]


def _predicted(filters: _Filters, priors: Priors, step_s: float) -> _Filters:
    state, steers = filters.state.copy(), priors.steers[filters.kind, None]
    metres, curvature = state[..., _SPEED] * step_s, state[..., _CURVATURE]
    turn = np.clip(curvature * metres, -1, 1)
    heading = np.stack([np.cos(state[..., YAW] + turn / 2), np.sin(state[..., YAW] + turn / 2)], axis=-1)
    tight = priors.nimbleness[filters.kind, None]
    left, kept = heading[..., ::-1] * [-1, 1], np.exp(-np.abs(metres) * tight / 20)
    step = np.broadcast_to(np.eye(_COLUMNS), filters.covariance.shape).copy()
    step[..., :2, YAW], step[..., :2, _SPEED] = left * metres[..., None], heading * step_s
    step[..., :2, _CURVATURE], step[..., YAW, _CURVATURE] = left * metres[..., None] ** 2 / 2, metres
    step[..., _CURVATURE, _CURVATURE] = kept
    state[..., :2] += heading * metres[..., None]
    state[..., YAW] += turn
    state[..., _CURVATURE] *= kept

    noise = np.zeros_like(state)
    noise[..., :2] = (np.where(steers, 0.03 * step_s + 0.002 * metres**2, 1.0 * step_s) + step_s**3)[..., None]
    noise[..., LIFT], noise[..., SIZE] = 2e-4 * np.abs(metres), 1e-4 * step_s * state[..., SIZE] ** 2
    noise[..., YAW] = np.where(steers, 0.001 * (step_s + np.abs(metres)), 0.5 * step_s)
    noise[..., _SPEED], noise[..., _CURVATURE] = 4 * step_s, (0.07 * tight) ** 2 * (1 - kept**2)
    covariance = step @ filters.covariance @ step.swapaxes(-1, -2) + noise[..., None] * np.eye(_COLUMNS)
    return replace(filters, state=state, covariance=covariance)
