"""Packing crops side by side into pictures of a size that a detector was trained on."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from annotator.vision.detection.boxes import Found, share_inside
from annotator.vision.detection.tiles import BLANK
from calibration.arrays import Ints, Picture

_GAP_PX = 16
_STRIDE_PX = 32
_BATCH = 8


def find_in_mosaics(
    crops: Sequence[Picture],
    find: Callable[[list[Picture]], list[Found]],
    least: tuple[int, int],
    most: tuple[int, int],
    *,
    same_size: bool,
) -> list[Found]:
    """`find` gets batches of mosaics between those widths and heights. Without `same_size`, it gets one at a time."""
    if not crops:
        return []
    sizes = np.array([crop.shape[1::-1] for crop in crops])
    mosaic_of, origins = _packed(sizes, most)
    corners, mosaics = np.c_[origins, origins + sizes], []
    for members in (np.flatnonzero(mosaic_of == number) for number in np.unique(mosaic_of)):
        extent = corners[slice(None) if same_size else members, 2:].max(axis=0)
        width, height = np.clip(-(-extent // _STRIDE_PX) * _STRIDE_PX, least, most)
        mosaics.append(np.full((height, width, 3), BLANK, np.uint8))
        for index, (left, top, right, bottom) in zip(members.tolist(), corners[members], strict=True):
            mosaics[-1][top:bottom, left:right] = crops[index]
    batch = _BATCH if same_size else 1
    found, own = [each for start in range(0, len(mosaics), batch) for each in find(mosaics[start : start + batch])], []
    for number, crop in zip(mosaic_of, corners.astype(float), strict=True):
        boxes = found[number][share_inside(found[number].corners, crop[None])[:, 0] > 0.7]
        inside = np.clip(boxes.corners, np.tile(crop[:2], 2), np.tile(crop[2:], 2))
        own.append(replace(boxes, corners=inside - np.tile(crop[:2], 2)))
    return own


def _packed(sizes: Ints, most: tuple[int, int]) -> tuple[Ints, Ints]:
    """Each crop's mosaic and top left corner. The tallest go first, each where its mosaic grows least."""
    mosaic_of, placed = np.full(len(sizes), -1), np.zeros((len(sizes), 4), np.int64)
    for crop in np.argsort(-sizes[:, 1], kind="stable"):
        best = (np.inf, mosaic_of.max() + 1, np.r_[0, 0, sizes[crop]])
        for number in range(mosaic_of.max() + 1):
            others = placed[mosaic_of == number]
            origins = np.r_[others[:, [2, 1]] + [_GAP_PX, 0], others[:, [0, 3]] + [0, _GAP_PX]]
            tried = np.c_[origins, origins + sizes[crop]]
            apart = (tried[:, None, :2] >= others[:, 2:] + _GAP_PX) | (tried[:, None, 2:] + _GAP_PX <= others[:, :2])
            tried = tried[apart.any(axis=2).all(axis=1) & (tried[:, 2:] <= most).all(axis=1)]
            extent = others[:, 2:].max(axis=0)
            growth = np.maximum(tried[:, 2:], extent).prod(axis=1) - extent.prod()
            if len(tried) and growth.min() < best[0]:
                best = (growth.min(), number, tried[growth.argmin()])
        mosaic_of[crop], placed[crop] = best[1:]
    return mosaic_of, placed[:, :2]
