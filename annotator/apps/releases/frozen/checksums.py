"""The SHA-256 of a recording's files. Hours of video are read once, and again only when a file has been written to."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path

from annotator.data.files import write_whole
from annotator.vision.progress import Progress

UNREADABLE = ""
_BLOCK = 2**22
# A file system's clock may be this coarse, so a file that is younger could change again and keep its times.
_SETTLED_NS = 2 * 10**9


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116
    except OSError:
        return None


def total_size(paths: Sequence[str]) -> int:
    return sum(status.st_size for path in paths if (status := _status(path)))


def _state(status: os.stat_result) -> str:
    """A program can set a file's modification time back, but not the time of its last change."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def stamp(path: str) -> str:
    """Stands in for a checksum, and is as long. Any write changes it, and no copy of the file has it."""
    status = _status(path)
    return "@" + hashlib.sha256(_state(status).encode()).hexdigest()[1:] if status else UNREADABLE


def is_stamp(text: str) -> bool:
    return text.startswith("@")


def checksums(paths: Sequence[str], cache: Path, progress: Progress, or_stamps: bool = False) -> list[str]:
    """UNREADABLE for a file that is missing. What was read is kept in the cache, even if the job is cancelled.

    With `or_stamps`, a file that would have to be read gets its stamp instead.
    """
    try:
        known: dict[str, list[str]] = json.loads(cache.read_bytes())
    except (OSError, ValueError):
        known = {}
    found, learned = [], False
    try:
        for index, path in enumerate(paths):
            if not (status := _status(path)):
                found.append(UNREADABLE)
                continue
            state, settled = _state(status), time.time_ns() - status.st_ctime_ns > _SETTLED_NS
            seen, checksum = known.get(path, ("", UNREADABLE))
            if seen != state and or_stamps and settled:
                checksum = stamp(path)
            elif seen != state:
                checksum = _read(path, status.st_size, index, len(paths), progress)
                if settled and checksum:
                    known[path], learned = [state, checksum], True
            found.append(checksum)
    finally:
        if learned:
            write_whole(cache, json.dumps(known).encode())
    return found


def _read(path: str, size: int, index: int, count: int, progress: Progress) -> str:
    digest = hashlib.sha256()
    try:
        with Path(path).open("rb") as file:
            while block := file.read(_BLOCK):
                digest.update(block)
                progress("Checking the recordings", (index + file.tell() / max(size, file.tell())) / count)
    except OSError:
        return UNREADABLE
    return digest.hexdigest()
