"""Estimating how the people of a site move, before any tracklet is linked."""

import numpy as np

from annotator.data.columns import mean_by
from annotator.vision.tracking.association.chains import best_steps, chained
from annotator.vision.tracking.measurement.observations import Observations, Ties
from annotator.vision.tracking.measurement.smoother import Motion, Paths
from calibration.arrays import Ints

_LEAST_VOTE = 0.6
_MOVING_M_S = 0.5
_AGILITIES = np.geomspace(0.04, 40, 7)
# Consecutive observations repeat their errors, so each counts this little against the prior.
_TRUST = 0.1
_PRIOR_SPREAD, _PRIOR_OBSERVATIONS = 1.5, 20
_SLOWEST_M_S = 0.7


def estimate_motion(observations: Observations, ties: Ties) -> Motion:
    """From the chains that the surest temporal edges make. With few of them, it stays near a walker's."""
    chain, usual = chained(len(observations), best_steps(observations, ties, _LEAST_VOTE)[0]), Motion()
    rows = np.flatnonzero(np.bincount(chain)[chain] > 2)
    rows = rows[np.lexsort((observations.instant[rows], chain[rows]))]

    def along(rows: Ints, motion: Motion) -> Paths:
        time, position, covariance = observations.time[rows], observations.position[rows], observations.covariance[rows]
        return Paths(chain[rows], time, position, covariance, motion)

    # Spectators would outvote the players. Those who stand still are easy to follow under any model.
    speed_m_s = np.hypot(*along(rows, usual).state[:, 2:].T)
    rows = rows[mean_by(chain[rows], speed_m_s, len(chain))[chain[rows]] > _MOVING_M_S]
    if not len(rows):
        return usual
    paths = [along(rows, Motion(each, speed_m_s=3)) for each in _AGILITIES]
    belief = _TRUST * np.array([each.log_likelihood for each in paths])
    belief -= (np.log(_AGILITIES / usual.agility) / _PRIOR_SPREAD) ** 2 / 2
    # Between the tried values, the likelihood is close to a parabola.
    best = int(np.clip(belief.argmax(), 1, len(belief) - 2))
    below, at, above = belief[best - 1 : best + 2]
    step = np.clip((above - below) / max(2 * (2 * at - below - above), 1e-9), -1, 1)
    squares = (paths[best].state[:, 2:] ** 2).sum() / 2 + _PRIOR_OBSERVATIONS * usual.speed_m_s**2
    speed_m_s = np.sqrt(squares / (len(rows) + _PRIOR_OBSERVATIONS))
    agility = _AGILITIES[best] * (_AGILITIES[1] / _AGILITIES[0]) ** step
    return Motion(float(agility), max(float(speed_m_s), _SLOWEST_M_S))
