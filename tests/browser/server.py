"""The real `annotator serve`, with its workers, in a home of its own."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil

from tests.processes import Forked

PASSWORD = "a long test password"
PATIENCE_S = 120


def wait_until(condition, what, every_s=0.05, patience_s=PATIENCE_S):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(every_s)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    # Tests set this. Benchmarks measure time and memory, so their processes start as a user's do.
    forks = False

    def __init__(self, home, **variables):
        self.log = home / "serve.log"
        # A developer's own database and broker are not the tests' to use.
        inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "BROKER_URL")}
        inherited.pop("DJANGO_SETTINGS_MODULE", None)
        self.environment = {**inherited, "ANNOTATOR_HOME": str(home), **variables}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def launch(self, arguments, stdout, stderr, stdin=Path(os.devnull)):
        """The streams are paths, which the process adds to."""
        arguments = list(map(str, arguments))
        if self.forks:
            return Forked(arguments, self.environment, stdin, stdout, stderr)
        with stdin.open() as given, stdout.open("a") as out, stderr.open("a") as errors:
            command = [sys.executable, "-m", "annotator", *arguments]
            return subprocess.Popen(command, env=self.environment, stdin=given, stdout=out, stderr=errors)

    def command(self, *arguments, stdin=""):
        with tempfile.TemporaryDirectory() as folder:
            given, out, errors = (Path(folder, name) for name in ("stdin", "stdout", "stderr"))
            given.write_text(stdin)
            assert self.launch(arguments, out, errors, given).wait() == 0, errors.read_text()
            return out.read_text()

    def commands(self, *commands):
        """Several in one process, which takes longer to start than they do to run."""
        script = f"from django.core.management import call_command\nfor each in {commands!r}: call_command(*each)"
        self.command("shell", "--command", script)

    def start(self, *options, command="serve"):
        if self.process:
            return
        self.log.write_text("")
        self.process = self.launch([command, "--port", self.port, *options], self.log, self.log)
        wait_until(lambda: self.url in self.log.read_text() or self.process.poll() is not None, "the server")
        assert self.process.poll() is None, self.log.read_text()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def processes(self):
        return [psutil.Process(self.process.pid), *self.children()]

    def processor_s(self):
        return sum(sum(each.cpu_times()[:2]) for each in self.processes())

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(PATIENCE_S)
            self.process = None


class SequenceApi:
    """One sequence through the REST API, as a browser context's user: to set a scene, and to see what was stored."""

    def __init__(self, context, name):
        self.context = context
        self.id = next(each["id"] for each in context.request.get("/api/sequences/").json() if each["name"] == name)
        self.client = str(uuid.uuid4())

    def get(self, route=""):
        response = self.context.request.get(f"/api/sequences/{self.id}/{route}")
        assert response.ok, response.text()
        return response.json()

    def post(self, route, body, method="POST"):
        token = next(cookie["value"] for cookie in self.context.cookies() if cookie["name"] == "csrftoken")
        address, headers = f"/api/sequences/{self.id}/{route}", {"X-CSRFToken": token}
        return self.context.request.fetch(address, method=method, data=body, headers=headers)

    def operate(self, change, base=0):
        return self.post(
            "operations/", {"id": str(uuid.uuid4()), "client": self.client, "base": base, "change": change}
        )

    def edits(self):
        return self.get("operations/?after=0")["edits"]

    def tracks(self):
        """By number, each with its keyframes in one list, as the editor holds them."""
        return {
            track["number"]: {
                **track,
                "segments": [
                    {key: segment[key] for key in ("first", "last", "state")} for segment in track["segments"]
                ],
                "keyframes": [keyframe for segment in track["segments"] for keyframe in segment["keyframes"]],
            }
            for track in self.get("tracks/?first=0&last=100000")["tracks"]
        }

    def cuboid(self, number, frame):
        return next(each["cuboid"] for each in self.tracks()[number]["keyframes"] if each["frame"] == frame)

    def position(self, number, frame):
        cuboid = self.cuboid(number, frame)
        return cuboid["x"], cuboid["y"]

    def spans(self, number):
        return [(segment["first"], segment["last"]) for segment in self.tracks()[number]["segments"]]

    def add_person(self, positions, **fields):
        """From (x, y) by frame. Returns their number."""
        identity = str(uuid.uuid4())
        for index, (frame, (x, y)) in enumerate(positions.items()):
            cuboid = {"x": x, "y": y, "z": 0, "length": 0.5, "width": 0.5, "height": 1.75, "yaw": 0, **fields}
            kind = "set_keyframe" if index else "create"
            response = self.operate({"kind": kind, "identity": identity, "frame": frame, "cuboid": cuboid})
            assert response.ok, response.text()
        return next(number for number, track in self.tracks().items() if track["id"] == identity)
