"""Giving a user a role in a project."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import Membership, Project
from annotator.apps.accounts.roles import Role
from annotator.apps.accounts.selectors import user_named
from annotator.server.rest import Conflict, version_of
from calibration.errors import InputError


def version_of_member(member: Membership | None) -> int:
    return version_of(member.role) if member else 0


@transaction.atomic
def set_role(
    project: Project, username: str, role: str | None, author: User | None = None, base: int | None = None
) -> None:
    """A role of None removes the member. With no author, it is a command's doing."""
    # Two admins who step down at once must not each count on the other.
    Project.objects.select_for_update().get(pk=project.pk)
    user = user_named(username)
    if user is None:
        raise InputError(f"there is no user named {username}")
    member = project.memberships.filter(user=user).first()
    if base is not None and base != version_of_member(member):
        now = f"has the role {member.role}" if member else "is not a member"
        raise Conflict(f"the user {user} {now} by now, which this page did not know. Nothing was saved.")
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        joining = {"role": role, "unasked": author is not None}
        project.memberships.update_or_create(user=user, defaults={"role": role}, create_defaults=joining)
    if not project.memberships.filter(role=Role.ADMIN).exists():
        raise InputError("a project must keep at least one admin")
    if role != Role.ADMIN:
        # Or an admin on the way out could keep a link with which to come back.
        project.invitations.filter(author=user).delete()
    audit.record("%s set the role of %s in %s to %s", author or "a command", user, project.name, role or "none")
