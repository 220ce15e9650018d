"""Making users and projects."""

from collections.abc import Container
from itertools import chain, count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import LOCAL_USER, Membership, Project
from annotator.apps.accounts.roles import Role
from annotator.apps.accounts.selectors import may_make_projects
from calibration.errors import InputError

DEFAULT_PROJECT = "Default"


def clean_name(name: str, what: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise InputError(f"the name of a {what} must be 1 to 100 printable characters")
    return name


def unused_name(name: str, taken: Container[str]) -> str:
    """With a number, if it is taken."""
    numbered = (f"{name[:90]} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def local_user() -> User:
    """Whoever runs the commands. They can read the database anyway, so they have no password, only links."""
    return User.objects.get_or_create(username=LOCAL_USER, defaults={"password": make_password(None)})[0]


@transaction.atomic
def open_project(name: str) -> Project:
    """The project of that name; a new one has the local user as its admin."""
    project, created = Project.objects.get_or_create(name=clean_name(name, "project"))
    if created:
        project.memberships.create(user=local_user(), role=Role.ADMIN)
    return project


def open_first_project() -> None:
    """So that a new installation's page has somewhere to import to."""
    if not Project.objects.exists():
        open_project(DEFAULT_PROJECT)


@transaction.atomic
def make_project(author: User, name: str) -> Membership:
    if not may_make_projects(author):
        raise PermissionDenied("Only somebody who is an admin of a project can make another.")
    project, created = Project.objects.get_or_create(name=clean_name(name, "project"))
    if not created:
        raise InputError(f"there already is a project named {project.name}")
    audit.record("%s made the project %s", author, project.name)
    return project.memberships.create(user=author, role=Role.ADMIN)


def give_password(user: User, password: str) -> None:
    """Checks and hashes it, which is slow by design, so call it outside a transaction. It does not save."""
    try:
        validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error


def add_user(username: str, password: str) -> User:
    give_password(user := User(username=username), password)
    user.save()
    return user
