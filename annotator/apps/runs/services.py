from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User

from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import Job
from annotator.apps.runs.planning import RunRequest, plan_run, plan_search, plan_training
from annotator.apps.runs.training_set import training_sequences
from annotator.apps.sequences.models import Sequence


def start_run(sequence: Sequence, author: User, request: RunRequest) -> Job:
    """Planned first, so that a request that cannot work is refused now, not after its wait in the queue."""
    plan_run(sequence, request)
    return jobs.start("propose", sequence, author, asdict(request))


def start_search(sequence: Sequence, author: User, form: dict[str, Any]) -> Job:
    plan_search(sequence, form)
    return jobs.start("detect", sequence, author, form)


def start_detector_training(sequence: Sequence, author: User, form: dict[str, Any]) -> Job:
    plan_training(sequence, form)
    return jobs.start("train_detector", sequence, author, form)


def start_fine_tuning(sequence: Sequence, author: User, settings: dict[str, int]) -> Job:
    """It learns from the whole project; `sequence` is only where the job is listed."""
    training_sequences(sequence.project)
    return jobs.start("fine_tune", sequence, author, settings)
