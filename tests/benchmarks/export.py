"""`make bench-export`: MOT labels at the size of the thesis's data set, and at ten times that. Then tight boxes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.demo import hall
from annotator.formats import detections_csv, scene_folder, tracks_csv
from annotator.vision.detection.boxes import boxes_of
from annotator.vision.simulation import walk
from calibration.readers import cameras_json
from tests.benchmarks import crowd_scene
from tests.benchmarks.commands import annotator

FRAMES, FPS, PEOPLE = 1274, 2, 45


def write_scene(folder, times, tight):
    """The same crowd again and again, under new ids, with a keyframe for everyone in every frame."""
    frames = np.arange(FRAMES)
    once = walk(np.random.default_rng(0), Instants(frames, frames / FPS), hall.WALKED, PEOPLE, hall.PILLARS)
    again = [
        Tracks(once.frame + n * FRAMES, once.id + n * once.id.max(), once.cuboids, once.score) for n in range(times)
    ]
    folder.mkdir()
    cameras_json.write(folder / "cameras.json", crowd_scene.cameras())
    scene_folder.write_case(folder, FPS, hall.WALKED)
    tracks_csv.write_tracks(folder / "tracks.csv", tracks := Tracks.concatenate(again))
    if tight:
        cameras = crowd_scene.cameras()
        slim, found = replace(tracks.cuboids, size=tracks.cuboids.size * [0.8, 0.8, 1]), []
        for index, (corners, visible) in enumerate(map(slim.boxes_in, cameras)):
            found.append(
                Detections(tracks.frame, np.full(len(tracks), index), boxes_of(corners), tracks.score)[visible]
            )
        detections_csv.write(folder / "boxes.csv", Detections.concatenate(found), [each.name for each in cameras])


def measure(folder, times, tight=False):
    """The whole command: starting, freezing a release, and writing it with its card and checksums."""
    # Elsewhere, since a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_scene, scene := folder / "scene", times, tight).result()
    annotator(home := folder / "home", "import_sequence", scene, "--name", "hall")
    annotator(home, "import_labels", "hall", scene / "tracks.csv", "--complete")
    command = [sys.executable, "-m", "annotator", "export", "hall", "--format", "mot", "--out", folder / "out"]
    if tight:
        annotator(home, "import_detections", "hall", scene / "boxes.csv")
        command.append("--tight-boxes")
    started = time.monotonic()
    process = subprocess.Popen(command, env=os.environ | {"ANNOTATOR_HOME": str(home), "DATABASE_URL": ""})
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    assert status == 0
    boxes = sum(path.read_bytes().count(b"\n") for path in (folder / "out").rglob("gt.txt"))
    return {"boxes": boxes, "seconds": round(seconds, 1), "peak_mb": usage.ru_maxrss // 1024}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        one, ten = measure(Path(small), 1), measure(Path(large), 10)
    figures = {f"{name}_10x": value for name, value in ten.items()}
    for times in (1, 3):
        with tempfile.TemporaryDirectory() as folder:
            figures[f"tight_{times}x"] = measure(Path(folder), times, tight=True)
    print(json.dumps(one | figures | {"ratio_10x": round(ten["seconds"] / one["seconds"], 1)}))
