"""Asking "who is this?". One answer settles every doubt about identity between it and the person's next pin."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from annotator.vision.review.context import ReviewContext
from annotator.vision.review.continuity import one_person
from annotator.vision.review.doubts import Doubt, Question
from calibration.arrays import Floats, Ints

# For each person, the rows of their pins in order of time.
Pins = Mapping[int, Sequence[Ints]]

MOST_CHOICES = 9
_SHOWN_S, _SHORTEST_S, _SAME_EVENT_S = 0.5, 3.0, 0.7
# That a track changes person where no doubt points, in each second.
_UNSUSPECTED = 0.002
# That somebody is a person who is there too, though no doubt connects their tracks.
_UNCONNECTED = 0.02
# A pin shows that a track has changed person, and the solver must guess where.
_GUESSED_RIGHT = 0.7


def pins_of(context: ReviewContext, paths: Sequence[Floats]) -> Pins:
    """A pin belongs to whoever is labelled at its place now."""
    found = defaultdict[int, dict[int, Ints]](dict)
    for rows in filter(len, map(context.rows_on, paths)):
        found[int(context.labels.id[rows[0]])][int(rows[0])] = rows
    return {person: [own[row] for row in sorted(own)] for person, own in found.items()}


def reference_of(context: ReviewContext, pins: Pins, person: int) -> Ints:
    """The labels that show who a person is: their first pin or, without one, a clear moment near their start.

    It is the same for every question, so that one wrong pin does not mislead the later ones.
    """
    if own := pins.get(person):
        return own[0]
    rows = context.rows_of(person)
    return _clearest(context, rows, context.time[rows[0]])


def _clearest(context: ReviewContext, rows: Ints, time: float) -> Ints:
    """A short stretch near that time in which somebody is seen well, and stands apart."""
    runs = tuple(context.fingerprints[context.run_of[rows[0]] : context.run_of[rows[-1]] + 1])
    key = (runs, *context.instant[rows[[0, -1]]].tolist(), float(time))
    return np.asarray(rows[0] + context.remembered(key, _offsets_of_clearest, rows, time))


def _offsets_of_clearest(context: ReviewContext, rows: Ints, time: float) -> Ints:
    seen = context.seen[rows]
    merit = 2 * np.minimum(seen.room_m, 1.2) + np.minimum(np.nan_to_num(seen.views) / context.usual_views, 1)
    merit += np.minimum(context.looks.count[rows], 2) / 2
    row = int(rows[(merit - 0.4 * np.abs(context.time[rows] - time)).argmax()])
    sides = context.before(row, _SHOWN_S)[::-1], context.after(row, _SHOWN_S)
    return np.union1d(*(one_person(context, outwards) for outwards in sides)) - int(rows[0])


def who_doubts(context: ReviewContext, pins: Pins) -> Iterator[Doubt]:
    """One at the far end of each part of a track that has no pin beyond it, and one between every two pins."""
    for person in np.unique(context.labels.id).tolist():
        rows, own = context.rows_of(person), list(pins.get(person, ()))
        own = own or [reference_of(context, pins, person)]
        for before, after in pairwise([None, *own, None]):
            part = rows[
                (rows > (-1 if before is None else before[-1])) & (rows < (2**62 if after is None else after[0]))
            ]
            if len(part) * context.step_s < _SHORTEST_S or (before is None and person not in pins):
                continue
            start_s, end_s = context.time[part[[0, -1]]]
            time = start_s if before is None else end_s if after is None else (start_s + end_s) / 2
            subject = context.labels[clear := _clearest(context, part, time)]
            # Nobody can be told from a glimpse between two places where the track may change person.
            if len(subject) * context.step_s < _SHOWN_S:
                continue
            frame = int(subject.frame[len(subject) // 2])
            first, last = meeting = tuple(context.labels.frame[part[[0, -1]]].tolist())
            reason = f"One answer checks the track from frame {first} to frame {last}."
            stake_s = len(part) * context.step_s / 2
            (alike,) = context.alike(clear[[len(clear) // 2]], own[0][[len(own[0]) // 2]], around=True).tolist()
            reason += " They do not look like the first choice." * (alike < -1)
            reference = context.labels[own[0]]
            yield Doubt(
                Question.WHO, (subject,), frame, stake_s, {}, reason, reference, meeting=meeting, by_looks=-alike
            )


def beside_pins(
    context: ReviewContext, pins: Pins, changes: int, doubts: Sequence[Doubt], chances: Floats
) -> tuple[Floats, Floats]:
    """Each doubt's chance and stake, given the pins, of which `changes` found that a track had changed person.

    Those of a "who" come from the doubts that it would settle.
    """
    chances, stakes = chances.copy(), np.array([doubt.stake_s for doubt in doubts], float)
    frames, of_person = np.array([doubt.frame for doubt in doubts]), defaultdict[int, list[int]](list)
    for index, doubt in enumerate(doubts):
        for person in doubt.people if doubt.question in (Question.CUT, Question.SWAP) else ():
            of_person[person].append(index)

    def along(person: int, first: float, last: float) -> Ints:
        own = np.array(of_person[person], np.int64)
        return own[(frames[own] > first) & (frames[own] <= last)]

    # Between two pins of a person, a track can go wrong only if it also goes right again.
    alone, times = chances.copy(), np.interp(frames, context.instants.frame, context.instants.time) if pins else frames
    cleared = np.zeros(len(doubts), bool)
    for person, own in pins.items():
        for before, after in pairwise(own):
            cleared[inside := along(person, *context.labels.frame[[before[0], after[-1]]])] = True
            elsewhere = np.abs(times[inside, None] - times[inside]) > _SAME_EVENT_S
            chances[inside] = np.minimum(chances[inside], alone[inside] * (elsewhere @ alone[inside]))
            stakes[inside] = np.minimum(stakes[inside], (context.time[after[0]] - context.time[before[-1]]) / 2)

    # Where pins have found fewer changes of person than were expected, fewer are expected elsewhere too.
    chances[[index for own in of_person.values() for index in own]] *= (1 + changes) / (
        1 + changes + alone[cleared].sum()
    )

    for index, doubt in enumerate(doubts):
        if doubt.question is Question.WHO and doubt.meeting:
            (person,) = doubt.people
            inside, pinned = along(person, *doubt.meeting), context.labels.frame[[r[0] for r in pins.get(person, ())]]
            is_between = (pinned < doubt.frame).any() and (pinned > doubt.frame).any()
            unsuspected = (_UNSUSPECTED * 2 * doubt.stake_s) ** (1 + is_between)
            expected = chances[inside].sum() + unsuspected
            mean_stake_s = (chances[inside] @ stakes[inside] + unsuspected * doubt.stake_s / 2) / expected
            chances[index], stakes[index] = (
                expit(np.log(np.expm1(expected)) + doubt.by_looks),
                _GUESSED_RIGHT * mean_stake_s,
            )
    return chances, stakes


def likeliest_people(context: ReviewContext, pins: Pins, row: int, doubts: Sequence[tuple[Doubt, float]]) -> list[int]:
    """Who else a label may show: by their looks, by the doubts that they share, and by how near in time they are."""
    person, time = int(context.labels.id[row]), context.time[row]
    shared = defaultdict[int, defaultdict[int, float]](lambda: defaultdict(float))
    for doubt, chance in doubts:
        if doubt.question.is_about_identity and len(doubt.people) == 2:
            a, b = doubt.people
            shared[a][b] += chance
            shared[b][a] += chance
    others = np.setdiff1d(context.labels.id, [person]).tolist()
    alike = dict.fromkeys(others, 0.0)
    if context.crops.calibration:
        references = np.array([reference_of(context, pins, other)[0] for other in others], np.int64)
        alike = dict(
            zip(others, context.alike(np.full(len(others), row), references, around=True).tolist(), strict=True)
        )

    def likeliness(other: int) -> float:
        away_s = np.abs(np.clip(time, *context.lives[other].T) - time).min()
        by_a_third = sum(chance * shared[third][other] for third, chance in list(shared[person].items()))
        return float((shared[person][other] + by_a_third + _UNCONNECTED / (1 + away_s)) * np.exp(alike[other]))

    return sorted(others, key=likeliness, reverse=True)[: MOST_CHOICES - 1]
