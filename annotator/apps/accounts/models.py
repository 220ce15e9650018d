from typing import Any

from django.conf import settings
from django.db import models

from annotator.apps.accounts.roles import ACTIONS, Action, Role
from annotator.data.classes import PERSON, PERSON_SIZE

LOCAL_USER = "local"


def _people_only() -> list[dict[str, Any]]:
    size = dict(zip(("length", "width", "height"), PERSON_SIZE, strict=True))
    return [{"name": PERSON, "person": True, "size": size, "attributes": []}]


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    # See `labelling.settings_of`.
    classes = models.JSONField(default=_people_only)
    # By a name that releases, open editors or tracks may still hold: `person`, and `renamed_to` or None.
    former_classes = models.JSONField(default=dict)
    guidelines = models.TextField(default="")
    # When it was put in the trash. Until it is taken out again, its members do not find it.
    deleted = models.DateTimeField(null=True)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)
    # An admin added them by name, without their being asked. That gives the admin no say over their account.
    unasked = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    @property
    def can(self) -> tuple[Action, ...]:
        return ACTIONS[self.role]


class Secret(models.Model):
    """A random text that lets its holder do something. It is shown once, and only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Invitation(Secret):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)
    # Whom it is meant for, as a reminder to the admins.
    note = models.CharField(max_length=100)
    expires = models.DateTimeField()


class PasswordReset(Secret):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires = models.DateTimeField()


class ApiToken(Secret):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    expires = models.DateTimeField(null=True)
    last_used = models.DateField(null=True)
