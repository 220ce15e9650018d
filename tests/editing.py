"""An API client that behaves like one editor tab."""

import io
import uuid

from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.test import APIClient

from annotator.apps.labels import selectors
from annotator.apps.sequences.selectors import instants_of
from tests.scenes import cuboid


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def xs(sequence):
    """Each person's x by frame, wherever they exist."""
    instants = instants_of(sequence)
    tracks = selectors.tracks_at(selectors.segments_of(sequence), instants, instants)
    return {
        number: dict(zip(track.frame.tolist(), track.cuboids.position[:, 0].round(9).tolist(), strict=True))
        for number, track in tracks.by_id()
    }


class Editor:
    def __init__(self, sequence, role):
        self.user = User.objects.create(username=f"{role}-{User.objects.count()}")
        sequence.project.memberships.create(user=self.user, role=role)
        self.http = APIClient()
        self.http.force_login(self.user)
        self.url = f"/api/sequences/{sequence.pk}/"
        self.client, self.base = str(uuid.uuid4()), 0
        self.refresh()

    def get(self, route, **query):
        response = self.http.get(self.url + route, query)
        assert response.status_code == 200, response.content
        return response.json()

    def post(self, route, body):
        return self.http.post(self.url + route, body, format="json")

    def refresh(self):
        outline = self.get("outline/")
        self.base = outline["revision"]
        return {track["number"]: track["id"] for track in outline["tracks"]}

    def tracks(self):
        return self.get("tracks/", first=0, last=10**9)["tracks"]

    def states(self):
        return {
            track["number"]: [(segment["first"], segment["last"], segment["state"]) for segment in track["segments"]]
            for track in self.tracks()
        }

    def operation(self, kind, **fields):
        return {"id": str(uuid.uuid4()), "client": self.client, "base": self.base, "change": {"kind": kind, **fields}}

    def attempt(self, kind, **fields):
        return self.post("operations/", self.operation(kind, **fields))

    def do(self, kind, **fields):
        response = self.attempt(kind, **fields)
        assert response.status_code == 200, response.content
        return response.json()["id"]

    def draw(self, x_by_frame, **others):
        identity = str(uuid.uuid4())
        for index, (frame, x) in enumerate(x_by_frame.items()):
            self.do("set_keyframe" if index else "create", identity=identity, frame=frame, cuboid=cuboid(x, **others))
        return identity
