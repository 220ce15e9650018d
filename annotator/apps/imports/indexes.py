"""An import's recordings, indexed once however often its answers change."""

import hashlib
import threading
import time

from cachetools import LRUCache, cached
from diskcache import Cache

from annotator.apps.imports.models import Import
from annotator.formats.footage import Reel
from annotator.formats.recording_files import RecordingFiles
from annotator.formats.recordings import Recording


class Unfinished(Exception):
    """The time for one request is up before the recording of this name. The next request goes on from there."""


class Indexes:
    def __init__(self, draft: Import, time_limit_s: float | None = None) -> None:
        self._draft, self._time_limit_s = draft, time_limit_s
        self._spent_s = 0.0

    def __call__(self, files: RecordingFiles) -> Recording:
        statuses = ((name, (files.folder / name).stat()) for name in files.file_names)
        listing = [
            files.folder,
            files.pattern,
            files.series,
            *((name, status.st_size, status.st_mtime_ns) for name, status in statuses),
        ]
        fingerprint = hashlib.sha256(repr(listing).encode()).hexdigest()
        with _open(self._draft) as cache:
            recording: Recording | None = cache.get(fingerprint)
            if recording is None:
                if self._time_limit_s is not None and self._spent_s > self._time_limit_s:
                    raise Unfinished(files.name)
                started = time.monotonic()
                cache[fingerprint] = recording = files.index()
                self._spent_s += time.monotonic() - started
            cache[f"name {files.name.casefold()}"] = fingerprint
        return recording


def _open(draft: Import) -> Cache:
    return Cache(draft.scratch / "indexes", eviction_policy="none", sqlite_synchronous=0)


def reel_of(draft: Import, name: str) -> Reel | None:
    """Of a recording that an inspection has indexed. Its camera has the same name, but for the case."""
    with _open(draft) as cache:
        fingerprint = cache.get(f"name {name.casefold()}")
        return _reel(cache, fingerprint) if fingerprint else None


# Kept open, so that stepping through a video decodes one picture at a time.
@cached(LRUCache(maxsize=16), key=lambda _, fingerprint: fingerprint, lock=threading.Lock())
def _reel(cache: Cache, fingerprint: str) -> Reel:
    return Reel(cache[fingerprint])
