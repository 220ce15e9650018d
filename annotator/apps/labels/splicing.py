"""Joining and lengthening tracks, for the changes that do. Nothing here alters a segment's state."""

from itertools import pairwise

import numpy as np

from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import CUBOID_FIELDS, END, Identity, Origin, State
from annotator.apps.labels.steps import Dot, Exchange, Key, Link, MoveComment, Span, frames_between, segments_in
from annotator.data.tables import Tracks

Loss = tuple[Identity, int, int]


def overlaps(kept: Identity, absorbed: Identity, preferred: Identity | None = None) -> list[Loss]:
    """Who gives way in the frames that both have. With no preference, the less checked of the two."""
    losses = []
    for theirs in absorbed.segments.order_by("first"):
        for ours in segments_in(kept.pk, theirs.first, theirs.last).order_by("first"):
            winner = preferred or (absorbed if theirs.state > ours.state else kept)
            loser = kept if winner == absorbed else absorbed
            losses.append((loser, max(ours.first, theirs.first), min(ours.last, theirs.last)))
    return losses


def absorb(
    draft: Draft, kept: Identity, absorbed: Identity, losses: list[Loss], *, rejected: bool
) -> list[tuple[int, int]]:
    """Returns the seams: where a segment of the one ends, and the next, of the other, starts."""
    for person, first, last in losses:
        draft.bury(person, first, last, rejected=rejected)
    both = list((kept.segments.all() | absorbed.segments.all()).order_by("first"))
    for segment, stop in zip(both, [*(each.first for each in both[1:]), END + 1], strict=False):
        if segment.identity_id == absorbed.pk:
            draft.do(Exchange(absorbed.pk, kept.pk, segment.first, segment.last, stop - 1))
    for comment in absorbed.comments.values_list("pk", flat=True):
        draft.do(MoveComment(comment, absorbed.pk, kept.pk))
    draft.spans.append(Span(absorbed.pk, 0, END))
    return [(left.last, right.first) for left, right in pairwise(both) if left.identity_id != right.identity_id]


def bridge(draft: Draft, person: Identity, left_end: int, right_start: int) -> None:
    """Interpolate over a gap. Where the two sides differ in state, the gap takes the lower."""
    left, right = segments_in(person.pk, left_end, right_start).order_by("first")
    if left.state == right.state:
        draft.do(Link(person.pk, left_end, right_start, joined=True))
    elif gap := frames_between(draft.sequence, left_end, right_start):
        ends = [left.keyframes.get(frame=left_end), right.keyframes.get(frame=right_start)]
        frame, link = (gap[1], (left_end, gap[1])) if left.state < right.state else (gap[0], (gap[0], right_start))
        draft.do(Dot(person.pk, frame, draft.blend(ends, frame), min(left.state, right.state), True))
        draft.do(Link(person.pk, *link, joined=True))


def lay(draft: Draft, person: Identity, keyframes: Tracks, state: State, reach: tuple[int, int]) -> None:
    """Adds a stretch that a model found, and bridges it to the segments before and after that are within `reach`."""
    frames, cuboids = keyframes.frame.tolist(), keyframes.cuboids
    table = np.column_stack([cuboids.position, cuboids.size, cuboids.yaw]).tolist()
    values = [
        draft.placed(dict(zip(CUBOID_FIELDS, row, strict=True))) | {"score": score, "origin": Origin.MODEL.value}
        for row, score in zip(table, keyframes.score.tolist(), strict=True)
    ]
    draft.do(Dot(person.pk, frames[0], values[0], state, True))
    if len(frames) > 1:
        draft.do(Dot(person.pk, frames[-1], values[-1], state, True))
        draft.do(Link(person.pk, frames[0], frames[-1], joined=True))
    for frame, inner in zip(frames[1:-1], values[1:-1], strict=True):
        draft.do(Key(person.pk, frame, None, inner))
    ordered = person.segments.order_by("first")
    if before := ordered.filter(last__range=(reach[0], frames[0] - 1)).last():
        bridge(draft, person, before.last, frames[0])
    if after := ordered.filter(first__range=(frames[-1] + 1, reach[1])).first():
        bridge(draft, person, frames[-1], after.first)
