"""The best links between tracklets when some of them are pinned to people: a multi-commodity flow, solved exactly."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import block_array, coo_array, eye_array, kron, vstack

from calibration.arrays import Bools, Floats, Ints

# The log odds against a person's leaving and coming back by no link at all.
_BREAK = 6.0
_TIME_LIMIT_S = 5.0


@dataclass(frozen=True, eq=False)
class Flow:
    # For each tracklet, a column of `worth`, or -1.
    person: Ints
    linked: Bools


def best_flow(spans: Floats, links: Ints, log_odds: Floats, worth: Floats, apart: Ints) -> Flow | None:
    """Each tracklet gets at most one successor, and each person is in one place at a time. None if that takes too long.

    `spans` are (tracklets, 2) first and last times, and `links` (n, 2) tracklets, the earlier first. `worth` is
    (tracklets, people): the log odds for being that person, against being none of them. It is minus infinity
    to forbid that. No person gets both
    tracklets of a pair in `apart`.
    """
    count, people = worth.shape
    # The variables are layers, one a person and one for everybody else. Each has its tracklets, then its links.
    leaving, arriving = (_one_hot(ends, count).T for ends in links.T)
    own, nothing = eye_array(count), coo_array((count, len(links)))
    at_once = (spans[:, 0] <= np.unique(spans[:, 0])[:, None]) & (np.unique(spans[:, 0])[:, None] <= spans[:, 1])
    exclusive = vstack([coo_array(at_once.astype(float)), _one_hot(apart[:, 0], count) + _one_hot(apart[:, 1], count)])
    exclusive = block_array([[exclusive, coo_array((exclusive.shape[0], len(links)))]])
    rules = [
        LinearConstraint(kron(np.ones((1, people + 1)), block_array([[own, nothing]])), 1, 1),
        LinearConstraint(kron(eye_array(people + 1), block_array([[-own, leaving], [-own, arriving]])), ub=0),
        LinearConstraint(kron(eye_array(people, people + 1), exclusive), ub=1),
    ]
    pinned = np.c_[worth.T - _BREAK, np.tile(log_odds + _BREAK, (people, 1))]
    gain = np.r_[pinned.ravel(), np.zeros(count), log_odds]
    result = milp(
        -np.where(np.isfinite(gain), gain, 0),
        integrality=np.ones(len(gain), np.int64),
        bounds=Bounds(0, np.isfinite(gain)),
        constraints=rules,
        options={"time_limit": _TIME_LIMIT_S, "mip_rel_gap": 0},
    )
    if not result.success:
        return None
    layers = result.x.reshape(people + 1, -1) > 0.5
    person = layers[:, :count].argmax(axis=0)
    return Flow(np.where(person < people, person, -1), layers[:, count:].sum(axis=0) > 0)


def _one_hot(columns: Ints, count: int) -> coo_array:
    return coo_array((np.ones(len(columns)), (np.arange(len(columns)), columns)), shape=(len(columns), count))
