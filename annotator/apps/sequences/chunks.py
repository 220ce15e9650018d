"""The small copies on disk. A chunk holds those of one camera's pictures that about 32 consecutive frames show."""

import pickle
from functools import cache
from pathlib import PurePath

import cv2
import numpy as np
from diskcache import Cache
from django.conf import settings

from annotator.apps.sequences import vp9
from annotator.apps.sequences.models import Sequence
from annotator.formats.footage import Reel
from annotator.formats.recordings import Recording
from calibration.arrays import Ints, Picture
from calibration.errors import InputError

PREVIEW_WIDTH, JPEG_QUALITY = 640, 80
CHUNK_FRAMES = 32
# What a chunk aims at. A crowd is then a little softer than a quiet scene.
_SHARE_OF_JPEGS = 0.18
_WANTED = "wanted"

# Packets by the name of their picture. The first is the key frame.
Chunk = dict[str, bytes]


@cache
def chunk_cache() -> Cache:
    """Shared by the server and the workers. Past its limit the oldest copies go."""
    return Cache(settings.HOME / "chunks", size_limit=int(settings.PREVIEW_GB * 2**30), sqlite_synchronous=0)


class Chunks:
    """One camera's. They go by its own pictures, so a new clock offset keeps them."""

    def __init__(self, sequence: Sequence, camera: int, recording: Recording) -> None:
        self.prefix, self._recording = f"{sequence.key}/{camera}/", recording
        self.span = CHUNK_FRAMES * sequence.stride
        self._read: dict[int, Chunk] = {}

    def name_of(self, row: int) -> str:
        """Each replacement lies in a folder of its own, so its pictures have other names than those it replaces."""
        return f"{PurePath(self._recording.name_of(row)).parent.name}/{row}"

    def packets(self, row: int) -> tuple[bytes, bytes] | None:
        """The key frame and the picture's own packet, if it has a copy."""
        if (index := row // self.span) not in self._read:
            self._read[index] = self._stored(index)
        chunk = self._read[index]
        packet = chunk.get(self.name_of(row))
        return (next(iter(chunk.values())), packet) if packet else None

    def make(self, reel: Reel, rows: Ints) -> tuple[int, list[int]]:
        """The chunk of those rows, unless it is there. Returns the bytes written, and the rows that cannot be read."""
        index, pictures, unreadable = int(rows[0]) // self.span, [], []
        if self._stored(index).keys() >= set(map(self.name_of, rows.tolist())):
            return 0, []
        for row in rows.tolist():
            try:
                pictures.append((self.name_of(row), reel.read(row, PREVIEW_WIDTH)))
            except InputError:
                unreadable.append(row)
        if not pictures:
            return 0, unreadable
        # The middle one differs least from the others.
        pictures.insert(0, pictures.pop(len(pictures) // 2))
        names, small = zip(*pictures, strict=True)
        packets = list(vp9.encode(small, self._quantiser_for(small)))
        chunk_cache().set(f"{self.prefix}{index}", dict(zip(names, packets, strict=True)), retry=True)
        return sum(map(len, packets)), unreadable

    def by_chunk(self, rows: Ints) -> dict[int, Ints]:
        """Those rising rows, by the index of their chunk."""
        indexes, starts = np.unique(rows // self.span, return_index=True)
        return dict(zip(indexes.tolist(), np.split(rows, starts[1:]), strict=False))

    def _quantiser_for(self, pictures: tuple[Picture, ...]) -> int:
        """A narrow recording keeps its quality, since the pages have no sharper picture of it."""
        if self._recording.size[0] <= PREVIEW_WIDTH:
            return vp9.FINEST
        jpeg = cv2.imencode(".jpg", pictures[0], [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
        return vp9.quantiser_for(pictures, CHUNK_FRAMES, CHUNK_FRAMES * len(jpeg) * _SHARE_OF_JPEGS)

    def _stored(self, index: int) -> Chunk:
        try:
            return chunk_cache().get(f"{self.prefix}{index}", retry=True) or {}
        except (pickle.UnpicklingError, EOFError):
            # The cache does not wait for the disk, so a power failure can cut a file off.
            return {}


def wanted_frames() -> dict[str, int]:
    """By the sequence's key: the last frame that someone had to wait for, because it has no copy."""
    return dict(chunk_cache().get(_WANTED, {}, retry=True))


def set_wanted(key: str, frame: int | None) -> None:
    with chunk_cache().transact(retry=True):
        frames = wanted_frames() | {key: frame}
        chunk_cache().set(_WANTED, {each: frame for each, frame in frames.items() if frame is not None})
