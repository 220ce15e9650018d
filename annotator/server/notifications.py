"""How a web process learns that another process, on any machine, has stored an edit."""

import time
from collections.abc import Iterator

from django.db import connection, transaction

_CHANNEL = "annotator_edits"
_SQLITE_EVERY_S = 0.04


def notify() -> None:
    """Call it in the edit's transaction. It is sent after that, when the next edit need not wait for it."""
    if connection.vendor == "postgresql":
        transaction.on_commit(_notify, robust=True)


def _notify() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"NOTIFY {_CHANNEL}")


def commits(at_most_s: float) -> Iterator[None]:
    """Yields at once, and then whenever there may be a new edit, or that long has passed.

    It belongs to this thread's connection, and ends with it.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"LISTEN {_CHANNEL}")
            while True:
                yield
                list(connection.connection.notifies(timeout=at_most_s, stop_after=1))
        seen, until = None, 0.0
        while True:
            # It changes when another connection commits, and is read from shared memory.
            version = cursor.execute("PRAGMA data_version").fetchone()
            if version != seen or time.monotonic() >= until:
                seen, until = version, time.monotonic() + at_most_s
                yield
            else:
                time.sleep(_SQLITE_EVERY_S)
