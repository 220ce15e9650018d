"""The one way in for a person's edit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from annotator.apps.labels import history
from annotator.apps.labels.changes import apply_change
from annotator.apps.labels.draft import Draft, as_logged
from annotator.apps.labels.models import END, Edit
from annotator.apps.labels.optimistic import NeedsLock, OptimisticDraft
from annotator.apps.labels.steps import Span
from annotator.apps.sequences.models import Sequence
from annotator.server.bulk import in_turn
from calibration.errors import InputError


@dataclass(frozen=True)
class Operation:
    id: UUID
    client: UUID
    base: int
    # A `kind`, and the arguments of that function in `changes`.
    change: dict[str, Any]
    # The version that the user was shown, if not the newest.
    calibration: int | None = None


def apply_operation(
    *,
    author: User,
    sequence: Sequence,
    operation: Operation,
    apply: Callable[[Draft, dict[str, Any]], None] = apply_change,
) -> Edit:
    """Apply once, however often it is sent. Raises Conflict if these frames have changed since."""
    if apply is apply_change and operation.change["kind"] == "set_keyframe":
        # What was read without the lock may be of two moments, so only the second try may refuse.
        with suppress(NeedsLock, InputError):
            return _apply_optimistically(OptimisticDraft(sequence, author), operation)
    with in_turn():
        return _apply(Draft(sequence, author), operation, apply)


def _begin(draft: Draft, operation: Operation) -> Edit | None:
    """Gives the operation's edit, if it has been applied already."""
    for earlier in Edit.objects.filter(sequence=draft.sequence.pk, uuid=operation.id):
        if (earlier.author_id, earlier.change) != (draft.author.pk, as_logged(operation.change)):
            raise InputError("another operation already has that id")
        return earlier
    if operation.base > draft.log.revision:
        raise InputError(f"base is {operation.base}, but the sequence is at revision {draft.log.revision}")
    if operation.calibration:
        if operation.calibration > draft.calibration_version:
            raise InputError(f"this sequence has no calibration {operation.calibration}")
        draft.shown_under(operation.calibration)
    return None


def _apply_optimistically(draft: OptimisticDraft, operation: Operation) -> Edit:
    if earlier := _begin(draft, operation):
        return earlier
    apply_change(draft, operation.change)
    with in_turn(pipelined=True):
        draft.write(operation.base, (draft.author.pk, operation.client))
        return draft.commit(operation.change, operation.id, operation.client)


def _apply(draft: Draft, operation: Operation, apply: Callable[[Draft, dict[str, Any]], None]) -> Edit:
    if earlier := _begin(draft, operation):
        return earlier
    try:
        apply(draft, operation.change)
    except InputError:
        # It may have made sense on the tracks that the user was looking at.
        _refuse_if_changed(draft, operation, [Span(person.pk, 0, END) for person in draft.named])
        raise
    if not draft.reverts:
        draft.spans += [Span(person, END, END) for person in draft.vanished()]
        _refuse_if_changed(draft, operation, draft.spans)
    return draft.commit(operation.change, operation.id, operation.client)


def _refuse_if_changed(draft: Draft, operation: Operation, spans: list[Span]) -> None:
    if operation.base == draft.log.revision:
        return
    own, people = (draft.author.pk, operation.client), {span.identity for span in spans}
    unseen = history.touches_since(draft.sequence, operation.base, people)
    others = [touch for touch in unseen if (touch.edit.author_id, touch.edit.client) != own]
    if touch := history.first_overlap(others, spans):
        raise history.conflict_with(touch)
