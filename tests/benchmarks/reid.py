"""Appearance through the commands: retrieval on Terrace, a ten-second gap in it, and a hall with a blind middle."""

import json
import resource
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from annotator.demo.filming import FPS as WINGS_FPS
from annotator.formats import detections_csv, tracks_csv
from annotator.vision.reid.model import ReidModel
from tests.benchmarks import reid_wings
from tests.benchmarks.cases import require_data
from tests.benchmarks.commands import annotator, independent_score
from tests.benchmarks.reid_protocol import CASE, FPS, LAST_TRAINED, Terrace, ranks
from tests.vision.staging import events

GAP = (1900, 2150)
WINGS_SEED = 100


def trained(home, labels):
    """In a home of its own, so that the model without labels has none within reach."""
    annotator(home, "import_sequence", CASE, "--name", "terrace")
    annotator(home, "import_detections", "terrace", CASE / "detections.csv")
    frames = ("--range", f"0-{LAST_TRAINED}", "--wait")
    if labels:
        annotator(home, "import_labels", "terrace", CASE / "truth.csv", "--complete")
    else:
        annotator(home, "propose", "terrace", "--no-appearance", *frames)
    annotator(home, "train_reid", "terrace", "--source", "verified" if labels else "tracker", *frames)
    (weights,) = home.glob("appearance/*/weights.safetensors")
    return ReidModel.open(weights)


def retrieval(folder, terrace):
    labelled, unlabelled = (terrace.embed(trained(folder / str(labels), labels)) for labels in (True, False))
    found = {
        "single": ranks(*labelled, "view"),
        "multi": ranks(*labelled, "instant"),
        "tracklet": ranks(*labelled, "tracklet"),
        "unlabelled": ranks(*unlabelled, "instant"),
    }
    return {f"rank1_{name}": figures["rank1"] for name, figures in found.items()} | {"retrieval": found}


def track(folder, scene, boxes, fps, *options):
    out = folder / "tracks.csv"
    inputs = ("--cameras", scene / "cameras.json", "--detections", boxes, "--fps", fps)
    annotator(folder / "home", "track", *inputs, "--out", out, *options)
    return out


def merges(truth, tracks):
    """How often an id goes on, after over 3 s without a row, as the same labelled person, and as another."""
    matched = events(truth, tracks[np.isin(tracks.frame, truth.frame)]).mot_events.dropna().reset_index()
    right = Counter()
    for number, track in tracks.by_id():
        own, people = matched[matched.HId == number], []
        for frames in np.split(track.frame, np.flatnonzero(np.diff(track.frame) > 3 * FPS) + 1):
            people += own.OId[own.FrameId.isin(frames)].mode().tolist()[:1]
        right.update(before == after for before, after in pairwise(people))
    return {"gap_right_merges": right[True], "gap_wrong_merges": right[False]}


def gap(folder, terrace):
    boxes, names = terrace.detections, [camera.name for camera in terrace.footage.cameras]
    detections_csv.write(folder / "gap.csv", boxes[(boxes.frame < GAP[0]) | (boxes.frame > GAP[1])], names)
    without = independent_score(CASE, track(folder, CASE, folder / "gap.csv", FPS))
    out = track(folder, CASE, folder / "gap.csv", FPS, "--frames", CASE)
    report = {"idf1_gap_with": independent_score(CASE, out)["IDF1"], "idf1_gap_without": without["IDF1"]}
    return report | merges(terrace.truth, tracks_csv.read(out).tracks)


def wings(folder):
    reid_wings.render(scene := folder / "wings", WINGS_SEED)
    return {
        f"idf1_wings_{name}": reid_wings.idf1(
            scene, tracks_csv.read(track(folder, scene, scene / "detections.csv", WINGS_FPS, *options)).tracks
        )
        for name, options in (("without", ()), ("with", ("--frames", scene)))
    }


def cost(started):
    """The memory is this process's peak plus the largest of the commands', which run one at a time."""
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return {
        "seconds": round(time.monotonic() - started),
        "cpu_seconds": round(sum(each.ru_utime + each.ru_stime for each in used)),
        "peak_mb": round(sum(each.ru_maxrss for each in used) / (2**20 if sys.platform == "darwin" else 2**10)),
    }


def main():
    require_data()
    started, terrace, report = time.monotonic(), Terrace(), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for part in (lambda: gap(folder, terrace), lambda: retrieval(folder, terrace), lambda: wings(folder)):
            print(figures := part(), flush=True)
            report |= figures
    print(json.dumps(report | cost(started)))


if __name__ == "__main__":
    main()
