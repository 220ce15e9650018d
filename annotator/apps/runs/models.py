import uuid
from pathlib import Path

from django.db import models
from django.utils import timezone

from annotator.apps.jobs.models import Job
from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import Calibration, DetectionSet, Sequence
from annotator.data.store import Store


class Run(models.Model):
    """A published run. Its output stays on disk as the tracker gave it, whatever people then make of it."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="runs")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    name = models.CharField(max_length=100, default="")
    # The models and settings that made it, in words.
    about = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)
    # An outside tracker's has no job and no boxes.
    job = models.ForeignKey(Job, models.PROTECT, null=True)
    # A first pass over one stretch of a long run. It goes when the whole is published.
    provisional = models.BooleanField(default=False)
    calibration = models.ForeignKey(Calibration, models.PROTECT)
    detection_set = models.ForeignKey(DetectionSet, models.PROTECT, null=True)
    tracker_model = models.ForeignKey(TrainedModel, models.PROTECT, null=True)
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    rate = models.FloatField()

    @property
    def folder(self) -> Path:
        return self.sequence.folder / "runs" / str(self.key)

    @property
    def output(self) -> Store:
        """See `outputs`."""
        return Store(self.folder / "output")

    @property
    def evidence(self) -> Path:
        """What our own tracker withheld and doubted; see `vision.review.evidence`."""
        return self.folder / "evidence"
