from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.imports.models import Import


def import_for(user: User, import_id: int, action: Action) -> Import:
    """The only way from a request to an import. A project's curators share theirs."""
    draft = Import.objects.filter(pk=import_id, sequence__deleted=None).first()
    require(user, draft.project_id if draft else None, action)
    assert draft
    return draft


def imports_of(project: Project) -> QuerySet[Import]:
    return project.imports.filter(sequence__deleted=None).select_related("author", "sequence").order_by("-pk")
