"""Answers from the truth, to train the odds and to play the benchmark's annotator. No queue sees them."""

from collections import Counter

import numpy as np

from annotator.tables import Tracks
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.review.doubts import Doubt, Question
from calibration.arrays import Bools, Ints

RADIUS_M = 1.0


class Judge:
    def __init__(self, truth: Tracks, labels: Tracks) -> None:
        """Both have a row at each of the board's instants."""
        self._truth, matched = truth, partners(labels, truth, RADIUS_M)
        people = np.r_[truth.id, NOBODY][matched].tolist()
        self._person = dict(zip(zip(labels.id.tolist(), labels.frame.tolist(), strict=True), people, strict=True))
        self._unlabelled = truth[~np.isin(np.arange(len(truth)), matched)]

    def answer(self, doubt: Doubt) -> bool | None:
        """None where the question has no answer: it is put about somebody who is not there."""
        stretch, question = doubt.subjects[0], doubt.question
        if question in (Question.REAL, Question.TRIM):
            return bool((self._under(stretch) != NOBODY).mean() >= 0.5)
        if question is Question.MISSING:
            return bool((self._free_under(stretch) != NOBODY).mean() > 0.5)
        if doubt.context is not None:
            if question is Question.FIT:
                person = self._most(self._nearest(doubt.context))
                return bool(self._on(stretch, person).sum() >= self._on(doubt.context, person).sum())
            free, person = self._free_under(stretch), self._most(self._under(doubt.context))
            return bool(((free != NOBODY) & self._on(stretch, person)).mean() > 0.5)
        if question is Question.DOUBLE:
            alone = [(self._under(each) == NOBODY).mean() > 0.5 for each in doubt.subjects]
            return None if all(alone) else bool(any(alone))
        who = [self._most(self._under(each)) for each in doubt.subjects]
        if question is Question.SWAP:
            kept, crossed = (sum(who[a] == who[b] != NOBODY for a, b in pairs) for pairs in _PAIRINGS)
            return crossed > kept if crossed or kept else None
        return None if who[0] == who[1] == NOBODY else who[0] == who[1]

    def _under(self, stretch: Tracks) -> Ints:
        return np.array([self._person[key] for key in zip(stretch.id.tolist(), stretch.frame.tolist(), strict=True)])

    def _free_under(self, stretch: Tracks) -> Ints:
        return ids_under(stretch, self._unlabelled, RADIUS_M)

    def _nearest(self, stretch: Tracks) -> Ints:
        return ids_under(stretch, self._truth, RADIUS_M)

    def _on(self, stretch: Tracks, person: int) -> Bools:
        return partners(stretch, self._truth[self._truth.id == person], RADIUS_M) >= 0

    @staticmethod
    def _most(people: Ints) -> int:
        return int(Counter(people.tolist()).most_common(1)[0][0])


_PAIRINGS = (((0, 2), (1, 3)), ((0, 3), (1, 2)))
