"""Killing the server and a worker at random moments, while people edit and jobs run."""

import io
import random
import threading
import time
import uuid
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

from tests.browser.server import wait_until
from tests.scenes import cuboid, write_scene

EDITORS = 4


def _edit(client, sequence, over):
    """Places and moves people far from the scene's. Returns the acknowledged edits, and where everyone stands."""
    acknowledged, standing, route = {}, {}, f"sequences/{sequence}/operations/"
    for step in takewhile(lambda _: not over.wait(0.1), count()):
        if step % 20 == 0:
            identity = str(uuid.uuid4())
        kind, frame, x = "set_keyframe" if step % 20 else "create", step % 4, 100 + step / 100
        operation = client.operation(kind=kind, identity=identity, frame=frame, cuboid=cuboid(x))
        acknowledged[operation["id"]] = client.ask(route, operation)["revision"]
        standing[identity, frame] = x
    return acknowledged, standing


def _keep_jobs_running(client, sequences, over):
    """A run that has to search every picture, then an export, for one sequence after another."""
    jobs = []

    def finished(job):
        wait_until(lambda: client.ask(f"jobs/{job['id']}/")["state"] not in ("queued", "running"), "a job", 0.3, 600)
        ended = client.ask(f"jobs/{job['id']}/")
        assert ended["state"] == "done", ended
        jobs.append(job["id"])

    for sequence in sequences:
        finished(client.ask(f"sequences/{sequence}/runs/", {"appearance": False, "detect": True}))
        finished(client.ask(f"sequences/{sequence}/exports/", {"format": "csv", "include_proposed": True}))
        if over.is_set():
            break
    return sequences[: len(jobs) // 2]


def crash_test(installation, scene, kills, longest_pause_s, seed=0):
    """The first sequence is the one that is edited. Returns counts, all of which but the first three should be 0."""
    rng, over = random.Random(seed), threading.Event()
    write_scene(scene)
    installation.environment["ANNOTATOR_SILENCE_S"] = "3"
    installation.detect_by_knowing(scene, pause_s=0.03)
    importing = "from django.core.management import call_command\n"
    importing += f"for n in range({kills}): call_command('import_sequence', {str(scene)!r}, '--name', f'{{n:03}}')"
    watcher, starter, *editors = installation.clients(EDITORS + 2, importing)
    installation.start("--queues", "short")
    installation.add_worker()
    sequences = [each["id"] for each in watcher.ask("sequences/")]
    with ThreadPoolExecutor(EDITORS + 1) as pool:
        editing = [pool.submit(_edit, editor, sequences[0], over) for editor in editors]
        working = pool.submit(_keep_jobs_running, starter, sequences, over)
        try:
            wait_until(lambda: len(watcher.log(sequences[0])) > 2 * EDITORS, "the first edits")
            victims = (["server", "worker", "both"] * kills)[:kills]
            for victim in rng.sample(victims, kills):
                time.sleep(rng.uniform(0, longest_pause_s))
                if victim != "server":
                    installation.kill_worker()
                    installation.add_worker()
                if victim != "worker":
                    installation.kill()
                    installation.start("--queues", "short")
        finally:
            over.set()
        results, proposed = [each.result() for each in editing], working.result()

    def jobs():
        return [job for sequence in proposed for job in watcher.ask(f"sequences/{sequence}/jobs/")]

    # A request whose answer was lost may have started a job that nobody has waited for.
    wait_until(lambda: all(job["state"] not in ("queued", "running") for job in jobs()), "the last jobs", 0.3)
    log = watcher.log(sequences[0])
    acknowledged = {key: value for edits, _ in results for key, value in edits.items()}
    logged, times = {edit["id"]: edit["revision"] for edit in log}, Counter(edit["id"] for edit in log)
    stored = {
        (track["id"], keyframe["frame"]): keyframe["cuboid"]["x"]
        for track in watcher.ask(f"sequences/{sequences[0]}/tracks/?first=0&last=99")["tracks"]
        for segment in track["segments"]
        for keyframe in segment["keyframes"]
        if segment["state"] == "verified"
    }
    standing = {key: x for _, places in results for key, x in places.items()}
    return {
        "kills": kills,
        "edits": len(acknowledged),
        "jobs": len(jobs()),
        "lost": sum(logged.get(key) != revision for key, revision in acknowledged.items()),
        "repeated": sum(number > 1 for number in times.values())
        + sum(edit["client"] is not None and edit["id"] not in acknowledged for edit in log),
        "wrong_cuboids": len(stored.items() ^ standing.items()),
        "jobs_not_done": sum(job["state"] != "done" for job in jobs()),
        "wrong_results": sum(_proposed_spans(watcher, sequence) != [(0, 15)] * 3 for sequence in proposed)
        + sum(
            zipfile.ZipFile(io.BytesIO(watcher.ask(job["download"].removeprefix("/api/")))).testzip() is not None
            for job in jobs()
            if job["download"]
        ),
    }


def _proposed_spans(client, sequence):
    segments = (each for track in client.ask(f"sequences/{sequence}/outline/")["tracks"] for each in track["segments"])
    return [(each["first"], each["last"]) for each in segments if each["state"] == "proposed"]
