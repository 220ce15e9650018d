"""`make bench-scale`: 20 annotators beside a run, a very long sequence, and two workers against one.

Name parts (sqlite, postgresql, editing, opening, workers) to run only those, or give another number of annotators.
"""

import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.commands import ROOT, SHARED
from tests.browser.server import wait_until
from tests.installation import Installation
from tests.scenes import cuboid
from tests.services import running_postgres, running_redis

ANNOTATORS, EDITS_A_SECOND = next((int(word) for word in sys.argv if word.isdecimal()), 20), 2
LENGTHS = {"long": 100_000, "short": 1000}
LONG, SHORT = "sequences/1/", "sequences/2/"
# The frames that the editor holds at once.
WINDOW = 75
_SHOWN = """(frame) => document.querySelector("[aria-label='Save state']")?.textContent === "Saved"
    && [...document.querySelectorAll("label")]
        .some((it) => it.textContent === "Frame" && it.control.value === `${frame}`)
    && !document.body.textContent.includes("Loading frame")"""
SCENES = ROOT / "build/bench-scale"


def _annotate(client, person, over):
    """Drags one person, and with one edit in ten places a new one. Once a second it reads as an editor does."""
    rng, first = random.Random(person["number"]), person["segments"][0]["first"]
    window = f"first={first}&last={first + WINDOW - 1}"
    base = revision = client.ask(LONG + f"outline/?identity={person['id']}")["revision"]
    latencies, acknowledged, errors = [], [], 0
    due = time.monotonic() + rng.random()
    while not over.wait(max(due - time.monotonic(), 0)):
        change = {"kind": "set_keyframe", "identity": person["id"]}
        if rng.random() < 0.1:
            change = {"kind": "create", "identity": str(uuid.uuid4())}
        place = cuboid(person["x"] + rng.random() / 10, person["y"])
        operation = client.operation(base, frame=first + rng.randrange(WINDOW), cuboid=place, **change)
        status, edit = client.attempt(LONG + "operations/", operation)
        # From when the user made it, so that waiting behind the editor's own reads counts too.
        latencies.append(time.monotonic() - due)
        errors += status != 200
        if status == 200:
            acknowledged.append(edit["id"])
        if len(latencies) % EDITS_A_SECOND == 0:
            base = revision = _catch_up(client, revision, window)
        due += 1 / EDITS_A_SECOND
    return latencies, acknowledged, errors


def _catch_up(client, revision, window):
    """As `Sync.catchUp` and `ReplicaReader.caughtUp` do. The colleagues' keyframes are all out of sight."""
    edits = client.ask(LONG + f"operations/?after={revision}&brief=true")["edits"]
    in_sight = (edit for edit in edits if edit["kind"] != "set_keyframe" or edit["client"] == client.id)
    people = "&".join({f"identity={each['identity']}" for edit in in_sight for each in edit["touched"]})
    if any(edit["client"] is None for edit in edits):
        # Not parsed, since here all 20 editors share one interpreter.
        outline = client.ask(LONG + f"outline/?at_least={edits[-1]['revision']}", parse=False)
        return min(int(re.search(rb"\d+", outline)[0]), client.ask(LONG + f"tracks/?{window}")["revision"])
    if people:
        client.ask(LONG + f"tracks/?{window}&{people}&every_segment=true")
    return edits[-1]["revision"] if edits else revision


def editing(installation, clients):
    people = []
    for number in range(ANNOTATORS):
        # Each in a range of their own, all of which the run covers.
        track = clients[0].ask(LONG + f"tracks/?first={number * 1000}&last={number * 1000}")["tracks"][number]
        people.append(track | track["segments"][0]["keyframes"][0]["cuboid"])
    script = "from tests.benchmarks.scale_scene import store_runs; store_runs('long', 2)"
    command = [sys.executable, "-m", "annotator", "shell", "--no-imports", "--command", script]
    pipes, over = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}, threading.Event()
    with (
        subprocess.Popen(command, env=installation.environment, **pipes) as run,
        ThreadPoolExecutor(ANNOTATORS) as pool,
    ):
        assert run.stdout.readline() == "ready\n"
        working = [pool.submit(_annotate, *each, over) for each in zip(clients, people, strict=True)]
        try:
            stored = json.loads(run.communicate("go\n")[0])
        finally:
            over.set()
        latencies, acknowledged, errors = zip(*(each.result() for each in working), strict=True)
    logged, milliseconds = {edit["id"] for edit in clients[0].log(1)}, 1000 * np.concatenate(latencies)
    return {
        "edits": len(milliseconds),
        "edit_median_ms": round(np.median(milliseconds)),
        "edit_p95_ms": round(np.percentile(milliseconds, 95)),
        "edit_worst_ms": round(milliseconds.max()),
        "errors": sum(errors),
        "lost": sum(each not in logged for own in acknowledged for each in own),
        **stored,
    }


def _window_ms(client, sequence, first):
    started = time.perf_counter()
    assert len(client.ask(sequence + f"tracks/?first={first}&last={first + WINDOW - 1}")["tracks"]) == 50
    return 1000 * (time.perf_counter() - started)


def opening(installation, clients):
    """On a server that has only just started, until the pictures and the people of a frame in the middle are shown."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(
            base_url=installation.url, bypass_csp=True, viewport={"width": 1920, "height": 1080}
        )
        context.add_cookies([{"name": "annotator_session", "value": clients[0].session, "url": installation.url}])
        page, times = context.new_page(), []
        page.goto("/jobs/")
        for frame in (50_500, 20_500, 80_500):
            started = time.perf_counter()
            page.goto(f"/sequences/1/?frame={frame}")
            page.wait_for_function(_SHOWN, arg=frame)
            times.append(time.perf_counter() - started)
        page.screenshot(path=SCENES / "opened.png")
    places = [(SHORT, 400), (LONG, 400), (LONG, 50_400), (LONG, 99_400)]
    rounds = [[_window_ms(clients[0], *place) for place in places] for _ in range(40)]
    short, *long = map(statistics.median, zip(*rounds, strict=True))
    return {
        "open_s": round(max(times), 2),
        "open_again_s": round(max(times[1:]), 2),
        "window_ms": round(max(long), 1),
        "window_ratio": round(max(long) / short, 2),
    }


def workers(folder, backing):
    """The real detector on the Terrace pictures. The workers have loaded it in a short run before."""
    seconds = []
    with Installation(folder / "workers", **backing()) as installation:
        for name in ("one", "two"):
            installation.command("import_sequence", SHARED / "cases/terrace", "--name", name)
        (client,) = installation.clients(1)
        installation.start("--queues")
        for sequence in client.ask("sequences/"):
            route = f"sequences/{sequence['id']}/"
            frames = client.ask(route)["frames"]["numbers"]
            installation.add_worker()
            for first, last in ((frames[0], frames[7]), (frames[20], frames[79])):
                started = time.monotonic()
                job = client.ask(route + "runs/", {"first": first, "last": last, "detect": True, "appearance": False})
                wait_until(
                    lambda job=job: client.ask(f"jobs/{job['id']}/")["state"] not in ("queued", "running"),
                    "a run",
                    0.5,
                    900,
                )
                assert client.ask(f"jobs/{job['id']}/")["state"] == "done"
            seconds.append(time.monotonic() - started)
    return {
        "one_worker_s": round(seconds[0], 1),
        "two_workers_s": round(seconds[1], 1),
        "two_workers_speedup": round(seconds[0] / seconds[1], 2),
    }


def measure(folder, backing, parts):
    figures = {}
    if {"editing", "opening"} & parts:
        with Installation(folder / "home", **backing()) as installation:
            storing = "from tests.benchmarks.scale_scene import store\n"
            storing += "".join(
                f"store({str(SCENES / name)!r}, {name!r}, {frames})\n" for name, frames in LENGTHS.items()
            )
            clients = installation.clients(ANNOTATORS, storing)
            installation.start("--queues")
            for part in (opening, editing):
                if part.__name__ in parts:
                    figures |= part(installation, clients)
    return figures | (workers(folder, backing) if "workers" in parts else {})


if __name__ == "__main__":
    parts = {"editing", "opening", "workers"} & set(sys.argv) or {"editing", "opening", "workers"}
    results = {}
    with running_postgres() as postgres, running_redis() as broker:
        backings = {
            "sqlite": dict,
            "postgresql": lambda: {"DATABASE_URL": postgres.new_database(), "BROKER_URL": broker},
        }
        for name in [name for name in backings if name in sys.argv] or backings:
            with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
                results[name] = measure(Path(folder), backings[name], parts)
            print(name, results[name], file=sys.stderr, flush=True)
    keys = next(iter(results.values()))
    worse = {
        key: (min if key in ("two_workers_speedup", "edits") else max)(each[key] for each in results.values())
        for key in keys
    }
    print(json.dumps(worse | results))
