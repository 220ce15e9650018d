"""The cuboids that an answer accepts. The card and the answer both ask here, so that none is accepted unseen."""

from dataclasses import replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.continuity import one_person
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.identity import SHOWN_S

# Over a longer gap a straight line is a guess, so the queue asks whether each end goes on.
_LONGEST_BRIDGE_S = 3.0
# Someone who vanishes this near the region's edge may have stepped outside it.
_EDGE_M = 0.5


def binding_part(context: ReviewContext, doubt: Doubt, subject: Tracks) -> Tracks:
    """A card only samples a long track. The middle is enough to bind a later run, which may improve the rest."""
    if doubt.question not in (Question.REAL, Question.DOUBLE):
        return subject
    reach, middle = context.count(SHOWN_S), len(subject) // 2
    if doubt.question is Question.DOUBLE:
        return subject[max(middle - reach, 0) : middle + reach + 1]
    row = int(np.argmax((context.labels.id == subject.id[0]) & (context.labels.frame == subject.frame[middle])))
    ways = context.before(row, SHOWN_S)[::-1], context.after(row, SHOWN_S)
    return context.labels[np.union1d(*(one_person(context, way) for way in ways))]


def around_cut(context: ReviewContext, cut: Doubt) -> tuple[Tracks, Tracks]:
    """Its two sides, each with the frames that lie between it and the cut."""
    earlier, later = cut.subjects
    own = context.labels[context.labels.id == earlier.id[0]]
    return own.between(earlier.frame[0], cut.frame - 1), own.between(cut.frame, later.frame[-1])


def with_neighbours(context: ReviewContext, stretch: Tracks) -> Tracks:
    """With its person's frame on either side, by which a later run's track there is known to be theirs."""
    own = context.labels[context.labels.id == stretch.id[0]]
    start, stop = np.searchsorted(own.frame, stretch.frame[[0, -1]])
    return own[max(start - 1, 0) : stop + 2]


def is_bridged(context: ReviewContext, earlier: Tracks, later: Tracks) -> bool:
    """Whether merging two stretches fills the gap between them."""
    ends = np.r_[earlier.cuboids.position[-1:, :2], later.cuboids.position[:1, :2]]
    gap_s = np.diff(context.instants.times_of(np.array([earlier.frame[-1], later.frame[0]])))[0]
    return bool(gap_s < 1.5 * context.step_s or (gap_s <= _LONGEST_BRIDGE_S and context.to_edge(ends).max() > _EDGE_M))


def bridge_of(context: ReviewContext, earlier: Tracks, later: Tracks) -> Tracks:
    """The cuboids that it is filled with, if any."""
    at = context.instants.between(earlier.frame[-1] + 1, later.frame[0] - 1)
    if not (len(at) and is_bridged(context, earlier, later)):
        return Tracks.empty()
    bridge = Tracks.concatenate([earlier[-1:], later[:1]]).interpolated(context.instants, at, context.ground)
    return replace(bridge, id=np.full(len(at), NOBODY), score=np.ones(len(at)))
