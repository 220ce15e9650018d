"""A constant-velocity smoother for all tracklets at once.

Stacked, their normal equations form one banded matrix, so a single Cholesky factorisation gives what a Kalman
smoother would, without a Python loop over time.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from annotator.vision.tracking.measurement.triangulation import mahalanobis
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


@dataclass(frozen=True, eq=False)
class Paths:
    # (n, 4): x, y and their rates.
    state: Floats
    # (n,): each measurement's squared distance from its path, in sigmas.
    misfit: Floats
    # (n, 4, 4): the state's covariance, valid at each tracklet's first row and at its last.
    end_covariance: Floats
    # Of the measurements under this motion, up to a constant.
    log_likelihood: float = 0.0


def smooth(tracklet: Ints, time: Floats, position: Floats, covariance: Floats, motion: Motion) -> Paths:
    """Rows are in order of tracklet, then time. Outliers are weighed down."""
    count = len(tracklet)
    if not count:
        return Paths(np.empty((0, 4)), np.empty(0), np.empty((0, 4, 4)))
    joined = np.diff(tracklet) == 0
    first, last = np.r_[True, ~joined], np.r_[~joined, True]
    step = np.where(joined, np.maximum(np.diff(time), _SHORTEST_STEP_S), np.inf)
    prior = _motion_bands(step, motion.agility)
    prior[0, :, 2:] += (first / 2 + last / 2)[:, None] / motion.speed_m_s**2

    spacing = np.minimum(np.r_[np.inf, step], np.r_[step, np.inf])
    a, b, c = covariance[:, 0, 0], covariance[:, 0, 1], covariance[:, 1, 1]
    information = np.array([c, -b, a]) / (a * c - b * b) * np.minimum(spacing / _ERROR_MEMORY_S, 1)
    misfit = np.zeros(count)
    for _ in range(3):
        xx, xy, yy = information / (1 + misfit / 5)
        bands, pull = prior.copy(), np.zeros((count, 4))
        bands[0, :, 0] += xx
        bands[1, :, 0] += xy
        bands[0, :, 1] += yy
        pull[:, 0], pull[:, 1] = xx * position[:, 0] + xy * position[:, 1], xy * position[:, 0] + yy * position[:, 1]
        factor = cholesky_banded(bands.reshape(7, -1), lower=True, check_finite=False), True
        state = cho_solve_banded(factor, pull.ravel(), check_finite=False).reshape(count, 4)
        misfit = mahalanobis(state[:, :2] - position, covariance)[0]

    # The factor's last block gives a tracklet's last covariance. The matrix taken backwards gives its first.
    end_covariance, backwards = np.zeros((count, 4, 4)), np.zeros_like(factor[0])
    for diagonal, values in enumerate(bands.reshape(7, -1)[: 4 * count]):
        backwards[diagonal, : len(values) - diagonal] = values[: len(values) - diagonal][::-1]
    backwards = cholesky_banded(backwards, lower=True, check_finite=False)
    end_covariance[first] = _block_covariance(backwards, first[::-1])[::-1, ::-1, ::-1]
    end_covariance[last & ~first] = _block_covariance(factor[0], last & ~first)
    # The measurements cost what Student's distribution says, whose weights the passes above have used.
    dt, before, after = step[joined, None], state[:-1][joined], state[1:][joined]
    turn, drift = after[:, 2:] - before[:, 2:], after[:, :2] - before[:, :2] - dt * (after[:, 2:] + before[:, 2:]) / 2
    cost = (turn**2 / dt + 12 * drift**2 / dt**3).sum() / motion.agility + 4 * joined.sum() * np.log(motion.agility)
    cost += 5 * np.minimum(spacing / _ERROR_MEMORY_S, 1) @ np.log1p(misfit / 5) + 2 * np.log(factor[0][0]).sum()
    return Paths(state, misfit, end_covariance, -cost / 2)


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
