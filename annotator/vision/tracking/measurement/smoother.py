"""A constant-velocity smoother for all tracklets at once.

Stacked, their normal equations form one banded matrix, so a single Cholesky factorisation gives what a Kalman
smoother would, without a Python loop over time.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from annotator.vision.tracking.measurement.triangulation import planar_mahalanobis
from calibration.arrays import Bools, Floats, Ints

# Errors last about this long, so faster cameras do not give proportionally more evidence.
_ERROR_MEMORY_S = 0.3
_SHORTEST_STEP_S = 1e-3


@dataclass(frozen=True)
class Motion:
    """How the people of a site move. The defaults are walkers."""

    # The spectral density of the acceleration, in m^2 / s^3.
    agility: float = 0.3
    # The spread of the velocity along each axis.
    speed_m_s: float = 1.0

    @property
    def features(self) -> Floats:
        return np.log([self.agility / Motion.agility, self.speed_m_s])


class Paths:
    """Rows are in order of tracklet, then time. Outliers are weighed down."""

    def __init__(self, tracklet: Ints, time: Floats, position: Floats, covariance: Floats, motion: Motion) -> None:
        count, self._motion = len(tracklet), motion
        self._first, self._last = np.diff(tracklet, prepend=np.nan) != 0, np.diff(tracklet, append=np.nan) != 0
        # (n, 4): x, y and their rates.
        self.state: Floats = np.empty((0, 4))
        # (n,): each measurement's squared distance from its path, in sigmas.
        self.misfit: Floats = np.zeros(count)
        if not count:
            return
        self._step = np.where(self._last[:-1], np.inf, np.maximum(np.diff(time), _SHORTEST_STEP_S))
        prior = _motion_bands(self._step, motion.agility)
        prior[0, :, 2:] += (self._first / 2 + self._last / 2)[:, None] / motion.speed_m_s**2

        spacing = np.minimum(np.r_[np.inf, self._step], np.r_[self._step, np.inf])
        self._weight = np.minimum(spacing / _ERROR_MEMORY_S, 1)
        (x, y), (a, b, c) = position.T, covariance[:, [0, 0, 1], [0, 1, 1]].T.copy()
        information, pull = np.array([c, -b, a]) / (a * c - b * b) * self._weight, np.zeros((count, 4))
        # In the memory order that LAPACK needs, so that it does not copy them.
        prior = np.asfortranarray(prior.reshape(7, -1))
        for _ in range(3):
            xx, xy, yy = information / (1 + self.misfit / 5)
            self._bands = prior.copy("F")
            self._bands[0, ::4] += xx
            self._bands[1, ::4] += xy
            self._bands[0, 1::4] += yy
            pull[:, 0], pull[:, 1] = xx * x + xy * y, xy * x + yy * y
            self._factor = cholesky_banded(self._bands, lower=True, check_finite=False)
            self.state = cho_solve_banded((self._factor, True), pull.ravel(), check_finite=False).reshape(count, 4)
            self.misfit = planar_mahalanobis(self.state[:, 0] - x, self.state[:, 1] - y, a, b, c)[0]

    @cached_property
    def end_covariance(self) -> Floats:
        """(n, 4, 4): the state's covariance, valid at each tracklet's first row and at its last."""
        # The factor's last block gives a tracklet's last covariance. The matrix taken backwards gives its first.
        covariance, backwards = np.zeros((len(self.state), 4, 4)), np.zeros_like(self._factor)
        for diagonal, values in enumerate(self._bands[: self.state.size]):
            backwards[diagonal, : len(values) - diagonal] = values[: len(values) - diagonal][::-1]
        backwards = cholesky_banded(backwards, lower=True, overwrite_ab=True, check_finite=False)
        covariance[self._first] = _block_covariance(backwards, self._first[::-1])[::-1, ::-1, ::-1]
        covariance[self._last & ~self._first] = _block_covariance(self._factor, self._last & ~self._first)
        return covariance

    @property
    def log_likelihood(self) -> float:
        """Of the measurements under this motion, up to a constant."""
        joined, agility = ~self._last[:-1], self._motion.agility
        dt, before, after = self._step[joined, None], self.state[:-1][joined], self.state[1:][joined]
        turn = after[:, 2:] - before[:, 2:]
        drift = after[:, :2] - before[:, :2] - dt * (after[:, 2:] + before[:, 2:]) / 2
        cost = (turn**2 / dt + 12 * drift**2 / dt**3).sum() / agility + 4 * joined.sum() * np.log(agility)
        # The measurements cost what Student's distribution says, whose weights the fit has used.
        cost += 5 * self._weight @ np.log1p(self.misfit / 5) + 2 * np.log(self._factor[0]).sum()
        return float(-cost / 2)


def _block_covariance(factor: Floats, rows: Bools) -> Floats:
    """Of each of these states, which end their tracklets, from the banded Cholesky factor."""
    row, column = np.tril_indices(4)
    block = np.zeros((rows.sum(), 4, 4))
    block[:, row, column] = factor[row - column, 4 * np.flatnonzero(rows)[:, None] + column]
    return np.linalg.inv(block @ block.transpose(0, 2, 1))


def _motion_bands(step: Floats, agility: float) -> Floats:
    """(7, n, 4): the lower diagonals of the motion prior's information. An infinite step joins nothing."""
    bands = np.zeros((7, len(step) + 1, 4))
    cubic, square, linear = (1 / (agility * step**power)[:, None] for power in (3, 2, 1))
    for side, sign in ((slice(None, -1), 1), (slice(1, None), -1)):
        bands[0, side, :2] += 12 * cubic
        bands[0, side, 2:] += 4 * linear
        bands[2, side, :2] += sign * 6 * square
    bands[4, :-1, :2], bands[4, :-1, 2:] = -12 * cubic, 2 * linear
    bands[6, :-1, :2], bands[2, :-1, 2:] = 6 * square, -6 * square
    return bands


def carried(state: Floats, covariance: Floats, seconds: Floats, motion: Motion) -> tuple[Floats, Floats]:
    """Positions and their covariances after `seconds`, which may be negative."""
    dt = seconds[:, None, None]
    cross = covariance[:, :2, 2:] + covariance[:, 2:, :2]
    spread = (
        covariance[:, :2, :2]
        + dt * cross
        + dt**2 * covariance[:, 2:, 2:]
        + motion.agility * np.abs(dt) ** 3 / 3 * np.eye(2)
    )
    return state[:, :2] + seconds[:, None] * state[:, 2:], spread
