from typing import Any

from django.conf import settings
from django.db import models

from annotator.accounts.roles import Role
from annotator.tables import PERSON
from calibration.cuboid import PERSON_SIZE


def _people_only() -> list[dict[str, Any]]:
    return [
        {"name": PERSON, "size": dict(zip(("length", "width", "height"), PERSON_SIZE, strict=True)), "attributes": []}
    ]


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    # Each has a name, a default size and attributes; see `labelling`.
    classes = models.JSONField(default=_people_only)
    guidelines = models.TextField(default="")
    # When it was put in the trash. Until it is taken out again, its members do not find it.
    deleted = models.DateTimeField(null=True)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]
