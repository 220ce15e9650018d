"""Pins: "this is that person, here"."""

from collections.abc import Sequence as Many
from dataclasses import dataclass, replace
from uuid import UUID

import numpy as np

from annotator.apps.accounts.class_groups import required_group
from annotator.apps.labels.changes import identities
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.selectors import person_for
from annotator.apps.labels.steps import segments_in
from annotator.apps.review import contexts
from annotator.apps.review.contexts import Basis
from annotator.apps.review.resolving import SOMEBODY_NEW, solve_again
from annotator.apps.review.selectors import Queue, queues_of
from annotator.apps.review.wording import opening
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import track_name
from annotator.data.tables import Tracks
from annotator.server.rest import Conflict
from annotator.vision.review.doubts import Doubt
from annotator.vision.review.pins import likeliest_people, reference_of
from annotator.vision.review.ranking import Asked, path_of, pins_in
from annotator.vision.review.resolving import Pin
from calibration.arrays import Floats, Ints
from calibration.errors import InputError

_NEAREST_S = 0.5


class Unsolvable(Conflict):
    """It is raised before anything is changed."""


@dataclass(frozen=True)
class Pinned:
    effect: str
    # Of the pins that were made, in order of time.
    paths: list[Floats]
    # Whose the cuboid now is, and whether it was theirs before.
    number: int
    unchanged: bool


def subject_at(sequence: Sequence, identity: UUID, frame: int) -> tuple[Queue, Ints]:
    """The queue of the stretch that has the frame, and the person's label at the nearest frame that it looks at."""
    person, stretch = person_for(sequence, identity), contexts.stretch_of(sequence)
    group, name = required_group(sequence.project, person.label), track_name(person.label, person.number)
    if not segments_in(person.pk, frame, frame).exists():
        raise InputError(f"{name} has no cuboid at frame {frame}")
    while stretch.next is not None and frame > (stretch.next + stretch.last) // 2:
        stretch = contexts.stretch_of(sequence, stretch.next)
    queue = next(each for each in queues_of(sequence, stretch).parts if each.context.group == group)
    context, rows = queue.context, queue.context.rows_of(person.number or 0)
    away_s = np.abs(context.time[rows] - np.interp(frame, context.instants.frame, context.instants.time))
    if not (away_s <= max(_NEAREST_S, context.step_s / 2)).any():
        raise InputError(f"{name} is too short a track to pin. Use Follow first")
    return queue, rows[[away_s.argmin()]]


def choices_for(queue: Queue, subject: Tracks, own: Tracks | None = None) -> list[Tracks]:
    """A stretch that shows each person whom the subject may be: their own track's first, then the likeliest."""
    context, person = queue.context, int(subject.id[0])
    own_rows = context.rows_of(person)
    row = int(own_rows[np.searchsorted(context.labels.frame[own_rows], subject.frame[len(subject) // 2])])
    others = likeliest_people(context, queue.pins, row, [(each.doubt, each.chance) for each in queue.ranked])
    first, *rest = (context.labels[reference_of(context, queue.pins, each)] for each in (person, *others))
    return [own or first, *rest]


def shown_at(queue: Queue, place: dict[str, float]) -> Ints:
    """The labels of a choice. It is named by its place, which outlives any change of numbers."""
    context = queue.context
    if not len(rows := context.rows_on(np.array([[place["frame"], place["x"], place["y"]]]))):
        raise Conflict(f"the {context.group.words.person} that you chose is no longer labelled there.")
    reference = reference_of(context, queue.pins, int(context.labels.id[rows[0]]))
    return reference if rows[0] in reference else rows


def name_at(sequence: Sequence, queue: Queue, rows: Ints) -> str:
    number = int(queue.context.labels.id[rows[0]])
    return track_name(sequence.identities.get(number=number).label, number)


def pin(draft: Draft, queue: Queue, subject: Ints, chosen: Ints | None, own: Ints | None) -> Pinned:
    """The `subject` labels show the person of the `chosen` ones or, without any, not the person of the `own` ones."""
    context, labels = queue.context, queue.context.labels
    was, person = int(labels.id[subject[0]]), SOMEBODY_NEW if chosen is None else int(labels.id[chosen[0]])
    shown = [rows for rows in (own if chosen is None else chosen,) if rows is not None and subject[0] not in rows]
    latest = [Pin(subject, person, True), *(Pin(rows, int(labels.id[rows[0]]), True) for rows in shown)]
    earlier = [
        Pin(rows, number) for number, pins in queue.pins.items() for rows in pins if not np.isin(rows, subject).any()
    ]
    frames = (int(labels.frame[subject[0]]), int(labels.frame[subject[-1]]))
    people = {was, person} - {SOMEBODY_NEW}
    if (solved := solve_again(draft, context, queue.asked, [*earlier, *latest], people, frames)) is None:
        raise Unsolvable("no tracks agree with both this pin and the verified, locked or answered ones.")
    for each in latest:
        identity = draft.sequence.identities.get(number=solved.person[each.rows[0]]).uuid
        identities.accept(draft, [identity], "accepted", *labels.frame[each.rows[[0, -1]]].tolist())
    paths = sorted((path_of(labels[each.rows]) for each in latest), key=lambda path: path[0, 0])
    effect = solved.effect or f"Pinned {name_at(draft.sequence, queue, subject)}."
    return Pinned(effect, paths, int(solved.person[subject[0]]), person == was)


def pin_as(
    draft: Draft, queue: Queue, subject: Ints, person: dict[str, float] | None = None, number: int | None = None
) -> Pinned:
    """A `number` that nobody has is given to the subject's person, unless that person has been pinned already."""
    context, pins = queue.context, queue.pins
    was = int(context.labels.id[subject[0]])
    own = reference_of(context, pins, was)
    if person or number is None:
        return pin(draft, queue, subject, shown_at(queue, person) if person else None, own)
    holder = draft.sequence.identities.filter(number=number, segments__isnull=False).first()
    if holder and holder.label not in context.group.names:
        raise InputError(f"that number belongs to {track_name(holder.label, number)}, which is of another class")
    if len(context.rows_of(number)):
        return pin(draft, queue, subject, subject if number == was else reference_of(context, pins, number), own)
    pinned = pin(draft, queue, subject, None if was in pins else subject, own)
    owner = draft.sequence.identities.get(number=pinned.number)
    if holder:
        identities.merge(draft, holder.uuid, owner.uuid)
    else:
        identities.renumber(draft, owner.uuid, number)
    return replace(pinned, effect=f"{pinned.effect} {opening(track_name(owner.label, pinned.number))} is now {number}.")


def solve_after(draft: Draft, basis: Basis, queue: Queue, doubt: Doubt, asked: Many[Asked]) -> str:
    """After an answer has corrected the labels of the `queue`. The pins keep the people that they had before it."""
    (context,) = contexts.contexts_of(draft.sequence, basis, {queue.context.group: Tracks.empty()})
    before = queue.context.labels
    touched = draft.sequence.identities.filter(pk__in={span.identity for span in draft.spans if span.identity})
    if not (people := {person.number for person in touched if person.number in context.lives}):
        return ""
    pins = [
        Pin(now, number if number in context.lives else int(context.labels.id[now[0]]))
        for number, own in pins_in(queue.context, asked).items()
        for rows in own
        if len(now := context.rows_on(path_of(before[rows])))
    ]
    frames = np.concatenate([subject.frame for subject in doubt.subjects])
    solved = solve_again(draft, context, asked, pins, people, (int(frames.min()), int(frames.max())))
    return solved.effect if solved else ""
