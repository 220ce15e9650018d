"""`make bench-ablation`: what each part of the graph adds, with the networks trained anew for each variant.

Each training is a tenth as long as that of the shipped weights. The arguments, if any, choose rows by number, from 0.
"""

import json
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from annotator.vision.simulation import random_scene
from annotator.vision.simulation.sites import SITE_KINDS
from annotator.vision.tracking.fine_tuning import fine_tune
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.scoring import HandSet, Networks
from annotator.vision.tracking.settings import Settings
from annotator.vision.tracking.training import pretraining
from calibration.errors import InputError
from calibration.region import Region
from tests.benchmarks.cases import NAMES, Case, require_data
from tests.vision.staging import overall_scores

SITES_OF_A_KIND = 6
SURE = 0.9
# With no place in which everyone is labelled, no box or state is learned as false.
NOWHERE = Region(1e9, 1e9, 1e9 + 1, 1e9 + 1)


def retrained(folder, seed=0, **changed):
    settings, budget = Settings(**changed), {"steps": pretraining.STEPS // 10, "scenes": pretraining.SCENES // 10}
    pretraining.train_tracker(folder / "weights", seed=seed, settings=settings, **budget)
    return OfflineTracker(Networks.load(folder / "weights"), settings).track


def self_trained(folder):
    """The shipped weights, fine-tuned on each site's own sure track states."""

    def track(*inputs):
        tracks = OfflineTracker().track(*inputs)
        try:
            fine_tune(*inputs, tracks[tracks.score > SURE], folder / "weights", region=NOWHERE, steps=100)
        except InputError:
            return tracks
        return OfflineTracker(Networks.load(folder / "weights")).track(*inputs)

    return track


def shipped(folder, **changed):
    return replace(OfflineTracker(), **changed).track


ROWS = {
    "whole graph": retrained,
    "whole graph, another seed": partial(retrained, seed=1),
    "no spatial edges": partial(retrained, spatial_radius_m=0),
    "no temporal edges": partial(retrained, window_s=0),
    "no attention": partial(retrained, attention=False),
    "no GRU": partial(retrained, recurrent_update=False),
    "no view edges": partial(retrained, neighbours_per_view=0),
    "no node head": partial(retrained, node_head=False),
    "shipped weights": shipped,
    "shipped, no noise estimation": partial(shipped, settings=Settings(adapt_to_site=False)),
    "shipped, self-trained": self_trained,
    "hand-set scores": partial(shipped, scorer=HandSet()),
}


def main(chosen):
    require_data()
    cases, report = [Case(name) for name in NAMES], {}
    scenes = [
        random_scene(np.random.default_rng([2025, site]), seconds=30, about_boxes=4000, kind=kind)
        for kind in SITE_KINDS
        for site in range(SITES_OF_A_KIND)
    ]
    for name in [[*ROWS][int(number)] for number in chosen] or ROWS:
        with tempfile.TemporaryDirectory() as folder:
            track = ROWS[name](Path(folder))
            scores = {case.name: case.score(track(*case.inputs)) for case in cases}
            row = {case: [score["MOTA"], score["IDF1"]] for case, score in scores.items()}
            row["mean of the cases"] = np.mean([*row.values()], axis=0).round(1).tolist()
            if ROWS[name] is not self_trained:
                simulated = [track(scene.cameras, scene.instants, scene.detections) for scene in scenes]
                row["simulated"] = overall_scores(scenes, simulated).round(1).tolist()
        print(json.dumps({name: report.setdefault(name, row)}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
