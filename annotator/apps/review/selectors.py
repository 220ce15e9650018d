"""Reading the queue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.review import contexts
from annotator.apps.review.contexts import Basis, ReviewRange
from annotator.apps.review.models import Verdict
from annotator.apps.review.settled import Settled
from annotator.apps.runs.decisions import carried_paths, overruled, undone_edits
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.tables import Instants
from annotator.server.bulk import one_moment
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.ranking import (
    LEAST_GAIN_S,
    WATCHED_PER_ACTION_S,
    Asked,
    Ranked,
    expected_errors_s,
    find_doubts,
    rank,
)
from annotator.vision.review.refusals import rows_along
from annotator.vision.review.score_calibration import Outcome
from calibration.arrays import Floats

# Where more is wrong, watching shows errors faster than anyone could fix them.
_MOST_WRONG = 0.25
# What is this likely to be wrong would take an action to fix in any case.
_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Queue:
    revision: int
    context: ReviewContext
    doubts: list[Doubt]
    asked: list[Asked]

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The open doubts, the most valuable first."""
        return rank(self.context, self.doubts, self.asked)

    def standing(self, key: str) -> Ranked | None:
        """A card that has been dealt can be answered even if it has since fallen out of the ranking."""
        found = [each for each in self.ranked if each.doubt.key == key]
        found = found or rank(self.context, [each for each in self.doubts if each.key == key], self.asked, 0)
        return found[0] if found else None

    def overruled(self, sequence: Sequence) -> set[int]:
        """The people who stand where a reviewer has turned somebody down."""
        paths = [each.suggestion for each in self.asked if each.refused and each.suggestion is not None]
        rows = self.context.labels
        return set(rows.id[overruled(sequence, rows, rows_along(paths, self.context.instants))].tolist())

    @cached_property
    def errors_s(self) -> dict[int, float]:
        return expected_errors_s(self.ranked)

    @property
    def labelled_s(self) -> float:
        return max(len(self.context.labels) * self.context.step_s, 1)

    @property
    def share_wrong(self) -> float:
        return sum(self.errors_s.values()) / self.labelled_s

    @cached_property
    def worth_asking(self) -> list[Ranked]:
        """Down to the first that would correct less than the same effort, spent on watching, would show of the rest."""
        gains = np.array([each.gain_s for each in self.ranked])
        left = np.minimum(self.share_wrong - gains.cumsum() / self.labelled_s, _MOST_WRONG)
        beats_watching = np.logical_and.accumulate(gains >= WATCHED_PER_ACTION_S * left)
        return [
            each
            for each, better in zip(self.ranked, beats_watching, strict=True)
            if each.doubt.glaring or (each.gain_s >= LEAST_GAIN_S and (better or each.chance > _SURE))
        ]


# The latest queue of each basis, with the revision and the classes of people that it was made for.
_queues = WeakKeyDictionary[Basis, tuple[object, Queue]]()


def queue_of(sequence: Sequence, stretch: ReviewRange) -> Queue:
    basis = contexts.basis_of(sequence, stretch)
    state = labels.revision_of(sequence), person_classes(sequence.project)
    if (kept := _queues.get(basis)) is None or kept[0] != state:
        kept = _queues[basis] = (state, _queue(sequence, basis))
    return kept[1]


def _queue(sequence: Sequence, basis: Basis) -> Queue:
    with one_moment():
        revision, asked = labels.revision_of(sequence), answers_of(sequence, basis.instants)
        # That a cuboid is not to move somewhere leaves open whether somebody else is missing there.
        unwanted = [each.suggestion for each in asked if each.suggestion is not None and each.question != Question.FIT]
        context = contexts.context_of(sequence, basis, rows_along(unwanted, basis.instants))
        settled = Settled(sequence, basis.instants)
    return Queue(revision, context, [doubt for doubt in find_doubts(context) if doubt not in settled], asked)


def outcome_of(question: Question, features: Mapping[str, float], path: Floats, verdict: str) -> Outcome | None:
    """What the ranking learns from an answer. `path` is the first subject's."""
    if verdict == Verdict.UNSURE:
        return None
    justified = (verdict == Verdict.YES) == question.correcting_answer
    return Outcome(question, features, np.median(path[:, 1:], axis=0), justified)


def answers_of(sequence: Sequence, instants: Instants, since: int = 0) -> list[Asked]:
    """Those after a revision that stand.

    After a new calibration, labels stand at their old places until they are refitted or proposed again. So an older
    answer among these `instants` is given twice: where it was, and where it now is.
    """
    undone, version, asked, older = undone_edits(sequence), current_calibration(sequence).version, [], []
    for answer in sequence.answers.filter(edit__revision__gt=since).order_by("pk"):
        if answer.edit_id not in undone:
            question, paths = Question(answer.question), [np.array(path) for path in answer.paths]
            outcome = outcome_of(question, answer.features, paths[0], answer.verdict)
            suggestion = None if answer.suggestion is None else np.array(answer.suggestion)
            asked.append(Asked(question, paths, outcome, suggestion, answer.refused))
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
