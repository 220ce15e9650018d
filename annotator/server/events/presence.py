"""Who is in which sequence, and at which frame. The web processes share that outside the database."""

import multiprocessing
import sqlite3
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from diskcache import Cache, Timeout
from django.conf import settings

from annotator.server.events.pages import Page, Place

_RENEW_S = 5
# The sequence, the user's name, and the frame.
_Visit = tuple[int, str, int]


class Presence:
    def __init__(self) -> None:
        self._shared: set[_Visit] = set()
        self._renew_at = 0.0

    @cached_property
    def _by_process(self) -> Cache:
        return Cache(settings.HOME / "presence", timeout=0.1, sqlite_synchronous=0)

    def exchange(self, places: Mapping[Page, Place]) -> Mapping[int, list[dict[str, Any]]]:
        """Takes this process's pages, and gives everyone, by sequence."""
        visits = {
            (place.sequence, page.user.username, place.frame)
            for page, place in places.items()
            if place.sequence is not None and place.frame is not None
        }
        own, everyone = multiprocessing.current_process().name, set(visits)
        # Edits must still be pushed when the disk is full.
        with suppress(OSError, sqlite3.Error, Timeout):
            if visits != self._shared or time.monotonic() >= self._renew_at:
                self._by_process.set(own, visits, expire=3 * _RENEW_S)
                self._shared, self._renew_at = visits, time.monotonic() + _RENEW_S
            everyone.update(*(self._by_process.get(other, ()) for other in self._by_process if other != own))
        present = defaultdict(list)
        for sequence, username, frame in sorted(everyone):
            present[sequence].append({"username": username, "frame": frame})
        return present
