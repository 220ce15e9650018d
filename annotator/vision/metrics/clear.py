"""The CLEAR matching, by motmetrics' rule, which the published Wildtrack figures follow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.vision.metrics.comparison import FrameComparison


@dataclass(frozen=True)
class Clear:
    # For each frame, the found id of each true id that was matched.
    matches: list[dict[int, int]]
    labels: int
    missed: int
    false: int
    switches: int
    mean_distance: float | None
    people: int
    mostly_tracked: int
    mostly_lost: int


def clear(frames: Sequence[FrameComparison]) -> Clear:
    latest: dict[int, int] = {}
    present, tracked = Counter[int](), Counter[int]()
    matches, switches, distance = [], 0, 0.0
    for frame in frames:
        truth, found = frame.truth.tolist(), frame.found.tolist()
        pairs = _match(frame, latest)
        matched = {truth[row]: found[column] for row, column in pairs}
        switches += sum(latest.get(person, track) != track for person, track in matched.items())
        distance += sum(frame.distance[pair] for pair in pairs)
        latest |= matched
        matches.append(matched)
        present.update(truth)
        tracked.update(matched.keys())
    shares = [tracked[person] / count for person, count in present.items()]
    return Clear(
        matches=matches,
        labels=present.total(),
        missed=present.total() - tracked.total(),
        false=sum(len(frame.found) for frame in frames) - tracked.total(),
        switches=switches,
        mean_distance=float(distance / tracked.total()) if tracked else None,
        people=len(present),
        mostly_tracked=sum(share >= 0.8 for share in shares),
        mostly_lost=sum(share < 0.2 for share in shares),
    )


def _match(frame: FrameComparison, latest: dict[int, int]) -> list[tuple[int, int]]:
    """A person keeps their last track, however long ago, while it is near. Then most matches, then least distance."""
    free = frame.near.copy()
    columns = {track: column for column, track in enumerate(frame.found.tolist())}
    pairs = []
    for row, person in enumerate(frame.truth.tolist()):
        column = columns.get(latest[person]) if person in latest else None
        if column is not None and free[row, column]:
            pairs.append((row, column))
            free[row, :] = free[:, column] = False
    if free.any():
        forbidden = 1 + frame.distance[free].sum()
        rows, chosen = linear_sum_assignment(np.where(free, frame.distance, forbidden))
        pairs += [pair for pair in zip(rows.tolist(), chosen.tolist(), strict=True) if free[pair]]
    return pairs
