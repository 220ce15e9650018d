"""This app's part of the table in accounts/table.py."""

from annotator.apps.accounts.roles import Action
from annotator.apps.team import services

S, A = "api/sequences/<int:sequence_id>/", "api/assignments/<int:assignment_id>/"
ROUTES = [
    ("projects/<int:project_id>/team/", "get", Action.VIEW),
    ("sequences/<int:sequence_id>/ranges/", "get", Action.VIEW),
    ("api/projects/<int:project_id>/progress/", "get", Action.VIEW),
    ("sequences/<int:sequence_id>/overview/", "get", Action.VIEW),
    (S + "overview/", "get", Action.VIEW),
    (S + "assignments/", "get", Action.VIEW),
    (S + "assignments/", "post", Action.ASSIGN),
    (A, "get", Action.VIEW),
    (A, "put", Action.ASSIGN),
    (A, "delete", Action.ASSIGN),
    (A + "submission/", "post", Action.EDIT),
    (A + "submission/", "delete", Action.EDIT),
    (A + "verdict/", "post", Action.APPROVE),
]
SIGNED_IN = [("work/", "get"), ("api/work/", "get")]
UNVERSIONED = {(S + "assignments/", "post"): "It adds ranges, and refuses frames that are assigned already."}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    # A range is sent to review by its assignee, so this one goes to the member who has just joined.
    assignee = sequence.project.memberships.last().user
    sequence.assignments.all().delete()
    services.assign(sequence, admin.user, [assignee.username], first=1, last=7)
    assignment = sequence.assignments.get()
    if route.endswith("verdict/") or (route, method) == (A + "submission/", "delete"):
        services.submit(assignment, assignee)
    body = {"assignee": "local", "assignees": ["local"], "first": 8, "approved": True}
    return {"assignment_id": assignment.pk}, {"data": body, "format": "json"} if method in ("post", "put") else {}
