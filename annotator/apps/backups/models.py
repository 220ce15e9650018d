from datetime import datetime, timedelta

from django.conf import settings
from django.db import models

from annotator.apps.accounts.models import Project
from annotator.apps.releases.models import Release
from annotator.apps.sequences.models import Sequence

KEPT_FOR = timedelta(days=30)


class Deletion(models.Model):
    """A release, a sequence or, with neither, the project, is in the trash. All that went with it has the same time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deletions")
    sequence = models.OneToOneField(Sequence, models.CASCADE, null=True)
    release = models.OneToOneField(Release, models.CASCADE, null=True)
    # The thing itself has a random one meanwhile, so that this is free for another.
    name = models.CharField(max_length=100)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField()
    # Parts of it are gone, so it can no longer be restored.
    purging = models.BooleanField(default=False)

    @property
    def thing(self) -> Project | Sequence | Release:
        return self.release or self.sequence or self.project

    @property
    def kind(self) -> str:
        return "release" if self.release_id else "sequence" if self.sequence_id else "project"

    @property
    def until(self) -> datetime:
        return self.created + KEPT_FOR
