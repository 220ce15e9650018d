"""The decoder's first half: from view edges to groups with at most one box per camera."""

import numpy as np

from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.measurement.boxes import Boxes
from calibration.arrays import Floats, Ints

_LEAST_BELIEF = 0.45


def group_boxes(boxes: Boxes, ends: Ints, belief: Floats, constraints: Constraints) -> Ints:
    """A group number for each box, rising with the frame.

    The surest edges go first, and two groups merge only if their boxes agree on average: one wrong edge between two
    people is outvoted.
    """
    members = [[box] for box in range(len(boxes))]
    cameras = [1 << camera for camera in boxes.camera.tolist()]
    group = list(range(len(boxes)))
    telling = belief > 0.02
    beliefs = dict(zip(map(tuple, np.sort(ends[telling]).tolist()), belief[telling].tolist(), strict=True))

    def merge(a: int, b: int) -> None:
        a, b = min(a, b), max(a, b)
        for box in members[b]:
            group[box] = a
        members[a] += members[b]
        cameras[a] |= cameras[b]

    person = constraints.people()
    pinned = set(np.flatnonzero(np.isin(boxes.row, constraints.rows)).tolist())
    leaders: dict[tuple[int, int], int] = {}
    for box in sorted(pinned):
        if (leader := leaders.setdefault((person[boxes.row[box]], boxes.instant[box]), box)) != box:
            merge(leader, box)

    likely = np.flatnonzero(belief > _LEAST_BELIEF)
    for i, j in ends[likely[np.argsort(-belief[likely], kind="stable")]].tolist():
        a, b = group[i], group[j]
        if cameras[a] & cameras[b]:
            continue
        total = sum(beliefs.get((m, n) if m < n else (n, m), 0.0) for m in members[a] for n in members[b])
        if total < _LEAST_BELIEF * len(members[a]) * len(members[b]):
            continue
        # Whether two constrained groups are the same person is left to linking, which sees the whole recording.
        if pinned.isdisjoint(members[a]) or pinned.isdisjoint(members[b]):
            merge(a, b)
    return np.unique(np.array(group, np.int64), return_inverse=True)[1]
