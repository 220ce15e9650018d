"""Running one job: the claim, the heartbeat, and how it ends."""

import logging
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from annotator.apps.jobs.kinds import KINDS
from annotator.apps.jobs.models import Job, JobState
from annotator.server.rest import Conflict
from annotator.vision.progress import Progress, portion
from calibration.errors import InputError

HEARTBEAT_S = 1.0
logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The job was cancelled, or handed to another worker."""


class Attempt:
    def __init__(self, job: Job, watcher: Progress | None = None, shares: bool = False) -> None:
        """If it `shares`, other workers may take subtasks of the work."""
        self.job, self._watcher, self.shares = job, watcher, shares
        self._status = ("Starting", 0.0)
        self._lost = False

    def report(self, stage: str, progress: float) -> None:
        """Cheap enough to call for every picture. This is where a cancelled job stops."""
        if self._lost:
            raise Stopped
        self._status = (stage, min(max(progress, 0.0), 1.0))
        if self._watcher:
            self._watcher(*self._status)

    def part(self, start: float, end: float) -> Progress:
        """Reports 0 to 1 of one part of the work as `start` to `end` of the whole."""
        return portion(self.report, start, end)

    def finish(self, message: str, result_file: str = "") -> None:
        """Call it in the transaction that makes the result visible: both happen, or neither."""
        if not self._update(state=JobState.DONE, progress=1, stage="", message=message, result_file=result_file):
            raise Stopped

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction in which the job is certain to be this attempt's."""
        with transaction.atomic():
            if not self._update(heartbeat=Now()):
                raise Stopped
            yield

    def gained_ground(self) -> None:
        """Something is saved that no later attempt will repeat, so the earlier ones no longer count against the job."""
        Job.objects.filter(pk__in=[self.job.pk, self.job.parent_id or self.job.pk], attempts__gt=1).update(attempts=1)

    def end(self, state: JobState, message: str) -> None:
        self._update(state=state, stage="", message=message)

    def _update(self, **fields: Any) -> bool:
        return bool(Job.objects.filter(pk=self.job.pk, claim=self.job.claim, state=JobState.RUNNING).update(**fields))

    @contextmanager
    def beating(self) -> Iterator[None]:
        over = threading.Event()

        def beat() -> None:
            while not (self._lost or over.wait(HEARTBEAT_S)):
                try:
                    stage, progress = self._status
                    self._lost = not self._update(heartbeat=Now(), stage=stage, progress=progress)
                except (DatabaseError, InterfaceError) as error:
                    logger.warning("Job %s missed a heartbeat: %s", self.job.pk, error)
                    connection.close()
            connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()


def run_job(job_id: int, watcher: Progress | None = None, *, shares: bool = False) -> None:
    """Does nothing unless the job is waiting, so a message may arrive any number of times."""
    claim = uuid.uuid4()
    # Times are the database's, since the machines' clocks may differ.
    Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
        state=JobState.RUNNING, claim=claim, heartbeat=Now(), stage="Starting", attempts=F("attempts") + 1
    )
    job = Job.objects.filter(pk=job_id, claim=claim).first()
    if job is None:
        return
    attempt, started = Attempt(job, watcher, shares), time.monotonic()
    level = logging.INFO if shares and not job.parent_id else logging.DEBUG
    logger.log(level, "Job %s (%s of sequence %s): attempt %s begins", job_id, job.kind, job.sequence_id, job.attempts)
    try:
        with attempt.beating():
            import_string("annotator.apps.jobs.subtasks.work" if job.parent_id else KINDS[job.kind].handler)(attempt)
    except Stopped:
        pass
    except (InputError, Conflict) as error:
        attempt.end(JobState.FAILED, str(error))
    except (OperationalError, InterfaceError):
        # The database is restarting, busy or full. The job is not at fault: it falls silent, and is revived.
        raise
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        attempt.end(JobState.FAILED, f"{type(error).__name__}: {error}")
    if ended := Job.objects.filter(pk=job_id, claim=claim).exclude(state=JobState.RUNNING).first():
        shutil.rmtree(job.scratch, ignore_errors=True)
        logger.log(
            level, "Job %s is %s after %.0f s: %r", job_id, ended.state, time.monotonic() - started, ended.message
        )
