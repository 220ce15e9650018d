import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.apps.sequences.models import Sequence


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Job(models.Model):
    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="jobs")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    # Set for a subtask of another job's work, which no list shows.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="subtasks")
    kind = models.CharField(max_length=20)
    arguments = models.JSONField()
    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    stage = models.TextField(default="")
    message = models.TextField(default="")
    # A file to download, relative to the sequence's folder.
    result_file = models.TextField(default="")
    # Whoever holds this token runs the job; a worker that has lost it can no longer write.
    claim = models.UUIDField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    # Running: the worker's last sign of life. Queued: when its message was last sent, if ever.
    heartbeat = models.DateTimeField(default=timezone.now, null=True)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def scratch(self) -> Path:
        """For what a later attempt can use. It goes when the job has ended."""
        return Path(settings.HOME) / "jobs" / str(self.pk)


class Process(models.Model):
    """A server or a worker, for as long as it keeps saying so."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.TextField()
    queues = models.JSONField()
    folder = models.TextField()
    seen = models.DateTimeField()
