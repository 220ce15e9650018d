"""Pictures as the browser gets them.

They are always decoded and encoded again: the browser then shows the very pixels that the detector and the exports
get, whatever the file's orientation or colour tags, and none of the file's metadata leaves the server.
"""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
from diskcache import Cache
from django.conf import settings
from PIL import Image

from annotator.apps.sequences.models import Sequence
from annotator.formats.footage import Playback
from annotator.formats.scene import NO_PICTURE
from calibration.arrays import Picture
from calibration.camera import AnyCamera
from calibration.errors import InputError

PREVIEW_WIDTH = 640
_PREVIEW_QUALITY = 80
_HEADER_BYTES = 2**17
_DECODERS = ThreadPoolExecutor(os.cpu_count())


def encode(picture: Picture, quality: int = 90) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    return cv2.imencode(".jpg", cv2.cvtColor(np.ascontiguousarray(picture), cv2.COLOR_RGB2BGR), options)[1].tobytes()


def jpeg(
    footage: Playback[AnyCamera], camera: int, frame: int, max_width: int | None = None, quality: int = 90
) -> bytes | None:
    picture = footage.read(camera, frame, max_width)
    return None if picture is None else encode(picture, quality)


@cache
def preview_cache() -> Cache:
    """Shared by the server and the workers. Past its limit the oldest copies go, and are made again when asked for."""
    return Cache(settings.HOME / "previews", size_limit=int(settings.PREVIEW_GB * 2**30), sqlite_synchronous=0)


def _shrunk_jpeg(footage: Playback[AnyCamera], camera: int, number: int) -> bytes | None:
    """The small copy of a large, plain, whole JPEG, in 40 % less time than the general way; None for anything else."""
    recording = footage.recordings[camera]
    if not recording or recording.video_timestamps or number == NO_PICTURE or recording.size[0] < 2 * PREVIEW_WIDTH:
        return None
    path = recording.file_of(int(np.searchsorted(recording.numbers, number)))
    data = path.read_bytes() if path.suffix.lower() in (".jpg", ".jpeg") and path.is_file() else b""
    # OpenCV fills in what is cut off, and the general way has the last word on orientation.
    if not data.endswith(b"\xff\xd9") or b"Exif\0\0" in data[:_HEADER_BYTES]:
        return None
    width, height = recording.size
    mode = cv2.IMREAD_REDUCED_COLOR_4 if width >= 4 * PREVIEW_WIDTH else cv2.IMREAD_REDUCED_COLOR_2
    reduced = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
    if reduced is None:
        return None
    small = cv2.resize(reduced, (PREVIEW_WIDTH, max(1, round(height * PREVIEW_WIDTH / width))))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _PREVIEW_QUALITY])[1].tobytes()


def preview(sequence: Sequence, footage: Playback[AnyCamera], camera: int, frame: int) -> bytes | None:
    # By the camera's own picture, so that a new clock offset keeps every copy.
    number = int(footage.pictures_at(camera, np.array([frame]))[0])
    key = f"{sequence.key}/{camera}/{number}"
    if (recording := footage.recordings[camera]) and number != NO_PICTURE:
        # Each replacement lies in a folder of its own.
        folder = recording.file_of(int(np.searchsorted(recording.numbers, number))).parent
        key += f"/{folder.name}" if folder != recording.path else ""
    content: bytes | None = preview_cache().get(key, retry=True)
    if content is None:
        content = _shrunk_jpeg(footage, camera, number) or jpeg(footage, camera, frame, PREVIEW_WIDTH, _PREVIEW_QUALITY)
        if content:
            preview_cache().set(key, content, retry=True)
    return content


def previews(
    sequence: Sequence, footage: Playback[AnyCamera], cameras: list[int], frame: int
) -> tuple[dict[int, bytes], dict[int, InputError]]:
    """By camera: the pictures of the frame, and why others cannot be read. A camera that has none is in neither."""
    found, unreadable = {}, {}
    for camera, work in [(each, _DECODERS.submit(preview, sequence, footage, each, frame)) for each in cameras]:
        try:
            if content := work.result():
                found[camera] = content
        except InputError as error:
            unreadable[camera] = error
    return found, unreadable


def cheap_picture(sequence: Sequence, footage: Playback[AnyCamera], camera: int, frame: int) -> Picture | None:
    """The whole picture from a folder; from a video the small copy, since crops are asked for all over it."""
    recording = footage.recordings[camera]
    if not (recording and recording.video_timestamps):
        return footage.read(camera, frame)
    content = preview(sequence, footage, camera, frame)
    return np.array(Image.open(io.BytesIO(content))) if content else None


def slow_cameras(footage: Playback[AnyCamera]) -> list[int]:
    return [
        camera
        for camera, each in enumerate(footage.recordings)
        if each and (each.video_timestamps or each.size[0] > PREVIEW_WIDTH)
    ]
