"""Answers from the truth, to train the ranking and to play the benchmark's annotator. No queue sees them."""

from collections import Counter, defaultdict

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import matches
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.review.doubts import Doubt, Question
from calibration.arrays import Bools, Ints

RADIUS_M = 1.0
_MARGIN = 1.15
_KEPT, _CROSSED = ((0, 2), (1, 3)), ((0, 3), (1, 2))


class Judge:
    """It matches as the metrics do: a track stays on its person while it is near, even if another is nearer."""

    def __init__(self, truth: Tracks, labels: Tracks) -> None:
        """Both have a row at each of the context's frames."""
        frames = np.union1d(truth.frame, labels.frame)
        matched = dict(zip(frames.tolist(), matches(on_the_ground(truth, labels, frames, RADIUS_M)), strict=True))
        self._person = {(track, frame): person for frame, pairs in matched.items() for person, track in pairs.items()}
        free = [person not in matched[frame] for frame, person in np.c_[truth.frame, truth.id].tolist()]
        self._truth, self._unlabelled = truth, truth[np.array(free, bool)]

    def answer(self, doubt: Doubt) -> bool | None:
        """None where the question has no answer: it is put about somebody who is not there."""
        stretch, question = doubt.subjects[0], doubt.question
        if question in (Question.REAL, Question.TRIM):
            return bool((self._under(stretch) != NOBODY).mean() >= 0.5)
        if question is Question.MISSING:
            return bool((ids_under(stretch, self._unlabelled, RADIUS_M) != NOBODY).mean() > 0.5)
        if question is Question.DOUBLE:
            alone = [(self._under(each) == NOBODY).mean() > 0.5 for each in doubt.subjects]
            return None if all(alone) else bool(any(alone))
        if doubt.context is not None and question is Question.FIT:
            person = _commonest(ids_under(doubt.context, self._truth, RADIUS_M))
            return bool(_on(stretch, self._truth, person).sum() >= _on(doubt.context, self._truth, person).sum())
        if doubt.context is not None:
            return bool(_on(stretch, self._unlabelled, self._who(doubt.context)).mean() > 0.5)
        who = [self._who(each) for each in doubt.subjects]
        if NOBODY in who:
            return None
        # People who walk side by side are both within the radius, so the matching alone must not convict a track.
        near = [self._near(each) for each in doubt.subjects]
        if question is Question.SWAP:
            kept, crossed = (sum(_as_one(near[a], near[b]) for a, b in pairs) for pairs in (_KEPT, _CROSSED))
            return crossed > _MARGIN * kept
        if question is Question.CUT:
            return who[0] == who[1] or _MARGIN * _as_one(*near) > sum(max(each.values()) for each in near)
        return who[0] == who[1] or max(near[0], key=near[0].__getitem__) == max(near[1], key=near[1].__getitem__)

    def _near(self, stretch: Tracks) -> dict[int, float]:
        """For each person, how well the stretch lies on them, from 0 to 1."""
        truth = self._truth[np.isin(self._truth.frame, stretch.frame)]
        offset = truth.cuboids.position - stretch.cuboids.position[np.searchsorted(stretch.frame, truth.frame)]
        distance, shares = np.linalg.norm(offset[:, :2], axis=1), defaultdict[int, float](float)
        for person, metres in zip(truth.id.tolist(), distance.tolist(), strict=True):
            shares[person] += (1 - metres / (4 * RADIUS_M)) / len(stretch) if metres <= RADIUS_M else 0
        return shares

    def _under(self, stretch: Tracks) -> Ints:
        return np.array([self._person.get(tuple(key), NOBODY) for key in np.c_[stretch.id, stretch.frame].tolist()])

    def _who(self, stretch: Tracks) -> int:
        return _commonest(self._under(stretch))


def _as_one(before: dict[int, float], after: dict[int, float]) -> float:
    """How well two stretches lie on the one person who suits both best."""
    return max((share + after[person] for person, share in before.items() if share and after.get(person)), default=0)


def _on(stretch: Tracks, truth: Tracks, person: int) -> Bools:
    return partners(stretch, truth[truth.id == person], RADIUS_M) >= 0


def _commonest(people: Ints) -> int:
    """Whoever is there at all, before nobody."""
    counts = Counter(people[people != NOBODY].tolist())
    return int(counts.most_common(1)[0][0]) if counts else NOBODY
