"""The Celery app, and its one task."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from filelock import FileLock

from annotator.apps.jobs.kinds import QUEUES
from annotator.apps.jobs.runner import run_job

_EMBEDDED = "sqla+sqlite:///"
KEPT_MESSAGES = 1000
# Kombu keeps every message, also after delivery. One that goes undelivered is sent again by `revive`.
_KEEP_THE_NEWEST = f"""CREATE TRIGGER IF NOT EXISTS keep_the_newest AFTER INSERT ON kombu_message
    BEGIN DELETE FROM kombu_message WHERE id <= new.id - {KEPT_MESSAGES}; END"""

app = Celery("annotator", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    # A worker outlasts any outage of the broker, and a request does not wait for one: `revive` sends its message later.
    broker_connection_max_retries=None,
    task_publish_retry=False,
)


@app.task(name="run_job")
def run(job_id: int) -> None:
    close_old_connections()
    run_job(job_id, shares=True)


def prepare_embedded_broker() -> None:
    """It makes its tables on first use, and two new workers would race to."""
    if not settings.BROKER_URL.startswith(_EMBEDDED):
        return
    with FileLock(settings.HOME / "broker.lock"), app.connection_for_write() as connection:
        for queue in QUEUES:
            app.amqp.queues[queue](connection.default_channel).declare()
        with closing(sqlite3.connect(settings.BROKER_URL.removeprefix(_EMBEDDED))) as database:
            database.execute(_KEEP_THE_NEWEST)
