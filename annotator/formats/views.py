"""What a camera sees of the labels: their 2D boxes, and how much of each is hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.data.columns import expand_ranges
from annotator.formats.dataset import BOX_SOURCES, PROJECTED, Corrections, Rows
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera

# Cover is counted on a grid of this many cells each way over a box, a row of them being the bits of one number.
_CELLS = 32


@dataclass(frozen=True, eq=False)
class View:
    """The rows that have at least a pixel each way in the picture."""

    camera: Camera
    # Into the rows that were given.
    index: Ints
    rows: Rows
    # (n, 4): left, top, right and bottom of the projected cuboid or the tight box, and the same within the picture.
    whole: Floats
    clipped: Floats
    marked_hidden: Bools
    # Indexes into BOX_SOURCES.
    source: Ints

    def __len__(self) -> int:
        return len(self.index)

    @property
    def box(self) -> Floats:
        """(n, 4): left, top, width and height within the picture."""
        return np.hstack([self.clipped[:, :2], self.clipped[:, 2:] - self.clipped[:, :2]])

    @property
    def sources(self) -> list[str]:
        return [BOX_SOURCES[index] for index in self.source.tolist()]

    @cached_property
    def scale(self) -> Floats:
        return _scale(self.whole, self.camera)

    @cached_property
    def inside(self) -> Floats:
        """The share of each whole box that is in the picture."""
        return np.asarray(self.box[:, 2:].prod(axis=1) / (self.whole[:, 2:] - self.whole[:, :2]).prod(axis=1))

    @cached_property
    def uncovered(self) -> Floats:
        """The share of each clipped box that lies behind no nearer person's; 0 where somebody marked it as hidden."""
        tracks = self.rows.tracks
        one, other = _overlapping(tracks.frame, self.clipped, self.camera.width)
        # People are upright, so along any ray the nearer one is the one nearer on the map.
        distance = np.hypot(*(tracks.cuboids.position - self.camera.centre)[:, :2].T)
        swap = distance[one] < distance[other]
        behind, front = np.where(swap, other, one), np.where(swap, one, other)
        order = np.argsort(behind, kind="stable")
        behind, front = behind[order], front[order]
        box = self.box[behind]
        shares = (self.clipped[front] - np.tile(box[:, :2], 2)) / np.tile(box[:, 2:], 2)
        left, top, right, bottom = np.rint(np.clip(shares, 0, 1) * _CELLS).astype(np.int64).T
        lines = np.arange(_CELLS)[:, None]
        cover = ((1 << right) - (1 << left)).astype(np.uint32) * ((lines >= top) & (lines < bottom))
        covered, starts = np.unique(behind, return_index=True)
        share = np.ones(len(self))
        share[covered] -= np.bitwise_count(np.bitwise_or.reduceat(cover, starts, axis=1)).sum(axis=0) / _CELLS**2
        return np.where(self.marked_hidden, 0.0, share)

    @property
    def visibility(self) -> Floats:
        """The share of each whole box that can be seen."""
        return self.inside * self.uncovered


def _scale(whole: Floats, camera: Camera) -> Floats:
    """(n, 4): each box's width and height twice. A cuboid that passes beside the camera has no useful size."""
    return np.tile(np.minimum(whole[:, 2:] - whole[:, :2], [camera.width, camera.height]), 2)


def view_of(
    rows: Rows, camera_index: int, camera: Camera, shown: Bools | bool = True, corrections: Corrections | None = None
) -> View:
    """`shown` says of each row whether the camera has a picture of its frame."""
    whole, visible = rows.tracks.cuboids.boxes_in(camera)
    source = np.full(len(rows), PROJECTED)
    if corrections:
        whole = whole + corrections.offset[:, camera_index] * _scale(whole, camera)
        source = corrections.source[:, camera_index]
    clipped = np.clip(whole, 0, [camera.width - 1, camera.height - 1] * 2)
    index = np.flatnonzero(shown & visible & (clipped[:, 2:] - clipped[:, :2] >= 1).all(axis=1))
    return View(
        camera, index, rows[index], whole[index], clipped[index], rows.occluded[index, camera_index], source[index]
    )


def corners_by_row(
    count: int, names: Sequence[str], views: Sequence[View], decimals: int
) -> list[dict[str, list[float]]]:
    """For each of that many rows, its clipped left, top, right and bottom in each camera where it is not hidden."""
    found: list[dict[str, list[float]]] = [{} for _ in range(count)]
    for name, view in zip(names, views, strict=True):
        corners = view.clipped[~view.marked_hidden].round(decimals)
        values = (corners if decimals else corners.astype(int)).tolist()
        for row, box in zip(view.index[~view.marked_hidden].tolist(), values, strict=True):
            found[row][name] = box
    return found


def sources_by_row(count: int, names: Sequence[str], views: Sequence[View]) -> list[dict[str, str]]:
    """Of the boxes that `corners_by_row` gives."""
    found: list[dict[str, str]] = [{} for _ in range(count)]
    for name, view in zip(names, views, strict=True):
        for row, source, hidden in zip(view.index.tolist(), view.sources, view.marked_hidden.tolist(), strict=True):
            if not hidden:
                found[row][name] = source
    return found


def _overlapping(frame: Ints, boxes: Floats, width: int) -> tuple[Ints, Ints]:
    """Each pair of boxes in one frame that overlap, once. Only those that overlap from left to right are tried."""
    # The frames' pictures are laid side by side.
    shift = np.unique(frame, return_inverse=True)[1] * (width + 1)
    order = np.argsort(boxes[:, 0] + shift, kind="stable")
    left, right = (boxes[order, side] + shift[order] for side in (0, 2))
    first, second = expand_ranges(np.arange(1, len(order) + 1), np.searchsorted(left, right))
    one, other = order[first], order[second]
    meet = (boxes[one, 1] < boxes[other, 3]) & (boxes[other, 1] < boxes[one, 3])
    return one[meet], other[meet]
