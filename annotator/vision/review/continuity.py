"""Where a track may change person. No side of a card reaches across such a place."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import ReviewContext
from calibration.arrays import Bools, Ints

# Below the first, a track may change person. Below the second it probably does, since the tracker is too sure.
_WEAK_LINK, _BAD_LINK = 0.8, 0.7
_MEETING_M = 0.6
_SAME_EVENT_S = 0.5
# Most links of a withheld stretch are weak. One is a break only if it is likely wrong, and somebody else is near.
_LEAST_LOOSE_LINK, _NEAR_M = 0.5, 1.5


def breaks(context: ReviewContext, rows: Ints, *, probable: bool = False) -> Bools:
    """For each two neighbours among consecutive rows of a run, in either direction, whether they may be two people."""
    run = context.runs[context.run_of[rows[0]]]
    likely, possible = context.remembered(context.mark(run[0]), _breaks_of, run)
    return np.asarray((likely if probable else possible)[np.minimum(rows[:-1], rows[1:]) - run[0]])


def _breaks_of(context: ReviewContext, run: Ints) -> tuple[Bools, Bools]:
    """The probable ones (a bad link, a change of tracklet, a jump), and those with weak links and meetings too."""
    link = context.link_into[run[1:]]
    likely = link < _BAD_LINK
    known = np.flatnonzero(context.tracklet[run] != NOBODY)
    changes = np.diff(context.tracklet[run[known]]) != 0
    likely[known[:-1][changes]] = likely[known[1:][changes] - 1] = True
    apart = np.linalg.norm(np.diff(context.xy[run], axis=0), axis=1)
    likely |= apart - 0.5 > context.pace.fastest_m_s * np.maximum(np.diff(context.time[run]), 0.1)
    room = context.seen.room_m[run]
    room = (room[:-1] + room[1:]) / 2
    # People who keep the same distance have no closest point, so the first one counts.
    falling = room.round(3) + np.arange(len(room)) * 1e-9
    closest = (room < _MEETING_M) & (falling == minimum_filter1d(falling, 2 * context.count(1.5) + 1))
    return likely, likely | closest | (link < _WEAK_LINK)


def pieces(rows: Ints, between: Bools) -> list[Ints]:
    return np.split(rows, np.flatnonzero(between) + 1)


def one_person(context: ReviewContext, outwards: Ints) -> Ints:
    """Of rows that lead away from a place, those up to the first break, in frame order."""
    return np.sort(pieces(outwards, breaks(context, outwards))[0])


def beyond_the_event(context: ReviewContext, outwards: Ints) -> Ints:
    """The same, but breaks right beside the place are part of what is asked about, so it may begin after them."""
    near = outwards[: context.count(_SAME_EVENT_S) + 1]
    return np.sort(max((each for each in pieces(outwards, breaks(context, outwards)) if each[0] in near), key=len))


def loose_pieces(context: ReviewContext) -> list[Ints]:
    """The rows of `context.loose`, in stretches without a break."""
    loose = context.loose
    crowded = np.minimum(loose.room_m, context.to_nearest_of(loose.rows)) < _NEAR_M
    weak = (loose.link[1:] < _LEAST_LOOSE_LINK) & (crowded[:-1] | crowded[1:])
    return [part for run in context.unbroken(loose.rows) for part in pieces(run, weak[run[:-1]])]
