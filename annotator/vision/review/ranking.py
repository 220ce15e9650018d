"""The queue: every open doubt, by the person-seconds that its answer is expected to correct."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review import identity, position, presence
from annotator.vision.review.context import SAME_PLACE_M, ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.pins import Pins, beside_pins, pins_of
from annotator.vision.review.score_calibration import Outcome, chances
from calibration.arrays import Floats

# An answer takes as long as watching one person for this long.
_WATCHED_PER_ANSWER_S = 6
# However little is wrong, a question that is expected to correct less is not worth a key press.
LEAST_GAIN_S = 0.5
# Where more is wrong, watching shows errors faster than anyone could fix them.
_MOST_WRONG = 0.25
# A fix in the editor takes 5 s and an answer 3, so to ask is quicker even if somebody will watch the frames anyway.
_LIKELY = 0.6
# The sweep shows a place in a third of an answer's time. A less likely error is left to it, if it can show that.
_LEAST_CHANCE = 0.25
_NEGLIGIBLE_S = 0.05
# A pin that this many later corrections contradict is taken for a mistake.
_OVERRULING = 2
# Another run puts the end of a track, or a change of person, within about this much of where the last one did.
_SAME_EVENT_S, _SAME_EVENT_M = 1.0, 1.5

_ADDITIONS = (Question.MISSING, Question.GOES_ON)
_FINDERS = (
    identity.joins,
    identity.cuts,
    identity.encounters,
    presence.false_stretches,
    presence.missing_stretches,
    position.strays,
)


@dataclass(frozen=True, eq=False)
class Asked:
    """A question that has been answered. It is anchored in the world, so it outlives the tracks and the run."""

    question: Question
    # For each subject, rows of frame, x and y.
    paths: Sequence[Floats]
    # None if the reviewer was unsure.
    outcome: Outcome | None
    # The path that the card offered and that was not taken, and whether the reviewer turned it down.
    suggestion: Floats | None = None
    refused: bool = False
    # The answer was a yes or a no.
    decided: bool = False
    # For a "who": its two moments show different people.
    apart: bool = False

    @property
    def frames(self) -> tuple[float, float]:
        """The first and the last."""
        return min(path[0, 0] for path in self.paths), max(path[-1, 0] for path in self.paths)


@dataclass(frozen=True, eq=False)
class Ranked:
    doubt: Doubt
    # That the labels are wrong.
    chance: float
    # The doubt's, as far as no pin limits it.
    stake_s: float

    @property
    def gain_s(self) -> float:
        return self.chance * self.stake_s


def find_doubts(context: ReviewContext) -> list[Doubt]:
    return [doubt for finder in _FINDERS for doubt in finder(context)]


def pins_in(context: ReviewContext, asked: Sequence[Asked]) -> Pins:
    paths = list[Floats]()
    for pin in standing_pins(context, asked):
        # Two moments that were told apart do not both say who one track is.
        paths += pin.paths[: 1 if pin.apart and len(set(map(context.person_on, pin.paths))) == 1 else None]
    return pins_of(context, paths)


def standing_pins(context: ReviewContext, asked: Sequence[Asked]) -> Iterator[Asked]:
    """The solver guesses where a track must change to agree with a pin. If that keeps being corrected, it stops."""
    corrections = list[Asked]()
    for each in reversed(asked):
        if each.question is Question.WHO and each.decided:
            (first, last), people = each.frames, set(map(context.person_on, each.paths))
            between = (other for other in corrections if first <= other.frames[1] and other.frames[0] <= last)
            if sum(not people.isdisjoint(map(context.person_on, other.paths)) for other in between) < _OVERRULING:
                yield each
        elif each.question.is_about_identity and each.decided and each.outcome and each.outcome.justified:
            corrections.append(each)


def rank(
    context: ReviewContext, doubts: Sequence[Doubt], asked: Sequence[Asked], least_s: float = _NEGLIGIBLE_S
) -> list[Ranked]:
    """The most valuable first, without those that have been asked."""
    odds = chances(doubts, [each.outcome for each in asked if each.outcome], context.scale)
    changes = sum(each.question is Question.WHO and bool(each.outcome and each.outcome.justified) for each in asked)
    odds, stakes = beside_pins(context, pins_in(context, asked), changes, doubts, odds)
    # Every answer trains the ranking, but only those that reach these frames can settle a doubt.
    frames, slack = context.instants.frame, _frames_in(context, _SAME_EVENT_S)
    first, last = frames.min(initial=2**62) - slack, frames.max(initial=0) + slack
    asked = [each for each in asked if each.frames[0] <= last and first <= each.frames[1]]
    # Frames, x and y from and to, so that only the few answers near a doubt are compared with it.
    bounds = np.array([[(rows := np.concatenate(each.paths)).min(axis=0), rows.max(axis=0)] for each in asked])
    margin = np.array([[-1], [1]]) * [slack, *[_SAME_EVENT_M * context.scale] * 2]
    low, high = (bounds.reshape(-1, 2, 3) + margin).transpose(1, 0, 2)
    groups: set[Hashable] = {*_not_to_be_merged(context, asked)}
    queue = []
    for ranked in sorted(map(Ranked, doubts, odds.tolist(), stakes.tolist()), key=lambda each: -each.gain_s):
        doubt = ranked.doubt
        if doubt.group not in groups and (ranked.gain_s >= least_s or doubt.glaring):
            path = _extent(context, doubt)
            near = np.flatnonzero(((low <= path.max(axis=0)) & (high >= path.min(axis=0))).all(axis=1))
            if not any(repeats(context, doubt, asked[index]) for index in near.tolist()):
                queue.append(ranked)
                groups.add(doubt.group or ranked)
    return queue


def _extent(context: ReviewContext, doubt: Doubt) -> Floats:
    """The places that a doubt is about."""
    stretches = list(doubt.subjects)
    if doubt.question is Question.SWAP and doubt.meeting:
        own = context.labels[slice(*np.searchsorted(context.labels.id, doubt.subjects[0].id[0] + np.array([0, 1])))]
        stretches.append(own.between(*doubt.meeting))
    return np.concatenate([path_of(each) for each in stretches])


def worth_asking(context: ReviewContext, queue: Sequence[Ranked]) -> list[Ranked]:
    """Down to the first that would correct less than the same time, spent on watching, would show of the rest."""
    gains = np.array([each.gain_s for each in queue])
    left = (expected_errors_s(queue) - gains.cumsum()) / max(len(context.labels) * context.step_s, 1)
    beats_watching = np.logical_and.accumulate(gains >= _WATCHED_PER_ANSWER_S * np.minimum(left, _MOST_WRONG))

    def is_worth_it(ranked: Ranked, better: bool) -> bool:
        # The editor shows a missing person's candidate.
        is_plain = ranked.doubt.is_watchable or ranked.doubt.question is Question.MISSING
        if ranked.chance > _LIKELY:
            return ranked.gain_s >= LEAST_GAIN_S
        return better and ranked.gain_s >= 2 * LEAST_GAIN_S and (ranked.chance >= _LEAST_CHANCE or not is_plain)

    return [
        each
        for each, better in zip(queue, beats_watching, strict=True)
        if each.doubt.glaring or is_worth_it(each, better)
    ]


def expected_errors_s(queue: Sequence[Ranked]) -> float:
    """Too rough to show. Several doubts often describe one fault, so of each kind about a person the gravest counts."""
    gravest: dict[tuple[int, Hashable], float] = {}
    for ranked in queue:
        doubt = ranked.doubt
        kind = doubt if doubt.question in _ADDITIONS else _topic(doubt.question)
        for person in doubt.people or [NOBODY]:
            gravest.setdefault((person, kind), ranked.gain_s / max(len(doubt.people), 1))
    return sum(gravest.values())


def _not_to_be_merged(context: ReviewContext, asked: Sequence[Asked]) -> Iterator[frozenset[int]]:
    """Pairs that now hold the two sides of an answer about identity. Where else they meet is the same question."""
    for each in asked:
        if each.question in (Question.JOIN, Question.DOUBLE, Question.CUT):
            yield frozenset(context.person_on(path) for path in each.paths)


def repeats(context: ReviewContext, doubt: Doubt, earlier: Asked) -> bool:
    """Whether an answer has settled a doubt, which another run may raise some frames away and about other numbers."""
    if doubt.question is Question.JOIN and earlier.question is Question.GOES_ON:
        return earlier.refused and _bridges(context, doubt, earlier.paths[0])
    if doubt.question is Question.REAL and earlier.decided and _topic(earlier.question) in ("identity", Question.WHO):
        # Whoever has been told from somebody else is a person.
        return any(_shows(context, path, doubt.subjects[0]) for path in earlier.paths)
    # That a track is somebody's says nothing of its ends, nor a doubtful end anything of the rest.
    apart = {earlier.question, doubt.question} == {Question.REAL, Question.TRIM}
    lengths = np.ptp(earlier.frames), np.ptp(doubt.subjects[0].frame)
    if (apart and 2 * min(lengths) <= max(lengths)) or _topic(earlier.question) != _topic(doubt.question):
        return False
    covering = [
        {index for index, path in enumerate(earlier.paths) if _covers(context, path, subject)}
        for subject in doubt.subjects
    ]
    if all(covering) and len(set().union(*covering)) >= len(covering):
        return True
    if doubt.question is not earlier.question or not doubt.people or doubt.question in _ADDITIONS:
        return False
    if not doubt.people <= {context.person_on(path) for path in earlier.paths}:
        return False
    first, last = earlier.frames
    if doubt.question in (Question.REAL, Question.FIT):
        # The same stretch, grown longer.
        return bool(doubt.subjects[0].frame[0] <= (first + last) / 2 <= doubt.subjects[0].frame[-1])
    if doubt.question not in (Question.SWAP, Question.CUT):
        return False
    moment = (earlier.paths[0][-1, 0] + earlier.paths[-1][0, 0]) / 2
    if doubt.meeting:
        return bool(first <= doubt.frame <= last or doubt.meeting[0] <= moment <= doubt.meeting[1])
    return bool(not doubt.glaring and abs(doubt.frame - moment) <= _frames_in(context, _SAME_EVENT_S))


def _bridges(context: ReviewContext, join: Doubt, path: Floats) -> bool:
    """Whether a join is over the gap that a path would have filled."""
    ends = np.array([path_of(join.subjects[0])[-1], path_of(join.subjects[1])[0]])
    offsets, frames = ends - path[[0, -1]], _frames_in(context, _SAME_EVENT_S + context.step_s)
    near = np.hypot(*offsets[:, 1:].T) < _SAME_EVENT_M * context.scale
    return bool((np.abs(offsets[:, 0]) <= frames).all() and near.all())


def _frames_in(context: ReviewContext, seconds: float) -> float:
    instants = context.instants
    return seconds * float(np.ptp(instants.frame) / np.ptp(instants.time)) if len(instants) > 1 else 0


def _topic(question: Question) -> str:
    return (
        "identity"
        if question.is_about_identity
        else question
        if question in (Question.FIT, Question.WHO)
        else "presence"
    )


def _covers(context: ReviewContext, path: Floats, stretch: Tracks) -> bool:
    """Whether half of a stretch lies on a path."""
    if stretch.frame[-1] < path[0, 0] or stretch.frame[0] > path[-1, 0]:
        return False
    x, y = (np.interp(stretch.frame, path[:, 0], path[:, axis], np.inf, np.inf) for axis in (1, 2))
    distance = np.hypot(x - stretch.cuboids.position[:, 0], y - stretch.cuboids.position[:, 1])
    return bool(2 * np.count_nonzero(distance < SAME_PLACE_M * context.scale) >= len(distance))


def _shows(context: ReviewContext, path: Floats, stretch: Tracks) -> bool:
    """Whether a path lies on some part of a stretch."""
    part = stretch.between(int(path[0, 0]), int(path[-1, 0]))
    return bool(len(part)) and _covers(context, path, part)


def path_of(stretch: Tracks) -> Floats:
    return np.column_stack([stretch.frame, stretch.cuboids.position[:, :2]])
