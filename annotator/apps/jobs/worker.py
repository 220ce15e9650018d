"""A process that runs the jobs of one queue."""

import logging
import os
import threading
import time
import warnings

from django.db import DatabaseError, connection

from annotator.apps.jobs import presence
from annotator.apps.jobs.celery import app, prepare_embedded_broker
from annotator.apps.jobs.kinds import SHORT
from annotator.server.processes import let_editors_go_first
from calibration.errors import InputError

logger = logging.getLogger(__name__)


def work(queue: str) -> None:
    if queue != SHORT:
        let_editors_go_first()
    presence.require_the_servers_folder()
    prepare_embedded_broker()
    threading.Thread(target=_keep_announcing, args=(queue,), daemon=True).start()
    # It advises an option that the command lacks, and three workers' copies of it would bury the sign-in link.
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
