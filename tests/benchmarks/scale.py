"""`make bench-scale`: 20 annotators beside a run and beside heavy requests, idle pages, and two workers against one.

Name parts (sqlite, postgresql, opening, editing, heavy, idle, workers) to run only those, or a number of annotators.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.commands import ROOT, SHARED
from tests.benchmarks.scale_annotator import LONG, Annotator
from tests.browser.editor_page import EditorPage
from tests.browser.server import wait_until
from tests.installation import Installation
from tests.services import running_postgres, running_redis

ANNOTATORS = next((int(word) for word in sys.argv if word.isdecimal()), 20)
IDLE_PAGES, MEASURED_S = 200, 20
LENGTHS = {"long": 100_000, "short": 1000}
SHORT = "sequences/2/"
# The frames that the editor holds at once.
WINDOW = 75
_SHOWN = """(frame) => document.querySelector("[aria-label='Save state']")?.textContent === "Saved"
    && [...document.querySelectorAll("label")]
        .some((it) => it.textContent === "Frame" && it.control.value === `${frame}`)
    && !document.body.textContent.includes("Loading frame")"""
_PAINTED = """async ([field, x]) => {
    do await new Promise(requestAnimationFrame); while (Number(field.value) !== x);
    await new Promise((resolve) => setTimeout(resolve));
}"""
SCENES = ROOT / "build/bench-scale"


def _ms(seconds, percentile):
    return round(1000 * np.percentile(seconds, percentile))


@contextmanager
def _annotating(installation, clients):
    """Each has a person of their own. They start three frames apart, so everyone sees the others' edits."""
    tracks = clients[0].ask(LONG + "tracks/?first=0&last=0")["tracks"][:ANNOTATORS]
    people = [track | track["segments"][0]["keyframes"][0]["cuboid"] for track in tracks]
    annotators = [Annotator(clients[n], installation.port, person, 3 * n) for n, person in enumerate(people)]
    over = threading.Event()
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        working = [pool.submit(each.work, over) for each in annotators]
        try:
            yield annotators
        finally:
            over.set()
    for each in working:
        each.result()


def editing(installation, clients):
    script = "from tests.benchmarks.scale_scene import store_runs; store_runs('long', 2)"
    command = [sys.executable, "-m", "annotator", "shell", "--no-imports", "--command", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=installation.environment, **pipes) as run:
        assert run.stdout.readline() == "ready\n"
        with _annotating(installation, clients) as annotators:
            stored = json.loads(run.communicate("go\n")[0])
    logged, latencies = {edit["id"] for edit in clients[0].log(1)}, np.concatenate([a.latencies for a in annotators])
    made = {key: due for each in annotators for key, due in each.made.items()}
    shown = [
        at - made[key] for each in annotators for key, at in each.heard.items() if key in made and key not in each.made
    ]
    return {
        "edits": len(latencies),
        "edit_median_ms": _ms(latencies, 50),
        "edit_p95_ms": _ms(latencies, 95),
        "edit_worst_ms": _ms(latencies, 100),
        "errors": sum(each.errors for each in annotators),
        "lost": len(made.keys() - logged),
        "colleague_median_ms": _ms(shown, 50),
        "colleague_p95_ms": _ms(shown, 95),
        "proposals_shown_worst_ms": _ms(np.concatenate([each.catching_up for each in annotators]), 100),
        **stored,
    }


def heavy(installation, clients):
    """The annotators' 95th percentile alone, and while one more user repeats a heavy request."""
    user, firsts = clients[-1], iter(range(0, LENGTHS["long"], 100))
    requests = {
        "alone": lambda: time.sleep(1),
        "all_tracks": lambda: user.ask(LONG + f"tracks/?first=0&last={LENGTHS['long']}", parse=False),
        "cards": lambda: user.ask(LONG + "cards/", {"client": user.id, "first": next(firsts)}, parse=False),
    }
    figures = {}
    for name, request in requests.items():
        with _annotating(installation, clients) as annotators:
            started, count = time.monotonic(), 0
            while time.monotonic() < started + MEASURED_S:
                request()
                count += 1
            figures[f"{name}_s"] = round((time.monotonic() - started) / count, 1)
        figures[f"{name}_p95_ms"] = _ms(np.concatenate([each.latencies for each in annotators]), 95)
    del figures["alone_s"]
    worst = max(figures[f"{name}_p95_ms"] for name in requests if name != "alone")
    return figures | {"heavy_ratio": round(worst / figures["alone_p95_ms"], 2)}


def idle(installation, clients):
    """All of the server's processes, in percent of one core. An idle editor makes no request."""
    with ExitStack() as pages:
        for number in range(IDLE_PAGES):
            pages.enter_context(clients[number % len(clients)].page(sequence=1 + number % 2, frame=number))
        time.sleep(3)
        before = installation.processor_s()
        time.sleep(MEASURED_S)
        return {"idle_percent": round(100 * (installation.processor_s() - before) / MEASURED_S, 1)}


def _window_ms(client, sequence, first):
    started = time.perf_counter()
    assert len(client.ask(sequence + f"tracks/?first={first}&last={first + WINDOW - 1}")["tracks"]) == 50
    return 1000 * (time.perf_counter() - started)


def _times_to_show(page, colleague, frame):
    """From sending an edit until another user's browser has painted it."""
    answer, editor, times = colleague.ask(LONG + f"tracks/?first={frame}&last={frame}"), EditorPage(page), []
    editor.find(answer["tracks"][0]["number"])
    field = editor.field("x").element_handle()
    for x in range(1, 21):
        time.sleep(0.3 + x / 100)
        change = {"kind": "set_keyframe", "identity": answer["tracks"][0]["id"], "frame": frame, "cuboid": {"x": x}}
        started = time.perf_counter()
        colleague.ask(LONG + "operations/", colleague.operation(answer["revision"], **change))
        page.evaluate(_PAINTED, [field, x])
        times.append(time.perf_counter() - started)
    return times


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
        shown = _times_to_show(page, clients[1], frame)
    places = [(SHORT, 400), (LONG, 400), (LONG, 50_400), (LONG, 99_400)]
    rounds = [[_window_ms(clients[0], *place) for place in places] for _ in range(40)]
    short, *long = map(statistics.median, zip(*rounds, strict=True))
    return {
        "open_s": round(max(times), 2),
        "open_again_s": round(max(times[1:]), 2),
        "shown_median_ms": _ms(shown, 50),
        "shown_worst_ms": _ms(shown, 100),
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
    if parts - {"workers"}:
        with Installation(folder / "home", **backing()) as installation:
            storing = "from tests.benchmarks.scale_scene import store\n"
            storing += "".join(
                f"store({str(SCENES / name)!r}, {name!r}, {frames})\n" for name, frames in LENGTHS.items()
            )
            clients = installation.clients(ANNOTATORS + 1, storing)
            installation.start()
            for part in (opening, editing, heavy, idle):
                if part.__name__ in parts:
                    figures |= part(installation, clients)
    return figures | (workers(folder, backing) if "workers" in parts else {})


if __name__ == "__main__":
    everything = {"opening", "editing", "heavy", "idle", "workers"}
    parts = everything & set(sys.argv) or everything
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
