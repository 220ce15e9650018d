"""Sharing a job's work among the workers.

A subtask is a job with a parent, so it has the same claim, heartbeat and revival.
Only one waiting subtask has a message in the broker: whoever takes it sends the next one's. So every idle worker joins
in, and other jobs still get their turn. The parent's worker takes subtasks too, which is why a single worker is enough,
and why no lost message can stall it.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet, Sum
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from annotator.apps.jobs import services
from annotator.apps.jobs.kinds import SUBTASKS
from annotator.apps.jobs.models import Job, JobState
from annotator.apps.jobs.runner import Attempt, Stopped, run_job
from annotator.vision.progress import Progress
from calibration.errors import InputError

_LOOK_EVERY_S = 0.2
_SUBTASKS_WANTED = 64


def subtask_size(total: int, least: int, most: int) -> int:
    """Small enough that no worker is left alone with a long last one, and large enough to be worth a message."""
    return min(max(total // _SUBTASKS_WANTED, least), most)


class Subtasks:
    def __init__(self, attempt: Attempt, ids: list[int]) -> None:
        self._attempt, self._ids = attempt, ids

    def _between(self, start: int, stop: int) -> QuerySet[Job]:
        rows = self._attempt.job.subtasks.order_by("pk")
        return rows.filter(pk__range=(self._ids[start], self._ids[stop - 1])) if start < stop else rows.none()

    def all_done(self) -> bool:
        return not self._between(0, len(self._ids)).exclude(state=JobState.DONE).exists()

    def complete(self, start: int, stop: int, stage: str, progress: Progress) -> None:
        """Works on the subtasks, and waits for those that others hold, until these are done."""
        wanted, looked, share = self._between(start, stop), 0.0, 0.0

        def report(*_: object) -> None:
            nonlocal looked, share
            if time.monotonic() - looked > _LOOK_EVERY_S:
                looked, share = time.monotonic(), (wanted.aggregate(sum=Sum("progress"))["sum"] or 0) / (stop - start)
            progress(stage, share)

        everything = self._between(start, len(self._ids))
        while wanted.exclude(state=JobState.DONE).exists():
            report()
            if everything.filter(state=JobState.CANCELLED).exists():
                raise Stopped
            if failed := everything.filter(state=JobState.FAILED).first():
                raise InputError(failed.message)
            if waiting := everything.filter(state=JobState.QUEUED).first():
                run_job(waiting.pk, report, shares=self._attempt.shares)
            else:
                time.sleep(_LOOK_EVERY_S)
        # They are also gone once another attempt has taken over.
        if wanted.count() < stop - start:
            raise Stopped

    def withdraw(self) -> None:
        """A worker that holds one stops at its next heartbeat."""
        self._between(0, len(self._ids)).delete()


@contextmanager
def shared_out(attempt: Attempt, kind: str, arguments: Sequence[dict[str, Any]]) -> Iterator[Subtasks]:
    """The subtasks are begun in order. They must leave their results in files, since their rows go at the end."""
    job = attempt.job
    with attempt.holding():
        job.subtasks.all().delete()
        rows = Job.objects.bulk_create(
            Job(parent=job, sequence=job.sequence, author=job.author, kind=kind, arguments=each, heartbeat=None)
            for each in arguments
        )
    subtasks = Subtasks(attempt, [row.pk for row in rows])
    try:
        yield subtasks
    finally:
        subtasks.withdraw()


def work(attempt: Attempt) -> None:
    """The handler of every subtask."""
    if attempt.shares:
        following = Job.objects.filter(parent=attempt.job.parent_id, state=JobState.QUEUED).order_by("pk").first()
        if following and Job.objects.filter(pk=following.pk, heartbeat=None).update(heartbeat=Now()):
            services.send(following)
    import_string(SUBTASKS[attempt.job.kind])(attempt)
    attempt.finish("")
