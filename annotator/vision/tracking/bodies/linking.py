"""Which paths are one object: those in one place at one time, and those that continue each other."""

import numpy as np
from scipy.spatial import KDTree

from annotator.data.columns import expand_ranges
from annotator.vision.tracking.bodies.paths import Paths
from calibration.arrays import Bools, Floats, Ints
from calibration.tangents import LENGTH, SIZE, YAW

_LONGEST_GAP_S, _LONGEST_WAIT_S, _STILL_M_S = 6.0, 60.0, 0.7
_LEAST_SHARED = 0.6
# In squared sigmas.
_GATE = 12.0


def inside(points: Floats, bodies: Floats, margin_m: float) -> Bools:
    """Whether each point (n, 2) lies on its body's footprint."""
    offset, yaw = points - bodies[:, :2], bodies[:, YAW]
    local = np.c_[
        offset[:, 0] * np.cos(yaw) + offset[:, 1] * np.sin(yaw), offset[:, 1] * np.cos(yaw) - offset[:, 0] * np.sin(yaw)
    ]
    return np.asarray((np.abs(local) < bodies[:, SIZE][:, :2] / 2 + margin_m).all(axis=1))


def covering(paths: Paths, points: Floats, instant: Ints, margin_m: float) -> tuple[Ints, Ints]:
    """Every pair of a row of the paths and a point that lies on it at that instant."""
    tree, radius_m = KDTree(np.c_[points, 1000.0 * instant]), np.hypot(*paths.body[:, SIZE][:, :2].T) / 2 + 2 * margin_m
    near = tree.query_ball_point(np.c_[paths.body[:, :2], 1000.0 * paths.instant], radius_m)
    row, point = (
        np.repeat(np.arange(len(paths)), [len(each) for each in near]),
        np.array([*np.concatenate([[], *near])], np.int64),
    )
    on = inside(points[point], paths.body[row], margin_m)
    return row[on], point[on]


def doubles(paths: Paths) -> Ints:
    """(n, 2) objects whose middles lie on each other for most of the time that both exist."""
    row, other = covering(paths, paths.body[:, :2], paths.instant, 0.25)
    pairs = np.sort(np.c_[paths.number[row], paths.number[other]], axis=1)
    meetings = np.unique(np.c_[pairs, paths.instant[row]][pairs[:, 0] != pairs[:, 1]], axis=0)
    pairs, counts = np.unique(meetings[:, :2], axis=0, return_counts=True)
    shared = paths.instant[paths.last][pairs].min(axis=1) - paths.instant[paths.first][pairs].max(axis=1) + 1
    return np.asarray(pairs[counts >= _LEAST_SHARED * shared])


def continuations(paths: Paths, times: Floats) -> tuple[Ints, Floats]:
    """(n, 2) objects of which the second may be the first again, and the probability of that. The best come first."""
    velocity, time = paths.velocity(times, 1.0), times[paths.instant]
    order = np.argsort(time[paths.first], kind="stable")
    reach = np.searchsorted(time[paths.first][order], time[paths.last] + [[0], [_LONGEST_WAIT_S]], "right")
    earlier, later = expand_ranges(*reach)
    pairs = np.c_[earlier, order[later]]
    a, b = paths.last[pairs[:, 0]], paths.first[pairs[:, 1]]
    gap_s, speed = time[b] - time[a], np.maximum(*(np.linalg.norm(velocity[each], axis=1) for each in (a, b)))
    still = speed < _STILL_M_S
    moving_s = np.where(still, 0, gap_s)

    miss = paths.body[b, :2] - paths.body[a, :2] - moving_s[:, None] * (velocity[a] + velocity[b]) / 2
    yaw, length = paths.body[a, YAW], paths.body[a, LENGTH]
    along, across = (
        miss[:, 0] * np.cos(yaw) + miss[:, 1] * np.sin(yaw),
        miss[:, 1] * np.cos(yaw) - miss[:, 0] * np.sin(yaw),
    )
    along_m, across_m = 0.4 + 0.15 * length + 0.6 * moving_s, 0.5 + 0.05 * speed * moving_s
    cost = (along / along_m) ** 2 + (across / across_m) ** 2 + 2 * np.log(along_m * across_m).clip(0)
    cost += ((velocity[b] - velocity[a]) ** 2).sum(axis=1) / (1.5 + moving_s) ** 2
    # What leaves by one lane is not what comes back by the other.
    cost += _GATE * ((velocity[a] * velocity[b]).sum(axis=1) < -(_STILL_M_S**2) - speed**2 / 4)
    cost += (np.log(paths.body[b, SIZE] / paths.body[a, SIZE]).mean(axis=1) / 0.15) ** 2
    likely = np.flatnonzero((still | (gap_s <= _LONGEST_GAP_S)) & (cost < 2 * _GATE))
    likely = likely[np.argsort(cost[likely], kind="stable")]
    return pairs[likely], 1 / (1 + np.exp((cost[likely] - _GATE) / 2))
