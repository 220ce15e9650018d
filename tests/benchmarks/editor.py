"""The editor in Chromium against the real server: 8 views of 1920x1080 and 50 people, from pictures and from videos.

docs/figures.md describes the method. The scene is filmed once, into build/.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from diskcache import Cache
from playwright.sync_api import sync_playwright

from tests.benchmarks.commands import ROOT
from tests.benchmarks.crowd_scene import FRAMES, cameras, film
from tests.benchmarks.editor_memory import memory_levels
from tests.browser.editor_page import EditorPage, sign_in
from tests.browser.server import PASSWORD, SequenceApi, Server, wait_until

SCENE = ROOT / "build/bench-editor"
CAMERAS = {camera.name: camera for camera in cameras()}
# Five presses a second is brisk tapping.
BETWEEN_PRESSES_MS = 200


class Bench:
    def __init__(self, page, sequence):
        self.page, self.sequence, self.editor = page, sequence, EditorPage(page, CAMERAS)

    def open(self):
        """Anew, so that the browser holds no picture but the first few."""
        self.editor.open(self.sequence).expect_saved()
        self.page.wait_for_timeout(1500)

    def timed(self, expectation, act, rest_ms=0):
        self.page.evaluate(f"probe.{expectation}")
        act()
        milliseconds = self.page.evaluate("probe.result")
        self.page.wait_for_timeout(rest_ms)
        return milliseconds

    def press_for_frame(self, key, frame, rest_ms):
        return self.timed(f"expectFrame({frame}, {len(CAMERAS)})", lambda: self.editor.press(key), rest_ms)

    def select_someone(self):
        """Whoever is nearest to the middle of the hall. Returns where their feet are on screen."""
        tracks = self.sequence.get("tracks/?first=0&last=0")["tracks"]
        cuboids = {track["number"]: track["segments"][0]["keyframes"][0]["cuboid"] for track in tracks}
        number = min(cuboids, key=lambda each: np.hypot(cuboids[each]["x"] - 12, cuboids[each]["y"] - 8))
        self.editor.find(number)
        self.page.wait_for_timeout(500)
        return self.editor.on_screen("west", (cuboids[number]["x"], cuboids[number]["y"], 0))

    def drag(self):
        feet, mouse = self.select_someone(), self.page.mouse
        mouse.move(*feet)
        mouse.down()
        mouse.move(feet[0] + 20, feet[1])
        self.page.wait_for_timeout(300)
        path = feet + 20 * np.column_stack([np.cos(turn := np.arange(1, 151) / 8), np.sin(turn)])
        times = [self.timed("expectOverlays()", lambda point=point: mouse.move(*point)) for point in path]
        edits = len(self.sequence.edits())
        mouse.up()
        self.editor.expect_saved()
        assert len(self.sequence.edits()) == edits + 1, "the drag moved nobody"
        return {"drag_p95_ms": np.percentile(times, 95), "drag_median_ms": np.median(times)}

    def save(self):
        self.page.mouse.move(*self.select_someone())
        keys = ["ArrowLeft", "ArrowRight"] * 30
        times = [
            self.timed("expectSaved()", lambda key=key: self.editor.press(key), BETWEEN_PRESSES_MS) for key in keys
        ]
        return {"save_p95_ms": np.percentile(times, 95), "save_median_ms": np.median(times)}

    def step(self):
        times = [self.press_for_frame("f", frame, BETWEEN_PRESSES_MS) for frame in range(1, 61)]
        return {"step_median_ms": np.median(times), "step_p95_ms": np.percentile(times, 95)}

    def cold_step(self):
        """To and fro between the sequence's halves, to frames whose pictures and labels the browser does not hold."""
        times = []
        for frame in (start + offset for offset in range(10, 110, 10) for start in (FRAMES // 2, 0)):
            self.page.get_by_label("Frame", exact=True).fill(str(frame))
            times.append(self.press_for_frame("Enter", frame, rest_ms=900))
        return {"cold_step_median_ms": np.median(times)}

    def playback(self):
        """Frames that were painted, over the whole sequence. It is filmed at 25 a second, so that is the most."""
        self.page.evaluate("probe.paints.length = 0")
        elapsed_ms = self.press_for_frame("Space", FRAMES - 1, rest_ms=0)
        painted = self.page.evaluate("new Set(probe.paints.map(({ frame }) => frame)).size")
        return {"playback_fps": 1000 * painted / elapsed_ms}


def measure(bench, tasks=("drag", "save", "step", "cold_step", "playback"), before_each=lambda: None):
    figures = {}
    for task in tasks:
        before_each()
        bench.open()
        figures |= getattr(bench, task)()
    return figures


def rounded(figures):
    return {name: round(float(value), 1) for name, value in figures.items()}


def run(home, playwright, page):
    videos, pictures = (Bench(page, SequenceApi(page.context, name)) for name in ("videos", "pictures"))
    print("Waiting for the jobs that make the small copies.", file=sys.stderr)
    for sequence in (videos.sequence, pictures.sequence):
        wait_until(
            lambda own=sequence: own.get("jobs/")[0]["state"] == "done", "the small copies", every_s=1, patience_s=900
        )
        assert page.request.get(f"/api/sequences/{sequence.id}/ground/", timeout=0).ok
    sources = {"videos": rounded(measure(videos)), "pictures": rounded(measure(pictures))}
    print(json.dumps(sources), flush=True)
    memory = rounded(memory_levels(playwright, page.url, page.context.cookies(), videos.sequence.id, home))
    early = rounded(measure(pictures, ("cold_step", "playback"), Cache(home / "previews").clear))
    worse = {
        name: (min if name == "playback_fps" else max)(each[name] for each in sources.values())
        for name in sources["videos"]
    }
    return worse | memory | sources | {"pictures_without_copies": early}


def main():
    if not (SCENE / "truth.csv").exists():
        print("Filming the scene. This happens once, and takes a minute or two.", file=sys.stderr)
        shutil.rmtree(SCENE, ignore_errors=True)
        film(SCENE)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        server = Server(Path(scratch))
        server.command("add_member", "ada", "--role", "admin", stdin=PASSWORD)
        for name in ("videos", "pictures"):
            server.commands(
                ["import_sequence", str(SCENE / name), "--name", name],
                ["import_labels", name, str(SCENE / "truth.csv"), "--complete"],
            )
        try:
            server.start()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_context(base_url=server.url, viewport={"width": 1920, "height": 1080}).new_page()
            page.add_init_script(path=Path(__file__).with_name("editor_probe.js"))
            page.goto("/")
            sign_in(page, "ada")
            page.get_by_role("heading", name="Sequences").wait_for()
            print(json.dumps(run(Path(scratch), playwright, page)))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
