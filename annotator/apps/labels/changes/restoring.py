"""Putting a track back as it was at an earlier revision."""

from uuid import UUID

from annotator.apps.labels import steps
from annotator.apps.labels.changes.identities import accept
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.history import refuse_if_locked
from annotator.apps.labels.models import END, Edit, Identity, State
from annotator.apps.labels.selectors import segments_of
from calibration.errors import InputError

# Their steps are not in the log.
_IRREVERSIBLE = {"publish": "a run", "import": "an import"}


def _steps_since(person: Identity, revision: int) -> tuple[list[steps.Step], set[int]]:
    """What has been done to a track since, newest first, and the identities involved.

    Whoever has traded segments with it is followed from then on, since a swap can only be taken back for both.
    """
    involved, found = {person.pk}, list[steps.Step]()
    later = Edit.objects.filter(sequence_id=person.sequence_id, revision__gt=revision).order_by("revision")
    for edit in later.iterator():
        what = _IRREVERSIBLE.get(edit.change["kind"])
        if what and not involved.isdisjoint(edit.touches.values_list("identity_id", flat=True)):
            raise InputError(f"{what} has changed this track since, and it cannot be restored past that")
        for step in map(steps.from_record, edit.steps):
            if not involved.isdisjoint(steps.people_in(step)):
                involved |= steps.people_in(step)
                found.append(step)
    return found[::-1], involved


def restored_with(person: Identity, revision: int) -> list[int]:
    """The numbers of the others whom restoring this track would change."""
    others = Identity.objects.in_bulk(_steps_since(person, revision)[1] - {person.pk}).values()
    return sorted(other.number for other in others if other.number is not None)


def restore(draft: Draft, identity: UUID, revision: int) -> None:
    """Unlike undo, this takes back anybody's work, and so is itself an edit that can conflict and be undone."""
    person = draft.person(identity)
    taken, involved = _steps_since(person, revision)
    inverses = [step.inverse() for step in taken]
    if not inverses:
        raise InputError(f"{person.name} has not changed since then")
    refuse_if_locked(draft, inverses)
    try:
        for step in inverses:
            draft.do(step)
    except steps.Stale:
        raise InputError(f"{person.name} cannot be restored: an old number has been given away") from None
    draft.spans.append(steps.Span(person.pk, 0, END))
    draft.follow_refits(revision)
    _keep_approvals(draft, involved, revision)


def _keep_approvals(draft: Draft, people: set[int], revision: int) -> None:
    """An approved range holds no proposal, or its frames would be done without that person."""
    standing = draft.sequence.edits.filter(revision__gt=revision, client=None, change__kind="mark_done", edit=None)
    for change in standing.values_list("change", flat=True):
        first, last = change["first"], change["last"]
        proposed = segments_of(draft.sequence, first, last).filter(identity__in=people, state=State.PROPOSED)
        accept(draft, sorted(set(proposed.values_list("identity__uuid", flat=True))), "accepted", first, last)
