"""Which rows of two sets of tracks are the same person, going by where they stand."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from annotator.data.columns import rows_with
from annotator.data.tables import Tracks
from calibration.arrays import Floats, Ints

NOBODY = -1
# In a search tree, this keeps the rows of different frames apart.
_M_PER_FRAME = 1000.0


def partners(ours: Tracks, theirs: Tracks, radius_m: float) -> Ints:
    """For each of our rows, the row of theirs that stands there in that frame, or NOBODY. None is used twice."""
    found = np.full(len(ours), NOBODY)
    frames = np.intersect1d(ours.frame, theirs.frame)
    for rows, others in zip(rows_with(ours.frame, frames), rows_with(theirs.frame, frames), strict=True):
        distance = cdist(ours.cuboids.position[rows, :2], theirs.cuboids.position[others, :2])
        a, b = linear_sum_assignment(np.minimum(distance, radius_m))
        near = distance[a, b] < radius_m
        found[rows[a[near]]] = others[b[near]]
    return found


def ids_under(ours: Tracks, theirs: Tracks, radius_m: float) -> Ints:
    """The id of each row's partner, or NOBODY."""
    return np.append(theirs.id, NOBODY)[partners(ours, theirs, radius_m)]


def nearest(ours: Tracks, theirs: Tracks, radius_m: float) -> tuple[Floats, Ints]:
    """For each of our rows, the metres to their nearest in that frame, and its id. Else infinity and NOBODY."""
    if not (len(ours) and len(theirs)):
        return np.full(len(ours), np.inf), np.full(len(ours), NOBODY)
    asked, known = (np.c_[each.cuboids.position[:, :2], each.frame * _M_PER_FRAME] for each in (ours, theirs))
    metres, rows = KDTree(known).query(asked, distance_upper_bound=radius_m)
    return np.asarray(metres), np.append(theirs.id, NOBODY)[rows]
