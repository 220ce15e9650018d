"""What a server does in the background: keeping workers alive, reviving jobs, and tidying up."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from django.conf import settings
from django.db import close_old_connections

from annotator.apps.backups.purging import purge
from annotator.apps.imports.services import clear_abandoned
from annotator.apps.jobs import presence
from annotator.apps.jobs.previews import clear_jpegs, resume_previews
from annotator.apps.jobs.services import clear_leftovers, revive
from annotator.apps.labels.staging import clear_abandoned_staging
from annotator.server.processes import start_command

_CHECK_EVERY_S = 5
_TIDY_EVERY_S = 3600
logger = logging.getLogger(__name__)


def supervise(queues: Sequence[str]) -> None:
    """Until the process ends."""
    workers: dict[str, subprocess.Popen[bytes]] = {}
    _repeat(min(_CHECK_EVERY_S, settings.SILENCE_S / 2), partial(_start_workers, queues, workers), revive)
    _repeat(presence.EVERY_S, presence.announce)
    _repeat(_CHECK_EVERY_S, resume_previews)
    _repeat(_TIDY_EVERY_S, clear_jpegs)
    _repeat(_TIDY_EVERY_S, clear_abandoned, clear_leftovers, clear_abandoned_staging, purge)


def _start_workers(queues: Sequence[str], workers: dict[str, subprocess.Popen[bytes]]) -> None:
    for queue in queues:
        if queue in workers:
            if (status := workers[queue].poll()) is None:
                continue
            logger.warning("The worker of the %s queue ended with status %s; starting another", queue, status)
        # In its own session, Ctrl+C does not reach it, and so does not fail its job: it ends when the pipe closes.
        workers[queue] = start_command(
            "worker", "--queue", queue, "--while-stdin-is-open", stdin=subprocess.PIPE, start_new_session=True
        )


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
