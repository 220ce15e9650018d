"""Starting an audit, answering its checks, and marking its range done."""

from dataclasses import asdict
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.http import Http404

from annotator.apps.audits import classes
from annotator.apps.audits.evidence import Checks
from annotator.apps.audits.models import Audit
from annotator.apps.audits.selectors import AuditResult, audits_of
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.changes.identities import accept
from annotator.apps.labels.changes.notes import mark_done
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Log, State
from annotator.apps.labels.services import Operation, apply_operation
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration, footage_of
from annotator.data.class_groups import Words
from annotator.server.bulk import in_turn
from annotator.server.rest import Conflict, refuse_if_stale, version_of
from annotator.vision.audit.estimation import ERRORS, AuditState, Judgement, Unit
from annotator.vision.audit.patches import patches_of, shape_of
from calibration.errors import InputError

_REFUSALS = {
    AuditState.IN_PROGRESS: "this audit is not finished.",
    AuditState.PASSED: "this audit has passed, and needs no more checks.",
    AuditState.FAILED: "this audit has failed.",
    AuditState.STALE: "the labels or the calibration have changed since this audit began. Start a new one.",
}
_FINDINGS = {
    Judgement.FALSE: "Audit: this cuboid is on {nobody}, or on {somebody} that has another cuboid.",
    Judgement.IDENTITY: "Audit: this track changes {person}, near here or between here and frame {other}.",
    Judgement.MISSED: "Audit: {somebody} within {radius:.0f} m of here has no label.",
}
_UNSURE = {
    Unit.STRETCH: "Audit: it was not clear whether this is one real {person}, near here and in frame {other}.",
    Unit.PATCH: "Audit: it was not clear whether every {person} within {radius:.0f} m of here has a label.",
}


def _words(names: list[str]) -> Words:
    return Words.of(names[0] if len(names) == 1 else "object")


def _lock(sequence: Sequence) -> int:
    """Returns the labels' revision."""
    return Log.objects.select_for_update().get_or_create(sequence=sequence)[0].revision


def _locked(audit: Audit, base: int | None = None) -> AuditResult:
    _lock(audit.sequence)
    try:
        audit.refresh_from_db(fields=["bound", "begun"])
    except Audit.DoesNotExist as error:
        raise Http404("A newer audit has replaced this one.") from error
    refuse_if_stale(base, (result := AuditResult(audit)).version, "the checks of this audit")
    return result


def _require(result: AuditResult, *states: AuditState) -> None:
    if result.state not in states:
        raise Conflict(_REFUSALS[result.state])


def _operation(audit: Audit, change: dict[str, Any]) -> Operation:
    """Under the lock, and after the audit was found not to be stale, so the newest revision is a sound base."""
    return Operation(uuid4(), uuid4(), labels.revision_of(audit.sequence), change)


@in_turn()
def start(
    sequence: Sequence, bound: float = 0.05, first: int = 0, last: int = END, class_name: str | None = None
) -> Audit:
    """Of one class, or of all. An audit of the same frames and classes goes on instead, unless failed or stale."""
    revision, footage = _lock(sequence), footage_of(sequence)
    if not any(footage.recordings):
        raise InputError("an audit needs pictures, and this sequence has none")
    if not len(instants := footage.instants.between(first, last)):
        raise InputError("this sequence has no frame in that range")
    first, last = instants.frame[[0, -1]].tolist()
    audit = Audit(sequence=sequence, first=first, last=last, classes=classes.classes_in(sequence, first, last))
    if class_name is not None:
        if (chosen := classes.audited_as(sequence, [class_name]))[0] not in audit.classes:
            raise InputError(f"there is no class {class_name}; choose one of {', '.join(audit.classes)}")
        audit.classes = chosen
    if not (positions := int(labels.spans_of(classes.segments_of(audit, first, last)).lengths(instants).sum())):
        raise InputError(f"{_words(audit.classes).nobody} is labelled in frames {first} to {last}")
    begun = map(AuditResult, audits_of(sequence, first, last).filter(begun=True))
    before = [result for result in begun if not set(audit.classes).isdisjoint(result.classes)]
    for result in before:
        same = (result.audit.first, result.audit.last, set(result.classes)) == (first, last, set(audit.classes))
        if same and result.state in (AuditState.IN_PROGRESS, AuditState.PASSED):
            return set_bound(result.audit, bound)
    audits_of(sequence, first, last).filter(begun=False).delete()
    calibration = current_calibration(sequence)
    return sequence.audits.create(
        first=first,
        last=last,
        classes=audit.classes,
        # Nobody chooses it, and starting again without an answer does not change it.
        seed=version_of([str(sequence.key), len(before), first, last]) % 2**32,
        bound=bound,
        earlier=sum(result.assessment.state is not AuditState.PASSED for result in before),
        revision=revision,
        calibration_version=calibration.version,
        frame_count=len(instants),
        positions=positions,
        patches=patches_of(footage.cameras, calibration.region, positions / len(instants)),
    )


@in_turn()
def set_bound(audit: Audit, bound: float, base: int | None = None) -> Audit:
    """It may be chosen after seeing answers: what passes one bound passes every looser one, so no risk is added."""
    _require(_locked(audit, base), AuditState.IN_PROGRESS, AuditState.PASSED)
    audit.bound = bound
    audit.save(update_fields=["bound"])
    return audit


@in_turn()
def answer(audit: Audit, author: User, unit: str, index: int, judgement: str) -> None:
    """Once, however often it is sent. Whatever is not right becomes a place to fix."""
    unit, judgement = Unit(unit), Judgement(judgement)
    if ERRORS.get(judgement, unit) is not unit:
        raise InputError(f"{judgement} is no answer about a {unit}")
    result = _locked(audit)
    if given := audit.checks.filter(unit=unit, index=index).first():
        if (given.author, given.judgement) == (author, judgement):
            return
        raise Conflict(f"the user {given.author} has already answered that check.")
    _require(result, AuditState.IN_PROGRESS)
    if index != result.assessment.checks(unit) or not (result.assessment.remaining() or {}).get(unit):
        raise Conflict("that is not the next check. None can be skipped.")
    operation = None
    if judgement is not Judgement.RIGHT:
        comment = _operation(audit, _comment(audit, unit, index, _FINDINGS.get(judgement, _UNSURE[unit])))
        operation = apply_operation(author=author, sequence=audit.sequence, operation=comment).uuid
    audit.checks.create(unit=unit, index=index, judgement=judgement, author=author, operation=operation)
    audit.begun = True
    audit.save(update_fields=["begun"])


def _comment(audit: Audit, unit: Unit, index: int, text: str) -> dict[str, Any]:
    change: dict[str, Any] = {"kind": "comment", "comment": uuid4()}
    if unit is Unit.STRETCH:
        stretch = Checks(audit).stretch(index)
        track = audit.sequence.identities.get(number=stretch.number)
        text = text.format(other=stretch.other, **asdict(_words(classes.audited_as(audit.sequence, [track.label]))))
        return change | {"identity": track.uuid, "frame": stretch.frame, "text": text}
    frame, outline = Checks(audit).patch(index)
    middle = (shape := shape_of(outline)).centroid
    text = text.format(radius=middle.hausdorff_distance(shape) + 0.5, **asdict(_words(classes.classes_of(audit))))
    return change | {"place": {"x": round(middle.x, 3), "y": round(middle.y, 3)}, "frame": frame, "text": text}


@in_turn()
def take_back(audit: Audit, author: User, base: int | None = None) -> None:
    """The last answer, with its place to fix. The same check then comes again."""
    result = _locked(audit, base)
    _require(result, AuditState.IN_PROGRESS, AuditState.PASSED, AuditState.FAILED)
    if (check := result.last_check) is None or check.author != author:
        raise Conflict("the last answer of this audit is not yours." if check else "there is no answer to take back.")
    if result.done_edit and result.done_edit.created > check.created:
        raise Conflict("this audit's frames have been marked done. Undo that first.")
    if check.operation:
        undo = _operation(audit, {"kind": "undo", "target": check.operation})
        apply_operation(author=author, sequence=audit.sequence, operation=undo)
    check.delete()


@in_turn()
def finish_range(audit: Audit, author: User, base: int | None = None) -> None:
    """Accepts the proposals and marks the frames done, as one operation that its author can undo."""
    _require(result := _locked(audit, base), AuditState.PASSED)
    sequence, first, last = audit.sequence, audit.first, audit.last
    proposed = labels.segments_of(sequence, first, last).filter(state=State.PROPOSED)
    if unchecked := result.unchecked_classes:
        raise InputError(
            f"done frames are complete for every class, and no audit of these has passed for: {', '.join(unchecked)}."
            " Audit that too, or watch the frames and mark them done in the editor"
        )
    identities: list[UUID] = sorted(set(proposed.values_list("identity__uuid", flat=True)))
    if not (identities or sequence.frames.filter(number__range=(first, last), done=False).exists()):
        return

    def apply(draft: Draft, _: dict[str, Any]) -> None:
        accept(draft, identities, "accepted", first, last)
        mark_done(draft, first, last, True)

    operation = _operation(audit, {"kind": "audit", "audit": audit.pk, "first": first, "last": last})
    apply_operation(author=author, sequence=sequence, operation=operation, apply=apply)


@in_turn()
def reopen_range(audit: Audit, author: User) -> None:
    """Undoes `finish_range`."""
    if edit := _locked(audit).done_edit:
        undo = _operation(audit, {"kind": "undo", "target": edit.uuid})
        apply_operation(author=author, sequence=audit.sequence, operation=undo)
