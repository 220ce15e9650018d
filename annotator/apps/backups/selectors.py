"""What is in the trash, and who may restore it."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import Http404

from annotator.apps.accounts.roles import ACTIONS, Action
from annotator.apps.accounts.selectors import require
from annotator.apps.backups.models import Deletion

# To delete one, and to restore it.
NEEDS = {"project": Action.MANAGE, "sequence": Action.IMPORT, "release": Action.EXPORT}


def _reachable(user: User) -> QuerySet[Deletion]:
    """What lies in a deleted project waits for the project."""
    whole_project = Q(sequence=None, release=None)
    own = Deletion.objects.filter(whole_project | Q(project__deleted=None), project__memberships__user=user)
    return own.filter(purging=False).select_related("project", "author")


def restorable_by(user: User) -> list[Deletion]:
    roles = dict(user.memberships.values_list("project", "role"))
    return [each for each in _reachable(user).order_by("-pk") if NEEDS[each.kind] in ACTIONS[roles[each.project_id]]]


def deletion_for(user: User, deletion_id: int) -> Deletion:
    deletion = _reachable(user).filter(pk=deletion_id).first()
    if deletion is None:
        raise Http404("Not found, or not in one of your projects.")
    require(user, deletion.project_id, NEEDS[deletion.kind], in_trash=True)
    return deletion
