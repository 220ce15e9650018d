"""The map of what the cameras see (thesis fig. 3.2). It knows nothing of walls, and nothing of the labels."""

import threading
from dataclasses import dataclass

import cv2
import numpy as np
from cachetools import LRUCache, cached

from annotator.apps.releases.frozen.snapshot import FrozenSequence
from annotator.data.classes import PERSON_SIZE
from calibration.arrays import Bools, Floats
from calibration.camera import Camera
from calibration.region import Region

_CELLS = 320
# A smaller person can be neither found nor labelled, so this is where a view ends.
LEAST_HEIGHT_PX = 20
_FARTHEST_M = 40.0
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
    low, high = _bounds(cameras, region)
    cell = (high - low).max() / _CELLS
    x, y = (np.arange(start + cell / 2, max(stop, start + cell), cell) for start, stop in zip(low, high, strict=True))
    feet = sequence.ground.under(np.stack(np.meshgrid(x, y), axis=-1))
    seen = [_sees(camera, feet) for camera in cameras]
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


def _bounds(cameras: list[Camera], region: Region | None) -> tuple[Floats, Floats]:
    """The cameras, with the region or else the ground that they look at."""
    points = [camera.centre[:2] for camera in cameras] + list(np.array(region.corners) if region else [])
    for camera in () if region else cameras:
        pixels = np.stack(np.meshgrid(np.linspace(0, camera.width, 9), np.linspace(0, camera.height, 17)), axis=-1)
        ground, hits = camera.cast_to_ground(pixels.reshape(-1, 2))
        points += list(ground[hits & (np.linalg.norm(ground - camera.centre, axis=1) < _FARTHEST_M), :2])
    margin = 1 + 0.08 * np.ptp(points, axis=0).max()
    return np.min(points, axis=0) - margin, np.max(points, axis=0) + margin


def _sees(camera: Camera, feet: Floats) -> Bools:
    """Where the waist of someone standing there is in the picture."""
    waist = feet + np.array([0, 0, PERSON_SIZE[2] / 2])
    near = np.linalg.norm(waist - camera.centre, axis=-1) * LEAST_HEIGHT_PX <= camera.K[1, 1] * PERSON_SIZE[2]
    return np.asarray(near & camera.sees(waist))


def _hull(mask: Bools) -> Bools:
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillConvexPoly(filled, cv2.convexHull(np.argwhere(mask)[:, ::-1].astype(np.int32)), (1,))
    return filled > 0
