"""Starting, cancelling and reviving jobs."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.jobs import celery
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, JobState
from annotator.jobs.running import run_job
from annotator.scenes.models import Sequence
from annotator.vision.progress import Progress
from calibration.errors import InputError

SILENCE = timedelta(seconds=30)
MAX_ATTEMPTS = 5


def start(kind: str, sequence: Sequence, author: User, arguments: dict[str, Any]) -> Job:
    job = sequence.jobs.create(kind=kind, author=author, arguments=arguments)
    # Robust: if the broker is down the row still stands, and `revive` sends it later.
    transaction.on_commit(lambda: _send(job), robust=True)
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
    unfinished = Job.objects.filter(pk=job.pk, state__in=[JobState.QUEUED, JobState.RUNNING])
    unfinished.update(state=JobState.CANCELLED, stage="", message="Cancelled; nobody's work has changed.")
    job.refresh_from_db()


def revive() -> None:
    """Queue again the jobs whose worker has gone silent, and those whose message may have been lost."""
    silent = Job.objects.filter(state__in=[JobState.QUEUED, JobState.RUNNING], heartbeat__lt=timezone.now() - SILENCE)
    for job in silent:
        unchanged = silent.filter(pk=job.pk)
        if job.attempts >= MAX_ATTEMPTS:
            message = f"Its worker stopped {job.attempts} times while running it. Is the machine short of memory?"
            unchanged.update(state=JobState.FAILED, stage="", message=message)
        elif unchanged.update(state=JobState.QUEUED, claim=None, stage="", heartbeat=timezone.now()):
            _send(job)


def _send(job: Job) -> None:
    celery.run.apply_async((job.pk,), queue=KINDS[job.kind].queue)
