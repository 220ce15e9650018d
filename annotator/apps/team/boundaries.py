"""Who crosses from one range into the next, and who seems to have been given a second identity there."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from annotator.apps.labels.pace import pace_around
from annotator.apps.labels.selectors import segments_of, tracks_at
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.team.models import Assignment
from annotator.data.tables import Instants, Tracks
from annotator.vision.pace import Pace
from calibration.arrays import Ints

# Two annotators who start from nothing do not both begin and end on the very frame.
LOOK_S = 1.0
# How far apart two people's labels of one person may be: their disagreement, and at least a walk over the gap.
DISAGREEMENT_M, LEAST_SPEED_M_S = 0.75, 1.5


@dataclass(frozen=True)
class Boundary:
    """Between two neighbouring frames. People are given by number."""

    before: int
    after: int
    crossing: list[int]
    # In the frame before, and not for a while after it; and the reverse.
    stopping: list[int]
    starting: list[int]
    # A track that ends and one that begins at about the same place.
    twins: list[tuple[int, int]]


def boundary_before(sequence: Sequence, index: int) -> Boundary | None:
    """Before the frame with that index, if there is a frame on both sides."""
    instants = instants_of(sequence)
    if not 0 < index < len(instants):
        return None
    before, after = instants.frame[index - 1 : index + 1].tolist()
    start = np.searchsorted(instants.time, instants.time[index - 1] - LOOK_S)
    near = instants[start : np.searchsorted(instants.time, instants.time[index] + LOOK_S, "right")]
    rows = tracks_at(segments_of(sequence, int(near.frame[0]), int(near.frame[-1])), instants, near)
    earlier, later = rows[rows.frame <= before], rows[rows.frame >= after]
    crossing = np.intersect1d(earlier.id, later.id)
    ends, starts = _first_rows(earlier[np.arange(len(earlier))[::-1]], crossing), _first_rows(later, crossing)
    twins: list[tuple[int, int]] = []
    pace = pace_around(sequence, instants, before, after) if len(ends) and len(starts) else Pace()
    for name in sorted(set(rows.class_name)):
        twins += _twins(ends[ends.class_name == name], starts[starts.class_name == name], instants, pace)
    paired = np.ravel(twins)
    return Boundary(
        before,
        after,
        crossing.tolist(),
        np.setdiff1d(ends.id[ends.frame == before], paired).tolist(),
        np.setdiff1d(starts.id[starts.frame == after], paired).tolist(),
        twins,
    )


def _first_rows(rows: Tracks, but: Ints) -> Tracks:
    rows = rows[~np.isin(rows.id, but)]
    return rows[np.unique(rows.id, return_index=True)[1]]


def _twins(ends: Tracks, starts: Tracks, instants: Instants, pace: Pace) -> list[tuple[int, int]]:
    times = instants.times_of
    distance = cdist(ends.cuboids.position[:, :2], starts.cuboids.position[:, :2])
    ours, theirs = (
        np.maximum([pace.own_m_s.get(each, pace.brisk_m_s) for each in rows.id.tolist()], LEAST_SPEED_M_S)
        for rows in (ends, starts)
    )
    reach = DISAGREEMENT_M + np.maximum.outer(ours, theirs) * (times(starts.frame)[None] - times(ends.frame)[:, None])
    # Out of reach costs the same however far, so that such a pair does not pull a good one apart.
    rows, columns = linear_sum_assignment(np.where(distance < reach, distance, reach.max(initial=0)))
    return [
        (int(ends.id[a]), int(starts.id[b])) for a, b in zip(rows, columns, strict=True) if distance[a, b] < reach[a, b]
    ]


def boundaries_of(assignment: Assignment) -> dict[str, Boundary | None]:
    sequence = assignment.sequence
    start, end = np.searchsorted(instants_of(sequence).frame, [assignment.first, assignment.last + 1]).tolist()
    return {"start": boundary_before(sequence, start), "end": boundary_before(sequence, end)}
