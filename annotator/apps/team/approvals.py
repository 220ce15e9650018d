"""What approving a range does to its labels, and taking that back."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.labels import history, steps
from annotator.apps.labels.changes import apply_change
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Edit, State, Touch
from annotator.apps.labels.selectors import segments_of
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.team.models import Assignment, Stage
from annotator.data.tables import Instants

# So many tracks are accepted in one transaction, which holds up every editor.
_TRACKS_AT_ONCE = 50


def _edit(assignment: Assignment, author: User, change: dict[str, Any]) -> int:
    """In the range. Returns the new revision."""
    change |= {"first": assignment.first, "last": assignment.last}
    apply_change(draft := Draft(assignment.sequence, author), change)
    return draft.commit(change).revision


def accept_some(assignment: Assignment, author: User) -> bool:
    """False if nothing in the range is proposed any more."""
    proposed = segments_of(assignment.sequence, assignment.first, assignment.last).filter(state=State.PROPOSED)
    people = proposed.order_by("identity__uuid").values_list("identity__uuid", flat=True).distinct()
    if identities := list(people[:_TRACKS_AT_ONCE]):
        _edit(assignment, author, {"kind": "accept", "identities": identities, "state": "accepted"})
    return bool(identities)


def mark_done(assignment: Assignment, author: User) -> int:
    return _edit(assignment, author, {"kind": "mark_done", "done": True})


def _standing(assignment: Assignment) -> QuerySet[Edit]:
    """The edits of its approval, whole or cut short, that have not been taken back. Only those have no client."""
    submitted = assignment.events.filter(state=Stage.IN_REVIEW).latest("pk").created
    return assignment.sequence.edits.filter(
        created__gte=submitted,
        client=None,
        edit=None,
        change__kind__in=("accept", "mark_done"),
        change__first=assignment.first,
        change__last=assignment.last,
    )


def take_back_some(assignment: Assignment, author: User) -> bool:
    """False if nothing of an approval is left. Whatever somebody has corrected or confirmed since then stays."""
    edit = _standing(assignment).order_by("-revision").first()
    if edit is None:
        return False
    draft, instants = Draft(assignment.sequence, author), instants_of(assignment.sequence)
    draft.reverts, taken = edit, [steps.from_record(record) for record in reversed(edit.steps)]
    # It speaks for all that the approval spoke for, so that the two cancel out when an earlier edit is undone.
    draft.confirmed += [steps.Span(*row) for row in edit.touches.values_list("identity", "first", "last")]
    involved = [None, *(each for step in taken for each in steps.people_in(step))]
    later = defaultdict[int | None, list[Touch]](list)
    for touch in history.in_effect(history.touches_since(draft.sequence, edit.revision, involved)):
        later[touch.identity_id].append(touch)
    for step in taken:
        if isinstance(step, steps.Done):
            _unmark(draft, instants.between(step.first, step.last), later[None])
        elif isinstance(step, steps.Restate):
            _propose_again(draft, instants, step, later[step.identity])
        elif isinstance(step, steps.Link | steps.Key) and not later[step.identity]:
            # The cut at the range's end is joined again.
            with suppress(steps.Stale):
                draft.do(step.inverse(), moves_cuboids=False)
    draft.commit({"kind": "send_back", "first": assignment.first, "last": assignment.last})
    return True


def _unmark(draft: Draft, marked: Instants, later: list[Touch]) -> None:
    ours = np.ones(len(marked), bool)
    for touch in later:
        ours &= (marked.frame < touch.first) | (touch.last < marked.frame)
    for first, last in marked.ranges_where(ours):
        draft.do(steps.Done(first, last, done=False))


def _propose_again(draft: Draft, instants: Instants, accepted: steps.Restate, later: list[Touch]) -> None:
    by_people = [touch for touch in later if touch.edit.client and touch.edit.change["kind"] != "refit"]

    def confirms(touch: Touch, first: int, last: int) -> bool:
        """A split or an extension corrects a segment, but touches only the frames beside it."""
        apart = len(instants.between(min(last, touch.last), max(first, touch.first))) - 1
        overlaps = touch.first <= last and first <= touch.last
        return overlaps or (apart == 1 and touch.edit.change["kind"] != "accept")

    segments = steps.segments_in(accepted.identity, accepted.first, accepted.last).filter(state=State.ACCEPTED)
    for first, last in segments.filter(first__gte=accepted.first, last__lte=accepted.last).values_list("first", "last"):
        if not any(confirms(touch, first, last) for touch in by_people):
            draft.do(steps.Restate(accepted.identity, first, last, State.ACCEPTED, State.PROPOSED, implied=False))
