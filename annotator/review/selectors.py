"""Reading the queue."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from annotator.labels import selectors as labels
from annotator.review import boards
from annotator.review.boards import Basis, Stretch
from annotator.review.models import Verdict
from annotator.review.settled import Settled, undone_edits
from annotator.scenes.models import Sequence
from annotator.tables import Instants, Tracks
from annotator.vision.review.board import Board
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.odds import Outcome
from annotator.vision.review.ranking import (
    LEAST_GAIN_S,
    WATCHED_PER_ACTION_S,
    Asked,
    Ranked,
    expected_errors_s,
    find_doubts,
    rank,
)
from calibration.cuboid import Cuboids

# Where more is wrong, watching shows errors faster than anyone could fix them.
_MOST_WRONG = 0.25
# What is this likely to be wrong would take an action to fix in any case.
_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Queue:
    revision: int
    board: Board
    doubts: list[Doubt]
    asked: list[Asked]

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The open doubts, the most valuable first."""
        return rank(self.board, self.doubts, self.asked)

    def standing(self, key: str) -> Ranked | None:
        """A card that has been dealt can be answered even if it has since fallen out of the ranking."""
        found = [each for each in self.ranked if each.doubt.key == key]
        found = found or rank(self.board, [each for each in self.doubts if each.key == key], self.asked, 0)
        return found[0] if found else None

    @cached_property
    def errors_s(self) -> dict[int, float]:
        return expected_errors_s(self.ranked)

    @property
    def labelled_s(self) -> float:
        return max(len(self.board.labels) * self.board.step_s, 1)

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


def queue_of(sequence: Sequence, stretch: Stretch) -> Queue:
    return _queue(sequence, boards.basis_of(sequence, stretch), labels.revision_of(sequence))


@cached(LRUCache(maxsize=8), key=lambda sequence, basis, revision: (basis, revision), lock=threading.Lock())
def _queue(sequence: Sequence, basis: Basis, revision: int) -> Queue:
    def read() -> tuple[list[Asked], Board, Settled]:
        asked = answers_of(sequence)
        board = boards.board_of(sequence, basis, turned_down(asked, basis.instants))
        return asked, board, Settled(sequence, basis.instants)

    revision, (asked, board, settled) = labels.at_one_revision(sequence, read)
    return Queue(revision, board, [doubt for doubt in find_doubts(board) if doubt not in settled], asked)


def answers_of(sequence: Sequence) -> list[Asked]:
    """Those that stand."""
    undone, asked = undone_edits(sequence), []
    for answer in sequence.answers.order_by("pk"):
        if answer.edit_id not in undone:
            question, paths = Question(answer.question), [np.array(path) for path in answer.paths]
            justified = (answer.verdict == Verdict.YES) == question.correcting_answer
            outcome = Outcome(question, answer.features, np.median(paths[0][:, 1:], axis=0), justified)
            asked.append(Asked(question, paths, None if answer.verdict == Verdict.UNSURE else outcome))
    return asked


def turned_down(asked: Iterable[Asked], instants: Instants) -> Tracks:
    """The paths of the additions that a reviewer did not want, as rows at these instants."""
    parts = []
    for each in asked:
        if each.question in (Question.MISSING, Question.GOES_ON) and not (each.outcome and each.outcome.justified):
            frames, xs, ys = each.paths[0].T
            at = instants.between(frames[0], frames[-1]).frame
            position = np.c_[np.interp(at, frames, xs), np.interp(at, frames, ys), np.zeros(len(at))]
            parts.append(
                Tracks(at, 0 * at, Cuboids(position, np.ones_like(position), np.zeros(len(at))), np.ones(len(at)))
            )
    return Tracks.concatenate(parts)
