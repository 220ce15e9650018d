"""Reading the queue."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import merge
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from django.contrib.auth.models import User
from django.db.models import F

from annotator.apps.accounts.class_groups import class_groups
from annotator.apps.labels import selectors as labels
from annotator.apps.review import contexts
from annotator.apps.review.contexts import Basis, ReviewRange
from annotator.apps.review.faults import FOLLOW_UPS
from annotator.apps.review.models import Verdict
from annotator.apps.review.settled import Settled
from annotator.apps.runs.decisions import carried_paths, overruled, undone_edits
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.class_groups import ClassGroup
from annotator.data.tables import Instants, Tracks
from annotator.server.bulk import one_moment
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.pins import Pins, who_doubts
from annotator.vision.review.ranking import (
    Asked,
    Ranked,
    find_doubts,
    pins_in,
    rank,
    repeats,
    worth_asking,
)
from annotator.vision.review.refusals import rows_along
from annotator.vision.review.score_calibration import Outcome
from annotator.vision.review.sweep import LEAST_SWEPT_S, Clip, sweep_of
from calibration.arrays import Floats

Valued = TypeVar("Valued", Ranked, Clip)


@dataclass(frozen=True, eq=False)
class PutOff(Asked):
    """An answer that leaves its question open: it waits for a second reviewer, or for a place to be fixed."""

    unsure_author: str | None = None


@dataclass(frozen=True, eq=False)
class Queue:
    """Of one group of classes. No doubt, answer or pin concerns two groups."""

    revision: int
    context: ReviewContext
    doubts: list[Doubt]
    asked: list[Asked]

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The open doubts, the most valuable first."""
        return rank(self.context, self._not_waiting, self.asked)

    @property
    def _not_waiting(self) -> list[Doubt]:
        waiting = {doubt.group for doubt in self._unsure_authors} - {None}
        return [each for each in self.doubts if each.group not in waiting]

    @cached_property
    def sweep(self) -> list[Clip]:
        return sweep_of(self.context, rank(self.context, self._not_waiting, self.asked, LEAST_SWEPT_S))

    @cached_property
    def _unsure_authors(self) -> dict[Doubt, str]:
        """For each unsure answer, the doubt that is most like its card. A run may have changed that a little."""
        found = {}
        for answer in self.asked:
            if isinstance(answer, PutOff) and answer.unsure_author:
                first, last = answer.frames
                misses = {
                    doubt: abs(doubt.subjects[0].frame[0] - first) + abs(doubt.subjects[-1].frame[-1] - last)
                    for doubt in self.doubts
                    if doubt.question is answer.question
                    and doubt.subjects[0].frame[0] <= last
                    and first <= doubt.subjects[-1].frame[-1]
                    and repeats(self.context, doubt, answer)
                }
                if misses:
                    found[min(misses, key=misses.__getitem__)] = answer.unsure_author
        return found

    @cached_property
    def unsure(self) -> dict[Ranked, str]:
        """The open doubts that wait for a second reviewer, the most valuable first, each with who was unsure."""
        if not (authors := self._unsure_authors):
            return {}
        others = [each for each in self.asked if not _is_unsure(each)]
        return {each: authors[each.doubt] for each in rank(self.context, list(authors), others, 0)}

    @cached_property
    def pins(self) -> Pins:
        return pins_in(self.context, self.asked)

    def unsure_author(self, doubt: Doubt) -> str | None:
        return self._unsure_authors.get(doubt)

    def standing(self, key: str) -> Ranked | None:
        """A card that has been dealt can be answered even if it has since fallen out of the ranking."""
        found = [each for each in self.ranked if each.doubt.key == key]
        decided = [each for each in self.asked if not isinstance(each, PutOff)]
        found = found or rank(self.context, [each for each in self.doubts if each.key == key], decided, 0)
        return found[0] if found else None

    def overruled(self, sequence: Sequence) -> set[int]:
        """The people who stand where a reviewer has turned somebody down."""
        paths = [each.suggestion for each in self.asked if each.refused and each.suggestion is not None]
        rows = self.context.labels
        return set(rows.id[overruled(sequence, rows, rows_along(paths, self.context.instants))].tolist())

    @cached_property
    def worth_asking(self) -> list[Ranked]:
        return worth_asking(self.context, self.ranked)


@dataclass(frozen=True, eq=False)
class Queues:
    """The queues of all groups as one, the most valuable first. The people's is the first of the parts."""

    revision: int
    parts: list[Queue]

    @cached_property
    def ranked(self) -> list[Ranked]:
        return _merged(queue.ranked for queue in self.parts)

    @cached_property
    def worth_asking(self) -> list[Ranked]:
        return _merged(queue.worth_asking for queue in self.parts)

    @cached_property
    def sweep(self) -> list[Clip]:
        return _merged(queue.sweep for queue in self.parts)

    @cached_property
    def unsure(self) -> dict[Ranked, str]:
        return {each: self.of(each.doubt).unsure[each] for each in _merged(queue.unsure for queue in self.parts)}

    def standing(self, key: str) -> Ranked | None:
        asking = (queue for queue in self.parts if len(self.parts) == 1 or any(own.key == key for own in queue.doubts))
        return next((queue.standing(key) for queue in asking), None)

    def of(self, doubt: Doubt) -> Queue:
        return next(queue for queue in self.parts if doubt in queue.doubts)

    def of_class(self, name: str) -> Queue | None:
        return next((queue for queue in self.parts if name in queue.context.group.names), None)


def _merged(parts: Iterable[Iterable[Valued]]) -> list[Valued]:
    return list(merge(*parts, key=lambda each: -each.gain_s))


def _is_unsure(answer: Asked) -> bool:
    return isinstance(answer, PutOff) and answer.unsure_author is not None


def follow_up(sequence: Sequence, queues: Queues, user: User) -> list[Ranked]:
    """If the user's last answer named a fault, the question that is likeliest to correct it, if any."""
    last = (
        sequence.answers.filter(edit__author=user).only("sequence", "edit", "fault", "class_name").order_by("pk").last()
    )
    if not (last and last.fault and last.fault["kind"] in FOLLOW_UPS) or last.edit_id in undone_edits(sequence):
        return []
    queue = next((each for each in queues.parts if each.context.group.has(last.class_name)), queues.parts[0])
    fault, question = last.fault, FOLLOW_UPS[last.fault["kind"]]
    doubts = [each for each in queue.doubts if each.question is question and fault["number"] in each.people]
    if question is not Question.REAL:
        doubts = [each for each in doubts if fault["first"] + (question is Question.CUT) <= each.frame <= fault["last"]]
    asked = [each for each in queue.asked if each.question is question or not isinstance(each, PutOff)]
    return sorted(rank(queue.context, doubts, asked, 0), key=lambda each: -each.chance)[:1]


# The latest queues of each basis, with the revision and the classes that they were made for.
_queues = WeakKeyDictionary[Basis, tuple[object, Queues]]()


def queues_of(sequence: Sequence, stretch: ReviewRange) -> Queues:
    basis, groups = contexts.basis_of(sequence, stretch), class_groups(sequence.project)
    state = labels.revision_of(sequence), groups
    if (kept := _queues.get(basis)) is None or kept[0] != state:
        kept = _queues[basis] = (state, _queues_of(sequence, basis, groups))
    return kept[1]


def _queues_of(sequence: Sequence, basis: Basis, groups: list[ClassGroup]) -> Queues:
    def unwanted(asked: list[Asked]) -> Tracks:
        # That a cuboid is not to move somewhere leaves open whether somebody else is missing there.
        closed = [each for each in asked if each.question != Question.FIT and not _is_unsure(each)]
        return rows_along((each.suggestion for each in closed if each.suggestion is not None), basis.instants)

    def queue_of(context: ReviewContext) -> Queue:
        asked = answers[context.group]
        doubts = [*find_doubts(context), *who_doubts(context, pins_in(context, asked))]
        return Queue(revision, context, [doubt for doubt in doubts if doubt not in settled], asked)

    with one_moment():
        revision = labels.revision_of(sequence)
        answers = {group: answers_of(sequence, group, basis.instants) for group in groups}
        found = contexts.contexts_of(sequence, basis, {group: unwanted(asked) for group, asked in answers.items()})
        settled = Settled(sequence, basis.instants)
    return Queues(revision, list(map(queue_of, found)))


def outcome_of(question: Question, features: Mapping[str, float], path: Floats, verdict: str) -> Outcome | None:
    """What the ranking learns from an answer. `path` is the first subject's."""
    if verdict in (Verdict.UNSURE, Verdict.NEITHER):
        return None
    justified = (verdict == Verdict.YES) == question.correcting_answer
    return Outcome(question, features, np.median(path[:, 1:], axis=0), justified)


def answers_of(sequence: Sequence, group: ClassGroup, instants: Instants, since: int = 0) -> list[Asked]:
    """Those after a revision that stand. "Neither" stands only until its place is fixed.

    After a new calibration, labels stand at their old places until they are refitted or proposed again. So an older
    answer among these `instants` is given twice: where it was, and where it now is.
    """
    undone, version = undone_edits(sequence), current_calibration(sequence).version
    asked, older = list[Asked](), []
    answers = sequence.answers.filter(edit__revision__gt=since, class_name__in=group.stored_names).order_by("pk")
    for answer in answers.annotate(
        author=F("edit__author__username"), resolved=F("comment__resolved"), change=F("edit__change")
    ):
        if answer.edit_id not in undone and (answer.verdict != Verdict.NEITHER or answer.resolved is False):
            question, paths = Question(answer.question), [np.array(path) for path in answer.paths]
            outcome = outcome_of(question, answer.features, paths[0], answer.verdict)
            suggestion = None if answer.suggestion is None else np.array(answer.suggestion)
            if answer.verdict == Verdict.NEITHER:
                asked.append(PutOff(question, paths, None, suggestion))
            elif answer.verdict == Verdict.UNSURE and answer.comment_id is None:
                asked.append(PutOff(question, paths, None, suggestion, unsure_author=answer.author))
            else:
                decided = outcome is not None and answer.comment_id is None
                apart = (question, answer.verdict) == (Question.WHO, Verdict.NO) and answer.change.keys().isdisjoint(
                    ("person", "number")
                )
                asked.append(Asked(question, paths, outcome, suggestion, answer.refused, decided, apart))
            if answer.calibration_version != version and len(instants.between(paths[0][0, 0], paths[-1][-1, 0])):
                older.append((asked[-1], answer.calibration_version))
    return asked + _carried(sequence, older)


def _carried(sequence: Sequence, older: list[tuple[Asked, int]]) -> list[Asked]:
    """Without their outcomes, which must train the ranking only once."""
    places = [(path, version) for each, version in older for path in (*each.paths, each.suggestion) if path is not None]
    moved = iter(carried_paths(sequence, [path for path, _ in places], [version for _, version in places]))
    return [
        replace(
            each,
            paths=[next(moved) for _ in each.paths],
            suggestion=None if each.suggestion is None else next(moved),
            outcome=None,
        )
        for each, _ in older
    ]
