"""Changes that say something about the labels without moving any."""

from itertools import groupby
from uuid import UUID

from annotator.apps.labels.draft import Draft
from annotator.apps.labels.steps import Done, Flag, Span
from calibration.errors import InputError


def comment(
    draft: Draft,
    comment: UUID,
    frame: int,
    text: str,
    identity: UUID | None = None,
    place: dict[str, float] | None = None,
) -> None:
    if (identity is None) == (place is None):
        raise InputError("a comment needs either an identity or a place")
    person = None if identity is None else draft.person(identity, even_if_locked=True)
    if draft.sequence.comments.filter(uuid=comment).exists():
        raise InputError(f"this sequence already has a comment {comment}")
    row = draft.sequence.comments.create(
        uuid=comment,
        identity=person,
        place=place,
        calibration_version=draft.calibration_version,
        frame=draft.checked_frame(frame),
        author=draft.author,
        text=text,
    )
    draft.do(Flag(row.pk, "shown", True))


def resolve_comment(draft: Draft, comment: UUID, resolved: bool) -> None:
    row = draft.sequence.comments.filter(uuid=comment, shown=True).first()
    if row is None:
        raise InputError(f"this sequence has no comment {comment}")
    if row.resolved != resolved:
        draft.do(Flag(row.pk, "resolved", resolved))
    draft.confirmed.append(Span.of_comment(row.pk))


def mark_done(draft: Draft, first: int, last: int, done: bool) -> None:
    frames = draft.sequence.frames.filter(number__range=(first, last)).order_by("number")
    if not frames.exists():
        raise InputError(f"this sequence has no frame from {first} to {last}")
    for was_done, run in groupby(frames.values_list("number", "done"), lambda row: row[1]):
        if was_done != done:
            numbers = [number for number, _ in run]
            draft.do(Done(numbers[0], numbers[-1], done))
    draft.confirmed.append(Span.of_done_marks(first, last))
