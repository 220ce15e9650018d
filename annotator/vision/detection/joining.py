"""Joining the boxes of overlapping tiles."""

import numpy as np

from annotator.vision.detection.boxes import Found, areas, iou, share_inside, sizes
from annotator.vision.detection.tiles import Tiles
from calibration.arrays import Bools, Floats

_SAME_OBJECT_IOU = 0.6


def one_box_each(
    tiles: Tiles, found: list[Found], kept: Found, bounds: Floats, inexact: list[Bools] | None = None
) -> Found:
    """Of the boxes from overlapping tiles and those that were kept, whatever their labels.

    Whole boxes go first, then those that are `inexact` since their tile's scale did not suit them, and then the
    largest parts.
    """
    everything = Found.concatenate([*found, kept])
    source = np.repeat(np.arange(len(found) + 1), [*map(len, found), len(kept)])
    cut, rough = np.zeros((2, len(everything)), bool)
    for index, (each, tile) in enumerate(zip(found, tiles.corners, strict=True)):
        cut[source == index], rough[source == index] = is_cut(each, tile, bounds), inexact[index] if inexact else False
    overlap, elsewhere = iou(everything.corners, everything.corners), source[:, None] != source
    part = cut[:, None] & (share_inside(everything.corners, everything.corners) > 0.7)
    repeats = (overlap > _SAME_OBJECT_IOU) | (elsewhere & (part | (overlap > np.where(rough[:, None], 0.35, 0.5))))
    taken = np.zeros(len(everything), bool)
    for row in np.lexsort((-np.where(cut, areas(everything.corners), everything.score), rough & ~cut, cut)):
        taken[row] = not (repeats[row] & taken).any()
    return everything[taken]


def is_cut(found: Found, tile: Floats, bounds: Floats) -> Bools:
    """Which boxes end at an edge of their tile that is not the picture's."""
    near = np.abs(found.corners - tile) < 0.02 * sizes(found.corners).max(axis=1, keepdims=True)
    return np.asarray((near & (tile != [0, 0, *bounds[:2]])).any(axis=1))
