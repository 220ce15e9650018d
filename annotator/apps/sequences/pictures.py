"""Pictures as the browser gets them.

They are always decoded and encoded again: the browser then shows the very pixels that the detector and the exports
get, whatever the file's orientation or colour tags, and none of the file's metadata leaves the server.
"""

import io
import json
import os
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from PIL import Image

from annotator.apps.sequences import vp9
from annotator.apps.sequences.chunks import JPEG_QUALITY, PREVIEW_WIDTH, Chunks, chunk_cache, set_wanted
from annotator.apps.sequences.models import Sequence
from annotator.formats.footage import Playback
from annotator.formats.recordings import Recording
from annotator.formats.scene import NO_PICTURE
from calibration.arrays import Picture
from calibration.camera import AnyCamera
from calibration.errors import InputError

_JPEG_KEPT_S = 3600
_HEADER_BYTES = 2**17
_DECODERS = ThreadPoolExecutor(os.cpu_count())


def encode(picture: Picture, quality: int = 90) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    return cv2.imencode(".jpg", cv2.cvtColor(np.ascontiguousarray(picture), cv2.COLOR_RGB2BGR), options)[1].tobytes()


def jpeg(footage: Playback[AnyCamera], camera: int, frame: int, max_width: int | None = None) -> bytes | None:
    picture = footage.read(camera, frame, max_width)
    return None if picture is None else encode(picture)


def _shrunk_jpeg(recording: Recording, row: int) -> bytes | None:
    """The small copy of a large, plain, whole JPEG, in 40 % less time than the general way; None for anything else."""
    if recording.video_timestamps or recording.size[0] < 2 * PREVIEW_WIDTH:
        return None
    path = recording.file_of(row)
    data = path.read_bytes() if path.suffix.lower() in (".jpg", ".jpeg") and path.is_file() else b""
    # OpenCV fills in what is cut off, and the general way has the last word on orientation.
    if not data.endswith(b"\xff\xd9") or b"Exif\0\0" in data[:_HEADER_BYTES]:
        return None
    mode = cv2.IMREAD_REDUCED_COLOR_4 if recording.size[0] >= 4 * PREVIEW_WIDTH else cv2.IMREAD_REDUCED_COLOR_2
    reduced = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
    if reduced is None:
        return None
    small = cv2.resize(reduced, recording.size_within(PREVIEW_WIDTH))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _small_copy(sequence: Sequence, footage: Playback[AnyCamera], camera: int, frame: int) -> Picture | bytes | None:
    """The picture from its chunk. Until it has one, a JPEG that is made of that picture alone."""
    reel, row = footage.reels[camera], int(footage.rows_at(camera, np.array([frame]))[0])
    if not reel or row == NO_PICTURE:
        return None
    chunks = Chunks(sequence, camera, reel.recording)
    if packets := chunks.packets(row):
        return vp9.decode(*packets)
    content: bytes | None = chunk_cache().get(key := chunks.prefix + chunks.name_of(row), retry=True)
    if content is None:
        content = _shrunk_jpeg(reel.recording, row) or encode(reel.read(row, PREVIEW_WIDTH), JPEG_QUALITY)
        chunk_cache().set(key, content, expire=_JPEG_KEPT_S, retry=True)
    return content


def previews(
    sequence: Sequence, footage: Playback[AnyCamera], cameras: list[int], frame: int
) -> tuple[dict[int, bytes], dict[int, InputError]]:
    """By camera: the frame's JPEGs, and why others cannot be read. A camera that has no picture is in neither."""
    found, unreadable, without_chunk = {}, {}, set()

    def preview(camera: int) -> bytes | None:
        copy = _small_copy(sequence, footage, camera, frame)
        if isinstance(copy, bytes):
            without_chunk.add(camera)
        return encode(copy, JPEG_QUALITY) if isinstance(copy, np.ndarray) else copy

    for camera, work in [(each, _DECODERS.submit(preview, each)) for each in cameras]:
        try:
            if content := work.result():
                found[camera] = content
        except InputError as error:
            unreadable[camera] = error
    if without_chunk.intersection(slow_cameras(footage)):
        set_wanted(str(sequence.key), frame)
    return found, unreadable


def packets(sequence: Sequence, footage: Playback[AnyCamera], cameras: list[int], frames: list[int]) -> bytes:
    """What the chunks hold of those pictures, laid out as docs/reference/api.md says. It decodes nothing."""
    places: dict[bytes, int] = {}

    def entry(chunks: Chunks | None, row: int) -> list[int] | None:
        if chunks is None or row == NO_PICTURE:
            return None
        return [places.setdefault(packet, len(places)) for packet in chunks.packets(row) or ()]

    entries = []
    for camera in cameras:
        chunks = Chunks(sequence, camera, recording) if (recording := footage.recordings[camera]) else None
        entries.append([entry(chunks, row) for row in footage.rows_at(camera, np.array(frames)).tolist()])
    header = json.dumps({"sizes": list(map(len, places)), "pictures": entries}, separators=(",", ":"))
    return b"".join([header.encode(), b"\n", *places])


def cheap_picture(sequence: Sequence, footage: Playback[AnyCamera], camera: int, frame: int) -> Picture | None:
    """The whole picture from a folder; from a video the small copy, since crops are asked for all over it."""
    recording = footage.recordings[camera]
    if not (recording and recording.video_timestamps):
        return footage.read(camera, frame)
    copy = _small_copy(sequence, footage, camera, frame)
    return np.array(Image.open(io.BytesIO(copy))) if isinstance(copy, bytes) else copy


def slow_cameras(footage: Playback[AnyCamera]) -> list[int]:
    return [
        camera
        for camera, each in enumerate(footage.recordings)
        if each and (each.video_timestamps or each.size[0] > PREVIEW_WIDTH)
    ]
