"""Truth against tracks, frame by frame: all that any metric looks at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from annotator.data.columns import rows_with
from annotator.data.tables import Tracks
from annotator.vision.metrics.overlap import iou_3d
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import Cuboids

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


def _of_cuboids(ours: Cuboids, theirs: Cuboids, least_iou: float) -> Closeness:
    our_reach, their_reach = (np.hypot(each.size[:, 0], each.size[:, 1]) / 2 for each in (ours, theirs))
    rows, columns = np.nonzero(cdist(ours.position[:, :2], theirs.position[:, :2]) < our_reach[:, None] + their_reach)
    overlap = np.zeros((len(ours), len(theirs)))
    overlap[rows, columns] = iou_3d(ours[rows], theirs[columns])
    # An overlap of exactly the least must not fail by rounding.
    return Closeness(1 - overlap, overlap >= least_iou * (1 - 1e-6), overlap)


def _of_boxes(ours: Floats, theirs: Floats) -> Closeness:
    a, b = ours[:, None], theirs[None]
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)
    areas = (a[..., 2:] - a[..., :2]).prod(axis=2) + (b[..., 2:] - b[..., :2]).prod(axis=2)
    overlap = shared / np.maximum(areas - shared, 1e-12)
    return Closeness(1 - overlap, overlap >= LEAST_OVERLAP, overlap)


class Window:
    """The ids and cuboids in some frames. An array for each frame would take half as much memory again."""

    def __init__(self, tracks: Tracks, frames: Ints) -> None:
        order, cuboids = np.argsort(tracks.frame, kind="stable"), tracks.cuboids
        self.ids, self.xy = tracks.id[order], cuboids.position[order, :2]
        # Only x and y, which may be map coordinates, need double precision.
        self._z, self._size, self.yaw = (
            column[order].astype(np.float32) for column in (cuboids.position[:, 2], cuboids.size, cuboids.yaw)
        )
        self._starts, self._stops = np.searchsorted(tracks.frame[order], [frames, frames + 1])

    def __iter__(self) -> Iterator[slice]:
        """The rows of each frame."""
        return map(slice, self._starts, self._stops)

    def rows_by_id(self, rows: slice) -> dict[int, int]:
        return {number: row for row, number in enumerate(self.ids[rows].tolist(), rows.start)}

    def cuboids(self, rows: Ints | slice) -> Cuboids:
        position = np.column_stack([self.xy[rows], self._z[rows]])
        return Cuboids(position, self._size[rows].astype(float), self.yaw[rows].astype(float))


class OnTheGround:
    """Comparisons that can be gone through many times.

    With `least_iou`, cuboids match by their 3D IoU instead of within the radius.
    """

    def __init__(self, radius_m: float, least_iou: float | None = None) -> None:
        self.radius_m, self.least_iou, self.windows = radius_m, least_iou, list[tuple[Window, Window]]()

    def add(self, truth: Tracks, found: Tracks, frames: Ints) -> None:
        self.windows.append((Window(truth, frames), Window(found, frames)))

    def __iter__(self) -> Iterator[FrameComparison]:
        for truth, found in self.windows:
            for ours, theirs in zip(truth, found, strict=True):
                if self.least_iou is None:
                    closeness = partial(_of_places, truth.xy[ours], found.xy[theirs], self.radius_m)
                else:
                    closeness = partial(_of_cuboids, truth.cuboids(ours), found.cuboids(theirs), self.least_iou)
                yield FrameComparison(truth.ids[ours], found.ids[theirs], closeness)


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
