"""`make bench-waiting`: how long a user waits for each command and each page, on one minute and on half an hour.

The site is simulated, and no other measurement uses it. Its minute is repeated, and its videos are grey. Name minutes
to run other lengths. The data stays in build/bench-waiting, and `pages` alone times the pages on it again, with
what the first run has cached on disk.
"""

import json
import shutil
import sys
import time
from dataclasses import replace

import av
import numpy as np
from playwright.sync_api import sync_playwright

from annotator.formats import detections_csv, scene_folder, tracks_csv
from annotator.formats.registry import FORMATS
from annotator.vision.simulation.scenes import random_scene
from calibration.readers import cameras_json
from tests.benchmarks.commands import ROOT
from tests.benchmarks.long_video import repeat_video
from tests.installation import Installation

FPS, PEOPLE, SEED = 5, 20, 2032
MINUTE = 60 * FPS
QUIET_S = 1.5
_OF_A_SEQUENCE = ("", "overview/", "setup/", "review/", "tracks/", "audit/", "runs/", "calibrate/", "site/", "ranges/")
_OF_A_PROJECT = ("", "import/", "appearance/", "releases/", "releases/new/", "team/")
# The first sequence has proposals. The second has the same run, and is labelled.
PAGES = [
    *("/", "/jobs/", "/account/", "/work/", "/trash/", "/releases/1/", "/sequences/2/appearance/"),
    *(f"/projects/1/{page}" for page in _OF_A_PROJECT),
    *(f"/sequences/{sequence}/{page}" for page in _OF_A_SEQUENCE for sequence in (1, 2)),
]


def write_site(folder, minutes):
    scene = random_scene(np.random.default_rng(SEED), seconds=60, rate=FPS, people=PEOPLE, kind="square")

    def repeated(rows, **steps):
        rows, steps["frame"] = replace(rows, frame=np.searchsorted(scene.instants.frame, rows.frame)), MINUTE
        return rows.concatenate(
            [
                replace(rows, **{name: getattr(rows, name) + by * n for name, by in steps.items()})
                for n in range(minutes)
            ]
        )

    scene_folder.write_case(folder, FPS, scene.region)
    cameras_json.write(folder / "cameras.json", scene.cameras)
    detections_csv.write(folder / "detections.csv", repeated(scene.detections), [each.name for each in scene.cameras])
    tracks_csv.write_tracks(folder / "truth.csv", repeated(scene.truth, id=scene.truth.id.max() + 1))
    for camera in scene.cameras:
        with av.open(once := folder.parent / "once.mp4", "w") as video:
            stream = video.add_stream("libx264", FPS, {"preset": "ultrafast"})
            stream.width, stream.height = camera.width, camera.height
            for _ in range(2 * FPS):
                grey = np.full((camera.height, camera.width, 3), 128, np.uint8)
                video.mux(stream.encode(av.VideoFrame.from_ndarray(grey)))
            video.mux(stream.encode())
        repeat_video(once, 2, folder / f"{camera.name}.mp4", 60 * minutes)
    return {
        "cameras": len(scene.cameras),
        "boxes": minutes * len(scene.detections),
        "cuboids": minutes * len(scene.truth),
    }


def commands(site, out):
    """In the order of a project's life. Those that run a network take a few frames or steps on either length."""
    cameras, boxes, truth = site / "cameras.json", site / "detections.csv", site / "truth.csv"
    files = ["--cameras", cameras, "--detections", boxes, "--fps", FPS]
    yield "--help", ["--help"]
    yield "convert_calibration", ["convert_calibration", cameras, "--out", out / "cameras.json"]
    yield "refine_calibration", ["refine_calibration", *files, "--out", out / "refined.json"]
    yield "track", ["track", *files, "--out", out / "tracks.csv"]
    yield "evaluate", ["evaluate", truth, out / "tracks.csv"]
    for name in ("proposed", "labelled"):
        yield "import_sequence", ["import_sequence", site, "--name", name]
        yield "import_detections", ["import_detections", name, boxes]
    yield "import_labels", ["import_labels", "labelled", truth, "--complete"]
    yield "import_run", ["import_run", "labelled", out / "tracks.csv"]
    yield "propose --estimate", ["propose", "proposed", "--estimate"]
    yield "propose", ["propose", "proposed", "--no-appearance", "--wait"]
    yield "detect", ["detect", "proposed", "--range", "0-1", "--wait"]
    yield "train_reid", ["train_reid", "labelled", "--steps", 5, "--wait"]
    yield "train_tracker", ["train_tracker", "--project", "Default", "--steps", 5, "--wait"]
    yield "replace_recording", ["replace_recording", "proposed", "C1", site / "C1.mp4"]
    yield "export_detections", ["export_detections", "labelled", "--out", out / "boxes.csv"]
    yield "make_release --check", ["make_release", "v1", "labelled", "--check"]
    yield "make_release", ["make_release", "v1", "labelled"]
    yield "make_release with splits", ["make_release", "v2", "labelled", "--split", "train=80%", "test=20%"]
    for name in FORMATS:
        yield f"export_release {name}", ["export_release", "v1", "--format", name, "--out", out / f"{name}.zip"]
    yield "export", ["export", "proposed", "--format", "csv", "--include-proposed", "--out", out / "csv"]
    yield "score_release", ["score_release", "v1", out / "tracks.csv", "--split", "all"]
    yield "diff_releases", ["diff_releases", "v1", "v2"]
    yield "list_releases", ["list_releases"]
    yield "add_class", ["add_class", "car"]
    yield "add_member", ["add_member", "local", "--role", "admin"]
    yield "sign_in_link", ["sign_in_link"]
    yield "make_token", ["make_token"]
    yield "empty_trash", ["empty_trash"]
    yield "backup", ["backup", out / "backup"]


def _seconds(name, work, *arguments):
    started = time.monotonic()
    work(*arguments)
    print(name, seconds := round(time.monotonic() - started, 1), file=sys.stderr, flush=True)
    return seconds


def time_commands(folder, minutes):
    shutil.rmtree(folder, ignore_errors=True)
    installation, figures = Installation(folder / "home"), write_site(folder / "site", minutes)
    (out := folder / "out").mkdir()
    figures |= {name: _seconds(name, installation.command, *words) for name, words in commands(folder / "site", out)}
    figures["restore"] = _seconds("restore", Installation(out / "home").command, "restore", out / "backup")
    return figures


def _load(page, address):
    """Seconds until the last answer, and the slowest request."""
    started, waiting, slowest = time.monotonic(), {}, [0, ""]
    ended = [started]

    def begin(request):
        waiting[request] = time.monotonic()

    def end(request):
        ended.append(time.monotonic())
        slowest[:] = max(
            slowest, [round(ended[-1] - waiting.pop(request, ended[-1]), 1), request.url.partition("/api")[2]]
        )

    page.on("request", begin)
    page.on("requestfinished", end)
    page.on("requestfailed", end)
    page.goto(address)
    while (waiting or time.monotonic() < ended[-1] + QUIET_S) and time.monotonic() < started + 120:
        page.wait_for_timeout(20)
    return round(ended[-1] - started, 1), slowest


def time_pages(folder):
    """Each in a new tab, twice. The server has just started, and has no workers."""
    figures = {}
    with Installation(folder / "home") as installation, sync_playwright() as playwright:
        link = installation.command("sign_in_link", "--url", installation.url).split()[-1]
        figures["serve"] = _seconds("serve", installation.start, "--queues")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(base_url=installation.url, viewport={"width": 1920, "height": 1080})
        context.request.get(link)
        for address in PAGES:
            for _ in range(2):
                with context.new_page() as page:
                    seconds, slowest = _load(page, address)
                    page.screenshot(path=folder / f"out/{address.replace('/', '-')}.png")
                figures.setdefault(address, []).append(seconds)
                print(address, seconds, *slowest, file=sys.stderr, flush=True)
    return figures


if __name__ == "__main__":
    results = {}
    for minutes in [int(word) for word in sys.argv if word.isdecimal()] or (1, 30):
        folder = ROOT / f"build/bench-waiting/{minutes}"
        results[minutes] = ({} if "pages" in sys.argv else time_commands(folder, minutes)) | time_pages(folder)
    print(json.dumps(results))
