"""Tracks that somebody has deleted, and bringing one back."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.db.models import Max, Min, OuterRef, QuerySet, Subquery

from annotator.apps.labels import steps
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Edit, Identity, Touch
from annotator.apps.labels.selectors import FEED_PAGE
from annotator.apps.sequences.models import Sequence
from annotator.server.bulk import batched
from calibration.errors import InputError

_READ_AT_ONCE = 200
_PLACING = ("create", "set_stretches")


@dataclass(frozen=True)
class DeletedTrack:
    person: Identity
    edit: Edit
    # The step that took the person's last cuboids, which lay in these frames.
    step: steps.Step
    first: int
    last: int


def newest(sequence: Sequence, identity: UUID | None = None, number: str = "") -> list[DeletedTrack]:
    """At most a page. `number` is the first digits of theirs."""
    people = sequence.identities.filter(number__startswith=number)
    return list(islice(_deletions(sequence, people.filter(uuid=identity) if identity else people), FEED_PAGE))


def _deletions(sequence: Sequence, people: QuerySet[Identity]) -> Iterator[DeletedTrack]:
    """The newest first. Who was merged, replaced by a run, or only placed and undone, was not deleted."""
    newest = Touch.objects.filter(identity=OuterRef("pk"), first__lt=END).order_by("-revision")[:1]
    gone = people.filter(number__isnull=False, segments=None).annotate(
        edit=Subquery(newest.values("edit")), client=Subquery(newest.values("edit__client"))
    )
    for batch in batched(gone.filter(client__isnull=False).order_by("-edit", "number"), _READ_AT_ONCE):
        edits = Edit.objects.select_related("author", "reverts").in_bulk({person.edit for person in batch})
        last_steps = {pk: _last_steps(edit) for pk, edit in edits.items()}
        found = [(person, edits[person.edit], last_steps[person.edit].get(person.pk)) for person in batch]
        tombstones = sequence.identities.filter(
            rejected=True, pk__in=[step.other for *_, step in found if isinstance(step, steps.Exchange)]
        )
        ends = tombstones.annotate(first=Min("segments__first"), last=Max("segments__last")).exclude(first=None)
        buried = {pk: frames for pk, *frames in ends.values_list("pk", "first", "last")}
        for person, edit, step in found:
            if isinstance(step, steps.Exchange) and step.other in buried and not _is_a_merge(edit):
                yield DeletedTrack(person, edit, step, *buried[step.other])
            elif isinstance(step, steps.Dot) and not (edit.reverts and edit.reverts.change["kind"] in _PLACING):
                yield DeletedTrack(person, edit, step, step.frame, step.frame)


def _is_a_merge(edit: Edit) -> bool:
    """In the editor, on a card, or redone. It rejects the cuboids that it drops, as a deletion does."""
    while edit.reverts:
        edit = edit.reverts
    return edit.change["kind"] == "merge" or edit.change.get("question") in ("join", "double")


def _last_steps(edit: Edit) -> dict[int, steps.Step]:
    """By person, the last step that gave them a segment or took one."""
    taken = (step for step in map(steps.from_record, edit.steps) if isinstance(step, steps.Dot | steps.Exchange))
    return {person: step for step in taken for person in steps.people_in(step)}


def undelete(draft: Draft, identity: UUID) -> None:
    """Unlike undo, this takes back anybody's deletion, and nothing else that the same edit did."""
    person = draft.person(identity, even_if_locked=True)
    found = newest(draft.sequence, identity)
    if not found:
        raise InputError(f"{person.name} is not among the deleted tracks")
    draft.do(found[0].step.inverse())
    draft.follow_refits(found[0].edit.revision)
