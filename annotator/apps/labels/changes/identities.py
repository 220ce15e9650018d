"""Changes to who is who."""

from typing import Any
from uuid import UUID

from annotator.apps.accounts.labelling import check_attributes, class_named
from annotator.apps.labels import splicing
from annotator.apps.labels.changes.attributes import clear_spans
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Identity, State
from annotator.apps.labels.steps import Describe, Exchange, Link, Restate, Span, keyframes_around, segments_in
from calibration.errors import InputError


def accept(draft: Draft, identities: list[UUID], state: str, first: int = 0, last: int = END) -> None:
    wanted = State[state.upper()]
    if first > last:
        raise InputError(f"frame {first} is after frame {last}")
    for identity in identities:
        person = draft.person(identity, even_if_locked=True)
        reached = segments_in(person.pk, first, last)
        ends = reached.filter(state__gte=wanted).values_list("first", "last")
        draft.confirmed += [Span(person.pk, max(start, first), min(end, last)) for start, end in ends]
        lower = reached.filter(state__lt=wanted)
        for segment in lower.all():
            if segment.first < first:
                draft.cut_before(person, first)
            if segment.last > last:
                draft.cut_before(person, last + 1)
        for segment in lower.all():
            draft.do(Restate(person.pk, segment.first, segment.last, segment.state, wanted, implied=False))


def split(draft: Draft, identity: UUID, frame: int, new_identity: UUID) -> None:
    person = draft.person(identity)
    if not (person.segments.filter(first__lt=frame).exists() and person.segments.filter(last__gte=frame).exists()):
        raise InputError(f"{person.name} must exist both before frame {frame} and from it on")
    other = draft.new_person(new_identity, label=person.label, attributes=person.attributes)
    _exchange_from(draft, person, other, frame)


def swap(draft: Draft, identity: UUID, other: UUID, frame: int, interpolate: bool = False) -> None:
    one, two = _two(draft, identity, other)
    ours, theirs = (_keyframes_across(each, frame) if interpolate else None for each in (one, two))
    if ours is None or theirs is None:
        _exchange_from(draft, one, two, frame)
        return
    for person, (left, right) in ((one, ours), (two, theirs)):
        draft.protect(person)
        draft.do(Link(person.pk, left, right, joined=False))
    _exchange_from(draft, one, two, frame)
    splicing.bridge(draft, one, ours[0], theirs[1])
    splicing.bridge(draft, two, theirs[0], ours[1])


def _keyframes_across(person: Identity, frame: int) -> tuple[int, int] | None:
    """The frames of the last keyframe before `frame` and of the next one, if they are in one segment."""
    segment = segments_in(person.pk, frame, frame).first()
    earlier, there, later = keyframes_around(segment, frame) if segment else (None, None, None)
    return (earlier.frame, later.frame if later and not there else frame) if earlier else None


def _two(draft: Draft, identity: UUID, other: UUID) -> tuple[Identity, Identity]:
    if identity == other:
        raise InputError("that takes two different tracks")
    return draft.with_a_track(identity), draft.with_a_track(other)


def _exchange_from(draft: Draft, person: Identity, other: Identity, frame: int) -> None:
    draft.checked_frame(frame)
    for each in (person, other):
        draft.protect(each)
        draft.cut_before(each, frame)
    draft.do(Exchange(person.pk, other.pk, frame, END))


def merge(draft: Draft, identity: UUID, other: UUID, bridge: bool = False, prefer: str | None = None) -> None:
    kept, absorbed = _two(draft, identity, other)
    # Settled on the states as they were: protecting makes a proposal the equal of accepted work.
    losses = splicing.overlaps(kept, absorbed, {None: None, "identity": kept, "other": absorbed}[prefer])
    draft.protect(kept)
    draft.protect(absorbed)
    for left_end, right_start in splicing.absorb(draft, kept, absorbed, losses, rejected=True):
        if bridge:
            splicing.bridge(draft, kept, left_end, right_start)


def delete(draft: Draft, identity: UUID, first: int = 0, last: int = END) -> None:
    person = draft.person(identity)
    affected = segments_in(person.pk, first, last)
    if first > last or not affected.exists():
        raise InputError(f"{person.name} has no cuboid in those frames")
    for shortened in affected.exclude(first__gte=first, last__lte=last):
        draft.protect(person, shortened.first, shortened.last)
    draft.bury(person, first, last, rejected=True)


def renumber(draft: Draft, identity: UUID, number: int) -> None:
    person = draft.with_a_track(identity)
    draft.log.next_number = max(draft.log.next_number, number + 1)
    if holder := draft.sequence.identities.filter(number=number).first():
        if holder.segments.exists():
            raise InputError(f"there already is a track {number}; merge the two if they are the same")
        draft.do(Describe(holder.pk, {"number": number}, {"number": draft.take_number()}))
    draft.do(Describe(person.pk, {"number": person.number}, {"number": number}))


def describe(draft: Draft, identity: UUID, **fields: Any) -> None:
    """`fields` are any of `label`, `attributes` and `locked`."""
    person = draft.person(identity, even_if_locked=fields.keys() == {"locked"})
    if not fields:
        raise InputError("give a label, attributes or locked")
    if fields.keys() & {"label", "attributes"}:
        described = class_named(draft.sequence.project, fields.get("label", person.label))
        check_attributes(described, fields.get("attributes", {}))
        if "label" in fields:
            fields["label"] = described["name"]
        clear_spans(draft, person, fields.get("attributes", {}).keys())
        # Values of attributes that the class lacks are kept, so that a slip of class loses nothing.
        changed = person.attributes | fields.get("attributes", {})
        fields["attributes"] = {name: value for name, value in changed.items() if value is not None}
    draft.do(Describe(person.pk, {name: getattr(person, name) for name in fields}, fields))
