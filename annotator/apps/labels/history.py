"""Edits against each other: which conflict, and which can be undone."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from annotator.apps.labels import steps
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, State, Touch
from annotator.apps.labels.steps import Span
from annotator.apps.sequences.models import Sequence
from annotator.server.bulk import batched
from annotator.server.rest import Conflict
from calibration.errors import InputError


def touches_since(sequence: Sequence, revision: int, identities: Iterable[int | None]) -> list[Touch]:
    """None among the identities stands for the comments and the done marks."""
    wanted = set(identities)
    later = Touch.objects.filter(revision__gt=revision).select_related("edit__author", "identity").defer("edit__steps")
    found = list(later.filter(identity=None, edit__sequence=sequence)) if None in wanted else []
    for batch in batched(filter(None, wanted)):
        found += later.filter(identity_id__in=batch)
    return found


def first_overlap(touches: Iterable[Touch], spans: Iterable[Span]) -> Touch | None:
    by_subject = defaultdict(list)
    for span in spans:
        by_subject[span.identity, span.comment].append(span)
    for touch in touches:
        same_subject = by_subject[touch.identity_id, touch.comment_id]
        if any(span.first <= touch.last and touch.first <= span.last for span in same_subject):
            return touch
    return None


def conflict_with(touch: Touch) -> Conflict:
    who = "a new run" if touch.edit.change["kind"] == "publish" else f"the user {touch.edit.author.username}"
    if touch.last == END:
        frames = f" from frame {touch.first} on" if 0 < touch.first < END else ""
    else:
        frames = f" in frame {touch.first}" if touch.first == touch.last else f" in frames {touch.first}-{touch.last}"
    if touch.comment:
        person = touch.comment.identity
        about = f"on {person.name}" if person else f"in frame {touch.comment.frame}"
        deed = f"written, resolved or reopened the comment {about}"
    elif touch.identity is None:
        deed = f"said whether every object is labelled{frames}"
    elif touch.edit.change["kind"] == "delete" and (touch.first, touch.last) == (0, END):
        deed = f"deleted {touch.identity.name}"
    else:
        deed = f"changed {touch.identity.name}{frames}"
    return Conflict(f"{who} has meanwhile {deed}.")


def in_effect(touches: list[Touch]) -> list[Touch]:
    """Without the edits that have been undone, and their undos."""
    edits = {touch.edit.pk: touch.edit for touch in touches}
    for edit in sorted(edits.values(), key=lambda edit: -edit.revision):
        if edit.pk in edits and edit.reverts_id in edits:
            del edits[edit.pk], edits[edit.reverts_id]
    return [touch for touch in touches if touch.edit.pk in edits]


def _done_since(step: steps.Step, later: list[Touch]) -> Touch | None:
    """The later done mark in whose frames the step would leave a proposal, which the next run would clear away."""
    if not (isinstance(step, steps.Restate) and step.after == State.PROPOSED):
        return None
    return first_overlap(later, [Span.of_done_marks(step.first, step.last)])


def _exposes_later_work(step: steps.Step, later: list[Touch]) -> bool:
    """A segment that has been corrected again since, or marked done, must stay accepted, safe from the next run."""
    if not (isinstance(step, steps.Restate) and step.implied and step.after < step.before):
        return False
    # Any later edit of the track counts: an extension or a split leaves its touch outside the old range.
    edited = any(touch.identity_id == step.identity and touch.first < END for touch in later)
    return edited or _done_since(step, later) is not None


def _passes_a_lock(step: steps.Step) -> bool:
    """A locked person can be accepted and refitted, so that can be taken back too."""
    return isinstance(step, steps.Restate) or (isinstance(step, steps.Rewrite) and step.fields == steps.PLACE_FIELDS)


def refuse_if_locked(draft: Draft, planned: list[steps.Step]) -> None:
    people = {person for step in planned if not _passes_a_lock(step) for person in steps.people_in(step)}
    # Taking back the lock itself is how it is lifted.
    people -= {step.identity for step in planned if isinstance(step, steps.Describe) and step.before.get("locked")}
    for person in draft.sequence.identities.filter(locked=True):
        if person.pk in people:
            raise InputError(f"{person.name} is locked")


def undo(draft: Draft, target: UUID) -> None:
    edit = draft.sequence.edits.filter(uuid=target, author=draft.author, client__isnull=False).first()
    if edit is None:
        raise InputError("you can only undo an operation of your own in this sequence")
    if draft.sequence.edits.filter(reverts=edit).exists():
        raise Conflict("that operation has already been undone.")
    inverses = [steps.from_record(record).inverse() for record in reversed(edit.steps)]
    draft.reverts = edit
    draft.spans += [Span(*row) for row in edit.touches.values_list(*Span._fields)]
    involved = [span.identity for span in draft.spans] + [each for step in inverses for each in steps.people_in(step)]
    later = in_effect(touches_since(draft.sequence, edit.revision, [None, *involved]))
    refuse_if_locked(draft, inverses)
    try:
        for step in inverses:
            if _exposes_later_work(step, later):
                continue
            if mark := _done_since(step, later):
                raise conflict_with(mark)
            draft.do(step)
    except steps.Stale:
        touch = first_overlap(later, draft.spans) or next((each for each in later if each.identity), None)
        raise conflict_with(touch) if touch else Conflict("the track has changed since.") from None
    # Whoever vanishes takes along their description, and leaves their comments pinned to nobody.
    vanished = draft.vanished()
    draft.spans += [Span(person, END, END) for person in vanished]
    stranded = draft.sequence.comments.filter(shown=True, identity__segments=None).values_list("pk", "identity")
    comments = [Span.of_comment(pk) for pk, person in stranded if person in vanished] if vanished else []
    if touch := first_overlap(later, draft.spans + comments):
        raise conflict_with(touch)
    if edit.change["kind"] != "refit":
        draft.follow_refits(edit.revision)
