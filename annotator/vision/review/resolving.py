"""Solving again who is who around an answer, so that the tracks agree with all that people have said."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from annotator.data.columns import rows_by, sum_by, unit
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.pieces import Certainty, Pieces, pieces_near
from annotator.vision.tracking.association.chains import chained
from annotator.vision.tracking.association.flows import best_flow
from calibration.arrays import Bools, Floats, Ints

# In log odds. An earlier pin gives way only where no likely path agrees with both it and the latest answer.
_EARLIER_PIN, _LATEST_PIN, _FIXED = 25.0, 300.0, 3000.0
# Crops of one second say no more than one does.
_CROPS_A_SECOND = 1.0
_MOST_UNLIKE = 3.0


@dataclass(frozen=True, eq=False)
class Pin:
    """These labels show that person, whoever they are labelled as now."""

    rows: Ints
    person: int
    latest: bool = False


@dataclass(frozen=True, eq=False)
class Resolved:
    # For each label, its person. Numbers below NOBODY stand for people who do not exist yet.
    person: Ints
    # (n, 2) labels between which a link was made.
    links: Ints


def resolve(
    context: ReviewContext,
    people: Collection[int],
    frame: int,
    pins: Sequence[Pin],
    certainty: Certainty,
    apart: Ints,
) -> Resolved | None:
    """Changes the tracks of `people` between their pins on either side of `frame`, and the tracks that they meet there.

    `apart` are (n, 2) labels of different people. None if a latest pin cannot hold beside the verified labels.
    """
    labels, latest = context.labels, [pin for pin in pins if pin.latest]
    free = _between_pins(context, people, frame, [pin for pin in pins if not pin.latest])
    if not free.any():
        return Resolved(labels.id, np.empty((0, 2), np.int64))
    pieces = pieces_near(context, free, certainty, _around(context, latest))
    was, middles = labels.id[pieces.first], np.array([pin.rows[len(pin.rows) // 2] for pin in pins], np.int64)
    pinned = pieces.holding(middles)
    pins, pinned = [pin for pin, piece in zip(pins, pinned, strict=True) if piece != NOBODY], pinned[pinned != NOBODY]
    fixed = np.flatnonzero(certainty.fixed[pieces.first])

    confirmed, whose = np.r_[pinned, fixed], np.array([*(pin.person for pin in pins), *was[fixed]], np.int64)
    weight = np.array([_LATEST_PIN if pin.latest else _EARLIER_PIN for pin in pins] + [_FIXED] * len(fixed))
    apart = pieces.holding(apart)
    apart, spans = apart[(apart != NOBODY).all(axis=1)], _spans(context, pieces)
    # Each pinned person makes the flow slower, and most keep their pins anyway. So the first try is without them.
    concerned = [*people, *(pin.person for pin in latest)]
    used = np.isin(whose, concerned)
    while True:
        known, column = np.unique(whose[used], return_inverse=True)
        worth = _unlikeness(context, pieces, confirmed[used], whose[used])
        # Two people of whom the answer says nothing do not trade pieces.
        worth[(was[:, None] != known) & ~np.isin(was, concerned)[:, None] & ~np.isin(known, concerned)] = -np.inf
        np.add.at(worth, (confirmed[used], column), weight[used])
        if (flow := best_flow(spans, pieces.links, pieces.log_odds, worth, apart)) is None:
            return None
        links = pieces.links[flow.linked]
        path = chained(len(was), links)
        now = _numbered(np.append(known, NOBODY)[flow.person], was, path, pieces.last - pieces.first + 1)
        broken = now[confirmed] != whose
        # The flow keeps only pinned people apart, so a pair that it has joined gets a pin.
        joined = apart[np.diff(now[apart])[:, 0] == 0, 0][:1]
        if (broken & used & (weight > _EARLIER_PIN)).any():
            return None
        if not (len(joined) or (broken & ~used).any()):
            break
        needed = np.r_[whose[used | broken.any()], was[joined]]
        confirmed, whose = np.r_[confirmed, joined], np.r_[whose, was[joined]]
        weight, used = np.r_[weight, np.full(len(joined), _FIXED)], np.isin(whose, needed)

    piece, made = pieces.holding(np.arange(len(labels))), links[was[links[:, 0]] != was[links[:, 1]]]
    return Resolved(
        np.where(piece == NOBODY, labels.id, now[piece]), np.c_[pieces.last[made[:, 0]], pieces.first[made[:, 1]]]
    )


def _between_pins(context: ReviewContext, people: Collection[int], frame: int, pins: Sequence[Pin]) -> Bools:
    labels, reach = context.labels, []
    for person in people:
        # A pin that the answer has put on somebody else bounds nothing.
        own = np.array([labels.frame[pin.rows[0]] for pin in pins if pin.person == labels.id[pin.rows[0]] == person])
        reach += [own[own < frame].max(initial=-1), own[own > frame].min(initial=2**62)]
    return np.asarray(np.isin(labels.id, list(people)) & (labels.frame >= min(reach)) & (labels.frame <= max(reach)))


def _around(context: ReviewContext, pins: Sequence[Pin]) -> Ints:
    """Cuts that let each pin hold on its own, however unlikely that is."""
    cuts = np.zeros(len(context.labels), bool)
    for pin in pins:
        concerned = np.isin(context.labels.id, [pin.person, context.labels.id[pin.rows[0]]])
        cuts |= concerned & np.isin(context.instant, context.instant[pin.rows[[0, -1]]] + [0, 1])
    return np.flatnonzero(cuts)


def _spans(context: ReviewContext, pieces: Pieces) -> Floats:
    """A person's first and last piece also stand for what they have outside the context."""
    spans, person = context.time[np.c_[pieces.first, pieces.last]], context.labels.id[pieces.first]
    for index in np.flatnonzero(np.diff(person, prepend=NOBODY)).tolist():
        if (start_s := context.lives[person[index]].min()) < context.instants.time[0]:
            spans[index, 0] = start_s
    for index in np.flatnonzero(np.diff(person, append=NOBODY)).tolist():
        if (end_s := context.lives[person[index]].max()) > context.instants.time[-1]:
            spans[index, 1] = end_s
    return spans


def _unlikeness(context: ReviewContext, pieces: Pieces, confirmed: Ints, whose: Ints) -> Floats:
    """(pieces, pinned people): the log odds against each, where a piece looks much more like somebody else.

    A pinned person looks as their confirmed pieces do, and whoever is elsewhere at those times is somebody else. To
    look alike counts for nothing, because team-mates do.
    """
    (known, column), count = np.unique(whose, return_inverse=True), len(pieces.first)
    piece, embedded = pieces.holding(context.looks.label), context.crops.embedded
    piece, vectors, against = piece[piece != NOBODY], embedded.vectors[piece != NOBODY], np.zeros((count, len(known)))
    if not len(piece):
        return against
    sums, (start_s, end_s) = sum_by(piece, vectors, count), context.time[[pieces.first, pieces.last]]
    between = (unit(sums) @ unit(sums).T) * ~np.eye(count, dtype=bool)
    for person, own in enumerate(confirmed[rows] for rows in rows_by(column)):
        others = ((start_s <= end_s[own, None]) & (start_s[own, None] <= end_s)).any(axis=0)
        others[own] = False
        if (looks := sums[own].sum(axis=0, keepdims=True)).any():
            against[:, person] = between[:, others].max(axis=1, initial=0) - unit(sums) @ unit(looks)[0]
    seconds = (pieces.last - pieces.first + 1) * context.step_s
    evidence = np.sqrt(np.minimum(np.bincount(piece, minlength=count), _CROPS_A_SECOND * seconds))
    sigmas = against / max(float(between.std()), 1e-3)
    return np.asarray(-np.clip(2 * (sigmas - 1), 0, _MOST_UNLIKE) * evidence[:, None])


def _numbered(now: Ints, was: Ints, path: Ints, lengths: Ints) -> Ints:
    """A path that is on no pin takes the number that most of it had, if that is free."""
    shares, taken, numbers = Counter[tuple[int, int]](), set(now.tolist()), dict[int, int]()
    for piece in np.flatnonzero(now == NOBODY).tolist():
        shares[path[piece], was[piece]] += lengths[piece]
    for (own, number), _ in shares.most_common():
        if own not in numbers and number not in taken:
            numbers[own] = number
            taken.add(number)
    return np.where(now == NOBODY, [numbers.get(own, NOBODY - 2 - own) for own in path.tolist()], now)
