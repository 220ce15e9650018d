"""A web process's thread that reads what is new, once for all of the process's pages."""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, connection

from annotator.server.events.news import STATUS_EVERY_S, News
from annotator.server.events.pages import Page
from annotator.server.notifications import commits

# The edits of this long share one message, and its queries.
_PAUSE_S = 0.06
logger = logging.getLogger(__name__)


class Broadcaster:
    def __init__(self) -> None:
        self._pages: set[Page] = set()
        self._wanted = threading.Event()
        self._thread: threading.Thread | None = None

    @contextmanager
    def including(self, page: Page) -> Iterator[None]:
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, args=(asyncio.get_running_loop(),), daemon=True)
            self._thread.start()
        self._pages.add(page)
        self._wanted.set()
        try:
            yield
        finally:
            self._pages.discard(page)

    def _run(self, loop: asyncio.AbstractEventLoop) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._while_pages_are_open(loop)
            except Exception as error:
                if not isinstance(error, DatabaseError | InterfaceError):
                    logger.exception("Open pages could not be told what is new")
                # They poll until they have connected again, and so learn what is wrong.
                loop.call_soon_threadsafe(_offer, dict.fromkeys(self._pages.copy()))
            # PostgreSQL would keep its notifications for a listener that does not read them.
            connection.close()

    def _while_pages_are_open(self, loop: asyncio.AbstractEventLoop) -> None:
        news = News()
        for _ in commits(STATUS_EVERY_S):
            pages = self._pages.copy()
            if messages := news.messages_for(pages):
                loop.call_soon_threadsafe(_offer, messages)
            if not pages:
                return
            time.sleep(_PAUSE_S)


def _offer(messages: dict[Page, str | None]) -> None:
    for page, message in messages.items():
        page.offer(message)
