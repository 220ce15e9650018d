"""What each part adds: the shipped weights with one part changed, on the real cases and on simulated sites."""

import json

import numpy as np

from annotator.vision.simulation import random_scene
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.scoring import HandSet
from annotator.vision.tracking.settings import Settings
from tests.benchmarks.cases import NAMES, Case, require_data
from tests.vision.staging import overall_scores

VARIANTS = {
    "as shipped": Settings(),
    "no spatial edges": Settings(spatial_radius_m=0),
    "no view edges": Settings(neighbours_per_view=0),
    "k = cameras - 1": Settings(neighbours_per_view=1),
    "k = 3 (cameras - 1)": Settings(neighbours_per_view=3),
    "no temporal edges": Settings(window_s=0),
    "window of 0.5 s": Settings(window_s=0.5),
    "window of 2 s": Settings(window_s=2),
    "no attention, no GRU": Settings(attention=False, recurrent_update=False),
    "no node head": Settings(node_head=False),
    "no site estimate": Settings(adapt_to_site=False),
    "ids never expire": Settings(max_age_s=np.inf),
}


def main():
    require_data()
    cases = [Case(name) for name in NAMES]
    scenes = [random_scene(np.random.default_rng([2025, site]), seconds=20, about_boxes=2500) for site in range(10)]
    trackers = {name: OfflineTracker(settings=settings) for name, settings in VARIANTS.items()}
    report = {}
    for variant, tracker in (trackers | {"hand-set scores": OfflineTracker(HandSet())}).items():
        scores = {case.name: case.score(tracker.track(*case.inputs)) for case in cases}
        report[variant] = {name: [score["MOTA"], score["IDF1"]] for name, score in scores.items()}
        simulated = [tracker.track(scene.cameras, scene.instants, scene.detections) for scene in scenes]
        report[variant]["simulated"] = overall_scores(scenes, simulated).round(1).tolist()
        print(
            "|",
            " | ".join([variant, *(f"{mota} / {idf1}" for mota, idf1 in report[variant].values())]),
            "|",
            flush=True,
        )
    print(json.dumps(report))


if __name__ == "__main__":
    main()
