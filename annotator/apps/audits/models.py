from django.conf import settings
from django.db import models

from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON


def only_people() -> list[str]:
    return [PERSON]


class Audit(models.Model):
    """A sample of one range's labels, as they were at one revision."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="audits")
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    # Those that it checks: see `classes.py`.
    classes = models.JSONField(default=only_people)
    seed = models.PositiveBigIntegerField()
    # The share that every error rate is to be under.
    bound = models.FloatField()
    # See `Assessment.earlier`.
    earlier = models.PositiveIntegerField()
    revision = models.PositiveBigIntegerField()
    calibration_version = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    # Of those classes.
    positions = models.PositiveBigIntegerField()
    # Each an `Outline`.
    patches = models.JSONField()
    # It stays true when the answers are taken back, since their checks have been seen.
    begun = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)


class Check(models.Model):
    """An answered one. The others are drawn when they are needed."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="checks", db_index=False)
    unit = models.CharField(max_length=10)
    index = models.PositiveIntegerField()
    judgement = models.CharField(max_length=10)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The operation that made it a place to fix.
    operation = models.UUIDField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["audit", "unit", "index"], name="one_answer_per_check")]
