"""This app's part of the table in accounts/table.py."""

from annotator.apps.accounts.roles import Action
from annotator.apps.backups import services
from annotator.apps.backups.models import Deletion
from tests.editing import command

SIGNED_IN = [("trash/", "get"), ("api/trash/", "get")]
ROUTES = [
    ("api/projects/<int:project_id>/deletion/", "post", Action.MANAGE),
    ("api/sequences/<int:sequence_id>/deletion/", "post", Action.IMPORT),
    ("api/releases/<int:release_id>/deletion/", "post", Action.EXPORT),
    # Of a project. test_trash.py has the other two kinds.
    ("api/trash/<int:deletion_id>/restoration/", "post", Action.MANAGE),
]
UNVERSIONED = {
    **{row[:2]: "The trash keeps it whole, with whatever was saved meanwhile." for row in ROUTES[:3]},
    ROUTES[3][:2]: "Nothing changes in the trash, and what is restored replaces nothing.",
}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    for deletion in Deletion.objects.all():
        services.restore(admin.user, deletion)
    if "release_id" in route:
        if not sequence.releases.exists():
            command("make_release", "first", sequence.name)
        return {"release_id": sequence.releases.get().pk}, {}
    return {"deletion_id": services.delete(admin.user, sequence.project).pk} if "deletion_id" in route else {}, {}
