import uuid

from django.conf import settings
from django.db import models

from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON, track_name
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER

# Later than any frame. A change to a person's number, class or lock counts as touching this frame alone.
END = MAX_WHOLE_NUMBER + 1
CUBOID_FIELDS = ("x", "y", "z", "length", "width", "height", "yaw")


class State(models.IntegerChoices):
    PROPOSED = 0, "proposed"
    ACCEPTED = 1, "accepted"
    VERIFIED = 2, "verified"


class Origin(models.TextChoices):
    PERSON = "person"
    MODEL = "model"
    IMPORT = "import"
    INTERPOLATED = "interpolated"


class Identity(models.Model):
    """One with no number is hidden: a tombstone for deleted segments, or a staging area for unpublished ones."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="identities")
    uuid = models.UUIDField(default=uuid.uuid4)
    number = models.PositiveBigIntegerField(null=True)
    label = models.CharField(max_length=50, default=PERSON)
    attributes = models.JSONField(default=dict)
    locked = models.BooleanField(default=False)
    # A tombstone of proposals that a person turned down. No run proposes them again.
    rejected = models.BooleanField(default=False)
    # When a run or an import made this staging area, to throw it away afterwards.
    staged = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sequence", "uuid"], name="one_identity_per_uuid"),
            models.UniqueConstraint(fields=["sequence", "number"], name="one_identity_per_number"),
        ]

    @property
    def name(self) -> str:
        return track_name(self.label, self.number)


class Segment(models.Model):
    """A run of keyframes. It has one at `first` and one at `last`, and overlaps no other of its person's."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="segments", db_index=False)
    identity = models.ForeignKey(Identity, models.CASCADE, related_name="segments", db_index=False)
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    state = models.PositiveSmallIntegerField(choices=State)

    class Meta:
        indexes = [models.Index(fields=["sequence", "last", "first"]), models.Index(fields=["identity", "first"])]


class Keyframe(models.Model):
    segment = models.ForeignKey(Segment, models.CASCADE, related_name="keyframes", db_index=False)
    frame = models.PositiveIntegerField()
    x = models.FloatField()
    y = models.FloatField()
    z = models.FloatField()
    length = models.FloatField()
    width = models.FloatField()
    height = models.FloatField()
    yaw = models.FloatField()
    score = models.FloatField()
    # Its size is keyed: resizing the track leaves it alone.
    own_size = models.BooleanField(default=False)
    # The cameras in which the person is hidden, from this keyframe to the next.
    occluded = models.JSONField(default=list)
    origin = models.CharField(max_length=12, choices=Origin)
    calibration_version = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "frame"], name="one_keyframe_per_frame")]


class StoredAttributeSpan(models.Model):
    """See `data.attributes`. It goes with its frames through splits, swaps and merges, and into tombstones."""

    identity = models.ForeignKey(Identity, models.CASCADE, related_name="attribute_spans", db_index=False)
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    attributes = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["identity", "first"], name="one_span_per_frame")]


class Comment(models.Model):
    """Pinned to a person at a frame. It follows that frame's cuboid through splits, swaps and merges.

    One about somebody who is not labelled is pinned to a place on the ground instead.
    """

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="comments", db_index=False)
    uuid = models.UUIDField()
    identity = models.ForeignKey(Identity, models.CASCADE, null=True, related_name="comments")
    # Its x and y, under that calibration. It is carried to the one in use whenever it is read.
    place = models.JSONField(null=True)
    calibration_version = models.PositiveIntegerField(default=1)
    frame = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    text = models.TextField()
    # Undoing a comment withdraws it.
    shown = models.BooleanField(default=False)
    resolved = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sequence", "uuid"], name="one_comment_per_uuid")]


class Log(models.Model):
    """A sequence's counters. Every label write locks this row first."""

    sequence = models.OneToOneField(Sequence, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField(default=0)
    next_number = models.PositiveBigIntegerField(default=1)


class Edit(models.Model):
    """An applied operation, an import, or a run's publication."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="edits", db_index=False)
    revision = models.PositiveBigIntegerField()
    uuid = models.UUIDField()
    client = models.UUIDField(null=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    # What was asked for, and the reversible steps that did it.
    change = models.JSONField()
    steps = models.JSONField()
    reverts = models.ForeignKey("self", models.CASCADE, null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sequence", "revision"], name="one_edit_per_revision"),
            models.UniqueConstraint(fields=["sequence", "uuid"], name="one_edit_per_operation"),
        ]


class Touch(models.Model):
    """What an edit changed or confirmed: some frames of an identity, a comment or, with neither, frames' done marks.

    Two edits conflict where theirs overlap.
    """

    edit = models.ForeignKey(Edit, models.CASCADE, related_name="touches")
    identity = models.ForeignKey(Identity, models.CASCADE, null=True, db_index=False)
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, db_index=False)
    revision = models.PositiveBigIntegerField()
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["identity", "revision"]),
            models.Index(fields=["comment"], condition=models.Q(comment__isnull=False), name="touches_of_comments"),
        ]
