"""This app's part of the table in accounts/table.py."""

from django.contrib.auth.models import User

from annotator.apps.accounts import invitations
from annotator.apps.accounts.roles import Action

P = "api/projects/<int:project_id>/"
ROUTES = [
    (P + "invitations/", "get", Action.MANAGE),
    (P + "invitations/", "post", Action.MANAGE),
    (P + "invitations/<int:invitation_id>/", "delete", Action.MANAGE),
    (P + "password-resets/", "post", Action.MANAGE),
]
SIGNED_IN = [
    *((route, "get") for route in ("account/", "api/docs/", "api/me/account/", "api/me/tokens/")),
    ("api/projects/", "post"),
    ("api/me/password/", "put"),
    ("api/me/tokens/", "post"),
    ("api/me/tokens/<int:token_id>/", "delete"),
]
UNVERSIONED = {
    (P + "invitations/", "post"): "It adds an invitation.",
    (P + "invitations/<int:invitation_id>/", "delete"): "An invitation never changes, and its id is not used again.",
    (P + "password-resets/", "post"): "It is meant to shut the account whatever has been done with it meanwhile.",
    ("api/projects/", "post"): "It adds a project, and refuses a name that is taken.",
    ("api/me/password/", "put"): "It needs the current password, and a new one ends every other session.",
    ("api/me/tokens/", "post"): "It adds a token.",
    ("api/me/tokens/<int:token_id>/", "delete"): "A token never changes, and its id is not used again.",
}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    forgetful = User.objects.get_or_create(username="forgetful")[0]
    sequence.project.memberships.get_or_create(user=forgetful, role="annotator")
    invitation, _ = invitations.invite(sequence.project, admin.user, "annotator")
    body = {"data": {"role": "annotator", "username": "forgetful"}, "format": "json"}
    return {"invitation_id": invitation.pk}, body if method == "post" else {}
