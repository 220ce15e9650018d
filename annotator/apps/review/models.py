import uuid

from django.conf import settings
from django.db import models

from annotator.apps.labels.models import Comment, Edit
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON


class Verdict(models.TextChoices):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    NEITHER = "neither"


class Answer(models.Model):
    """It stands unless its edit has been undone."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="answers")
    edit = models.OneToOneField(Edit, models.CASCADE)
    question = models.CharField(max_length=10)
    # One class of the group that it is about. "person" stands for all classes of people.
    class_name = models.CharField(max_length=50, default=PERSON)
    verdict = models.CharField(max_length=7, choices=Verdict)
    # For each stretch that was asked about, rows of frame, x and y.
    paths = models.JSONField()
    # The path that the card offered and that was not taken, out to the frames on either side. None for other cards.
    suggestion = models.JSONField(null=True)
    # The reviewer turned the suggestion down, and was not merely unsure. Runs read this: see `runs.decisions`.
    refused = models.BooleanField(default=False)
    # The places are under this one. They are carried to the calibration in use whenever they are read.
    calibration_version = models.PositiveIntegerField(default=1)
    # What the ranking knew, by name, so that it can learn from the answer.
    features = models.JSONField()
    # With the verdict "neither": the fault's `kind` and, for a labelled side, its `number`, `first` and `last`.
    fault = models.JSONField(null=True)
    # The place to fix that it left instead of deciding the question.
    comment = models.OneToOneField(Comment, models.SET_NULL, null=True)
    # What it did, in words.
    effect = models.TextField()


class Lease(models.Model):
    """A card in a reviewer's hands. Until it expires, nobody else is asked about the same people."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="leases")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    client = models.UUIDField()
    # `Doubt.key`, and the stretch of frames whose queue it is from.
    key = models.TextField()
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    people = models.JSONField()
    until = models.DateTimeField()
