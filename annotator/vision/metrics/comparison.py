"""Truth against tracks, frame by frame: all that any metric looks at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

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


def _rows_by_frame(frame_of_row: Ints, frames: Ints) -> Iterator[Ints]:
    order = np.argsort(frame_of_row, kind="stable")
    starts, ends = (np.searchsorted(frame_of_row[order], frames, side=side) for side in ("left", "right"))
    return (order[start:end] for start, end in zip(starts, ends, strict=True))


def _of_places(ours: Floats, theirs: Floats, radius_m: float) -> Closeness:
    distance = cdist(ours, theirs)
    return Closeness(distance, distance <= radius_m, np.maximum(0, 1 - distance / (2 * radius_m)))


def _of_boxes(ours: Floats, theirs: Floats) -> Closeness:
    a, b = ours[:, None], theirs[None]
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
    areas = (a[..., 2:] - a[..., :2]).prod(axis=2) + (b[..., 2:] - b[..., :2]).prod(axis=2)
    overlap = shared / np.maximum(areas - shared, 1e-12)
    return Closeness(1 - overlap, overlap >= LEAST_OVERLAP, overlap)


class OnTheGround:
    """Comparisons that can be gone through many times. It holds only ids and places, in a few arrays for each `add`."""

    def __init__(self, radius_m: float) -> None:
        self._radius_m, self._added = radius_m, list[list[tuple[Ints, Floats, Ints]]]()

    def add(self, truth: Tracks, found: Tracks, frames: Ints) -> None:
        def packed(tracks: Tracks) -> tuple[Ints, Floats, Ints]:
            rows = np.concatenate([np.empty(0, np.int64), *(own := list(_rows_by_frame(tracks.frame, frames)))])
            return tracks.id[rows], tracks.cuboids.position[rows, :2], np.cumsum([0, *map(len, own)])

        self._added.append([packed(truth), packed(found)])

    def __iter__(self) -> Iterator[FrameComparison]:
        for (true_ids, true_xy, true_ends), (found_ids, found_xy, found_ends) in self._added:
            for ours, theirs in zip(
                *(starmap(slice, pairwise(each.tolist())) for each in (true_ends, found_ends)), strict=True
            ):
                closeness = partial(_of_places, true_xy[ours], found_xy[theirs], self._radius_m)
                yield FrameComparison(true_ids[ours], found_ids[theirs], closeness)


def on_the_ground(truth: Tracks, found: Tracks, frames: Ints, radius_m: float) -> list[FrameComparison]:
    (compared := OnTheGround(radius_m)).add(truth, found, frames)
    return list(compared)


def in_a_camera(truth: Tracks, found: Tracks, frames: Ints, camera: Camera) -> list[FrameComparison]:
    """By the overlap of the cuboids' boxes, clipped to the picture."""

    def seen(tracks: Tracks) -> Iterator[tuple[Ints, Floats]]:
        for rows in _rows_by_frame(tracks.frame, frames):
            boxes, visible = tracks.cuboids[rows].boxes_in(camera)
            yield tracks.id[rows][visible], np.clip(boxes[visible], 0, [camera.width - 1, camera.height - 1] * 2)

    return [
        FrameComparison(true_ids, found_ids, partial(_of_boxes, true_boxes, found_boxes))
        for (true_ids, true_boxes), (found_ids, found_boxes) in zip(seen(truth), seen(found), strict=True)
    ]
