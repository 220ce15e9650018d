"""The review queue in Chromium against the real server, on wildtrack-crowd, while its worker tracks another copy.

docs/figures.md describes the method.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.cases import require_data
from tests.benchmarks.commands import SHARED
from tests.browser.editor_page import TIMEOUT_MS, sign_in
from tests.browser.review_page import QueuePage
from tests.browser.server import PASSWORD, SequenceApi, Server, wait_until

CASE = SHARED / "cases/wildtrack-crowd"
ANSWERS = 40
# From a card's being painted to its answer: one loop of a short clip.
LOOKING_MS = 2000
PATIENCE_S = 600


class LongJob:
    """Runs of the tracker, one straight after another, so that the worker is never idle."""

    def __init__(self, sequence):
        self.sequence = sequence

    def keep_running(self):
        """Returns whether one is running now."""
        states = [job["state"] for job in self.sequence.get("jobs/") if job["kind"] == "propose"]
        if "queued" not in states:
            response = self.sequence.post("runs/", {"appearance": False})
            assert response.ok, response.text()
        return "running" in states


def answer_cards(queue, job):
    """Yes or no at random, so that about half of the answers change the labels and are solved around."""
    rng, answers = np.random.default_rng(0), []
    queue.wait_for_card()
    wait_until(job.keep_running, "the long job", every_s=0.5, patience_s=PATIENCE_S)
    for _ in range(ANSWERS):
        queue.page.wait_for_timeout(LOOKING_MS)
        busy = job.keep_running()
        queue.answer(rng.choice(["yes", "no"]))
        timed = queue.page.evaluate("probe.result")
        answers.append(timed | {"busy": busy, "load": os.getloadavg()[0]})
    return answers


def measure():
    expect.set_options(timeout=TIMEOUT_MS)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        server = Server(Path(scratch))
        server.command("add_member", "ada", "--role", "admin", stdin=PASSWORD)
        for name in ("reviewed", "busy"):
            server.commands(
                ["import_sequence", str(CASE), "--name", name],
                ["import_detections", name, str(CASE / "detections.csv")],
            )
        server.command("propose", "reviewed", "--wait")
        try:
            server.start()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_context(base_url=server.url, viewport={"width": 1920, "height": 1080}).new_page()
            page.goto("/")
            sign_in(page, "ada")
            page.get_by_role("heading", name="Sequences").wait_for()
            page.add_init_script(path=Path(__file__).with_name("review_probe.js"))
            queue = QueuePage(page).open(SequenceApi(page.context, "reviewed"))
            answers = answer_cards(queue, LongJob(SequenceApi(page.context, "busy")))
        finally:
            server.stop()
    figures = {
        f"{name}_{label}_ms": round(float(np.percentile([each[name] for each in answers], percentile)))
        for name in ("next_card", "resolve")
        for label, percentile in (("p95", 95), ("median", 50))
    }
    return figures | {
        "answers": len(answers),
        "while_a_job_ran": sum(each["busy"] for each in answers),
        "refused": sum(each["status"] != 200 for each in answers),
        "cores": os.cpu_count(),
        "load_average": round(float(np.mean([each["load"] for each in answers])), 1),
    }


def main():
    require_data()
    print(json.dumps(measure()))


if __name__ == "__main__":
    main()
