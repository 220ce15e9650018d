"""A file that is sent in pieces, since a request is small, and is deleted once it has been read."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from django.conf import settings

from annotator.apps.sequences.models import Sequence
from annotator.formats.archives import check_room, inner_path
from calibration.errors import InputError

_ABANDONED_S = 24 * 3600


def _folder(sequence: Sequence) -> Path:
    return sequence.folder / "calibrating" / "uploads"


def receive(sequence: Sequence, upload: UUID, size: int, offset: int, piece: bytes) -> None:
    path = _folder(sequence) / str(upload)
    if offset + len(piece) > size:
        raise InputError(f"the file is longer than the {size:,} bytes that were announced")
    if offset > (path.stat().st_size if path.exists() else 0):
        raise InputError("a piece of the file is missing; choose the file again")
    if not offset:
        check_room(settings.HOME, size, int(settings.UPLOAD_GB * 2**30))
        path.parent.mkdir(parents=True, exist_ok=True)
        for other in path.parent.iterdir():
            if other.is_file() and other.stat().st_mtime < time.time() - _ABANDONED_S:
                other.unlink(missing_ok=True)
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(piece)


@contextmanager
def taken(sequence: Sequence, upload: UUID, name: str, *, keep: bool = False) -> Iterator[Path]:
    """The file under its own name, which is all that errors say of where it is.

    With `keep` it can be taken again, until it counts as abandoned.
    """
    path = _folder(sequence) / str(upload)
    if not path.is_file():
        raise InputError("the file is empty or has not arrived; choose it again")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        try:
            named = Path(folder, inner_path(name).name)
            yield shutil.copyfile(path, named) if keep else path.replace(named)
        except InputError as error:
            raise InputError(str(error).replace(folder + os.sep, "")) from error
