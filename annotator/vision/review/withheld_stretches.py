"""What a run tracked and did not propose, where somebody may still be missing from the labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import INSIDE_M, ReviewContext

_LEAST_PROBABILITY = 0.2
# A stretch goes on through states that are less likely, down to this.
_LEAST_STATE_PROBABILITY = 0.1
# What only flickers is most of what a detector gets wrong. It is kept only as a part of a labelled person's tracklet.
_SHORTEST_S = 0.5


@dataclass(frozen=True, eq=False)
class WithheldStretch:
    rows: Tracks
    # Who is labelled on the same tracklet, nearest in time, or NOBODY.
    person: int
    # The frames that were tracked just before and just after it, unless done frames lie between.
    reach: tuple[int, int]


def withheld_stretches(context: ReviewContext, first: int, last: int) -> Iterator[WithheldStretch]:
    """Those that reach into a range, as far as the context goes."""
    rows = context.loose.rows
    rows = rows[(rows.score >= _LEAST_STATE_PROBABILITY) & (context.to_edge(rows.cuboids.position[:, :2]) > INSIDE_M)]
    # Frames that were not tracked may be done too.
    done_before = np.searchsorted(np.sort(context.done_frames), context.instants.frame)
    instant = context.instants_of(rows)
    for whole in context.unbroken(rows):
        for run in np.split(whole, np.flatnonzero(np.diff(done_before[instant[whole]])) + 1):
            if rows.frame[run[0]] > last or rows.frame[run[-1]] < first or rows.score[run].mean() < _LEAST_PROBABILITY:
                continue
            stretch, ends = rows[run], instant[run[[0, -1]]]
            person = _person_of(context, stretch)
            if person != NOBODY or len(run) * context.step_s > _SHORTEST_S:
                beside = np.clip(ends + np.array([-1, 1]), 0, len(context.instants) - 1)
                before, after = context.instants.frame[np.where(done_before[beside] == done_before[ends], beside, ends)]
                yield WithheldStretch(stretch, person, (int(before), int(after)))


def _person_of(context: ReviewContext, stretch: Tracks) -> int:
    on, (first, last) = np.flatnonzero(context.tracklet == stretch.id[0]), stretch.frame[[0, -1]]
    frames = context.labels.frame[on]
    return int(context.labels.id[on[np.maximum(first - frames, frames - last).argmin()]]) if len(on) else NOBODY
