"""A second try at the links that frayed ends prevented.

A tracklet often begins or ends with a few stray boxes from one camera. They point the wrong way, or run beside the
tracklet that it should have joined.
"""

from collections.abc import Sequence

import numpy as np

from annotator.vision.progress import Progress
from annotator.vision.tracking.association.linking import Linker, Links, Round
from annotator.vision.tracking.association.tracklets import Tracklets
from calibration.arrays import Bools

_LONGEST_FRAY_S = 2.0


def stitch(
    linker: Linker, tracklets: Tracklets, rounds: Sequence[Round], progress: Progress
) -> tuple[Tracklets, Links]:
    """Links again without the frayed ends. An end that is still an end afterwards is put back."""
    observations, number = tracklets.observations, tracklets.number
    frayed = _frayed(tracklets)
    frayed[observations.owners(linker.constraints.rows)] = False
    relinked = linker.link(observations[~frayed], number[~frayed], rounds, progress)

    heir = np.empty(len(tracklets), np.int64)
    heir[number[~frayed]] = relinked.destination
    start, joined = heir[number], relinked.tracklets
    first, last = joined.observations.instant[joined.first[start]], joined.observations.instant[joined.last[start]]
    buried = frayed & (observations.instant >= first) & (observations.instant <= last)
    start[buried] = len(joined) + np.arange(buried.sum())
    return linker.link(observations, start, rounds=()).tracklets, relinked.links


def _frayed(tracklets: Tracklets) -> Bools:
    """Single-view observations shortly before a tracklet's first from several views, or after its last."""
    time, number = tracklets.observations.time, tracklets.number
    firm = tracklets.observations.seen.sum(axis=1) > 1
    begins = np.minimum.reduceat(np.where(firm, time, np.inf), tracklets.first)
    ends = np.maximum.reduceat(np.where(firm, time, -np.inf), tracklets.first)
    at_start = (begins - time[tracklets.first] <= _LONGEST_FRAY_S)[number] & (time < begins[number])
    at_end = (time[tracklets.last] - ends <= _LONGEST_FRAY_S)[number] & (time > ends[number])
    return np.asarray(at_start | at_end)
