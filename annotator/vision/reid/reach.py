"""Whether one person could have walked two paths."""

import numpy as np
from numpy.typing import ArrayLike

from annotator.vision.pace import Pace
from calibration.arrays import Floats

# What two positions of one person at one frame may differ by.
_SLACK_M = 1.0


def needed_speed(metres: ArrayLike, seconds: ArrayLike) -> Floats:
    """Enormous for being in two places at once."""
    return np.asarray(np.maximum(np.subtract(metres, _SLACK_M), 0) / np.maximum(seconds, 1e-6))


def within_reach(
    times: Floats,
    positions: Floats,
    other_times: Floats,
    other_positions: Floats,
    pace: Pace,
    stray_share: float = 0.0,
) -> bool:
    """Every change from one path to the other, taking both in order of time, must be no jump.

    For noisy paths, `stray_share` of the changes may be faster.
    """
    time = np.r_[times, other_times]
    order = np.argsort(time, kind="stable")
    changes = np.diff(order < len(times))
    metres = np.linalg.norm(np.diff(np.r_[positions, other_positions][order, :2], axis=0), axis=1)
    return bool((needed_speed(metres, np.diff(time[order]))[changes] >= pace.fastest_m_s).mean() <= stray_share)
