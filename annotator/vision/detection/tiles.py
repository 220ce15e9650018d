"""Covering the wanted parts of a picture with the cheapest tiles, each at the scale that its objects need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import cv2
import numpy as np

from annotator.vision.detection.boxes import Found, grown, share_inside, sizes
from calibration.arrays import Bools, Floats, Ints, Picture
from calibration.table import Table

# The white around a crop. DETR takes grey for the padding of its batches, and puts its boxes too far right and down.
BLANK = 255
# A tile goes this far beyond what is wanted, as a share of its size.
PADDING = 0.12
# The longest side of an object that a detector finds well, as a multiple of `Tiling.person_px`.
_SUITED_SIZES = (0.3, 2.5)
# Of objects other than people, the largest in a tile is at most this many times the smallest.
_SIZES_A_TILE = 2.5
# In a narrow strip of road, a detector finds cars that are not there. This makes tiles fewer and larger.
_FURTHER_OVERHEAD = 10


@dataclass(frozen=True)
class Tiling:
    """What a detector likes, in the pixels of its input."""

    # The smallest person in a tile, or the longest side of its smallest other object, is scaled to this size.
    person_px: float
    # What one more tile costs.
    overhead_px: float
    longest_side_px: float
    most_enlargement: float
    # All tiles of a picture shrink to fit in this many pixels.
    most_px: float

    def within(self, side_px: float) -> "Tiling":
        return replace(self, longest_side_px=min(side_px, self.longest_side_px))


@dataclass(frozen=True, eq=False)
class Tiles(Table):
    corners: Annotated[Floats, 4]
    scale: Floats

    @property
    def pixels(self) -> Floats:
        return np.asarray(sizes(self.corners).prod(axis=1) * self.scale**2)

    def suit(self, corners: Floats, tiling: Tiling) -> Bools:
        """(boxes, tiles): whether the tile shows an object of that size neither too small nor too large."""
        size = np.outer(sizes(corners).max(axis=1), self.scale) / tiling.person_px
        return np.asarray((size > _SUITED_SIZES[0]) & (size < _SUITED_SIZES[1]))

    def crops(self, picture: Picture) -> list[Picture]:
        return [
            resized(picture[top:bottom, left:right], size)
            for (left, top, right, bottom), size in zip(self.corners.astype(int), self._crop_sizes, strict=True)
        ]

    def in_picture(self, found: Sequence[Found]) -> list[Found]:
        """From the pixels of each tile's crop."""
        ratios, origins = np.tile(sizes(self.corners) / self._crop_sizes, 2), np.tile(self.corners[:, :2], 2)
        return [
            replace(each, corners=each.corners * ratio + origin)
            for each, ratio, origin in zip(found, ratios, origins, strict=True)
        ]

    @property
    def _crop_sizes(self) -> Ints:
        return np.asarray(np.maximum(sizes(self.corners) * self.scale[:, None], 1), np.int64)


def resized(picture: Picture, size: Ints) -> Picture:
    # Averaging is slow at uneven ratios, so it only halves.
    while picture.shape[1] >= 2 * size[0] and min(picture.shape[:2]) > 1:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        picture = np.asarray(
            cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        )
    return np.asarray(cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_LINEAR))


def tiles_over(wanted: Floats, person_px: Floats, tiling: Tiling) -> Tiles:
    """Each wanted box lies whole in a tile. `person_px` is how large a person is in each."""
    if not len(wanted):
        return Tiles.empty()
    scale = np.minimum(tiling.person_px / person_px, tiling.most_enlargement)
    # With these signs, the tile over several rows is their maximum.
    rows = _split(np.c_[-wanted[:, :2], wanted[:, 2:], scale], tiling)
    corners = np.c_[np.floor(-rows[:, :2]), np.ceil(rows[:, 2:4])]
    tiles = Tiles(corners, np.minimum(rows[:, 4], tiling.longest_side_px / sizes(corners).max(axis=1)))
    return _shrunk(tiles, tiling.most_px)


def further_tiles(tiles: Tiles, wanted: Floats, object_px: Floats, bounds: Floats, tiling: Tiling) -> Tiles:
    """For the wanted boxes that none of those tiles shows whole at a scale that suits them."""
    own = _further(tiles, wanted, object_px, bounds, tiling)
    if not len(own):
        return own
    # Tiles that had to shrink much can be fewer.
    if (share := np.sqrt(tiling.most_px / own.pixels.sum())) < 0.8:
        smaller = replace(tiling, most_enlargement=share * tiling.most_enlargement)
        own = _further(tiles, wanted, object_px / share, bounds, smaller)
    return _shrunk(own, tiling.most_px) if len(own) else own


def _further(tiles: Tiles, wanted: Floats, object_px: Floats, bounds: Floats, tiling: Tiling) -> Tiles:
    wanted_px, (least, most), own = sizes(wanted).max(axis=1), _SUITED_SIZES, Tiles.empty()
    needed = np.minimum(tiling.person_px / object_px, tiling.most_enlargement)
    group = np.floor(np.log(needed / tiling.most_enlargement) / -np.log(_SIZES_A_TILE))
    tiling = replace(tiling, overhead_px=_FURTHER_OVERHEAD * tiling.overhead_px)
    for rows in (np.flatnonzero(group == each) for each in np.unique(group)):
        known, size = Tiles.concatenate([tiles, own]), wanted_px[rows]
        whole = share_inside(np.clip(grown(wanted[rows], PADDING / 2 * size), 0, bounds), known.corners) > 0.999
        suited = (known.scale > least * needed[rows, None]) & (known.scale * size[:, None] < most * tiling.person_px)
        left = rows[~(whole & suited).any(axis=1) & (size > 0)]
        padded = np.clip(grown(wanted[left], PADDING * wanted_px[left]), 0, bounds)
        own = Tiles.concatenate([own, tiles_over(padded, object_px[left], tiling)])
    return own


def _shrunk(tiles: Tiles, most_px: float) -> Tiles:
    return Tiles(tiles.corners, tiles.scale * min(np.sqrt(most_px / tiles.pixels.sum()), 1))


def _split(rows: Floats, tiling: Tiling) -> Floats:
    """Halves them along x, y or the scale, wherever that costs least, for as long as it pays."""
    whole = rows.max(axis=0, keepdims=True)
    if len(rows) == 1:
        return np.asarray(whole)
    orders = np.argsort([rows[:, 2] - rows[:, 0], rows[:, 3] - rows[:, 1], rows[:, 4]], axis=1)
    before = np.maximum.accumulate(rows[orders], axis=1)[:, :-1]
    after = np.maximum.accumulate(rows[orders[:, ::-1]], axis=1)[:, -2::-1]
    costs = _cost(before, tiling) + _cost(after, tiling)
    axis, last = np.unravel_index(costs.argmin(), costs.shape)
    if costs[axis, last] >= _cost(whole, tiling)[0]:
        return np.asarray(whole)
    return np.vstack([_split(rows[part], tiling) for part in np.split(orders[axis], [last + 1])])


def _cost(rows: Floats, tiling: Tiling) -> Floats:
    width, height = ((rows[..., axis] + rows[..., axis + 2]) * rows[..., 4] for axis in (0, 1))
    too_long = np.maximum(np.maximum(width, height) / tiling.longest_side_px, 1)
    return np.asarray(tiling.overhead_px + width * height * too_long**2)
