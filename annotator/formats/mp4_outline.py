"""An MP4's timing without its pictures.

FFmpeg tells a frame's display time only by reading the frame, and an hour from an action camera is tens of gigabytes.
So it is given the file's header alone, changed to say that every frame is the one byte at the start. It then works out
the same times, edit lists and reordering included, from memory.
"""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_MAX_HEADER_BYTES = 2**29
_PARENTS = {b"moov", b"trak", b"mdia", b"minf", b"stbl"}


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The kind of each box between two positions, and where its content starts and ends."""
    while start + 16 <= end:
        file.seek(start)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
        head, size = (16, long_size) if size == 1 else (8, size or end - start)
        if size < head or start + size > end:
            return
        yield kind, start + head, start + size
        start += size


def _empty(header: io.BytesIO, start: int, end: int, depth: int = 0) -> None:
    for kind, first, last in list(_boxes(header, start, end)):
        if kind in _PARENTS and depth < len(_PARENTS):
            _empty(header, first, last, depth + 1)
        elif kind == b"stsz":
            header.seek(first + 4)
            header.write(struct.pack(">I", 1))
        elif kind in (b"stco", b"co64"):
            header.seek(first + 8)
            header.write(bytes(max(last - first - 8, 0)))


def outline(path: Path) -> io.BytesIO | None:
    """None where the header does not list the frames, as in a fragmented file."""
    with path.open("rb") as file:
        start, end = next(((a, b) for kind, a, b in _boxes(file, 0, path.stat().st_size) if kind == b"moov"), (0, 0))
        if not 0 < end - start <= _MAX_HEADER_BYTES or any(kind == b"mvex" for kind, *_ in _boxes(file, start, end)):
            return None
        file.seek(start)
        header = io.BytesIO(struct.pack(">I4s", end - start + 8, b"moov") + file.read(end - start))
    _empty(header, 0, end - start + 8)
    header.seek(0)
    return header
