import uuid
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models

from annotator.apps.accounts.models import Project
from annotator.data.detection_store import DetectionStore
from calibration.region import Region


def folder_of(key: uuid.UUID) -> Path:
    return Path(settings.HOME) / "sequences" / str(key)


def detections_folder(sequence_key: uuid.UUID, key: uuid.UUID) -> Path:
    return folder_of(sequence_key) / "detections" / str(key)


class _NotDeleted(models.Manager["Sequence"]):
    def get_queryset(self) -> models.QuerySet["Sequence"]:
        return super().get_queryset().filter(deleted=None)


class Sequence(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="sequences")
    name = models.CharField(max_length=100)
    # Names the sequence's folder and cache entries: unlike the id, it is never used twice.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    fps = models.FloatField()
    # This and `mirrored` repeat the newest calibration's.
    region_bounds = models.JSONField(null=True)
    synthetic = models.BooleanField(default=False)
    # At least one camera of the newest calibration has a lens and a pose. Once true, it stays so.
    calibrated = models.BooleanField(default=True)
    mirrored = models.BooleanField(default=False)
    # See `formats.scene.Scene`.
    stride = models.PositiveIntegerField(default=1)
    camera_count = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField(default=0)
    duration_s = models.FloatField(default=0)
    created = models.DateTimeField(auto_now_add=True)
    # When it, or its project, went into the trash.
    deleted = models.DateTimeField(null=True)

    objects = _NotDeleted()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_sequence_per_name")]

    @property
    def region(self) -> Region | None:
        return Region.from_json(self.region_bounds) if self.region_bounds else None

    @property
    def folder(self) -> Path:
        return folder_of(self.key)


class Frame(models.Model):
    """A fixed moment in time. Everything else refers to it by its source number."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="frames", db_index=False)
    number = models.PositiveIntegerField()
    time = models.FloatField()
    # Everyone in it is labelled.
    done = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sequence", "number"], name="one_frame_per_number")]


class Calibration(models.Model):
    """The whole site: cameras, clocks, ground, region and ignored areas. Never changed: a better one is the next."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="calibrations")
    version = models.PositiveIntegerField()
    # The `cameras` list of a cameras.json. Those that are not solved lack a pose, or a lens too.
    cameras = models.JSONField()
    # The ground's file in the sequence's folder, by its SHA-256; blank for the plane z = 0. See `grounds`.
    ground = models.CharField(max_length=64, blank=True, default="", db_default="")
    # What the curator called the mesh.
    ground_name = models.CharField(max_length=200, blank=True, default="", db_default="")
    # As `Region.to_json` gives it: a rectangle's bounds, or a polygon's corners.
    region_bounds = models.JSONField(null=True)
    # See `formats.scene.Scene`.
    mirrored = models.BooleanField(default=False, db_default=False)
    # Like a keyframe, each knows the version under whose cameras it was placed, until a refit. Null for this one.
    ground_version = models.PositiveIntegerField(null=True)
    region_version = models.PositiveIntegerField(null=True)
    # The version that it goes back to, and is a copy of.
    restores = models.PositiveIntegerField(null=True)
    # The id of the refit, or of the going back, that made it.
    refit = models.UUIDField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sequence", "version"], name="one_calibration_per_version")]

    @property
    def region(self) -> Region | None:
        return Region.from_json(self.region_bounds) if self.region_bounds else None

    @property
    def solved(self) -> list[int]:
        """The indexes of the cameras that have a pose."""
        return [index for index, camera in enumerate(self.cameras) if "R" in camera]

    @property
    def site(self) -> dict[str, Any]:
        """The fields that the next version takes over, unless it changes them."""
        return {
            **{name: getattr(self, name) for name in ("cameras", "ground", "ground_name", "region_bounds", "mirrored")},
            "ground_version": (self.ground_version or self.version) if self.solved else None,
            "region_version": (self.region_version or self.version) if self.solved else None,
        }

    def followed_by(self, **changes: Any) -> "Calibration":
        """The next version, not saved."""
        return Calibration(sequence=self.sequence, version=self.version + 1, **self.site | changes)


class CameraRecording(models.Model):
    """The index of one camera's folder or video; see `formats.recordings.Recording`."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="recordings")
    camera = models.PositiveIntegerField()
    # Relative to ANNOTATOR_HOME where it lies in there, so that the whole can be moved.
    path = models.TextField()
    numbers = models.JSONField()
    times = models.JSONField()
    file_names = models.JSONField()
    video_timestamps = models.JSONField()
    turns = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sequence", "camera"], name="one_recording_per_camera")]


class DetectionSet(models.Model):
    """Boxes numbered by their camera's own pictures. They live in files, out of the database's way."""

    sequence = models.ForeignKey(Sequence, models.CASCADE, related_name="detection_sets")
    name = models.CharField(max_length=500)
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    # A detector's set is named after it, and grows as runs need more pictures.
    imported = models.BooleanField()
    # Of an imported set.
    box_count = models.PositiveIntegerField(default=0)
    # See `DetectionStore.confident_score`. Null while it has no box.
    confident_score = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sequence", "name", "imported"], name="one_set_per_name")]

    @property
    def folder(self) -> Path:
        return detections_folder(self.sequence.key, self.key)

    @property
    def store(self) -> DetectionStore:
        return DetectionStore(self.folder)
