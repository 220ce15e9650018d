"""A real server with workers that can be killed, and clients that talk to it as the editor does."""

import http.client
import json
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from websockets.sync.client import connect

from tests.browser.server import Server

PLUGINS = Path(__file__).parent / "plugins"
_CSRF = "a" * 32
_SESSIONS = """
from django.contrib.auth.models import User
from django.test import Client
from annotator.apps.accounts.services import open_project
sessions = []
for number in range({count}):
    user = User.objects.create(username=f"user{{number}}")
    open_project("Default").memberships.create(user=user, role="admin")
    (client := Client()).force_login(user)
    sessions.append(client.session.session_key)
print(*sessions)
"""


class Installation(Server):
    def __init__(self, home, **variables):
        home.mkdir(parents=True, exist_ok=True)
        super().__init__(home, **{"OMP_NUM_THREADS": "1", **variables})
        self.home, self.workers = home, []

    def detect_by_knowing(self, scene, pause_s):
        """With the tests' detector. Returns the file in which it notes who searches each picture."""
        path = ":".join([str(PLUGINS), *filter(None, [self.environment.get("PYTHONPATH")])])
        self.environment |= {"ANNOTATOR_DETECTOR": "knowing", "PYTHONPATH": path, "KNOWING_SCENE": str(scene)}
        self.environment |= {"KNOWING_PAUSE_S": str(pause_s), "KNOWING_LOG": str(self.home / "searched.log")}
        return self.home / "searched.log"

    def script(self, text):
        return self.command("shell", "--no-imports", "--command", text)

    def clients(self, count, first=""):
        """Each is an admin of the project Default. `first` is more for the same process to do."""
        return [Client(self.port, key) for key in self.script(first + _SESSIONS.format(count=count)).split()[-count:]]

    def add_worker(self):
        self.workers.append(self.launch(["worker"], self.home / "workers.log", self.home / "workers.log"))

    def kill_worker(self):
        """The oldest."""
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        while self.workers:
            self.kill_worker()
        self.stop()


class Client:
    def __init__(self, port, session):
        self.id, self.session = str(uuid.uuid4()), session
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Cookie": f"annotator_session={session}; csrftoken={_CSRF}", "X-CSRFToken": _CSRF}

    def attempt(self, route, body=None, parse=True):
        """The status and the answer; status 0 if there was none."""
        try:
            headers = self.headers | {"Content-Type": "application/json"}
            self._connection.request(
                "GET" if body is None else "POST", "/api/" + route, body and json.dumps(body), headers
            )
            response = self._connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            self._connection.close()
            return 0, None
        is_json = "json" in response.getheader("Content-Type", "")
        return response.status, json.loads(content) if parse and is_json else content

    def ask(self, route, body=None, parse=True):
        """Again and again while the server is away."""
        for _ in range(2400):
            status, answer = self.attempt(route, body, parse)
            if status:
                assert status < 300, (status, answer)
                return answer
            time.sleep(0.05)
        raise TimeoutError("the server never came back")

    @contextmanager
    def page(self, headers=(), **place):
        """The connection on which an open page gets its news."""
        host = f"127.0.0.1:{self._connection.port}"
        headers = self.headers | {"Origin": f"http://{host}"} | dict(headers)
        with connect(
            f"ws://{host}/api/events/", additional_headers=headers, proxy=None, max_size=None, max_queue=None
        ) as socket:
            socket.send(json.dumps(place))
            yield socket

    def operation(self, base=0, **change):
        return {"id": str(uuid.uuid4()), "client": self.id, "base": base, "change": change}

    def log(self, sequence):
        edits = []
        while page := self.ask(f"sequences/{sequence}/operations/?after={len(edits)}")["edits"]:
            edits += page
        return edits
