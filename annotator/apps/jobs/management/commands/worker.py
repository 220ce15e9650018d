import logging
import os
import sys
import threading
import time
import warnings
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import DatabaseError, connection

from annotator.apps.jobs import presence
from annotator.apps.jobs.celery import app, prepare_broker
from annotator.apps.jobs.kinds import LONG, QUEUES, SHORT
from annotator.server.processes import let_editors_go_first
from calibration.errors import InputError

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Run jobs, one at a time. `serve` starts one of these for each queue; start more on any machine."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, default=LONG, help="by default long: detecting and training")
        parser.add_argument("--while-stdin-is-open", action="store_true", help="end with the process that started it")

    def handle(self, *, queue: str, while_stdin_is_open: bool, **_: Any) -> None:
        if while_stdin_is_open:
            threading.Thread(target=_exit_with_stdin, daemon=True).start()
        if queue != SHORT:
            let_editors_go_first()
        presence.require_the_servers_folder()
        prepare_broker()
        threading.Thread(target=_keep_announcing, args=(queue,), daemon=True).start()
        # It advises an option that this command lacks, and three workers' copies of it would bury the sign-in link.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
        app.Worker(queues=[queue], pool="solo", quiet=True, without_gossip=True, without_mingle=True).start()


def _keep_announcing(queue: str) -> None:
    while True:
        try:
            presence.require_the_servers_folder()
            presence.announce([queue])
        except DatabaseError as error:
            logger.warning("The database is out of reach: %s", error)
            connection.close()
        except InputError as error:
            logger.error("%s", error)
            os._exit(1)
        time.sleep(presence.EVERY_S)


def _exit_with_stdin() -> None:
    """The pipe closes however the server ends, killed too. An unfinished job is revived by the next server."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
