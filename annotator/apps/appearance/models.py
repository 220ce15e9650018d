import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.apps.accounts.models import Project
from annotator.apps.labels.withheld import Withheld, listed
from annotator.apps.sequences.models import Sequence
from annotator.vision.reid.model_card import ModelCard, TrainingRange

MAX_NAME = 200


class ModelOrigin(models.TextChoices):
    RUN = "run"
    TRAINING = "training"
    UPLOAD = "upload"


class AppearanceModel(models.Model):
    """Its weights never change: training on from it makes another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="appearance_models")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    name = models.CharField(max_length=MAX_NAME)
    origin = models.CharField(max_length=10, choices=ModelOrigin)
    # The sequences that its own training saw; its card also lists those of the models that it started from.
    sequences = models.ManyToManyField(Sequence, related_name="appearance_models")
    # A copy of what the file says, so that a list need not open it.
    description = models.JSONField()
    # See `scoring.Score`.
    scores = models.JSONField(default=list)
    chosen = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(chosen=True), name="one_chosen_appearance")
        ]

    @property
    def card(self) -> ModelCard:
        return ModelCard.model_validate(self.description)

    def withheld_learned(self, withheld: Withheld) -> str:
        """The releases that withhold labels which it, or a model that it started from, has learned, in words."""
        if not withheld.ranges:
            return ""
        return listed(
            release
            for trained in self.card.lessons
            if self._from_labels(trained)
            for release in withheld.among(trained.key, trained.sequence, trained.first, trained.last)
        )

    def _from_labels(self, trained: TrainingRange) -> bool:
        """A run learns from its own tracklets alone. Any other training may have had accepted tracks."""
        if trained.from_labels is None:
            return trained.source == "verified" or self.origin != ModelOrigin.RUN
        return trained.from_labels

    @property
    def title(self) -> str:
        return f"model {self.pk} ({self.name})"

    @property
    def folder(self) -> Path:
        """Its embeddings are kept here too, so that they go when it does."""
        return Path(settings.HOME) / "appearance" / str(self.key)

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"
