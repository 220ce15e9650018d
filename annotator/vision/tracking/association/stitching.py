"""A second look at the links, now that the tracklets are long.

A tracklet often begins or ends with a few stray boxes from one camera. They point the wrong way, or run beside the
tracklet that it should have joined. And an early link between two short pieces may have joined two people.
"""

from collections.abc import Sequence

import numpy as np

from annotator.vision.progress import Progress, portion
from annotator.vision.tracking.association.linking import Linker, Links, Round
from annotator.vision.tracking.association.switches import switches
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.measurement.observations import Observations
from calibration.arrays import Bools, Ints

_LONGEST_FRAY_S = 2.0
# Shorter tracklets are mostly litter, and would crowd out the true continuations.
_LEAST_OBSERVATIONS = 3
# A switch is not found to the frame.
_AROUND_SWITCH_S = 0.3


def link_all(
    linker: Linker, observations: Observations, rounds: Sequence[Round], progress: Progress
) -> tuple[Tracklets, Links, Ints]:
    """From loose observations to whole tracklets, with the links made and each observation's unstitched tracklet."""
    start, first_links = linker.start(observations)
    linked = linker.link(observations, start, [r for r in rounds if not r.stitching], portion(progress, 0, 0.7))
    tracklets, links = stitch(linker, linked.tracklets, [r for r in rounds if r.stitching], portion(progress, 0.7, 1))
    return tracklets, Links.concatenate([first_links, linked.links, links]), linked.destination


def stitch(
    linker: Linker, tracklets: Tracklets, rounds: Sequence[Round], progress: Progress
) -> tuple[Tracklets, Links]:
    """Cuts at switches, and links again without the frayed ends. An end that is still an end afterwards is put back."""
    observations, rows = tracklets.observations, np.arange(len(tracklets.number))
    cuts = switches(tracklets)
    pieces = Tracklets(observations, np.cumsum(np.isin(rows, np.r_[tracklets.first, cuts + 1])) - 1, tracklets.motion)
    number, pinned = pieces.number, observations.owners(linker.constraints.rows)

    frayed = _frayed(pieces)
    frayed |= tracklets.nearby_sum(np.isin(rows, np.r_[cuts, cuts + 1]), _AROUND_SWITCH_S, _AROUND_SWITCH_S) > 0
    frayed[pinned] = False
    frayed &= np.isin(number, number[~frayed])
    taking_part = pieces.length >= _LEAST_OBSERVATIONS
    taking_part[number[np.r_[pinned, cuts, cuts + 1]]] = True
    if not (used := taking_part[number] & ~frayed).any():
        return tracklets, Links.empty()
    relinked = linker.link(observations[used], number[used], rounds, progress)

    joined = relinked.tracklets
    heir = len(joined) + np.arange(len(pieces))
    heir[number[used]] = relinked.destination
    start, ends = heir[number], np.flatnonzero(taking_part[number] & frayed)
    first, last = (joined.observations.instant[end[start[ends]]] for end in (joined.first, joined.last))
    buried = ends[(observations.instant[ends] >= first) & (observations.instant[ends] <= last)]
    start[buried] = start.max() + 1 + np.arange(len(buried))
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
