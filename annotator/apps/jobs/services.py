"""Starting, cancelling and reviving jobs."""

import logging
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from annotator.apps.jobs import celery
from annotator.apps.jobs.kinds import KINDS, LONG
from annotator.apps.jobs.models import UNFINISHED, Job, JobState
from annotator.apps.jobs.runner import run_job
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.pictures import slow_cameras
from annotator.apps.sequences.selectors import playback_of
from annotator.vision.progress import Progress
from calibration.errors import InputError

MAX_ATTEMPTS = 10
sender = ThreadPoolExecutor(1)
logger = logging.getLogger(__name__)


def start(kind: str, sequence: Sequence, author: User, arguments: dict[str, Any]) -> Job:
    job = sequence.jobs.create(kind=kind, author=author, arguments=arguments)
    # A broker that is down takes up to 20 s to say so. A command waits for this thread when it exits.
    transaction.on_commit(lambda: sender.submit(send, job))
    return job


def run_here(
    kind: str, sequence: Sequence, author: User, arguments: dict[str, Any], watcher: Progress | None = None
) -> Job:
    """Run a job in this process, with no broker. It shows on the page, and can be cancelled there."""
    job = sequence.jobs.create(kind=kind, author=author, arguments=arguments)
    try:
        run_job(job.pk, watcher)
    except KeyboardInterrupt:
        cancel(job)
        raise
    job.refresh_from_db()
    if job.state != JobState.DONE:
        raise InputError(job.message or "a worker has taken over the job; follow it on the sequence's page")
    return job


def cancel(job: Job) -> None:
    unfinished = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=UNFINISHED)
    unfinished.update(state=JobState.CANCELLED, stage="", message="Cancelled; nobody's work has changed.")
    job.refresh_from_db()


def revive() -> None:
    """Queue again the jobs whose worker has gone silent, and those whose message may have been lost."""
    silent = Job.objects.filter(state__in=UNFINISHED, heartbeat__lt=Now() - timedelta(seconds=settings.SILENCE_S))
    for job in silent:
        unchanged = silent.filter(pk=job.pk)
        if job.state == JobState.RUNNING:
            logger.warning("Job %s (%s) has lost its worker, on attempt %s", job.pk, job.kind, job.attempts)
        if job.attempts >= MAX_ATTEMPTS:
            message = f"Its worker stopped {job.attempts} times. Is the machine short of memory or disk?"
            unchanged.update(state=JobState.FAILED, stage="", message=message)
        elif unchanged.update(state=JobState.QUEUED, claim=None, stage="", heartbeat=Now()):
            send(job)


def clear_leftovers() -> None:
    """Of jobs that ended with no worker left to tidy up."""
    Job.objects.filter(parent__isnull=False).exclude(parent__state__in=UNFINISHED).delete()
    for folder in list((settings.HOME / "jobs").glob("[0-9]*")):
        if not Job.objects.filter(pk=int(folder.name), state__in=UNFINISHED).exists():
            shutil.rmtree(folder, ignore_errors=True)


def send(job: Job) -> None:
    """Once its row is committed."""
    try:
        celery.run.apply_async((job.pk,), queue=LONG if job.parent_id else KINDS[job.kind].queue)
    except Exception as error:
        logger.warning("The broker did not take job %s, which will be sent again: %r", job.pk, error)


def start_previews(sequence: Sequence, author: User) -> None:
    if slow_cameras(playback_of(sequence)):
        start("previews", sequence, author, {})
