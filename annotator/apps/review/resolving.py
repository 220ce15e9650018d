"""Solving the tracks around an answer or a pin again, within the same operation."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models import Q

from annotator.apps.labels import selectors as labels
from annotator.apps.labels import splicing
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Identity, State
from annotator.apps.labels.steps import Exchange, MoveComment
from annotator.apps.runs.decisions import descriptions
from annotator.vision.pairing import NOBODY, nearest
from annotator.vision.review.context import SAME_PLACE_M, ReviewContext
from annotator.vision.review.pieces import Certainty
from annotator.vision.review.pins import reference_of
from annotator.vision.review.ranking import Asked, standing_pins
from annotator.vision.review.resolving import Pin, Resolved, resolve
from annotator.vision.review.shown_cuboids import is_bridged
from calibration.arrays import Bools, Ints

# For a pin. The solver numbers its own new people below this.
SOMEBODY_NEW = NOBODY - 1
_MOVES_NAMED = 4


@dataclass(frozen=True, eq=False)
class Solved:
    # For each label of the context, its person's number now.
    person: Ints
    # What was done, in words.
    effect: str


@dataclass(frozen=True)
class _Move:
    """The frames of one person that go to another."""

    source: int
    target: int
    first: int
    last: int
    # Those of them that have a cuboid, in words.
    frames: str


def solve_again(
    draft: Draft,
    context: ReviewContext,
    asked: Sequence[Asked],
    pins: Sequence[Pin],
    people: Collection[int],
    frames: tuple[int, int],
) -> Solved | None:
    """`context` has the labels as the draft leaves them, and the `people` have just changed in those `frames`.

    None if the latest pins cannot hold.
    """
    segments = labels.class_segments(draft.sequence, context.group.names, *context.instants.frame[[0, -1]].tolist())
    settled = segments.filter(Q(state__gt=State.PROPOSED) | Q(identity__locked=True))
    spans: list[Any] = list(settled.values_list("identity__number", "first", "last", "state", "identity__locked"))
    accepted, fixed = (
        _within(context, spans),
        _within(context, [each for each in spans if _is_fixed(context, pins, *each)]),
    )
    start, stop = np.searchsorted(context.instants.frame, frames)
    opened = np.isin(context.labels.id, list(people)) & (context.instant >= start - 1) & (context.instant <= stop + 1)
    answered, apart = _answered(context, asked)
    pins = [*pins, *_implied_pins(draft, context, pins, fixed)]
    certainty = Certainty(accepted, fixed, answered, opened)
    resolved = resolve(context, people, sum(frames) // 2, pins, certainty, apart)
    return _apply(draft, context, resolved, accepted) if resolved else None


def _is_fixed(
    context: ReviewContext, pins: Sequence[Pin], number: int, first: int, last: int, state: int, locked: bool
) -> bool:
    """A single cuboid that somebody has placed in order to pin it may go to its person."""
    pinned = (context.labels[pin.rows] for pin in pins if pin.latest)
    is_the_pin = first == last and any(((rows.id == number) & (rows.frame == first)).any() for rows in pinned)
    return locked or (state == State.VERIFIED and not is_the_pin)


def _within(context: ReviewContext, spans: Sequence[tuple[int, int, int, int, bool]]) -> Bools:
    inside = np.zeros(len(context.labels), bool)
    for number, first, last, *_ in spans:
        rows = context.rows_of(number)
        inside[rows[slice(*np.searchsorted(context.labels.frame[rows], [first, last + 1]))]] = True
    return inside


def _answered(context: ReviewContext, asked: Sequence[Asked]) -> tuple[Bools, Ints]:
    """The labels that an answer ties to the one before, and (n, 2) labels that it tells apart."""
    tied, apart = np.zeros(len(context.labels), bool), []
    for answer in (each for each in asked if each.decided and each.question.is_about_identity):
        for a, b in combinations(filter(len, map(context.rows_on, answer.paths)), 2):
            if context.labels.id[a[0]] == context.labels.id[b[0]]:
                tied[min(a[0], b[0]) + 1 : max(a[-1], b[-1]) + 1] = True
            else:
                apart.append((a[len(a) // 2], b[len(b) // 2]))
    for pin in (each for each in standing_pins(context, asked) if each.apart):
        apart += combinations([rows[len(rows) // 2] for rows in map(context.rows_on, pin.paths) if len(rows)], 2)
    return tied, np.array(apart, np.int64).reshape(-1, 2)


def _implied_pins(draft: Draft, context: ReviewContext, pins: Sequence[Pin], fixed: Bools) -> Iterator[Pin]:
    """Whoever has been described keeps their start. Work outside the context stays with the labels that lead to it."""
    first, last = context.instants.frame[[0, -1]].tolist()
    segments = labels.class_segments(draft.sequence, context.group.names, first, last)
    present = Identity.objects.filter(pk__in=segments.values("identity"))
    said, pinned = descriptions(draft.sequence), {pin.person for pin in pins} | set(context.labels.id[fixed].tolist())
    for key, number, attributes in present.values_list("pk", "number", "attributes"):
        if (
            number is not None
            and number not in pinned
            and said.covers(key, attributes)
            and len(context.rows_of(number))
        ):
            yield Pin(reference_of(context, {}, number), number)
    work = labels.segments_of(draft.sequence).filter(identity__in=present, state__gt=State.PROPOSED)
    for outside, end in ((Q(first__lt=first), slice(1)), (Q(last__gt=last), slice(-1, None))):
        for number in set(work.filter(outside).values_list("identity__number", flat=True)):
            if number is not None and len(rows := context.rows_of(number)[end]):
                yield Pin(rows, number, latest=True)


def _moves(context: ReviewContext, now: Ints) -> Iterator[_Move]:
    """A move takes the frames between two tracked ones with the earlier, and what lies outside with the nearest."""
    was, frame = context.labels.id, context.labels.frame
    begins = np.flatnonzero((np.diff(was, prepend=NOBODY) != 0) | (np.diff(now, prepend=NOBODY) != 0))
    for start, stop in zip(begins.tolist(), [*begins[1:].tolist(), len(was)], strict=True):
        if now[start] != was[start]:
            rows = context.rows_of(was[start])
            first = 0 if start == rows[0] else _boundary(context, start)
            last = END if stop > rows[-1] else _boundary(context, stop) - 1
            yield _Move(int(was[start]), int(now[start]), first, last, f"{frame[start]}-{frame[stop - 1]}")


def _boundary(context: ReviewContext, row: int) -> int:
    """The first frame that goes with a label and not with the one before. After a gap, it may be an untracked one."""
    after_a_gap = context.run_of[row] != context.run_of[row - 1]
    return int(context.instants.frame[context.instant[row] - 1] + 1 if after_a_gap else context.labels.frame[row])


def _is_double(context: ReviewContext, now: Ints, person: int, accepted: Bools) -> bool:
    own = now == person
    others = (now != context.labels.id) | np.isin(now, context.labels.id[own])
    metres, _ = nearest(
        context.labels[own], context.labels[others & ~own].in_frame_order(), SAME_PLACE_M * context.scale
    )
    return bool(np.isfinite(metres).all() and not accepted[own].any())


def _apply(draft: Draft, context: ReviewContext, resolved: Resolved, accepted: Bools) -> Solved:
    sequence, moves = draft.sequence, list(_moves(context, resolved.person))
    numbers = {number for move in moves for number in (move.source, move.target)}
    people = {person.number or 0: person for person in sequence.identities.filter(number__in=numbers)}
    # Everything is taken out before anything is put back, since two people may trade frames.
    taken = []
    for move in moves:
        source = people[move.source]
        if move.target not in people:
            people[move.target] = draft.new_person(label=source.label)
        holder = sequence.identities.create(label=source.label)
        for frame in (move.first, min(move.last + 1, END)):
            draft.cut_before(source, frame)
        draft.do(Exchange(source.pk, holder.pk, move.first, move.last))
        pinned = source.comments.filter(frame__range=(move.first, move.last))
        taken.append((holder, list(pinned.values_list("pk", flat=True))))

    rows, links = context.labels, resolved.links
    # A bridge between two accepted ends would be accepted too, though nobody has seen it.
    links = links[(np.diff(context.instant[links])[:, 0] == 1) | ~accepted[links].all(axis=1)]
    bridged = [(a, b) for a, b in links.tolist() if is_bridged(context, rows[a : a + 1], rows[b : b + 1])]
    for move, (holder, comments) in zip(moves, taken, strict=True):
        target = people[move.target]
        for comment in comments:
            draft.do(MoveComment(comment, people[move.source].pk, target.pk))
        for seam in splicing.absorb(draft, target, holder, splicing.overlaps(target, holder), rejected=False):
            own = (each for each in bridged if resolved.person[each[0]] == move.target)
            if any(rows.frame[a] <= seam[0] and seam[1] <= rows.frame[b] for a, b in own):
                splicing.bridge(draft, target, *seam)

    # What a pinned track has given up may only have been a second cuboid on its person.
    doubles = {each for each in people if each < SOMEBODY_NEW and _is_double(context, resolved.person, each, accepted)}
    doubles = {each for each in doubles if not people[each].comments.exists()}
    for each in doubles:
        draft.bury(people[each], 0, END, rejected=True)
    named = [
        f"frames {each.frames} from {each.source} to "
        + ("the deleted tracks, as a duplicate" if each.target in doubles else str(people[each.target].number))
        for each in moves
    ]
    more = f", and {len(named) - _MOVES_NAMED} more parts" if len(named) > _MOVES_NAMED else ""
    now = np.array([people[each].number if each < 0 else each for each in resolved.person.tolist()], np.int64)
    return Solved(now, f"Moved {', '.join(named[:_MOVES_NAMED])}{more}." if named else "")
