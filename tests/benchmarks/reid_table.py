"""The thesis's table 4.1 on Terrace, one factor at a time on a short schedule, and CAN against mean and max pooling."""

import json
import time

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.costs import MOST_CROPS
from annotator.vision.progress import silent
from annotator.vision.reid.can import CanPooling
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.model_card import Recipe
from annotator.vision.reid.pooling import max_pooling, mean_pooling
from annotator.vision.reid.retrieval import AGGREGATORS, ranking
from annotator.vision.reid.samples import of_labels
from annotator.vision.reid.sampling import select_for_training
from tests.benchmarks.cases import require_data
from tests.benchmarks.reid_protocol import FPS, LAST_TRAINED, Terrace, ranks, rounded, sets_of

STEPS = 80
# Backbone, circle loss, erasing. The first is the default.
MODELS = [
    ("resnet", True, True),
    ("resnet", False, False),
    ("resnet", True, False),
    ("resnet", False, True),
    ("densenet", True, True),
    ("swin", True, True),
]


def labels_at_every_picture(terrace):
    parts = []
    for number, track in terrace.truth[terrace.truth.frame <= LAST_TRAINED].by_id():
        at = terrace.footage.instants.between(track.frame[0], track.frame[-1])
        cuboids = track.cuboids.interpolated(track.frame / FPS, at.frame / FPS)
        parts.append(Tracks(at.frame, np.full(len(at), number), cuboids, np.ones(len(at))))
    return Tracks.concatenate(parts).in_frame_order()


def aggregators(gallery, queries):
    """Every gallery frame precedes every query, so temporal consistency is tried among the queries alone."""
    report = {name: ranks(gallery, queries, "instant", name) for name in AGGREGATORS}
    for name, consistent in (("among the queries", False), ("among the earlier queries", True)):
        report[name] = ranks(queries, queries, "instant", "max", consistent=consistent)
    return report


def poolings(terrace, gallery, queries):
    """Queries of one frame, and of three seconds, look among the gallery's three-second tracklets."""
    selection, can = (
        select_for_training(gallery.samples, terrace.truth),
        CanPooling(terrace.footage.cameras, gallery.vectors.shape[1]),
    )
    can.fit(gallery[selection.rows], selection.tracklet, selection.different, silent)
    both, among, report = Embedded.concatenate([gallery, queries]), sets_of(gallery, "tracklet"), {}
    for span in ("instant", "tracklet"):
        asking, tracklet = sets_of(queries, span), np.empty(len(both), int)
        for number, rows in enumerate([*among.members, *(len(gallery) + rows for rows in asking.members)]):
            tracklet[rows] = number
        right = asking.person[:, None] == among.person
        pairs = np.argwhere(np.ones_like(right)) + np.array([len(among), 0])
        for name, pool in (("mean", mean_pooling), ("max", max_pooling), ("can", can)):
            similarity = pool(both, tracklet, pairs).reshape(right.shape)
            report[f"{name}, {span}"] = rounded(ranking(similarity, right, np.ones_like(right)))
    return report


def main():
    require_data()
    terrace, report = Terrace(), {}
    tracks = labels_at_every_picture(terrace)
    samples, crops = terrace.cut(
        of_labels(terrace.footage.cameras, tracks, terrace.detections).clear().shared_out(MOST_CROPS)
    )
    examples = select_for_training(samples, tracks).examples(crops)
    for backbone, circle_loss, erasing in MODELS:
        model = ReidModel.open(backbone, Recipe(steps=STEPS, circle_loss=circle_loss, erasing=erasing))
        started = time.process_time()
        model.fit(examples, silent)
        row = {"cpu_s_a_step": round((time.process_time() - started) / STEPS, 2)}
        embedded = terrace.embed(model)
        # By the best pair, as in the thesis's rows.
        row |= {"single": ranks(*embedded, "view", "max"), "multi": ranks(*embedded, "instant", "max")}
        if not report:
            row |= {"aggregators": aggregators(*embedded), "poolings": poolings(terrace, *embedded)}
        report[name := backbone + "+CL" * circle_loss + "+RE" * erasing] = row
        print(name, row, flush=True)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
