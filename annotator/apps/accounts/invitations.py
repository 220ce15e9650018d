"""Links with which one person joins a project."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import LOCAL_USER, Invitation, Project
from annotator.apps.accounts.secrets import digest_of, new_secret
from annotator.apps.accounts.selectors import names_like
from annotator.apps.accounts.services import give_password
from calibration.errors import InputError

LASTS = timedelta(days=7)
MAX_OPEN = 200


def open_invitations() -> QuerySet[Invitation]:
    invitations = Invitation.objects.filter(expires__gt=timezone.now(), project__deleted=None)
    return invitations.select_related("project", "author").order_by("pk")


def invitation_of(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


def invite(project: Project, author: User, role: str, note: str = "") -> tuple[Invitation, str]:
    """The invitation, and its link's path."""
    now, secret = timezone.now(), new_secret()
    project.invitations.filter(expires__lte=now).delete()
    if project.invitations.count() >= MAX_OPEN:
        raise InputError(f"the project has {MAX_OPEN} open invitations; revoke one first")
    made = project.invitations.create(
        author=author, role=role, note=note, digest=digest_of(secret), expires=now + LASTS
    )
    audit.record("%s made the invitation %s to %s, as %s", author, made.pk, project.name, role)
    return made, f"/join/{secret}/"


def revoke(project: Project, author: User, invitation_id: int) -> None:
    get_object_or_404(project.invitations, pk=invitation_id).delete()
    audit.record("%s revoked the invitation %s to %s", author, invitation_id, project.name)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    project = invitation.project
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("this invitation has just been used or revoked")
    if not project.memberships.get_or_create(user=user, defaults={"role": invitation.role})[1]:
        raise InputError(f"you already are a member of {project.name}, so the link still works for somebody else")
    audit.record(
        "%s joined %s as %s, by %s's invitation %s",
        user,
        project.name,
        invitation.role,
        invitation.author,
        invitation.pk,
    )


def accept_as_newcomer(invitation: Invitation, username: str, password: str) -> User:
    user = User(username=User.normalize_username(username.strip()))
    if not user.username.isprintable():
        raise InputError("a user name is made of letters, digits and @ . + - _")
    taken = InputError(f"the name {user.username} is taken. If it is yours, sign in first")
    if user.username.casefold() == LOCAL_USER or names_like(user.username):
        raise taken
    give_password(user, password)
    try:
        with transaction.atomic():
            user.save()
            accept(invitation, user)
    except IntegrityError as error:
        raise taken from error
    return user
