"""Which of a track's boxes show the same object, and which tracks of different cameras do."""

from collections import defaultdict

import numpy as np

from annotator.data.columns import rank_within, rows_by, sum_by
from annotator.vision.lifting.centres import GATE, Centres, pairs_within
from annotator.vision.lifting.views import Views
from calibration.arrays import Bools, Floats, Ints

# Tracks are compared in frames this far apart, and in each one's first, middle and last.
_SAMPLED_S = 0.5


def agreeing(views: Views, centres: Centres, times: Floats) -> Bools:
    """In each frame of a track, the box that most others agree with, and those others. The views are in track order.

    Between equals, the box that is nearest to where the track is in its undisputed frames wins, and then the largest.
    """
    state, support, quarrels = views.state, np.zeros(len(views)), np.zeros(len(views))
    for a, b in pairs_within(state):
        alike = (centres.distances(a, b) < GATE) & (views.camera[a] != views.camera[b])
        np.add.at(support, np.r_[a[alike], b[alike]], 1)
        np.add.at(quarrels, np.r_[a[~alike], b[~alike]], 1)
    calm, astray_m = (np.bincount(state, quarrels) == 0)[state], np.zeros(len(views))
    for rows in rows_by(views.track):
        if len(known := rows[calm[rows]]):
            path = [
                np.interp(times[views.instant[rows]], times[views.instant[known]], x) for x in centres.mean[known].T
            ]
            astray_m[rows] = np.linalg.norm(centres.mean[rows] - np.transpose(path), axis=1)
    order = np.lexsort((-views.box[:, 2:].prod(axis=1), astray_m, -support, state))
    best = order[np.flatnonzero(np.diff(state, prepend=-1))][state]
    distance = centres.distances(np.arange(len(views)), best)
    picture = np.unique(state * (views.camera.max() + 1) + views.camera, return_inverse=True)[1]
    return np.asarray((distance < GATE) & (rank_within(picture, distance) == 0))


def matched(views: Views, centres: Centres, times: Floats, kind: Ints) -> Ints:
    """For tracks that are each of one camera and one `kind`: the object of each, numbered from 0.

    The best pairs are joined first. Two objects stay apart if any of their tracks disagree in most of their frames.
    """
    count, marks = len(kind), [np.unique(np.floor(times / _SAMPLED_S), return_index=True)[1]]
    marks += [np.sort(views.instant[rows])[[0, len(rows) // 2, -1]] for rows in rows_by(views.track)]
    rows = np.flatnonzero(np.isin(views.instant, np.concatenate(marks)))
    rows = rows[np.lexsort((views.track[rows], views.instant[rows]))]
    keys, sums = np.empty(0, np.int64), np.empty((0, 3))
    for first, second in pairs_within(views.instant[rows]):
        a, b = rows[first], rows[second]
        distance = np.where(views.camera[a] == views.camera[b], GATE, np.minimum(centres.distances(a, b), GATE))
        keys, pair = np.unique(np.r_[keys, views.track[a] * count + views.track[b]], return_inverse=True)
        sums = sum_by(pair, np.r_[sums, np.c_[np.ones(len(a)), distance < GATE, distance]], len(keys))
    (one, other), (frames, agreed, total) = np.divmod(keys, count), sums.T
    alike = (agreed > frames / 2) & (kind[one] == kind[other])
    apart = defaultdict[int, set[int]](set)
    for left, right in zip(one[~alike].tolist(), other[~alike].tolist(), strict=True):
        apart[left].add(right)
        apart[right].add(left)
    members = [{track} for track in range(count)]
    # A short overlap may agree by chance.
    for link in np.flatnonzero(alike)[np.argsort(((total + GATE) / (frames + 1))[alike], kind="stable")]:
        ours, theirs = members[one[link]], members[other[link]]
        if ours is not theirs and not any(apart[track] & theirs for track in ours):
            ours |= theirs
            for track in theirs:
                members[track] = ours
    return np.unique([min(each) for each in members], return_inverse=True)[1]
