"""Finding where a tracklet goes from one person to another, by a change in its height."""

import numpy as np

from annotator.vision.tracking.association.tracklets import Tracklets
from calibration.arrays import Floats, Ints

_WINDOW_S = 8.0
_LEAST_S = 1.5
_LEAST_SIGMAS = 4.5
_LEAST_SPREAD_M = 0.008


def switches(tracklets: Tracklets) -> Ints:
    """The observations after which the height changes far more than it usually does at this site."""
    observations, number = tracklets.observations, tracklets.number
    views = observations.seen.sum(axis=1)
    weight = (views - 1.0).clip(0, 3) * tracklets.step_s / 3
    own = tracklets.height_m[number]
    columns = np.c_[weight, weight * np.clip(observations.height_m - own, -0.15, 0.15)]
    before, after = tracklets.nearby_sum(columns, _WINDOW_S, 0), tracklets.nearby_sum(columns, 0, _WINDOW_S) - columns
    known = np.minimum(before[:, 0], after[:, 0]) > _LEAST_S / 2
    if not known.any():
        return np.empty(0, np.int64)
    (weight_before, sum_before), (weight_after, sum_after) = before[known].T, after[known].T
    change: Floats = np.zeros(len(number))
    change[known] = np.abs(sum_after / weight_after - sum_before / weight_before)
    change[known] /= np.sqrt(0.5 + 1 / weight_before + 1 / weight_after)
    usual = max(1.5 * float(np.median(change[known])), _LEAST_SPREAD_M)

    found: list[int] = []
    taken = np.zeros(len(number), bool)
    for row in sorted(np.flatnonzero(change > _LEAST_SIGMAS * usual).tolist(), key=lambda row: -change[row]):
        if not taken[row]:
            found.append(row)
            whole = slice(tracklets.first[number[row]], tracklets.last[number[row]] + 1)
            taken[whole] |= np.abs(observations.time[whole] - observations.time[row]) < _WINDOW_S
    return np.sort(np.array(found, np.int64))
