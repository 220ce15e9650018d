"""Changing one's password, and an admin's reset of somebody else's."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import authenticate, update_session_auth_hash
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import LOCAL_USER, PasswordReset, Project
from annotator.apps.accounts.roles import Role
from annotator.apps.accounts.secrets import digest_of, new_secret
from annotator.apps.accounts.selectors import member_named
from annotator.apps.accounts.services import give_password
from calibration.errors import InputError


class Revoker:
    """Django tells its password validators of every new password, its own `changepassword` command's included."""

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return "A new password ends your other sessions, and revokes your API tokens."

    def password_changed(self, password: str, user: User) -> None:
        user.api_tokens.all().delete()
        PasswordReset.objects.filter(user=user).delete()


def change(request: HttpRequest, user: User, old: str, new: str) -> None:
    """Wrong guesses count as failed sign-ins. The request's own session is the only one that goes on."""
    if user.has_usable_password() and not authenticate(request, username=user.username, password=old):
        raise InputError("that is not your current password")
    give_password(user, new)
    with transaction.atomic():
        user.save(update_fields=["password"])
        audit.record("%s changed their password", user)
    update_session_auth_hash(request, user)


def _obstacle(admin: User, user: User) -> str | None:
    """Whoever holds a reset link holds the account, so it must give the admin nothing that they lack."""
    memberships = user.memberships.all()
    if user == admin:
        return "Change your own password on your account's page."
    if user.username == LOCAL_USER:
        return f"{LOCAL_USER} stands for whoever runs the commands, and is not reset from here."
    if memberships.exclude(project__in=admin.memberships.filter(role=Role.ADMIN).values("project")).exists():
        cause = "is also in a project of which you are not an admin"
    elif not memberships.filter(unasked=False).exists():
        cause = "was added by name, and never accepted an invitation to a project of yours"
    else:
        return None
    return f"{user} {cause}. The server's operator can run: annotator changepassword {user}"


@transaction.atomic
def begin_reset(project: Project, admin: User, username: str) -> tuple[PasswordReset, str]:
    """Shuts the account at once, since it may have been stolen. Returns the reset, and its link's path."""
    user, secret = member_named(project, username).user, new_secret()
    if obstacle := _obstacle(admin, user):
        raise PermissionDenied(obstacle)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.api_tokens.all().delete()
    expires = timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    fields = {"author": admin, "digest": digest_of(secret), "expires": expires}
    audit.record("%s reset the password of %s", admin, user)
    return PasswordReset.objects.update_or_create(user=user, defaults=fields)[0], f"/reset/{secret}/"


def reset_of(secret: str) -> PasswordReset | None:
    """The rights are checked again, since either of the two may have joined or left a project."""
    reset = PasswordReset.objects.filter(digest=digest_of(secret), expires__gt=timezone.now()).first()
    return reset if reset and reset.user.is_active and not _obstacle(reset.author, reset.user) else None


def finish_reset(reset: PasswordReset, password: str) -> User:
    give_password(reset.user, password)
    with transaction.atomic():
        if not PasswordReset.objects.filter(digest=reset.digest).delete()[0]:
            raise InputError("this link has just been used or replaced")
        reset.user.save(update_fields=["password"])
        audit.record("%s chose a password, by %s's reset", reset.user, reset.author)
    return reset.user
