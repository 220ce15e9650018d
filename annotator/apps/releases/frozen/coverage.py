"""The map of what the cameras see (thesis fig. 3.2). It knows nothing of walls, and nothing of the labels."""

import threading
from dataclasses import dataclass

import cv2
import numpy as np
from cachetools import LRUCache, cached

from annotator.apps.releases.frozen.snapshot import FrozenSequence
from annotator.vision.fields_of_view import bounds_around, person_heights_px
from calibration.arrays import Bools

_CELLS = 320
# Outlines, to be filled by the even-odd rule.
Shape = list[list[list[float]]]


@dataclass(frozen=True)
class Field:
    name: str
    position: list[float]
    shape: Shape


@dataclass(frozen=True)
class Coverage:
    # x0, y0, x1, y1 in metres.
    bounds: list[float]
    region: Shape
    cameras: list[Field]
    # What at least one camera sees, at least two, and so on.
    levels: list[Shape]
    # Of the region or, without one, of all that lies between the views.
    area_m2: float
    # Of that area: what no camera sees, exactly one, and so on.
    shares: list[float]
    mean_cameras: float


# Every archive's card has it, and it takes longer than writing a short release.
@cached(LRUCache(64), key=lambda sequence: sequence.site, lock=threading.Lock())
def coverage_of(sequence: FrozenSequence) -> Coverage:
    cameras, region = sequence.cameras, sequence.region
    low, high = bounds_around(cameras, region)
    cell = (high - low).max() / _CELLS
    x, y = (np.arange(start + cell / 2, max(stop, start + cell), cell) for start, stop in zip(low, high, strict=True))
    feet = sequence.ground.under(np.stack(np.meshgrid(x, y), axis=-1))
    seen = [person_heights_px(camera, feet) > 0 for camera in cameras]
    depth = np.sum(seen, axis=0)
    area = region.contains(feet) if region else _hull(depth > 0)
    counts = np.bincount(depth[area], minlength=2) / max(area.sum(), 1)

    def shape(mask: Bools) -> Shape:
        contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        rings = [cv2.approxPolyDP(contour, 1, True)[:, 0] for contour in contours]
        return [(low + (ring + 0.5) * cell).round(2).tolist() for ring in rings if len(ring) > 2]

    return Coverage(
        bounds=np.r_[low, high].round(2).tolist(),
        region=[[list(corner) for corner in region.corners]] if region else [],
        cameras=[
            Field(camera.name, (camera.centre[:2].round(2) + 0.0).tolist(), shape(mask))
            for camera, mask in zip(cameras, seen, strict=True)
        ],
        levels=[shape(depth >= level) for level in range(1, depth.max() + 1)],
        area_m2=round(float(area.sum() * cell**2), 1),
        shares=counts.round(4).tolist(),
        mean_cameras=round(float(counts @ np.arange(len(counts))), 2),
    )


def _hull(mask: Bools) -> Bools:
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillConvexPoly(filled, cv2.convexHull(np.argwhere(mask)[:, ::-1].astype(np.int32)), (1,))
    return filled > 0
