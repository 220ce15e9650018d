"""Truth against tracks, frame by frame: all that any metric looks at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from annotator.data.columns import rows_with
from annotator.data.tables import Tracks
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera

LEAST_OVERLAP = 0.5


class Closeness(NamedTuple):
    """Each has a row for each true id and a column for each found one."""

    distance: Floats
    near: Bools
    similarity: Floats


@dataclass(frozen=True, eq=False)
class FrameComparison:
    truth: Ints
    found: Ints
    # Worked out at each use: for hours of a crowd, the matrices would take hundreds of megabytes.
    closeness: Callable[[], Closeness]


def _of_places(ours: Floats, theirs: Floats, radius_m: float) -> Closeness:
    distance = cdist(ours, theirs)
    return Closeness(distance, distance <= radius_m, np.maximum(0, 1 - distance / (2 * radius_m)))


def _of_boxes(ours: Floats, theirs: Floats) -> Closeness:
    a, b = ours[:, None], theirs[None]
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
    areas = (a[..., 2:] - a[..., :2]).prod(axis=2) + (b[..., 2:] - b[..., :2]).prod(axis=2)
    overlap = shared / np.maximum(areas - shared, 1e-12)
    return Closeness(1 - overlap, overlap >= LEAST_OVERLAP, overlap)


class _Places:
    """The ids and places in each frame. An array for each frame would take half as much memory again."""

    def __init__(self, tracks: Tracks, frames: Ints) -> None:
        order = np.argsort(tracks.frame, kind="stable")
        self._ids, self._xy = tracks.id[order], tracks.cuboids.position[order, :2]
        self._starts, self._stops = np.searchsorted(tracks.frame[order], [frames, frames + 1])

    def __iter__(self) -> Iterator[tuple[Ints, Floats]]:
        return ((self._ids[rows], self._xy[rows]) for rows in map(slice, self._starts, self._stops))


class OnTheGround:
    """Comparisons that can be gone through many times."""

    def __init__(self, radius_m: float) -> None:
        self._radius_m, self._windows = radius_m, list[tuple[_Places, _Places]]()

    def add(self, truth: Tracks, found: Tracks, frames: Ints) -> None:
        self._windows.append((_Places(truth, frames), _Places(found, frames)))

    def __iter__(self) -> Iterator[FrameComparison]:
        for truth, found in self._windows:
            for (true_ids, true_xy), (found_ids, found_xy) in zip(truth, found, strict=True):
                yield FrameComparison(true_ids, found_ids, partial(_of_places, true_xy, found_xy, self._radius_m))


def on_the_ground(truth: Tracks, found: Tracks, frames: Ints, radius_m: float) -> list[FrameComparison]:
    (compared := OnTheGround(radius_m)).add(truth, found, frames)
    return list(compared)


def in_a_camera(truth: Tracks, found: Tracks, frames: Ints, camera: Camera) -> list[FrameComparison]:
    """By the overlap of the cuboids' boxes, clipped to the picture."""

    def seen(tracks: Tracks) -> Iterator[tuple[Ints, Floats]]:
        for rows in rows_with(tracks.frame, frames):
            boxes, visible = tracks.cuboids[rows].boxes_in(camera)
            yield tracks.id[rows][visible], np.clip(boxes[visible], 0, [camera.width - 1, camera.height - 1] * 2)

    return [
        FrameComparison(true_ids, found_ids, partial(_of_boxes, true_boxes, found_boxes))
        for (true_ids, true_boxes), (found_ids, found_boxes) in zip(seen(truth), seen(found), strict=True)
    ]
