"""Dealing cards, and taking answers."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Abs
from django.utils import timezone

from annotator.apps.labels.changes import notes
from annotator.apps.labels.draft import Draft, as_logged
from annotator.apps.labels.models import Keyframe, Log
from annotator.apps.labels.services import Operation, apply_operation
from annotator.apps.labels.steps import Span
from annotator.apps.review import contexts, pinning, selectors
from annotator.apps.review.contexts import ReviewRange
from annotator.apps.review.effects import Effects
from annotator.apps.review.faults import FaultKind, chosen_fault
from annotator.apps.review.models import Answer, Verdict
from annotator.apps.review.selectors import Queue, Queues
from annotator.apps.review.wording import wording_of
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.server.rest import Conflict
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.ranking import Asked, Ranked, path_of, repeats
from calibration.errors import InputError

LEASE = timedelta(minutes=5)
_OVERTAKEN = "the tracks on this card have changed since it was dealt."


@dataclass(frozen=True)
class Card:
    id: UUID
    ranked: Ranked


def deal(
    sequence: Sequence,
    user: User,
    client: UUID,
    stretch: ReviewRange,
    count: int,
    holding: Collection[UUID] = (),
    order: Callable[[Queues], list[Ranked]] = lambda queue: queue.worth_asking,
) -> tuple[Queues, list[Card]]:
    """The cards in `holding` that still stand, then the best free ones. The client's other leases end.

    No two cards in anybody's hands are about the same person, so an answer to one leaves the others as they are.
    """
    queue, now = selectors.queues_of(sequence, stretch), timezone.now()
    own = sequence.leases.filter(user=user, client=client)
    held = {lease.id: queue.standing(lease.key) for lease in own.filter(id__in=holding)}
    # Worked out before the lock, which every editor waits for.
    best_first = order(queue)
    with transaction.atomic():
        Log.objects.select_for_update().get_or_create(sequence=sequence)
        kept = set(own.values_list("id", flat=True))
        cards = [Card(each, ranked) for each in dict.fromkeys(holding) if each in kept and (ranked := held.get(each))]
        cards = cards[:count]
        own.exclude(id__in=[card.id for card in cards]).delete()
        own.update(until=now + LEASE, first=stretch.first, last=stretch.last)
        sequence.leases.filter(until__lt=now).delete()

        leases = list(sequence.leases.all())
        keys, busy = {lease.key for lease in leases}, {person for lease in leases for person in lease.people}
        for ranked in best_first:
            doubt = ranked.doubt
            if len(cards) < count and doubt.key not in keys and busy.isdisjoint(doubt.people):
                where = {"key": doubt.key, "first": stretch.first, "last": stretch.last, "people": sorted(doubt.people)}
                lease = sequence.leases.create(user=user, client=client, until=now + LEASE, **where)
                cards.append(Card(lease.id, ranked))
                busy |= doubt.people
                keys.add(doubt.key)
    contexts.forget_idle(sequence)
    return queue, cards


def answer(
    sequence: Sequence,
    author: User,
    *,
    id: UUID,
    client: UUID,
    card: UUID,
    verdict: str,
    fault: dict[str, Any] | None = None,
    person: dict[str, float] | None = None,
) -> Answer:
    """One operation, with the links that follow from it, so that one undo takes all of it back."""
    if (verdict == Verdict.NEITHER) != (fault is not None):
        raise InputError('the verdict "neither" needs a fault, and no other verdict takes one')
    if earlier := sequence.answers.filter(edit__uuid=id).select_related("edit").first():
        given = (earlier.edit.author_id, earlier.edit.change["card"], earlier.verdict, earlier.edit.change.get("fault"))
        if given != (author.pk, str(card), verdict, fault):
            raise InputError("another operation already has that id")
        return earlier
    lease = sequence.leases.filter(id=card, user=author).first()
    if lease is None:
        raise Conflict("this card has been answered, or has expired and gone back to the queue.")
    stretch = ReviewRange(lease.first, lease.last)
    queues = selectors.queues_of(sequence, stretch)
    if (ranked := queues.standing(lease.key)) is None:
        raise Conflict(_OVERTAKEN)
    queue = queues.of(ranked.doubt)
    group = queue.context.group
    wording = wording_of(ranked.doubt.question, group.words)
    doubt, paths = ranked.doubt, [path_of(subject) for subject in ranked.doubt.subjects]
    if person and (doubt.question, verdict) != (Question.WHO, Verdict.NO):
        raise InputError('only a no to the question "who" takes a person')
    outcome = selectors.outcome_of(doubt.question, doubt.features, paths[0], verdict)
    asked = Asked(doubt.question, paths, outcome, decided=True)
    version, said, suggested, comments = (
        _calibration_shown(sequence, doubt.people if doubt.subjects[0].id[0] >= 0 else (), doubt.frame),
        [],
        [],
        [],
    )
    named = None if fault is None else chosen_fault(doubt, group.words, **fault)

    def apply(draft: Draft, change: dict[str, Any]) -> None:
        if not sequence.leases.filter(id=card).delete()[0] or _is_overtaken(sequence, queue, doubt):
            raise Conflict(_OVERTAKEN)
        draft.calibration_version = version
        effects = Effects(draft, queue.context, doubt)
        if not (outcome and outcome.justified) and (path := effects.suggested_path()) is not None:
            suggested.append(path.round(3).tolist())
        if fault and named:
            said.append(effects.report(named, fault.get("text", "")))
        elif outcome is None and queue.unsure_author(doubt):
            said.append(effects.leave_to_fix(f"Unsure on a second look: {wording.question}"))
        elif outcome is None:
            said.append("It waits for a second reviewer.")
        elif doubt.question is Question.WHO:
            subject, own = (queue.context.rows_on(path_of(each)) for each in doubt.sides)
            chosen = pinning.shown_at(queue, person) if person else own if verdict == Verdict.YES else None
            try:
                pinned = pinning.pin(draft, queue, subject, chosen, own)
            except pinning.Unsolvable:
                who = group.words.somebody_else if chosen is None else pinning.name_at(sequence, queue, chosen)
                said.append(effects.leave_to_fix(f"This is {who}, which other work contradicts."))
            else:
                paths[:] = pinned.paths
                said.append(pinned.effect)
        elif outcome.justified:
            _resolve_mixed_sides(draft, doubt)
            said.append(effects.correct(f"{wording.finding} {doubt.reason}"))
            # Moving a cuboid says nothing of who is who.
            if doubt.question is not Question.FIT:
                basis = contexts.basis_of(sequence, stretch)
                said.append(pinning.solve_after(draft, basis, queue, doubt, [*queue.asked, asked]))
        else:
            said.append(effects.confirm())
        comments.append(effects.comment)

    change: dict[str, Any] = {"kind": "answer", "card": card, "question": doubt.question.value, "verdict": verdict}
    change |= {name: value for name, value in (("fault", fault), ("person", person)) if value}
    with transaction.atomic():
        operation = Operation(id, client, queue.revision, change)
        edit = apply_operation(author=author, sequence=sequence, operation=operation, apply=apply)
        fields = {
            "question": doubt.question,
            "class_name": group.name,
            "verdict": verdict,
            "paths": [path.round(3).tolist() for path in paths],
            "suggestion": suggested[0] if suggested else None,
            "refused": bool(suggested and outcome),
            "calibration_version": version,
            "features": dict(doubt.features),
            "fault": named and named.as_stored(),
            "comment": comments[0] if comments else None,
            "effect": " ".join(said).strip(),
        }
        return sequence.answers.get_or_create(edit=edit, defaults=fields)[0]


def pin(
    sequence: Sequence, author: User, *, id: UUID, client: UUID, base: int, identity: UUID, frame: int, **who: Any
) -> Answer:
    """`who` has a choice's `person` or a `number`. With neither, it is not the person whom the track begins with."""
    if len(who) > 1:
        raise InputError("give a person or a number, but not both")
    change = {"kind": "pin", "identity": identity, "frame": frame, **who}
    if earlier := sequence.answers.filter(edit__uuid=id).select_related("edit").first():
        if (earlier.edit.author_id, earlier.edit.change) != (author.pk, as_logged(change)):
            raise InputError("another operation already has that id")
        return earlier
    queue, subject = pinning.subject_at(sequence, identity, frame)
    made = []

    def apply(draft: Draft, change: dict[str, Any]) -> None:
        # If somebody has changed this cuboid since `base`, it may no longer be the one that the author saw.
        draft.spans.append(Span(draft.person(identity, even_if_locked=True).pk, frame, frame))
        # The queue was read before the lock was taken, and is read again only if somebody was quicker.
        made.append(pinning.pin_as(draft, *pinning.subject_at(sequence, identity, frame), **who))

    with transaction.atomic():
        edit = apply_operation(
            author=author, sequence=sequence, operation=Operation(id, client, base, change), apply=apply
        )
        if made:
            sequence.answers.create(
                edit=edit,
                question=Question.WHO,
                class_name=queue.context.group.name,
                verdict=Verdict.YES if made[0].unchanged else Verdict.NO,
                paths=[path.round(3).tolist() for path in made[0].paths],
                calibration_version=_calibration_shown(sequence, {int(queue.context.labels.id[subject[0]])}, frame),
                features={},
                effect=made[0].effect,
            )
        return sequence.answers.get(edit=edit)


def _resolve_mixed_sides(draft: Draft, doubt: Doubt) -> None:
    """Those that were reported around the change of person that is now corrected."""
    if doubt.question in (Question.CUT, Question.SWAP):
        mixed = draft.sequence.answers.filter(comment__shown=True, comment__identity__number__in=doubt.people)
        for fault, comment in mixed.filter(comment__resolved=False).values_list("fault", "comment__uuid"):
            if fault and fault["kind"] == FaultKind.MIXED and fault["first"] < doubt.frame <= fault["last"]:
                notes.resolve_comment(draft, comment, True)


def _is_overtaken(sequence: Sequence, queue: Queue, doubt: Doubt) -> bool:
    """Since the queue was read. A card about somebody who is not labelled has no track whose change would say so."""
    later = sequence.edits.filter(revision__gt=queue.revision)
    if not later.exists():
        return False
    answered = selectors.answers_of(sequence, queue.context.group, queue.context.instants, since=queue.revision)
    return (
        sequence.identities.filter(number__in=doubt.people, touch__revision__gt=queue.revision).exists()
        or any(repeats(queue.context, doubt, each) for each in answered)
        or later.filter(change__kind="publish", change__first__lte=doubt.frame, change__last__gte=doubt.frame).exists()
    )


def _calibration_shown(sequence: Sequence, people: Collection[int], frame: int) -> int:
    """The version that the places of these people are under there. For a suggestion, it is the one in use."""
    own = Keyframe.objects.filter(segment__identity__in=sequence.identities.filter(number__in=people))
    version = own.order_by(Abs(F("frame") - frame)).values_list("calibration_version", flat=True).first()
    return version or current_calibration(sequence).version
