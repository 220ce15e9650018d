"""This app's part of the table in accounts/table.py."""

import uuid

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.apps.accounts.roles import Action
from annotator.apps.labels.selectors import revision_of
from annotator.apps.review.contexts import stretch_of
from annotator.apps.review.services import deal
from tests.editing import command

PAGE, S = "sequences/<int:sequence_id>/", "api/sequences/<int:sequence_id>/"
ROUTES = [
    (PAGE + "review/", "get", Action.VIEW),
    (PAGE + "tracks/", "get", Action.VIEW),
    (PAGE + "runs/", "get", Action.VIEW),
    (S + "cards/", "post", Action.EDIT),
    (S + "answers/", "post", Action.EDIT),
    (S + "pins/", "get", Action.EDIT),
    (S + "pins/", "post", Action.EDIT),
    (S + "places-to-fix/", "get", Action.VIEW),
    (S + "contact-sheet/", "get", Action.VIEW),
    (S + "sweep/", "get", Action.VIEW),
    (S + "follow/", "post", Action.EDIT),
    (S + "candidates/", "get", Action.VIEW),
    (S + "past-runs/", "get", Action.VIEW),
    (S + "past-runs/", "post", Action.PROPOSE),
    (S + "past-runs/<int:run_id>/", "get", Action.VIEW),
    (S + "past-runs/<int:run_id>/tracks/", "get", Action.VIEW),
]
UNVERSIONED = {
    (S + "cards/", "post"): "it changes only the client's own leases",
    (S + "answers/", "post"): "the card's lease is its base, and an answer to tracks that have changed is a conflict",
    (S + "follow/", "post"): "it only plans an operation, and stores nothing",
    (S + "past-runs/", "post"): "it adds a run, which replaces only proposals and is fitted around the latest work",
}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    if route.endswith(("answers/", "follow/", "pins/")):
        return {}, _about_a_track(sequence, admin, route, method)
    if "past-runs/<" in route:
        path = sequence.folder / "outside.csv"
        path.write_text("frame,id,x,y\n0,1,1,1\n")
        command("import_run", "walk", path)
        return {"run_id": sequence.runs.last().pk}, None
    if route.endswith("past-runs/") and method == "post":
        return {}, {"data": {"file": SimpleUploadedFile("a.csv", b"frame,id,x,y\n0,1,1,1\n")}, "format": "multipart"}
    return {}, None


def _about_a_track(sequence, admin, route, method):
    sequence.frames.update(done=False)
    identity = admin.draw({0: -2}, y=-1.5)
    if route.endswith("follow/"):
        return {"data": {"identity": identity, "frame": 0}, "format": "json"}
    if route.endswith("pins/"):
        operation = {"id": uuid.uuid4(), "client": uuid.uuid4(), "base": revision_of(sequence)}
        pin = operation | {"number": sequence.identities.get(uuid=identity).number}
        return {"data": {"identity": identity, "frame": 0} | (pin if method == "post" else {}), "format": "json"}
    # A card is its holder's alone, so this one goes to the member who has just joined.
    jumper = admin.draw({0: -2, 7: -2, 8: 2, 15: 2}, y=sequence.identities.count())
    number = sequence.identities.get(uuid=jumper).number
    stretch, holder = stretch_of(sequence), sequence.project.memberships.last().user
    order = lambda queue: [each for each in queue.ranked if each.doubt.people == {number}]  # noqa: E731
    card = deal(sequence, holder, client := uuid.uuid4(), stretch, 1, order=order)[1][0]
    return {"data": {"id": uuid.uuid4(), "client": client, "card": card.id, "verdict": "yes"}, "format": "json"}
