"""Each miss, false track and switch behind the CLEAR figures, and how well a tracker's probabilities hold."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import clear
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.pairing import NOBODY, partners
from calibration.arrays import Ints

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


def mistakes(truth: Tracks, found: Tracks, frames: Ints, radius_m: float = 1.0) -> list[Mistake]:
    compared = on_the_ground(truth, found, frames, radius_m)
    listed: list[Mistake] = []
    latest: dict[int, int] = {}
    going_on: dict[tuple[str, int | None, int | None], int] = {}
    for number, frame, matched in zip(frames.tolist(), compared, clear(compared).matches, strict=True):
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


def reliability(truth: Tracks, found: Tracks, frames: Ints, radius_m: float = 1.0) -> list[dict[str, float]]:
    """For each band of scores, their mean and the share of those rows that are on a person.

    Where several rows stand on one person, it is the likeliest that counts as right. Empty if the scores are not
    probabilities, or are all alike.
    """
    found = found[np.isin(found.frame, frames)]
    if not len(found) or np.ptp(found.score) == 0 or found.score.min() < 0 or found.score.max() > 1:
        return []
    band, bands = np.digitize(found.score, _EDGES[1:-1]), []
    for index in np.unique(band)[::-1].tolist():
        rows = found[band == index]
        matched = partners(rows, truth, radius_m)
        truth = truth[~np.isin(np.arange(len(truth)), matched)]
        observed = float((matched != NOBODY).mean())
        bands.append({"predicted": float(rows.score.mean()), "observed": observed, "count": len(rows)})
    return bands[::-1]
