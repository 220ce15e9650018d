"""This app's part of the table in accounts/table.py."""

from annotator.apps.accounts.roles import Action
from annotator.apps.audits import services
from annotator.apps.audits.models import Check
from annotator.vision.audit.estimation import Unit

S, A = "api/sequences/<int:sequence_id>/", "api/audits/<int:audit_id>/"
ROUTES = [
    ("sequences/<int:sequence_id>/audit/", "get", Action.VIEW),
    (S + "audits/", "get", Action.VIEW),
    (S + "audits/", "post", Action.EDIT),
    (A, "get", Action.VIEW),
    (A, "put", Action.EDIT),
    (A + "answers/", "post", Action.EDIT),
    (A + "answers/", "delete", Action.EDIT),
    (A + "done/", "post", Action.APPROVE),
    (A + "done/", "delete", Action.APPROVE),
]
UNVERSIONED = {
    (S + "audits/", "post"): "It adds an audit, and changes no answer of another.",
    (A + "answers/", "post"): "It names one check, and is refused if that has an answer.",
    (A + "done/", "delete"): "It is an undo, which is refused if a later edit depends on it.",
}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    sequence.audits.all().delete()
    audit = services.start(sequence, 0.1, first=0, last=0)
    # Only its author can take an answer back, so they are those of the member who has just joined.
    answer = {"audit": audit, "judgement": "right", "author": sequence.project.memberships.last().user}
    count = 200 if route.endswith("done/") else 1
    Check.objects.bulk_create(Check(unit=unit, index=index, **answer) for unit in Unit for index in range(count))
    body = {"bound": 0.1, "unit": "patch", "index": 1, "judgement": "right"}
    return {"audit_id": audit.pk}, {"data": body, "format": "json"} if method in ("post", "put") else {}
