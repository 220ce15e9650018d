"""The ground from above, pieced together from the views."""

import hashlib
from collections.abc import Iterable

import cv2
import numpy as np
from filelock import FileLock
from PIL import Image

from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration, footage_of
from annotator.data.files import whole_file
from annotator.formats.footage import Footage
from annotator.formats.scene import NO_PICTURE
from calibration.arrays import Floats, Picture
from calibration.camera import Camera, ground_of
from calibration.errors import InputError
from calibration.region import Region

_LONG_SIDE_PX = 1000
_SOURCE_WIDTH_PX = 960
_SAMPLES = 7
_FARTHEST_M = 30.0


def ground_bounds(sequence: Sequence) -> Region:
    return ground_around(footage_of(sequence).cameras, sequence.region)


def ground_around(cameras: Iterable[Camera], region: Region | None) -> Region:
    """The region with a margin or, without one, the cameras and the ground that they look at."""
    if region:
        margin = 0.1 * max(region.x1 - region.x0, region.y1 - region.y0)
        return Region(region.x0 - margin, region.y0 - margin, region.x1 + margin, region.y1 + margin)
    points = []
    for camera in cameras:
        ground, hits = camera.cast_to_ground([[camera.width * u, camera.height * 0.5] for u in (0.1, 0.5, 0.9)])
        points += [camera.centre, *ground[hits & (np.linalg.norm(ground - camera.centre, axis=1) < _FARTHEST_M)]]
    return Region(*(np.min(points, axis=0)[:2] - 3).tolist(), *(np.max(points, axis=0)[:2] + 3).tolist())


def ground_picture(sequence: Sequence) -> bytes:
    """A WebP over `ground_bounds`, with x to the right and y up, clear where no camera sees."""
    bounds = ground_bounds(sequence)
    place = hashlib.sha256(repr(bounds.bounds).encode()).hexdigest()[:12]
    path = sequence.folder / f"ground-{current_calibration(sequence).version}-{place}.webp"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with whole_file(path) as draft:
                Image.fromarray(_mosaic(footage_of(sequence), bounds)).save(draft, "WEBP")
    return path.read_bytes()


def _mosaic(footage: Footage, bounds: Region) -> Picture:
    extent = np.array([bounds.x1 - bounds.x0, bounds.y1 - bounds.y0])
    columns, rows = np.maximum(extent / extent.max() * _LONG_SIDE_PX, 1).astype(int)
    x = bounds.x0 + (np.arange(columns) + 0.5) / columns * extent[0]
    y = bounds.y1 - (np.arange(rows) + 0.5) / rows * extent[1]
    points = ground_of(footage.cameras).under(np.stack(np.broadcast_arrays(x, y[:, None]), axis=-1))
    colour, total = np.zeros((rows, columns, 3)), np.zeros((rows, columns))
    for index, full in enumerate(footage.cameras):
        if (empty := _without_people(footage, index)) is not None:
            camera = full.resized(empty.shape[1], empty.shape[0])
            pixels, exists = camera.project(points)
            seen = exists & camera.in_picture(pixels)
            pixels = np.where(seen[..., None], pixels, 0)
            weight = seen * _sharpness(camera, points, pixels)
            warped = cv2.remap(
                empty, pixels.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            colour, total = colour + weight[..., None] * warped, total + weight
    return np.dstack([colour / np.maximum(total, 1e-300)[..., None], 255 * (total > 0)]).astype(np.uint8)


def _sharpness(camera: Camera, points: Floats, pixels: Floats) -> Floats:
    """Pixels to a square metre, raised so that the best view all but wins, and faded towards the picture's edge."""
    density = (
        camera.K[0, 0] ** 2
        * np.abs(camera.centre[2] - points[..., 2])
        / (np.linalg.norm(points - camera.centre, axis=-1) ** 3 + 1e-9)
    )
    from_edge = np.minimum(pixels + 1, [camera.width, camera.height] - pixels).min(axis=-1) / (0.1 * camera.height)
    return np.asarray((density * from_edge.clip(0, 1)) ** 2)


def _without_people(footage: Footage, camera: int) -> Picture | None:
    """The median of a few pictures spread over the sequence."""
    frames = footage.instants.frame[footage.pictures_at(camera, footage.instants.frame) != NO_PICTURE]
    if footage.recordings[camera] is None or not len(frames):
        return None
    chosen = np.unique(frames[np.linspace(0, len(frames) - 1, _SAMPLES).astype(int)])
    pictures, failure = [], None
    for frame in chosen:
        try:
            if (picture := footage.read(camera, frame, _SOURCE_WIDTH_PX)) is not None:
                pictures.append(picture)
        except InputError as error:
            failure = error
    # With none at all the disk may only be away, and a ground without this camera would be kept for good.
    if failure and not pictures:
        raise failure
    return np.asarray(np.sort(pictures, axis=0, kind="stable")[len(pictures) // 2])
