"""The one way in for a person's edit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.labels import history
from annotator.apps.labels.changes import apply_change
from annotator.apps.labels.draft import Draft, as_logged
from annotator.apps.labels.models import END, Edit, Touch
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
    require(author, sequence.project_id, Action.EDIT)
    with in_turn():
        return _apply(Draft(sequence, author), operation, apply)


def _apply(draft: Draft, operation: Operation, apply: Callable[[Draft, dict[str, Any]], None]) -> Edit:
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
    own, people = (draft.author.pk, operation.client), {span.identity for span in spans}
    only = next(iter(people)) if len(people) == 1 else None
    if operation.base == draft.log.revision:
        return
    if only:
        since = Touch.objects.filter(identity=only, revision__gt=operation.base)
        if set(since.values_list("edit__author", "edit__client")) <= {own}:
            return
    unseen = history.touches_since(draft.sequence, operation.base, people)
    others = [touch for touch in unseen if (touch.edit.author_id, touch.edit.client) != own]
    if touch := history.first_overlap(others, spans):
        raise history.conflict_with(touch)
