"""`make bench-tracking`: the shipped tracker on the real cases, from boxes alone.

The parts are `scores`, `steadiness`, `online`, `appearance` and `speed`. The arguments choose some of them.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from annotator.formats import detections_csv, loose_files, tracks_csv
from annotator.vision.pipeline import propose_tracks
from annotator.vision.progress import silent
from annotator.vision.reid.adaptation import learn_appearance
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.model_card import DEFAULT_BACKBONE
from annotator.vision.tracking.association.headcount import with_headcount
from annotator.vision.tracking.association.linking import CONFIDENT_ROUNDS
from annotator.vision.tracking.offline import OfflineTracker
from tests.benchmarks.cases import NAMES, Case, require_data
from tests.benchmarks.commands import ROOT, SHARED, annotator
from tests.vision.staging import turned_and_reordered

PEOPLE = {"cmc-crowd": 15, "basketball": 12, "basketball-labelled": 12}
MOVED_RUNS = 12
RELEASE = "c2fbdda"
_TIMED = """
import time
from tests.benchmarks.cases import Case
from annotator.vision.pipeline import propose_tracks
inputs, started = Case("wildtrack-crowd").inputs, time.process_time()
propose_tracks(*inputs)
print(time.process_time() - started)
"""


def scores(case):
    """Through `import_sequence`, `import_detections`, `propose` and `export`, with their defaults."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, home, out = (Path(scratch, name) for name in ("case", "home", "out"))
        folder.mkdir()
        for name in ("cameras.json", "case.json"):
            (folder / name).write_bytes((case.folder / name).read_bytes())
        detections_csv.write(folder / "detections.csv", case.detections, [camera.name for camera in case.cameras])
        annotator(home, "import_sequence", folder, "--name", "case")
        annotator(home, "import_detections", "case", folder / "detections.csv")
        annotator(home, "propose", "case", "--wait")
        annotator(home, "export", "case", "--format", "csv", "--include-proposed", "--out", out)
        return case.score(tracks_csv.read(out / "all/tracks.csv").tracks)


def steadiness(case):
    """On files: as it is, and with the world turned and shifted and the cameras in another order."""
    tracker = OfflineTracker()
    solution = tracker.solve(*case.inputs)
    cameras, detections, back = turned_and_reordered(np.random.default_rng(0), case.cameras, case.detections)
    counted = {}
    if people := PEOPLE.get(case.name):
        counted["known number"] = case.score(with_headcount(solution, *case.inputs[1:], people, case.region).tracks)
    if case.name == "pets":
        counted["ids as labelled"] = case.score(renumbered_on_return(case.cameras[0], solution.tracks))
    return counted | {
        "as it is": case.score(solution.tracks),
        "turned": case.score(back(tracker.track(cameras, case.instants, detections))),
        "errors": case.errors_by_cause(solution),
        "calibration": case.calibration(solution.candidates.states),
    }


def renumbered_on_return(camera, tracks):
    """The labels of pets give a new id to whoever comes back into one view. This does the same to tracks."""
    tracks = tracks[camera.sees(tracks.cuboids.position + np.array([0, 0, 0.9]))]
    tracks = tracks[np.lexsort((tracks.frame, tracks.id))]
    begins = (np.diff(tracks.id, prepend=-1) != 0) | (np.diff(tracks.frame, prepend=0) > 1)
    return replace(tracks, id=np.cumsum(begins))


def online(case):
    tracks = propose_tracks(*case.inputs, online=True)
    return case.score(tracks) | {"calibration": case.calibration(tracks)}


def appearance():
    """Basketball's boxes with and without its pictures: means over runs in which each box is moved a little."""
    case, started = Case("basketball"), time.process_time()
    footage, _ = loose_files.read(
        case.folder / "cameras.json", case.folder / "detections.csv", 5, case.folder / "frames"
    )
    cache = EmbeddingCache(case.cameras, footage.read, ReidModel.open(DEFAULT_BACKBONE))
    confident = OfflineTracker(rounds=CONFIDENT_ROUNDS).solve(*case.inputs)
    learned = learn_appearance(cache, case.detections, confident, True, "mean", silent).appearance
    return {
        "learning_processor_s": round(time.process_time() - started),
        "geometry": case.mean_score(OfflineTracker().track, MOVED_RUNS),
        "with appearance": case.mean_score(partial(OfflineTracker().track, appearance=learned), MOVED_RUNS),
    }


def speed():
    """Processor seconds on wildtrack-crowd with one thread, taking turns with version 0.2.0."""
    with tempfile.TemporaryDirectory() as released:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", released], input=archive, check=True)

        def seconds(folder):
            environment = os.environ | {
                "PYTHONPATH": str(folder),
                "OMP_NUM_THREADS": "1",
                "ANNOTATOR_TEST_DATA": str(SHARED),
            }
            return float(subprocess.check_output([sys.executable, "-c", _TIMED], cwd=folder, env=environment))

        before, now = np.median([[seconds(released), seconds(ROOT)] for _ in range(3)], axis=0)
    return {"0.2.0": round(before, 1), "now": round(now, 1), "ratio": round(before / now, 2)}


def main(chosen):
    require_data()
    report = {}
    for part in (scores, steadiness, online):
        for name in NAMES if part.__name__ in chosen else []:
            report.setdefault(part.__name__, {})[name] = result = part(Case(name))
            print(part.__name__, name, result, flush=True)
    print(json.dumps(report | {part.__name__: part() for part in (appearance, speed) if part.__name__ in chosen}))


if __name__ == "__main__":
    main(sys.argv[1:] or ["scores", "steadiness", "online", "appearance", "speed"])
