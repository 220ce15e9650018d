from django.conf import settings
from django.db import models

from annotator.apps.sequences.models import Sequence


class Stage(models.TextChoices):
    ASSIGNED = "assigned"
    IN_REVIEW = "in_review"
    SENT_BACK = "sent_back"
    APPROVED = "approved"


WITH_THE_ANNOTATOR = (Stage.ASSIGNED, Stage.SENT_BACK)


class Assignment(models.Model):
    """One member's range of frames. It overlaps no other, and holds no labels: tracks run across the ranges."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="assignments")
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="assignments")
    state = models.CharField(max_length=20, choices=Stage, default=Stage.ASSIGNED)
    # The labels' revision when it was approved.
    revision = models.PositiveBigIntegerField(null=True)


class Event(models.Model):
    """Somebody moved an assignment to a state."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="events")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    state = models.CharField(max_length=20, choices=Stage)
    note = models.TextField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
