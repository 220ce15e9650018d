"""How well the cuboids of matched pairs agree. A size or a yaw that is NaN was not given, and is not scored."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from annotator.data.classes import PERSON_SIZE
from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import matches
from annotator.vision.metrics.comparison import OnTheGround
from annotator.vision.metrics.overlap import iou_3d
from calibration.arrays import Floats
from calibration.cuboid import Cuboids, wrap_angle

Side = Literal["truth", "found"]
SIZES = ("length", "width", "height")
_MEDIANS = (*(f"{name}_error_{unit}" for unit in ("m", "percent") for name in SIZES), "yaw_error_deg")
_PAIRS_AT_ONCE = 4096


def cuboid_errors(truth: Tracks, found: Tracks, radius_m: float = 1.0) -> dict[str, float | None]:
    """For tracks of one class, matched as for MOTA."""
    (compared := OnTheGround(radius_m)).add(truth, found, np.unique(truth.frame))
    return cuboid_figures(compared)


def cuboid_figures(compared: OnTheGround, stored: Collection[Side] = ()) -> dict[str, float | None]:
    """A figure is None if no pair has what it needs.

    The `stored` sides were given defaults when they were imported. There, the default size counts as not given, and so
    does a yaw that is 0 throughout.
    """
    sides: tuple[Side, Side] = ("truth", "found")
    turned = [any(window[index].yaw.any() for window in compared.windows) for index in range(2)]
    parts = [np.empty((1 + len(_MEDIANS), 0), np.float32)]
    for pair in _matched(compared):
        given = (
            _without_defaults(cuboids, has_yaw) if side in stored else cuboids
            for side, cuboids, has_yaw in zip(sides, pair, turned, strict=True)
        )
        parts.append(_errors(*given).astype(np.float32))

    def known(row: int) -> Floats:
        values = np.concatenate([part[row] for part in parts], dtype=float)
        return np.asarray(values[~np.isnan(values)])

    def rounded(values: Floats, median: bool = False) -> float | None:
        return round(float(np.median(values) if median else values.mean()), 4) if len(values) else None

    return {
        "matched": sum(part.shape[1] for part in parts),
        "iou_3d": rounded(known(0)),
        **{name: rounded(known(row), median=True) for row, name in enumerate(_MEDIANS, start=1)},
        # The median hides a tracker that turns a third of the vehicles round.
        "reversed_percent": rounded(np.where(known(-1) > 90, 100.0, 0.0)),
    }


def _errors(truth: Cuboids, found: Cuboids) -> Floats:
    """A row for the IoU, and one for each of _MEDIANS."""
    off_m, off_yaw = np.abs(found.size - truth.size), np.abs(wrap_angle(found.yaw - truth.yaw))
    return np.vstack([iou_3d(truth, found), off_m.T, (100 * off_m / truth.size).T, np.degrees(off_yaw)])


def _without_defaults(cuboids: Cuboids, has_yaw: bool) -> Cuboids:
    size = np.where((cuboids.size == PERSON_SIZE).all(axis=1, keepdims=True), np.nan, cuboids.size)
    return replace(cuboids, size=size, yaw=cuboids.yaw if has_yaw else np.full(len(cuboids), np.nan))


def _matched(compared: OnTheGround) -> Iterator[tuple[Cuboids, Cuboids]]:
    matched = matches(compared)
    for truth, found in compared.windows:
        pairs: list[tuple[int, int]] = []
        for ours, theirs in zip(truth, found, strict=True):
            true_rows, found_rows = truth.rows_by_id(ours), found.rows_by_id(theirs)
            pairs += [(true_rows[label], found_rows[track]) for label, track in next(matched).items()]
            if len(pairs) >= _PAIRS_AT_ONCE:
                rows, pairs = np.array(pairs), []
                yield truth.cuboids(rows[:, 0]), found.cuboids(rows[:, 1])
        if pairs:
            rows = np.array(pairs)
            yield truth.cuboids(rows[:, 0]), found.cuboids(rows[:, 1])
