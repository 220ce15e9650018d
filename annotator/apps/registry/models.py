import uuid
from pathlib import Path
from typing import TypedDict

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.apps.accounts.models import Project
from annotator.apps.sequences.models import Sequence

MAX_NAME = 200


class ModelKind(models.TextChoices):
    """Each is also a folder of the data folder."""

    APPEARANCE = "appearance"
    TRACKER = "tracker"
    DETECTOR = "detector"


class ModelOrigin(models.TextChoices):
    RUN = "run"
    TRAINING = "training"
    UPLOAD = "upload"


class LearnedRange(TypedDict):
    # Its name and its key, since an uploaded model's sequence may be in another installation.
    sequence: str
    key: str
    first: int
    last: int
    # False if only a tracker's own output was learned there.
    from_labels: bool


class TrainedModel(models.Model):
    """Its weights never change: training on from it makes another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    kind = models.CharField(max_length=20, choices=ModelKind)
    # The id that users see, which is counted for each kind.
    number = models.PositiveBigIntegerField()
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    name = models.CharField(max_length=MAX_NAME, blank=True)
    origin = models.CharField(max_length=10, choices=ModelOrigin)
    # A list of `LearnedRange`, with those of the models that it started from.
    learned_from = models.JSONField(default=list)
    # The sequences that its own training saw.
    sequences = models.ManyToManyField(Sequence, related_name="trained_models")
    # Only code for its kind reads these two.
    description = models.JSONField(default=dict)
    scores = models.JSONField(default=list)
    chosen = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "number"], name="one_model_per_number"),
            models.UniqueConstraint(
                fields=["project", "kind"], condition=models.Q(chosen=True), name="one_chosen_model"
            ),
        ]

    @property
    def title(self) -> str:
        return f"model {self.number} ({self.name})" if self.name else f"model {self.number}"

    @property
    def folder(self) -> Path:
        """What it has computed of a sequence is here too, under names that start with that sequence's key."""
        return Path(settings.HOME) / self.kind / str(self.key)

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"


class ModelCounter(models.Model):
    """Jobs and runs name models by number, so a deleted model's number is never given again."""

    kind = models.CharField(max_length=20, primary_key=True)
    last = models.PositiveBigIntegerField(default=0)
