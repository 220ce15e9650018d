"""Fitting whole paths to their boxes: one size an object, a smooth path, and a heading that agrees with the motion."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array, vstack
from scipy.sparse.linalg import splu

from annotator.data.columns import mean_by, sum_by
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Priors, Sightings, lift_sigma_m
from calibration.arrays import Floats, Ints
from calibration.ground import Ground
from calibration.tangents import LIFT, SIZE, YAW

# Errors last about this long, so faster cameras do not give proportionally more evidence.
_ERROR_MEMORY_S = 0.3
# The ground's error is about the same over this distance.
_GROUND_M = 20.0
_DAMPING = 0.01


@dataclass(frozen=True, eq=False)
class Adjustment:
    """All objects are solved together by Gauss-Newton steps, on one sparse matrix."""

    ground: Ground
    times: Floats
    # The boxes, and for each its row of the paths. The objects are numbered from 0 without a gap.
    sightings: Sightings
    state: Ints
    # One row for each object.
    priors: Priors
    rounding: Floats
    # The factor for the boxes' noise.
    noise: float = 1.0

    def misfit(self, paths: Paths) -> Floats:
        """(boxes, 4), in sigmas. 0 for a side on the border."""
        tangents = self.sightings.tangents
        angles, _ = tangents.misfit(paths.body[self.state], self.ground, self.rounding[paths.number[self.state]])
        return np.asarray(angles / tangents.sigma / self.noise * ~tangents.cut)

    @property
    def shares(self) -> Floats:
        """How much of an independent measurement each box is."""
        spacing_s = np.gradient(self.times) if len(self.times) > 1 else np.ones(1)
        return np.asarray(np.minimum(spacing_s[self.sightings.instant] / _ERROR_MEMORY_S, 1))

    def oddness(self, paths: Paths) -> Floats:
        """For each object, the squared sigmas by which its size and its height above the ground are unusual."""
        error = self._sizes(paths, np.zeros((len(paths), 7), np.int64))[0].reshape(-1, 3)
        lift = mean_by(paths.number, (paths.body[:, LIFT] / self._lift_sigma_m(paths)) ** 2, len(error))
        return np.asarray((error**2).sum(axis=1) + lift)

    def costs(self, paths: Paths) -> Floats:
        """For each object, how badly it fits. A camera repeats its error until the object has moved on."""
        owner, count = paths.number[self.state], len(self.priors)
        of_boxes = mean_by(owner, 5 * np.log1p(self.misfit(paths) ** 2 / 5).sum(axis=1), count)
        cameras = np.bincount(np.unique(np.c_[owner, self.sightings.camera], axis=0)[:, 0], minlength=count)
        moved = cameras * (1 + paths.travel_m / (2 * self.priors.size[:, 0]))
        independent = np.minimum(moved, sum_by(owner, self.shares, count))
        return np.asarray(of_boxes * independent + self.oddness(paths))

    def _lift_sigma_m(self, paths: Paths) -> Floats:
        eye = mean_by(paths.number[self.state], self.sightings.tangents.eye, len(self.priors))[paths.number]
        return lift_sigma_m(np.linalg.norm(paths.body[:, :2] - eye[:, :2], axis=1))

    def solve(self, paths: Paths, steps: int) -> Paths:
        body, count = paths.body.copy(), len(paths)
        body[:, SIZE] = body[paths.last, SIZE][paths.number]
        # An object's size comes right after its states, which keeps the factors narrow.
        columns = 4 * np.arange(count)[:, None] + 3 * paths.number[:, None] + np.arange(4)
        columns = np.c_[columns, (columns[paths.last, -1:] + np.arange(1, 4))[paths.number]]
        for _ in range(steps):
            paths = replace(paths, body=body)
            terms = [self._boxes(paths, columns), self._sizes(paths, columns), *self._motion(paths, columns)]
            matrix = vstack([_rows(*term[1:], columns.max() + 1) for term in terms]).tocsr()
            normal = (matrix.T @ matrix).tocsc()
            normal.setdiag(normal.diagonal() + _DAMPING)
            factors = splu(normal, permc_spec="NATURAL", diag_pivot_thresh=0)
            step = factors.solve(matrix.T @ np.concatenate([term[0] for term in terms]))[columns]
            step[:, YAW], step[:, SIZE] = step[:, YAW].clip(-0.4, 0.4), np.minimum(step[:, SIZE], body[:, SIZE] / 3)
            body = body - step
        return replace(paths, body=body)

    def _boxes(self, paths: Paths, columns: Ints) -> tuple[Floats, Ints, Floats]:
        """Like every term: the errors in sigmas, and for each the unknowns that it has, with its gradient."""
        tangents = self.sightings.tangents
        misfit, gradient = tangents.misfit(paths.body[self.state], self.ground, self.rounding[paths.number[self.state]])
        sigma = self.noise * tangents.sigma
        weight = np.sqrt(tangents.trust(misfit, sigma) * self.shares[:, None]) / sigma
        unknowns = np.repeat(columns[self.state], 4, axis=0)
        return (weight * misfit).ravel(), unknowns, (weight[..., None] * gradient).reshape(-1, 7)

    def _sizes(self, paths: Paths, columns: Ints) -> tuple[Floats, Ints, Floats]:
        root = np.linalg.cholesky(np.linalg.inv(self.priors.size_covariance)).transpose(0, 2, 1)
        error = root @ (paths.body[paths.last, SIZE] - self.priors.size)[..., None]
        return error.ravel(), np.repeat(columns[paths.last, SIZE], 3, axis=0), root.reshape(-1, 3)

    def _motion(self, paths: Paths, columns: Ints) -> list[tuple[Floats, Ints, Floats]]:
        body, time, steers = paths.body, self.times[paths.instant], self.priors.steers[paths.number]
        speed, nimble = np.linalg.norm(paths.velocity(self.times), axis=1), self.priors.nimbleness[paths.number]

        def linear(rows: Ints, column: int, factors: Floats, sigma: Floats) -> tuple[Floats, Ints, Floats]:
            rows, gradient = rows[:, None] + np.arange(factors.shape[1]), factors / sigma[:, None]
            return (gradient * body[rows, column]).sum(axis=1), columns[rows, column], gradient

        a = np.flatnonzero(paths.goes_on)
        step_s, three = time[a + 1] - time[a], a[np.isin(a + 1, a)]
        metres, before_s, after_s = speed[a] * step_s, *(time[three + k + 1] - time[three + k] for k in (0, 1))
        bend, root_s = np.c_[1 / before_s, -1 / before_s - 1 / after_s, 1 / after_s], np.sqrt((before_s + after_s) / 2)
        agility = np.where(steers[three], 0.05 + 0.4 * speed[three + 1], 0.5 + speed[three + 1] ** 2 / 4)
        turning = np.where(
            steers[a],
            0.003 * np.sqrt(step_s) + 0.15 * nimble[a] * np.sqrt(metres * np.minimum(speed[a], 1)),
            np.sqrt(step_s),
        )

        lift_m, kept = self._lift_sigma_m(paths), np.exp(-(metres + 0.01 * step_s) / _GROUND_M)
        terms = [
            *(linear(three, axis, bend, np.sqrt(agility) * root_s) for axis in (0, 1)),
            linear(three, YAW, bend, np.where(steers[three], 0.3 * nimble[three], 3) * root_s),
            linear(a, YAW, np.tile([-1.0, 1.0], (len(a), 1)), turning),
            linear(paths.first, LIFT, np.ones((len(paths.first), 1)), lift_m[paths.first]),
            linear(a, LIFT, np.c_[-kept, np.ones(len(a))], lift_m[a] * np.sqrt(1 - kept**2)),
        ]

        # A vehicle does not move sideways, except that its middle swings a little in a bend.
        a, step_s, metres = a[steers[a]], step_s[steers[a]], metres[steers[a]]
        yaw, moved = (body[a, YAW] + body[a + 1, YAW]) / 2, body[a + 1, :2] - body[a, :2]
        ahead, left = np.c_[np.cos(yaw), np.sin(yaw)], np.c_[-np.sin(yaw), np.cos(yaw)]
        swing_m = 0.3 * body[a, SIZE.start] * np.abs(body[a + 1, YAW] - body[a, YAW])
        sigma = (0.03 * np.sqrt(step_s) + 0.04 * metres + swing_m)[:, None]
        by_yaw = -(moved * ahead).sum(axis=1, keepdims=True) / 2
        unknowns = np.c_[columns[a, :2], columns[a + 1, :2], columns[a, YAW], columns[a + 1, YAW]]
        return [*terms, ((moved * left / sigma).sum(axis=1), unknowns, np.c_[-left, left, by_yaw, by_yaw] / sigma)]


def _rows(unknowns: Ints, gradient: Floats, count: int) -> coo_array:
    rows = np.repeat(np.arange(len(unknowns)), unknowns.shape[1])
    return coo_array((gradient.ravel(), (rows, unknowns.ravel())), shape=(len(unknowns), count))
