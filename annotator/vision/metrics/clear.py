"""The CLEAR matching, by motmetrics' rule, which the published Wildtrack figures follow."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.vision.metrics.comparison import FrameComparison


@dataclass(frozen=True)
class Clear:
    labels: int
    missed: int
    false: int
    switches: int
    mean_distance: float | None
    people: int
    mostly_tracked: int
    mostly_lost: int


def clear(frames: Iterable[FrameComparison]) -> Clear:
    latest: dict[int, int] = {}
    present, tracked = Counter[int](), Counter[int]()
    switches, distance = 0, 0.0
    for frame, (matched, apart) in zip(frames, _matchings(frames), strict=True):
        switches += sum(latest.get(person, track) != track for person, track in matched.items())
        distance += apart
        latest |= matched
        present.update(frame.truth.tolist())
        tracked.update(matched.keys())
    shares = [tracked[person] / count for person, count in present.items()]
    return Clear(
        labels=present.total(),
        missed=present.total() - tracked.total(),
        false=sum(len(frame.found) for frame in frames) - tracked.total(),
        switches=switches,
        mean_distance=float(distance / tracked.total()) if tracked else None,
        people=len(present),
        mostly_tracked=sum(share >= 0.8 for share in shares),
        mostly_lost=sum(share < 0.2 for share in shares),
    )


def matches(frames: Iterable[FrameComparison]) -> Iterator[dict[int, int]]:
    """For each frame, the found id of each true id that was matched."""
    return (matched for matched, _ in _matchings(frames))


def _matchings(frames: Iterable[FrameComparison]) -> Iterator[tuple[dict[int, int], float]]:
    """Each frame's matches, and the sum of their distances.

    A person keeps their last track, however long ago, while it is near. Then most matches, then least distance.
    """
    latest: dict[int, int] = {}
    for frame in frames:
        truth, found, (distance, free, _) = frame.truth.tolist(), frame.found.tolist(), frame.closeness()
        columns, pairs = {track: column for column, track in enumerate(found)}, []
        for row, person in enumerate(truth):
            column = columns.get(latest[person]) if person in latest else None
            if column is not None and free[row, column]:
                pairs.append((row, column))
                free[row, :] = free[:, column] = False
        if free.any():
            rows, chosen = linear_sum_assignment(np.where(free, distance, 1 + distance[free].sum()))
            pairs += [pair for pair in zip(rows.tolist(), chosen.tolist(), strict=True) if free[pair]]
        matched = {truth[row]: found[column] for row, column in pairs}
        latest |= matched
        yield matched, sum(distance[pair] for pair in pairs)
