"""Searching a fixed camera's pictures in order, only where they have changed."""

from dataclasses import replace

import cv2
import numpy as np

from annotator.vision.detection.boxes import Found, areas, grown, intersections, iou, share_inside, sizes
from annotator.vision.detection.tiles import Tiles, Tiling, tiles_over
from calibration.arrays import Bools, Floats, Ints, Picture

# Change is judged on a small copy, in which a small person has about this size.
_PERSON_CELLS = 20
# Grey levels, in any colour. Above the noise of a video codec.
_CHANGED = 14
# How much of a place, and of an earlier box, must change before it is searched.
_LEAST_OF_PLACE, _LEAST_OF_BOX = 0.08, 0.06
# A tile goes this far beyond what changed, as a share of a person's size.
_PADDING = 0.12
# The first picture is searched everywhere, and whoever is missed there stays missed until they move.
_FIRST_PICTURE_COSTS = 2
_SAME_PERSON_IOU = 0.6


class Search:
    """Each part of a picture is compared with how it looked when it was last searched, and keeps its boxes until it
    changes. So someone who stands still stays found, and a light that changes only costs another search.

    For each picture, call `tiles_in`, and then `joined` with what the detector found in those tiles.
    """

    def __init__(self, places: Floats, size: tuple[int, ...], tiling: Tiling) -> None:
        self._tiling, self._bounds = tiling, np.array(size * 2, float)
        self._places, self._person_px = np.clip(places, 0, self._bounds), sizes(places).max(axis=1)
        self._cell = max(int(np.quantile(self._person_px, 0.1) / _PERSON_CELLS), 1) if len(places) else 1
        self._searched: Picture | None = None
        self._found = Found.empty()

    def tiles_in(self, picture: Picture) -> Tiles:
        height, width = (side // self._cell for side in picture.shape[:2])
        whole_cells = picture[: height * self._cell, : width * self._cell]
        small = np.asarray(cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
        tiling = self._tiling
        if self._searched is None:
            self._searched, wanted, person_px = small, self._places, self._person_px
            tiling = replace(tiling, most_px=_FIRST_PICTURE_COSTS * tiling.most_px)
        else:
            wanted, person_px = self._changed_parts(small, self._searched)
        return tiles_over(np.clip(grown(wanted, _PADDING * person_px), 0, self._bounds), person_px, tiling)

    def joined(self, tiles: Tiles, found: list[Found]) -> Found:
        searched_again = share_inside(self._found.corners, tiles.corners).max(axis=1, initial=0) > 0.95
        self._found = one_box_a_person(tiles, found, self._found[~searched_again], self._bounds)
        return self._found

    def _changed_parts(self, small: Picture, searched: Picture) -> tuple[Floats, Floats]:
        """Boxes around what changed, and how large a person is in each. Forgets the people who moved."""
        red, green, blue = cv2.split(cv2.absdiff(small, searched))
        changed = (cv2.max(cv2.max(red, green), blue) > _CHANGED).astype(np.uint8)
        moved = self._share(changed, self._found.corners) > _LEAST_OF_BOX
        for left, top, right, bottom in self._cells(self._found.corners[moved]):
            changed[top:bottom, left:right] = 1
        self._found = self._found[~moved]
        active = self._share(changed, self._places) > _LEAST_OF_PLACE
        places, person_px = self._places[active], self._person_px[active]
        closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        stats = cv2.connectedComponentsWithStats(closed)[2][1:]
        stats = stats[stats[:, cv2.CC_STAT_AREA] > _PERSON_CELLS]
        blobs = np.c_[stats[:, :2], stats[:, :2] + stats[:, 2:4]] * float(self._cell)
        parts, own = intersections(places, blobs), areas(places)[:, None]
        # A place that only grazes a blob adds nothing to it.
        place, blob = np.nonzero(areas(parts) > np.maximum(_LEAST_OF_PLACE * own, np.minimum(own, areas(blobs)) / 2))
        for left, top, right, bottom in self._cells(blobs[np.unique(blob)]):
            part = np.s_[top:bottom, left:right]
            cv2.copyTo(small[part], closed[part], searched[part])
        return parts[place, blob], person_px[place]

    def _cells(self, corners: Floats) -> Ints:
        return np.asarray(np.clip(np.rint(corners / self._cell), 0, self._bounds // self._cell), np.int64)

    def _share(self, mask: Picture, corners: Floats) -> Floats:
        sums, cells = cv2.integral(mask), self._cells(corners)
        left, top, right, bottom = cells.T
        count = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(count / (areas(cells.astype(float)) + 1e-9))


def one_box_a_person(tiles: Tiles, found: list[Found], kept: Found, bounds: Floats) -> Found:
    """Of the boxes from overlapping tiles and those that were kept. Whole boxes go first, then the largest parts."""
    everything = Found.concatenate([*found, kept])
    source = np.repeat(np.arange(len(found) + 1), [*map(len, found), len(kept)])
    cut = np.r_[
        *(is_cut(each, tile, bounds) for each, tile in zip(found, tiles.corners, strict=True)), [False] * len(kept)
    ].astype(bool)
    overlap, elsewhere = iou(everything.corners, everything.corners), source[:, None] != source
    part = cut[:, None] & (share_inside(everything.corners, everything.corners) > 0.7)
    repeats = (overlap > _SAME_PERSON_IOU) | (elsewhere & (part | (overlap > 0.5)))
    taken = np.zeros(len(everything), bool)
    for row in np.lexsort((-np.where(cut, areas(everything.corners), everything.score), cut)):
        taken[row] = not (repeats[row] & taken).any()
    return everything[taken]


def is_cut(found: Found, tile: Floats, bounds: Floats) -> Bools:
    """Which boxes end at an edge of their tile that is not the picture's."""
    near = np.abs(found.corners - tile) < 0.02 * sizes(found.corners).max(axis=1, keepdims=True)
    return np.asarray((near & (tile != [0, 0, *bounds[:2]])).any(axis=1))
