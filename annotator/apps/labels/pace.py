"""How fast the labelled people move."""

import numpy as np

from annotator.apps.labels.selectors import keyframes_of, people_segments
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Instants, Tracks
from annotator.vision.pace import Pace, pace_of
from calibration.cuboid import Cuboids

_AROUND_S = 30


def pace_around(sequence: Sequence, instants: Instants, first: int, last: int) -> Pace:
    """In a range and a while on either side, by people's numbers. `instants` are all of the sequence's."""
    start_s, end_s = np.interp([first, last], instants.frame, instants.time)
    near = instants.frame[(instants.time >= start_s - _AROUND_S) & (instants.time <= end_s + _AROUND_S)]
    first, last = int(near.min(initial=first)), int(near.max(initial=last))
    keyframes = keyframes_of(people_segments(sequence, first, last), first, last)
    rows = keyframes.values_list("segment", "segment__identity__number", "frame", "x", "y", "z").iterator(5000)
    table = np.asarray(np.fromiter(rows, np.dtype((float, 6))), np.float64)
    (segment, number, frame), position = table[:, :3].astype(np.int64).T, table[:, 3:]
    cuboids = Cuboids(position, np.ones_like(position), np.zeros(len(table)))
    return pace_of(Tracks(frame, number, cuboids, np.ones(len(table))), instants, segment)


def brisk_speed_in(sequence: Sequence, instants: Instants) -> float:
    """`Pace.brisk_m_s` of a sequence of any length, from three places that have tracks. Without any, it is 0."""
    segments = people_segments(sequence).order_by("first", "pk").values_list("first", "last")
    count = segments.count()
    spans = (span for index in {count * sixths // 6 for sixths in (1, 3, 5)} for span in segments[index : index + 1])
    middles = [(first + last) // 2 for first, last in spans]
    return float(np.median([pace_around(sequence, instants, each, each).brisk_m_s for each in middles] or [0]))
