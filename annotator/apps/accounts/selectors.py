"""Who is in which project, and what that allows."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from annotator.apps.accounts.models import LOCAL_USER, Membership, Project
from annotator.apps.accounts.roles import Action, Role
from calibration.errors import InputError


def _memberships(user: User | int) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user, project__deleted=None)


def names_like(username: str) -> list[str]:
    """The users' names that differ from it by case at most. SQLite would compare only English letters so."""
    names = User.objects.order_by("pk").values_list("username", flat=True)
    return [name for name in names if name.casefold() == username.casefold()]


def user_named(username: str) -> User | None:
    """In any case. Where two users' names differ only by case, each has to be spelled exactly."""
    alike = names_like(username)
    meant = [username] if username in alike else alike
    return User.objects.filter(username=meant[0]).first() if len(meant) == 1 else None


def may_make_projects(user: User) -> bool:
    """Not everyone, since a project's admin can invite strangers, and import from the server's folders."""
    return user.username == LOCAL_USER or Membership.objects.filter(user=user, role=Role.ADMIN).exists()


def require(user: User, project_id: int | None, action: Action, *, in_trash: bool = False) -> Membership:
    """Outsiders get the same answer as for something that does not exist (a `project_id` of None)."""
    memberships = Membership.objects.filter(user=user) if in_trash else _memberships(user)
    membership = memberships.filter(project=project_id).first() if project_id else None
    if membership is None:
        raise Http404("Not found, or not in one of your projects.")
    if action not in membership.can:
        raise PermissionDenied(f"Your role in this project, {membership.role}, does not allow you to {action}.")
    return membership


def project_for(user: User, project_id: int, action: Action) -> Project:
    return require(user, project_id, action).project


def memberships_of(user: User) -> list[Membership]:
    return list(_memberships(user).select_related("project").order_by("project__name"))


def member_named(project: Project, username: str) -> Membership:
    member = project.memberships.filter(user__username=username).select_related("user").first()
    if member is None:
        raise InputError(f"the project has no member named {username}")
    return member


def members_of(project: Project) -> list[Membership]:
    return list(project.memberships.select_related("user").order_by("user__username"))
