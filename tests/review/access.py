"""This app's part of the table in accounts/test_access.py."""

import uuid

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.review.boards import stretch_of
from annotator.review.services import deal
from tests.editing import command

ALL = {"annotator", "researcher", "curator", "admin"}
PAGE, S = "sequences/<int:sequence_id>/", "api/sequences/<int:sequence_id>/"
ROUTES = [
    (PAGE + "review/", "get", ALL),
    (PAGE + "tracks/", "get", ALL),
    (PAGE + "runs/", "get", ALL),
    (S + "cards/", "post", ALL),
    (S + "answers/", "post", ALL),
    (S + "contact-sheet/", "get", ALL),
    (S + "follow/", "post", ALL),
    (S + "past-runs/", "get", ALL),
    (S + "past-runs/", "post", {"researcher", "admin"}),
    (S + "past-runs/<int:run_id>/", "get", ALL),
    (S + "past-runs/<int:run_id>/tracks/", "get", ALL),
]


def prepare(sequence, admin, route, method):
    """Called before each request. Returns the ids in its address, and the test client's arguments or None."""
    if route.endswith(("answers/", "follow/")):
        return {}, _about_a_track(sequence, admin, route)
    if "past-runs/<" in route:
        path = sequence.folder / "outside.csv"
        path.write_text("frame,id,x,y\n0,1,1,1\n")
        command("import_run", "walk", path)
        return {"run_id": sequence.runs.last().pk}, None
    if route.endswith("past-runs/") and method == "post":
        return {}, {"data": {"file": SimpleUploadedFile("a.csv", b"frame,id,x,y\n0,1,1,1\n")}, "format": "multipart"}
    return {}, None


def _about_a_track(sequence, admin, route):
    sequence.frames.update(done=False)
    identity = admin.draw({0: -2}, y=-1.5)
    if route.endswith("follow/"):
        return {"data": {"identity": identity, "frame": 0}, "format": "json"}
    # A card is its holder's alone, so this one goes to the member who has just joined.
    jumper = admin.draw({0: -2, 7: -2, 8: 2, 15: 2}, y=sequence.identities.count())
    number = sequence.identities.get(uuid=jumper).number
    stretch, holder = stretch_of(sequence), sequence.project.memberships.last().user
    order = lambda queue: [each for each in queue.ranked if each.doubt.people == {number}]  # noqa: E731
    card = deal(sequence, holder, client := uuid.uuid4(), stretch, 1, order=order)[1][0]
    return {"data": {"id": uuid.uuid4(), "client": client, "card": card.id, "verdict": "yes"}, "format": "json"}
