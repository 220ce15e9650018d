"""What `serve` itself does: keeping its children alive, reviving jobs, and tidying up."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.db import close_old_connections

from annotator.apps.backups.purging import purge
from annotator.apps.imports.services import clear_abandoned
from annotator.apps.jobs import presence
from annotator.apps.jobs.celery import prepare_embedded_broker
from annotator.apps.jobs.previews import clear_jpegs, resume_previews
from annotator.apps.jobs.services import clear_leftovers, revive
from annotator.apps.labels.staging import clear_abandoned_staging
from annotator.server.processes import start_child

_CHECK_EVERY_S = 5
_TIDY_EVERY_S = 3600
_RESTART_AFTER_S = 1
logger = logging.getLogger(__name__)


@contextmanager
def supervising(children: Mapping[str, tuple[Any, ...]]) -> Iterator[Callable[[], None]]:
    """`children` has the arguments of `start_child` by name. Gives the function that replaces those that end."""
    running: dict[str, BaseProcess] = {}

    def keep_alive() -> None:
        while wait([child.sentinel for child in running.values()]):
            time.sleep(_RESTART_AFTER_S)
            for name, child in running.items():
                if not child.is_alive():
                    logger.warning("The %s ended with status %s; starting another", name, child.exitcode)
                    running[name] = start_child(name, *children[name])

    try:
        for name, arguments in children.items():
            running[name] = start_child(name, *arguments)
        _repeat(min(_CHECK_EVERY_S, settings.SILENCE_S / 2), revive)
        _repeat(_CHECK_EVERY_S, resume_previews)
        _repeat(_TIDY_EVERY_S, prepare_embedded_broker, clear_jpegs)
        _repeat(presence.EVERY_S, presence.announce)
        _repeat(_TIDY_EVERY_S, clear_abandoned, clear_leftovers, clear_abandoned_staging, purge)
        yield keep_alive
    finally:
        # Pages send again what was not acknowledged, and jobs are revived, so nothing needs a gentler end.
        for child in running.values():
            child.kill()
        for child in running.values():
            child.join()


def _repeat(every_s: float, *chores: Callable[[], object]) -> None:
    def loop() -> None:
        while True:
            for chore in chores:
                try:
                    close_old_connections()
                    chore()
                except Exception:
                    logger.exception("A chore failed, and will be tried again in %g s", every_s)
            time.sleep(every_s)

    threading.Thread(target=loop, daemon=True).start()
