import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.apps.accounts.models import Project
from annotator.apps.sequences.models import Sequence, folder_of

# In a sequence's folder, what was uploaded.
FILES = "files"


class Import(models.Model):
    """Files on their way in. Finishing or discarding the import deletes this row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    # The sequence that gets a calibration, labels or boxes; null for a new one.
    sequence = models.ForeignKey(Sequence, models.CASCADE, null=True, related_name="imports")
    # A new sequence takes this key, so uploads lie in its folder from the start and are never moved.
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    # A folder on the server to read instead of uploads.
    server_folder = models.TextField(default="")
    # Only the browser knows which files are still to come, and a scene that lacks some of them would look whole.
    uploading = models.BooleanField(default=False)
    file_count = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)
    touched = models.DateTimeField(default=timezone.now)

    @property
    def folder(self) -> Path:
        return folder_of(self.key)

    @property
    def root(self) -> Path:
        """Of the files to import."""
        return Path(self.server_folder) if self.server_folder else self.folder / FILES

    @property
    def scratch(self) -> Path:
        """What is needed only until the import is finished."""
        return self.folder / "importing"
