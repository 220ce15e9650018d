"""Each miss, false track and switch behind the CLEAR figures, and how well a tracker's probabilities hold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import matches
from annotator.vision.metrics.comparison import FrameComparison
from annotator.vision.pairing import NOBODY, partners
from calibration.arrays import Ints

_EDGES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1])


@dataclass(slots=True)
class Mistake:
    """`miss`, `false` or `switch`, over consecutive scored frames."""

    kind: str
    first: int
    last: int
    frames: int
    # The true id, the tracker's and, for a switch, the tracker's before it.
    person: int | None
    track: int | None
    former_track: int | None = None


def mistakes(compared: Iterable[FrameComparison], frames: Ints) -> list[Mistake]:
    listed: list[Mistake] = []
    latest: dict[int, int] = {}
    going_on: dict[tuple[str, int | None, int | None], Mistake] = {}
    for number, frame, matched in zip(frames.tolist(), compared, matches(compared), strict=True):
        missed = [("miss", person, None) for person in frame.truth.tolist() if person not in matched]
        false = [("false", None, track) for track in frame.found.tolist() if track not in matched.values()]
        going_on = {key: going_on.get(key) or Mistake(key[0], number, number, 0, *key[1:]) for key in missed + false}
        listed += [each for each in going_on.values() if not each.frames]
        for each in going_on.values():
            each.last, each.frames = number, each.frames + 1
        for person, track in matched.items():
            if latest.get(person, track) != track:
                listed.append(Mistake("switch", number, number, 1, person, track, latest[person]))
        latest |= matched
    return listed


class Reliability:
    """For each band of scores, their mean and the share of those rows that are on a person. It keeps only sums."""

    def __init__(self, radius_m: float) -> None:
        self._radius_m, self._lowest, self._highest = radius_m, np.inf, -np.inf
        self._counts, self._scores, self._right = np.zeros((3, len(_EDGES) - 1))

    def add(self, truth: Tracks, found: Tracks) -> None:
        """Where several rows stand on one person, it is the one in the highest band that counts as right."""
        self._lowest, self._highest = found.score.min(initial=self._lowest), found.score.max(initial=self._highest)
        bands = np.digitize(found.score, _EDGES[1:-1])
        for band in np.unique(bands)[::-1].tolist():
            matched = partners(own := found[bands == band], truth, self._radius_m)
            truth = truth[~np.isin(np.arange(len(truth)), matched)]
            self._counts[band] += len(own)
            self._scores[band] += own.score.sum()
            self._right[band] += (matched != NOBODY).sum()

    def bands(self) -> list[dict[str, float]]:
        """Empty if the scores are not probabilities, or are all alike."""
        if not 0 <= self._lowest < self._highest <= 1:
            return []
        return [
            {"predicted": round(score / count, 6), "observed": right / count, "count": int(count)}
            for count, score, right in np.c_[self._counts, self._scores, self._right].tolist()
            if count
        ]
