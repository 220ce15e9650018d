from collections.abc import Iterable
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.jobs import presence
from annotator.apps.jobs.kinds import KINDS, QUEUES, Subject
from annotator.apps.jobs.models import Job, JobState
from annotator.apps.sequences.models import Sequence


def job_for(user: User, job_id: int, *, as_its_starter: bool = False) -> Job:
    """Any member may watch a job; cancelling it, or taking its result, needs the right to start one."""
    job = (
        Job.objects.filter(pk=job_id, parent=None, sequence__deleted=None).select_related("sequence", "author").first()
    )
    action = KINDS[job.kind].needs if job and as_its_starter else Action.VIEW
    require(user, job.sequence.project_id if job else None, action)
    assert job
    return job


def recent_jobs(sequences: Iterable[Sequence]) -> list[Job]:
    jobs = Job.objects.filter(sequence__in=sequences, parent=None).select_related("author")
    return list(jobs.prefetch_related("sequence__releases").order_by("-pk")[:50])


def subject_of(job: Job) -> Subject:
    named = KINDS[job.kind].subject
    return import_string(named)(job) if named else Subject()


def file_of(job: Job) -> Path | None:
    """The only way from a job to its result."""
    return job.sequence.folder / job.result_file if job.result_file and not subject_of(job).hidden else None


def queue_health() -> dict[str, dict[str, int]]:
    """For each queue, how many workers are alive, and how many jobs wait for one."""
    workers = [queue for queues in presence.alive().values_list("queues", flat=True) for queue in queues]
    waiting = Job.objects.filter(state=JobState.QUEUED, parent=None).values_list("kind", flat=True)
    queues = [KINDS[kind].queue for kind in waiting]
    return {queue: {"workers": workers.count(queue), "waiting": queues.count(queue)} for queue in QUEUES}
