from dataclasses import asdict

from django.contrib.auth.models import User

from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import Job
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.runs.training_set import training_sequences
from annotator.apps.sequences.models import Sequence
from annotator.vision.progress import Progress


def start_run(sequence: Sequence, author: User, request: RunRequest) -> Job:
    """Planned first, so that a request that cannot work is refused now, not after its wait in the queue."""
    plan_run(sequence, request)
    return jobs.start("propose", sequence, author, asdict(request))


def run_here(sequence: Sequence, author: User, request: RunRequest, watcher: Progress | None = None) -> Job:
    return jobs.run_here("propose", sequence, author, asdict(request), watcher)


def start_fine_tuning(sequence: Sequence, author: User, settings: dict[str, int]) -> Job:
    """It learns from the whole project; `sequence` is only where the job is listed."""
    training_sequences(sequence.project)
    return jobs.start("fine_tune", sequence, author, settings)
