"""What the editor's benchmark does in a page. Each method gives times in ms, or frames a second."""

from pathlib import Path

import numpy as np

from annotator.formats.scene_folder import read_cameras
from tests.browser.editor_page import EditorPage

PROBE = Path(__file__).with_name("editor_probe.js")
# Five presses a second is brisk tapping, and a held key repeats 30 times a second.
BETWEEN_PRESSES_MS, REPEATS_A_SECOND = 200, 30


def spread(name, times):
    return {f"{name}_median_ms": np.median(times), f"{name}_p95_ms": np.percentile(times, 95)}


class Bench:
    def __init__(self, page, sequence, folder):
        self.cameras = read_cameras(folder / "cameras.json")
        self.page, self.sequence = page, sequence
        self.editor = EditorPage(page, {camera.name: camera for camera in self.cameras})

    def open(self, frame=0):
        """Anew, so that the browser holds no picture but the first few."""
        self.editor.open(self.sequence, frame).expect_saved()
        self.page.wait_for_timeout(1500)

    def timed(self, expectation, act, rest_ms=0):
        self.page.evaluate(f"probe.{expectation}")
        act()
        milliseconds = self.page.evaluate("probe.result")
        self.page.wait_for_timeout(rest_ms)
        return milliseconds

    def press_for_frame(self, key, frame, rest_ms):
        return self.timed(f"expectFrame({frame}, {len(self.cameras)})", lambda: self.editor.press(key), rest_ms)

    def select_someone(self):
        """Whoever is nearest to the middle of the last camera's picture. Returns where their feet are on screen."""
        camera, tracks = self.cameras[-1], self.sequence.get("tracks/?first=0&last=0")["tracks"]
        cuboids = {track["number"]: track["segments"][0]["keyframes"][0]["cuboid"] for track in tracks}
        feet = {number: (cuboid["x"], cuboid["y"], 0) for number, cuboid in cuboids.items()}
        pixels, visible = camera.project(np.array(list(feet.values())))
        off = np.where(visible, np.linalg.norm(pixels - [camera.width / 2, camera.height / 2], axis=1), np.inf)
        self.editor.find(number := list(feet)[off.argmin()])
        self.page.wait_for_timeout(1000)
        return self.editor.on_screen(camera.name, feet[number])

    def drag(self):
        self.open()
        feet, mouse = self.select_someone(), self.page.mouse
        mouse.move(*feet)
        mouse.down()
        mouse.move(feet[0] + 20, feet[1])
        self.page.wait_for_timeout(300)
        path = feet + 20 * np.column_stack([np.cos(turn := np.arange(1, 151) / 8), np.sin(turn)])
        # A hand does not move in time with the display, as a move that follows each paint at once would.
        rests_ms = np.random.default_rng(0).uniform(0, 1000 / 60, len(path))
        times = [
            self.timed("expectOverlays()", lambda point=point: mouse.move(*point), rest_ms)
            for point, rest_ms in zip(path, rests_ms, strict=True)
        ]
        edits = len(self.sequence.edits())
        mouse.up()
        self.editor.expect_saved()
        assert len(self.sequence.edits()) == edits + 1, "the drag moved nobody"
        return spread("drag", times)

    def save(self):
        self.open()
        self.page.mouse.move(*self.select_someone())
        keys = ["ArrowLeft", "ArrowRight"] * 20
        return spread(
            "save",
            [self.timed("expectSaved()", lambda key=key: self.editor.press(key), BETWEEN_PRESSES_MS) for key in keys],
        )

    def step(self):
        """Forwards, and then backwards through frames that the browser has not seen."""
        times = []
        for key, start, frames in (("f", 0, range(1, 41)), ("d", 140, range(139, 119, -1))):
            self.open(start)
            times += [self.press_for_frame(key, frame, BETWEEN_PRESSES_MS) for frame in frames]
        return spread("step", times)

    def held_key(self, count=150):
        """Each repeat is timed from when it was due, until its frame or a later one is shown."""
        self.open()
        self.page.evaluate(f"probe.paints.length = 0; probe.expectFrame({count}, {len(self.cameras)})")
        presses = self.page.evaluate(f"probe.hold('f', {count}, {1000 / REPEATS_A_SECOND})")
        paints = self.page.evaluate("probe.result.then(() => probe.paints)")
        shown = [next(each["time"] for each in paints if each["frame"] > repeat) for repeat in range(count)]
        return spread("held_key", np.array(shown) - presses)

    def jump(self, first, last):
        """To and fro between the halves of that range, to frames that no browser has asked for."""
        self.open()
        times, frames = [], np.random.default_rng(0).integers(4, size=12) + np.linspace(first, last - 4, 12).astype(int)
        for frame in frames.reshape(2, -1)[::-1].T.ravel().tolist():
            self.page.get_by_label("Frame", exact=True).fill(str(frame))
            times.append(self.press_for_frame("Enter", frame, rest_ms=700))
        return {"jump_median_ms": np.median(times), "jump_worst_ms": max(times)}

    def playback(self, first=0, seconds=8):
        """The frames that were painted in a second, and how many of the recording's 25 went by."""
        self.open(first)
        self.page.evaluate("probe.paints.length = 0")
        self.editor.press("Space")
        self.page.wait_for_timeout(1000 * seconds)
        paints = self.page.evaluate("probe.paints")
        self.editor.press("Space")
        elapsed_s = (paints[-1]["time"] - paints[0]["time"]) / 1000
        return {
            "playback_fps": (len({each["frame"] for each in paints}) - 1) / elapsed_s,
            "playback_pace_fps": (paints[-1]["frame"] - paints[0]["frame"]) / elapsed_s,
        }
