"""Each miss, false track and switch behind the CLEAR figures, and how well a tracker's probabilities hold."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import matches
from annotator.vision.metrics.comparison import FrameComparison
from annotator.vision.pairing import NOBODY, partners
from calibration.arrays import Bools, Floats, Ints

_EDGES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1])


@dataclass(frozen=True)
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
    going_on: dict[tuple[str, int | None, int | None], int] = {}
    for number, frame, matched in zip(frames.tolist(), compared, matches(compared), strict=True):
        now: list[tuple[str, int | None, int | None]] = []
        now += [("miss", person, None) for person in frame.truth.tolist() if person not in matched]
        now += [("false", None, track) for track in frame.found.tolist() if track not in matched.values()]
        going_on = {key: going_on.get(key, -1) for key in now}
        for key, index in going_on.items():
            if index < 0:
                going_on[key] = len(listed)
                listed.append(Mistake(key[0], number, number, 1, key[1], key[2]))
            else:
                listed[index] = replace(listed[index], last=number, frames=listed[index].frames + 1)
        for person, track in matched.items():
            if latest.get(person, track) != track:
                listed.append(Mistake("switch", number, number, 1, person, track, latest[person]))
        latest |= matched
    return listed


def on_a_person(truth: Tracks, found: Tracks, radius_m: float = 1.0) -> Bools:
    """Where several rows stand on one person, it is the one in the highest band of scores that counts as right."""
    band, right = np.digitize(found.score, _EDGES[1:-1]), np.zeros(len(found), bool)
    for index in np.unique(band)[::-1].tolist():
        matched = partners(found[band == index], truth, radius_m)
        truth = truth[~np.isin(np.arange(len(truth)), matched)]
        right[band == index] = matched != NOBODY
    return right


def reliability(scores: Floats, right: Bools) -> list[dict[str, float]]:
    """For each band of scores, their mean and the share of those rows that are right.

    Empty if the scores are not probabilities, or are all alike.
    """
    if not len(scores) or np.ptp(scores) == 0 or scores.min() < 0 or scores.max() > 1:
        return []
    band = np.digitize(scores, _EDGES[1:-1])
    return [
        {"predicted": float(scores[rows].mean()), "observed": float(right[rows].mean()), "count": int(rows.sum())}
        for rows in (band == index for index in np.flatnonzero(np.bincount(band)))
    ]
