"""`make bench-classes`: vehicles on KITTI and on simulated junctions, with the presets, and tight 2D boxes.

The parts are `kitti`, `junctions` and `tight_boxes`. The arguments choose some of them.
"""

import json
import runpy
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.formats import tracks_csv
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.metrics.cuboids import cuboid_errors
from annotator.vision.metrics.identity import identified
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import Flaws
from annotator.vision.simulation.traffic import junction
from tests.benchmarks.cases import require_data
from tests.benchmarks.commands import SHARED, annotator

KITTI = {"kitti-0006": ["car"], "kitti-0016": ["car", "cyclist", "person"]}
# The design was chosen on seeds below 100.
SEEDS = range(100, 103)


def errors(truth, found, radius_m):
    figures = cuboid_errors(truth, found, radius_m=radius_m)
    return {name: figures[name] and round(figures[name], 1) for name in ("yaw_error_deg", "length_error_percent")}


def kitti():
    """Through the `track` command, and scored by the cases' own scorer."""
    scorer, report = runpy.run_path(str(SHARED / "score.py")), {}
    for name, kinds in KITTI.items():
        folder = SHARED / "cases" / name
        with tempfile.TemporaryDirectory() as scratch:
            out, files = Path(scratch, "out.csv"), ("--cameras", folder / "cameras.json")
            annotator(
                Path(scratch), "track", *files, "--detections", folder / "detections.csv", "--fps", 10, "--out", out
            )
            truth, found = (tracks_csv.read(each).tracks for each in (folder / "truth.csv", out))
            for kind in kinds:
                score = scorer["score"](folder, scorer["read_points"](out, kind), 2.0, kind)
                report[f"{name} {kind}"] = score | errors(
                    *(each[each.class_name == kind] for each in (truth, found)), 2
                )
    return report


def around_the_cuboids(rng, scene):
    """The same misses and false boxes, but each true box is its whole cuboid's projection, with noise."""
    boxes, box = scene.detections, scene.detections.box.copy()
    for index, camera in enumerate(scene.cameras):
        rows = np.flatnonzero((boxes.camera == index) & (scene.source >= 0))
        corners = scene.truth.cuboids[scene.source[rows]].boxes_in(camera)[0]
        corners += rng.normal(0, 0.02, corners.shape) * np.tile(corners[:, 2:] - corners[:, :2], 2)
        corners = corners.clip(0, [camera.width - 1, camera.height - 1] * 2)
        box[rows] = np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]]
    return replace(scene, detections=replace(boxes, box=box))


SCENES = {
    "a good detector, 4 fps": lambda rng: junction(rng, seconds=60, rate=4),
    "boxes around the cuboids, 10 fps": lambda rng: around_the_cuboids(rng, junction(rng, seconds=60, rate=10)),
    "random flaws, 4 fps": lambda rng: junction(
        rng, seconds=60, rate=4, flaws=replace(Flaws.random(rng), multi_view=False)
    ),
}


def scores_of(scene, found):
    for kind in sorted(set(scene.truth.class_name)):
        truth, own = (
            each[(each.class_name == kind) & scene.region.contains(each.cuboids.position)]
            for each in (scene.truth, found)
        )
        if len(truth):
            idf1 = 200 * identified(on_the_ground(truth, own, scene.instants.frame, 1.0)) / (len(truth) + len(own))
            yield kind, {"IDF1": round(idf1, 1)} | errors(truth, own, 1)


def junctions():
    report = {}
    for name, make in SCENES.items():
        for seed in SEEDS:
            scene, started = make(np.random.default_rng(seed)), time.process_time()
            found = propose_tracks(scene.cameras, scene.instants, scene.detections)
            cost = {"boxes": len(scene.detections), "processor_s": round(time.process_time() - started, 1)}
            report[f"{name}, seed {seed}"] = dict(scores_of(scene, found)) | cost
    return report


def tight_boxes():
    from tests.benchmarks.tight_boxes import measure

    return measure()


if __name__ == "__main__":
    require_data()
    parts = [part for part in (kitti, junctions, tight_boxes) if part.__name__ in (sys.argv[1:] or [part.__name__])]
    print(json.dumps({part.__name__: part() for part in parts}))
