"""A video of one part of a release: its views side by side, with the cuboids drawn."""

import colorsys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from annotator.apps.releases.frozen.pictures import Pictures
from annotator.apps.releases.frozen.snapshot import FrozenPart
from annotator.data.tables import Tracks
from annotator.vision.progress import Progress, reporting
from calibration.arrays import Floats, Picture
from calibration.camera import Camera
from calibration.cuboid import EDGES

_WIDTH, _RATE, _BACKGROUND = 1920, 30, 20
# The longest that a frame stays up, where the release skips some.
_LONGEST_S = 1.0
_SUBPIXEL_BITS = 4
_GOLDEN_ANGLE = 137.508


def tile_width(cameras: list[Camera]) -> int:
    """Even, as H.264 needs."""
    return min(_WIDTH // _columns(cameras), max(480, *(camera.width for camera in cameras))) // 2 * 2


def _columns(cameras: list[Camera]) -> int:
    return int(np.ceil(np.sqrt(len(cameras))))


def write_preview(path: Path, part: FrozenPart, pictures: Pictures | None, progress: Progress) -> None:
    """It plays in real time, at up to 30 frames a second. Without pictures, the views are empty but for the region."""
    with av.open(str(path), "w", "mp4", options={"movflags": "faststart", "fflags": "bitexact"}) as video:
        # With several threads, the bytes would depend on the machine.
        options = {"preset": "veryfast", "crf": "23", "threads": "1"}
        stream = video.add_stream("libx264", rate=_RATE, options=options, time_base=Fraction(1, _RATE))
        for tick, mosaic in _mosaics(part, pictures, progress):
            if not tick:
                stream.height, stream.width = mosaic.shape[:2]
            frame = av.VideoFrame.from_ndarray(mosaic, "rgb24")
            frame.pts = tick
            video.mux(stream.encode(frame))
        video.mux(stream.encode(None))


def _mosaics(part: FrozenPart, pictures: Pictures | None, progress: Progress) -> Iterator[tuple[int, Picture]]:
    full, region = part.sequence.cameras, part.sequence.region
    width, columns = tile_width(full), _columns(full)
    height = max(min(round(width * camera.height / camera.width / 2) * 2, width) for camera in full) or 2
    scales = [min(width / camera.width, height / camera.height) for camera in full]
    cameras = [
        camera.resized(max(round(camera.width * scale), 1), max(round(camera.height * scale), 1))
        for camera, scale in zip(full, scales, strict=True)
    ]
    corners = part.sequence.ground.under(np.array(region.corners if region else np.empty((0, 2)), float))
    steps = np.minimum(np.diff(part.instants.time, prepend=part.instants.time[0]), _LONGEST_S)
    ticks, shown = np.unique(np.rint(np.cumsum(steps) * _RATE).astype(int), return_index=True)
    for tick, row in zip(reporting(progress, "Drawing the video", ticks.tolist()), shown.tolist(), strict=True):
        frame, people = int(part.instants.frame[row]), part.sequence.rows(part.instants[row : row + 1]).tracks
        mosaic = np.full((height * -(-len(cameras) // columns), width * columns, 3), _BACKGROUND, np.uint8)
        for index, camera in enumerate(cameras):
            view = np.full((camera.height, camera.width, 3), _BACKGROUND + 8, np.uint8)
            if pictures and (picture := pictures(index, frame)) is not None:
                view[:] = cv2.resize(picture, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
            _draw_edges(view, *camera.project_edges(corners, np.roll(corners, 1, axis=0), 100), (150, 160, 175))
            _draw_people(view, camera, people)
            _write(view, f"{camera.name}  {frame}", (6, 16), (255, 255, 255))
            top, left = index // columns * height, index % columns * width
            mosaic[top : top + camera.height, left : left + camera.width] = view
        yield tick, mosaic


def colour_of(number: int) -> tuple[int, ...]:
    """The hue that the editor gives them."""
    return tuple(round(255 * each) for each in colorsys.hls_to_rgb((number * _GOLDEN_ANGLE + 50) % 360 / 360, 0.6, 1))


def _draw_people(view: Picture, camera: Camera, people: Tracks) -> None:
    corners, (boxes, visible) = people.cuboids.corners_in_world, people.cuboids.boxes_in(camera)
    pixels, exists = camera.project_edges(corners[:, EDGES[:, 0]], corners[:, EDGES[:, 1]], 5)
    for row in np.flatnonzero(visible).tolist():
        number = int(people.id[row])
        _draw_edges(view, pixels[row], exists[row], colour_of(number))
        _write(view, str(number), (int(max(boxes[row, 0], 0)), int(max(boxes[row, 1] - 3, 10))), colour_of(number))


def _draw_edges(view: Picture, pixels: Floats, exists: np.ndarray, colour: tuple[int, ...]) -> None:
    drawn = exists & (np.abs(pixels) < 1e5).all(axis=-1)
    pieces = np.stack([pixels[:, :-1], pixels[:, 1:]], axis=2)[drawn[:, :-1] & drawn[:, 1:]]
    lines = list(np.rint(pieces * 2**_SUBPIXEL_BITS).astype(np.int32))
    cv2.polylines(view, lines, False, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)


def _write(view: Picture, text: str, place: tuple[int, int], colour: tuple[int, ...]) -> None:
    for shift, ink in ((1, (0, 0, 0)), (0, colour)):
        cv2.putText(
            view, text, (place[0] + shift, place[1] + shift), cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, 1, cv2.LINE_AA
        )
