"""Receiving a file piece by piece, since a request is small, so that an upload goes on where it stopped.

A piece is the body of a PUT with an `offset`. The answer's `Upload-Offset` says how many bytes the server has, which
is where the next piece starts. So a client may send any piece again, and learns from the first what is missing.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.formats.archives import check_room, inner_path
from calibration.errors import InputError

OFFSET = "Upload-Offset"
_ABANDONED_S = 24 * 3600
_MEANING = "How many of the file's bytes the server has. The next piece starts there."

# Describes a view's PUT in the schema.
takes_pieces = extend_schema(
    parameters=[OpenApiParameter(OFFSET, int, OpenApiParameter.HEADER, description=_MEANING, response=True)],
    request={"application/octet-stream": OpenApiTypes.BINARY},
)


def acknowledged(received: int) -> Response:
    return Response(status=204, headers={OFFSET: str(received)})


def piece_of(request: Request) -> bytes:
    return request.stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE) if request.stream else b""


def most_bytes() -> int:
    return int(settings.UPLOAD_GB * 2**30)


def check_piece(name: str, size: int, offset: int, piece: bytes) -> None:
    if offset + len(piece) > size:
        raise InputError(f"{name} is longer than the {size:,} bytes that were announced")


def append(path: Path, offset: int, piece: bytes) -> int:
    """Returns how many bytes are here. A piece that does not start there is ignored."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    # Not opened for appending: two requests with the same piece then write it to the same place.
    with path.open("r+b") as file:
        if file.seek(0, os.SEEK_END) == offset:
            file.write(piece)
            file.flush()
            os.fsync(file.fileno())
        return file.tell()


def receive(path: Path, piece: bytes, offset: int, size: int | None = None) -> int:
    """For a file that its client names by a UUID. It is deleted once it is used, or a day after its last piece."""
    here = path.stat().st_size if path.exists() else 0
    size = size or max(here, offset + len(piece))
    check_piece("the file", size, offset, piece)
    if offset > here:
        raise InputError("an earlier piece of the file is missing; choose the file again")
    if offset < here:
        # A client may use the UUID again for another file, which then replaces what is here.
        with path.open("r+b") as file:
            file.seek(offset)
            if file.read(len(piece)) != piece or here > size:
                here = file.truncate(offset)
    for other in () if offset else path.parent.glob("*"):
        with suppress(FileNotFoundError):
            if other != path and other.is_file() and other.stat().st_mtime < time.time() - _ABANDONED_S:
                other.unlink()
    check_room(settings.HOME, size - here, most_bytes() - here)
    return append(path, offset, piece)


def arrived(path: Path) -> Path:
    if not (path.is_file() and path.stat().st_size):
        raise InputError("the file is empty or has not arrived; choose it again")
    return path


@contextmanager
def taken(path: Path, name: str, *, keep: bool = False) -> Iterator[Path]:
    """The file under its own name, which is all that errors say of where it is.

    With `keep` it can be taken again, until it counts as abandoned.
    """
    with tempfile.TemporaryDirectory(dir=arrived(path).parent) as folder:
        try:
            named = Path(folder, inner_path(name).name)
            yield shutil.copyfile(path, named) if keep else path.replace(named)
        except InputError as error:
            raise InputError(str(error).replace(folder + os.sep, "")) from error
