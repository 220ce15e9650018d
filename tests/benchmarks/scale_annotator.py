"""An annotator of `make bench-scale`, who asks of the server what the editor would."""

import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tests.installation import Client
from tests.scenes import cuboid

EDITS_A_SECOND = 2
LONG = "sequences/1/"
# The editor holds three blocks of frames.
BLOCK = 25
CAMERAS = "&".join(f"camera={each}" for each in range(8))


class Annotator:
    """Drags one person and steps on. One edit in ten places a new person, and one in ten is snapped to the boxes."""

    def __init__(self, client, port, person, frame):
        self.client, self.person, self.frame = client, person, frame
        # A browser fetches these beside its edits.
        self.beside, self.reader = Client(port, client.session), Client(port, client.session)
        self.random = random.Random(person["number"])
        self.latencies, self.catching_up, self.errors = [], [], 0
        # By an edit's id: when the user made it, and when a colleague's reached this page.
        self.made, self.heard = {}, {}

    def work(self, over):
        self.base = self.client.ask(LONG + f"outline/?identity={self.person['id']}")["revision"]
        with ThreadPoolExecutor(2) as threads, self.client.page(sequence=1, frame=self.frame) as page:
            tasks = [threads.submit(self._listen, page)]
            due = time.monotonic() + self.random.random()
            while not over.wait(max(due - time.monotonic(), 0)):
                self._edit(due)
                self.frame += 1
                page.send(json.dumps({"sequence": 1, "frame": self.frame}))
                tasks.append(threads.submit(self._look, self.frame))
                if self.frame % BLOCK == 0:
                    self.client.ask(
                        LONG + f"tracks/?first={self.frame + BLOCK}&last={self.frame + 2 * BLOCK}", parse=False
                    )
                due += 1 / EDITS_A_SECOND
            # For the last edits to arrive.
            time.sleep(1)
        for task in tasks:
            task.result()

    def _place(self):
        return cuboid(self.person["x"] + self.random.random() / 10, self.person["y"])

    def _edit(self, due):
        change = {"kind": "set_keyframe", "identity": self.person["id"]}
        if self.random.random() < 0.1:
            change = {"kind": "create", "identity": str(uuid.uuid4())}
        operation = self.client.operation(self.base, frame=self.frame, cuboid=self._place(), **change)
        status, edit = self.client.attempt(LONG + "operations/", operation)
        # From when the user made it, so that waiting behind the editor's own reads counts too.
        self.latencies.append(time.monotonic() - due)
        self.errors += status != 200
        if status == 200:
            self.made[edit["id"]] = due

    def _look(self, frame):
        """Once a second, the pictures that the editor fetches after a jump. While it only steps, it asks less often."""
        statuses, ahead = [], "&".join(f"also={frame + each}" for each in range(1, 7))
        if frame % EDITS_A_SECOND == 0:
            statuses.append(self.beside.attempt(LONG + f"chunks/{frame}/?{CAMERAS}&{ahead}", parse=False)[0])
        if self.random.random() < 0.1:
            statuses.append(self.beside.attempt(LONG + "snap/", {"frame": frame, "cuboid": self._place()})[0])
        self.errors += sum(status != 200 for status in statuses)

    def _listen(self, page):
        readings = []
        with ThreadPoolExecutor(1) as thread, suppress(ConnectionClosed):
            for message in page:
                if log := json.loads(message).get("log"):
                    placed = {track["id"] for track in log["tracks"]}
                    for edit in log["edits"]:
                        assert all(touch["identity"] in placed for touch in edit["touched"])
                        if edit["client"] is None:
                            readings.append(thread.submit(self._read_afresh, edit["revision"]))
                        self.heard[edit["id"]] = time.monotonic()
                    if all(each.done() for each in readings):
                        self.base = log["revision"]
        self.catching_up += [each.result() for each in readings]

    def _read_afresh(self, revision):
        """After a run, the editor reads all outlines and its own frames. It goes on saving and showing drags."""
        started, window = time.monotonic(), f"first={max(self.frame - BLOCK, 0)}&last={self.frame + 2 * BLOCK}"
        for route in f"outline/?at_least={revision}", f"tracks/?{window}&background=true":
            # Not parsed, since here all the editors share one interpreter.
            self.reader.ask(LONG + route, parse=False)
        return time.monotonic() - started
