"""Long-gap linking: tracks that look alike, and that one person could have walked, get one id.

A pair's odds are what their similarity says, times the chance that the later is this one of all who had left. Its
probability sets those odds against a newcomer and against every rival: a pair that could not hold as well.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from annotator.data.columns import rows_by
from annotator.data.tables import Instants
from annotator.vision.pace import pace_of
from annotator.vision.progress import Progress, silent
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.pooling import Pooling, alike_pairs
from annotator.vision.reid.reach import needed_speed
from annotator.vision.reid.score_calibration import ScoreCalibration, crops_by_camera
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Floats, Ints

# Above even odds, since a wrong merge is harder to find than a missing one.
LEAST_PROBABILITY = 0.8
_PLAUSIBLE = 0.02
_CANDIDATES = 16
_BRISK_M_S = 2.5
_SHORT_ABSENCE_S = 20.0
# For two tracks that geometry had joined, and that were parted only because nothing was proposed between them.
# Over a longer gap than this, its word is a guess.
_SAME_TRACKLET_ODDS, _GEOMETRY_S = 4.0, 6.0

# The tracks of one person, as rising indices, which is also in order of time.
Person = tuple[int, ...]
Pair = tuple[Person, Person]


@dataclass(frozen=True)
class _Ends:
    """Where a track begins and ends."""

    times: tuple[float, float]
    positions: Floats
    rows: tuple[int, int]
    # The candidates' tracklet that it is a part of.
    tracklet: int
    # See `Pace`.
    hurry: float
    fastest_m_s: float


def reassociate(
    solution: Solution,
    instants: Instants,
    embedded: Embedded,
    pooling: Pooling,
    odds: ScoreCalibration,
    progress: Progress = silent,
) -> Solution:
    """`embedded` are boxes of the solution's tracks, whose ids are in order of first appearance and stay so."""
    ids = np.unique(embedded.samples.person)
    if len(ids) < 2:
        return solution
    ends = _ends_of(solution, instants, ids)
    reassociation = _Reassociation(ends, embedded, pooling, odds)
    decided: list[tuple[Pair, float, bool]] = []
    while True:
        progress("Linking across long gaps", 1 - len(reassociation.people) / len(ids))
        probability = reassociation.probabilities()
        if (best := max(probability.values(), default=0)) < LEAST_PROBABILITY:
            break
        # The surest first, since each merge takes rivals away from the others and gives them more to compare with.
        for pair in sorted(probability, key=probability.__getitem__, reverse=True):
            if probability[pair] >= max(LEAST_PROBABILITY, best - 0.05) and reassociation.merge(pair):
                decided.append((pair, probability[pair], True))
    decided += [(pair, chance, False) for pair, chance in probability.items() if chance > _PLAUSIBLE]

    first_id = np.arange(solution.tracks.id.max() + 1)
    for person in reassociation.people:
        first_id[ids[list(person)]] = ids[person[0]]
    new_id = np.r_[np.unique(first_id, return_inverse=True)[1], -1]
    links = Links(
        np.array([reassociation.meeting(pair) for pair, _, _ in decided], np.int64).reshape(-1, 2),
        np.array([chance for _, chance, _ in decided], float),
        np.array([accepted for _, _, accepted in decided], bool),
    )
    identity = new_id[solution.identity]
    return replace(
        solution,
        tracks=replace(solution.tracks, id=new_id[solution.tracks.id]).in_frame_order(),
        identity=identity,
        links=Links.concatenate(
            [_still_standing(solution, identity, links, dict(zip(ids.tolist(), ends, strict=True))), links]
        ),
    )


class _Reassociation:
    def __init__(self, ends: list[_Ends], embedded: Embedded, pooling: Pooling, odds: ScoreCalibration) -> None:
        self._ends, self._embedded, self._pooling, self._odds = ends, embedded, pooling, odds
        self._track = np.unique(embedded.samples.person, return_inverse=True)[1]
        self._log_ratios: dict[Pair, float] = {}
        self._return_odds: float | None = None
        self._ease = cache(self._ease_of_walking)
        self.people: set[Person] = {(track,) for track in range(len(ends))}

    def merge(self, pair: Pair) -> bool:
        """False if one of the two has been merged since it was scored."""
        if not self.people.issuperset(pair):
            return False
        self.people.difference_update(pair)
        self.people.add(tuple(sorted(pair[0] + pair[1])))
        return True

    def meeting(self, pair: Pair) -> tuple[int, int]:
        """The boxes on either side of the shortest gap between the two."""
        before, after = self._nearest_handover(*pair)
        return before.rows[1], after.rows[0]

    def probabilities(self) -> dict[Pair, float]:
        weights = self._weights()
        if self._return_odds is None:
            self._return_odds = self._estimate_return_odds(weights)
        odds = {pair: self._return_odds * weight for pair, weight in weights.items()}
        suitors = defaultdict[Person, list[tuple[Person, float]]](list)
        for (a, b), weight in odds.items():
            if weight > _PLAUSIBLE / _CANDIDATES:
                suitors[a].append((b, weight))
                suitors[b].append((a, weight))

        def rivals(of: Person, for_: Person) -> float:
            return sum(
                weight for other, weight in suitors[for_] if other != of and not self._ease(*sorted((of, other)))
            )

        return {
            (a, b): weight / (1 + weight + rivals(a, b) + rivals(b, a))
            for (a, b), weight in odds.items()
            if weight > _PLAUSIBLE
        }

    def _weights(self) -> dict[Pair, float]:
        """Each possible pair's odds, if a track that begins were as likely a return as a newcomer."""
        people, number = sorted(self.people), np.empty(len(self._ends), np.int64)
        for index, person in enumerate(people):
            number[list(person)] = index
        tracklet = number[self._track]
        candidates = alike_pairs(self._embedded.vectors, tracklet, _CANDIDATES).tolist()
        pairs = {(people[a], people[b]): (a, b) for a, b in candidates if self._ease(people[a], people[b])}
        if new := [pair for pair in pairs if pair not in self._log_ratios]:
            indices = np.array([pairs[pair] for pair in new])
            crops = crops_by_camera(self._embedded.samples.camera, tracklet)[indices]
            ratios = self._odds.log_ratio(self._pooling(self._embedded, tracklet, indices), crops)
            self._log_ratios |= zip(new, ratios.tolist(), strict=True)
        left = np.sort([self._ends[person[-1]].times[1] for person in people])

        @cache
        def all_who_left(time: float) -> float:
            return float(_recency(time - left[: np.searchsorted(left, time)]).sum())

        def prior(earlier: Person, later: Person) -> float:
            before, after = self._nearest_handover(earlier, later)
            own = float(_recency(after.times[0] - before.times[1]))
            # Somebody who is back later on is not among those who have left for good.
            counted = any(self._ends[person[-1]] is before for person in (earlier, later))
            return own / (all_who_left(after.times[0]) + own * (not counted))

        return {pair: np.exp(self._log_ratios[pair]) * self._ease(*pair) * prior(*pair) for pair in pairs}

    def _estimate_return_odds(self, weights: dict[Pair, float]) -> float:
        """By EM. In a classroom nearly everyone who appears has been there before; in a station hardly anyone has."""
        evidence = np.zeros(len(self._ends))
        for (_, (later,)), weight in weights.items():
            evidence[later] += weight
        first_to_leave = min(ends.times[1] for ends in self._ends)
        evidence, odds = evidence[[ends.times[0] > first_to_leave for ends in self._ends]], 1.0
        for _ in range(20):
            returns = float((odds * evidence / (1 + odds * evidence)).sum())
            odds = (returns + 1) / (len(evidence) - returns + 1)
        return odds

    def _ease_of_walking(self, a: Person, b: Person) -> float:
        """0 if they are there at once or too far apart for the time between them, and 1 for a stroll."""
        ease = 1.0
        for before, after in self._handovers(a, b):
            seconds = after.times[0] - before.times[1]
            metres = np.linalg.norm(after.positions[0] - before.positions[1])
            if seconds <= 0 or (speed := float(needed_speed(metres, seconds))) >= before.fastest_m_s:
                return 0.0
            ease *= np.exp(-((speed / (_BRISK_M_S * max(before.hurry, after.hurry))) ** 4))
            if before.tracklet == after.tracklet and seconds < _GEOMETRY_S:
                ease *= _SAME_TRACKLET_ODDS
        return ease

    def _nearest_handover(self, a: Person, b: Person) -> tuple[_Ends, _Ends]:
        return min(self._handovers(a, b), key=lambda ends: ends[1].times[0] - ends[0].times[1])

    def _handovers(self, a: Person, b: Person) -> list[tuple[_Ends, _Ends]]:
        ours = set(a)
        return [(self._ends[x], self._ends[y]) for x, y in pairwise(sorted(a + b)) if (x in ours) != (y in ours)]


def _recency(absent_s: float | Floats) -> Floats:
    """Who left a moment ago is likelier to be the one who appears than who left an hour ago."""
    return np.asarray(1 / (absent_s + _SHORT_ABSENCE_S))


def _ends_of(solution: Solution, instants: Instants, ids: Ints) -> list[_Ends]:
    boxes = solution.candidates.boxes.max(axis=1)
    owner = np.where(boxes >= 0, solution.identity[boxes], -1)
    # A tracklet's states are in order of time.
    seen = {int(owner[states[0]]): states for states in rows_by(owner)}
    tracks, ends, pace = dict(solution.tracks.by_id()), [], pace_of(solution.tracks, instants)
    for number in ids.tolist():
        track, states = tracks[number][np.array([0, -1])], seen[number][[0, -1]]
        times, rows = instants.times_of(track.frame).tolist(), boxes[states].tolist()
        tracklet = solution.candidates.states.id[states[0]]
        ends.append(_Ends(times, track.cuboids.position, rows, tracklet, pace.hurry_of(number), pace.fastest_m_s))
    return ends


def _still_standing(solution: Solution, identity: Ints, ours: Links, ends: dict[int, _Ends]) -> Links:
    """The earlier links, less those between two tracks that have now been joined, or judged by their appearance."""
    links, judged = solution.links, set(map(frozenset, identity[ours.rows].tolist()))
    before, after = solution.identity[links.rows], identity[links.rows]
    between_tracks = (before.min(axis=1) >= 0) & (before[:, 0] != before[:, 1])
    kept = np.ones(len(links), bool)
    for index in np.flatnonzero(between_tracks):
        (a, b), people = sorted(before[index].tolist()), frozenset(after[index].tolist())
        guess = a in ends and b in ends and ends[b].times[0] - ends[a].times[1] >= _GEOMETRY_S
        kept[index] = not (len(people) == 1 or people in judged or guess)
    return replace(links, accepted=links.accepted & ~between_tracks)[kept]
