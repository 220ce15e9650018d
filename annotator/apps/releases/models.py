import uuid
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.apps.accounts.models import Project
from annotator.apps.labels.models import END
from annotator.apps.releases.frozen.snapshot import Snapshot
from annotator.apps.sequences.models import Calibration, Sequence
from calibration.errors import InputError


@lru_cache(256)
def _withheld_parts(folder: Path, checksum: str) -> list[tuple[int, int, int, float]]:
    contents = Snapshot(folder, checksum).contents
    parts = (part for part in contents.parts if part.split in contents.withheld)
    return [(part.sequence, part.first, part.last, contents.gap_s) for part in parts]


class Release(models.Model):
    """Never changed. All that it holds but the pictures is in its folder: see `frozen.snapshot`."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=100)
    # The first of its sequences, which has its folder and its jobs.
    sequence = models.ForeignKey(Sequence, models.PROTECT, related_name="releases")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    # An export of a sequence made it, and named it.
    automatic = models.BooleanField(default=False)
    # Each one's name and counts, copied here so that a list need open no files.
    splits = models.JSONField()
    # Of snapshot.json, which has those of the other files.
    sha256 = models.CharField(max_length=64)
    created = models.DateTimeField(auto_now_add=True)
    # When it went into the trash.
    deleted = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_release_per_name")]

    @property
    def folder(self) -> Path:
        """Its exports are kept here too, so that they go when it does."""
        return self.sequence.folder / "releases" / str(self.key)

    @property
    def withheld_parts(self) -> list[tuple[int, int, int, float]]:
        """For `labels.withheld`: the position of each one's sequence, its first and last frame, and the guard gap."""
        if not any(split["withheld"] for split in self.splits):
            return []
        try:
            return _withheld_parts(self.folder, self.sha256)
        except InputError:
            # Without its file, any frame may be one of them.
            return [(member.position, 0, END, 0) for member in self.members.all()]


class ReleasedSequence(models.Model):
    """Where the pictures of one of a release's sequences come from."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="members")
    # Its place in the snapshot's list.
    position = models.PositiveIntegerField()
    sequence = models.ForeignKey(Sequence, models.PROTECT, related_name="released")
    calibration = models.ForeignKey(Calibration, models.PROTECT)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "position"], name="one_sequence_per_position")]


class Export(models.Model):
    """A finished archive or preview video. The same options give the same bytes, and so share a row."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="exports")
    # A digest of the options, which names its folder.
    slot = models.CharField(max_length=16)
    title = models.TextField()
    notes = models.TextField()
    # Each one's name, size, sha256, and whether it holds withheld labels.
    files = models.JSONField()
    created = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "slot"], name="one_export_per_slot")]

    @property
    def folder(self) -> Path:
        return self.release.folder / "exports" / self.slot


class Entry(models.Model):
    """A tracker's result on a release's leaderboard."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="entries")
    split = models.CharField(max_length=50)
    name = models.CharField(max_length=100)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    metrics = models.JSONField()
    created = models.DateTimeField(auto_now_add=True)
