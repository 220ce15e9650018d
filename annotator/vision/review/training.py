"""Fitting the probability of each question on simulated sites, where the truth is known."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.data.tables import Instants, Tracks
from annotator.vision.progress import Progress, silent
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.oracle import Judge
from annotator.vision.review.ranking import find_doubts
from annotator.vision.review.score_calibration import Model, fitted
from annotator.vision.simulation import SimulatedScene, random_scene

SCENES = 80
# Apart from the seeds that the tracker was trained on, where it is surer than it has reason to be elsewhere.
_SEED = 7_000_000


def train_doubts(out: Path, progress: Progress = silent) -> None:
    # Loading torch takes seconds, which listing the commands should not wait for.
    from annotator.vision.tracking.offline import OfflineTracker

    examples: list[tuple[Doubt, bool]] = []
    for index in range(SCENES):
        progress("Reviewing simulated sites", index / SCENES)
        rng = np.random.default_rng(_SEED + index)
        scene = random_scene(rng, seconds=60, rate=float(rng.choice([2, 3, 4, 4, 7])), about_boxes=12_000)
        solution = OfflineTracker().solve(scene.cameras, scene.instants, scene.detections)
        links = solution.links
        evidence = Evidence.of_run(scene.instants.frame, solution.candidates, links.rows, links.probability)
        examples += judged(rng, scene, solution.tracks, evidence)
    out.write_text(
        json.dumps({question: _fit(question, examples) for question in Question if question != Question.WHO}, indent=1)
        + "\n"
    )


def judged(
    rng: np.random.Generator, scene: SimulatedScene, found: Tracks, evidence: Evidence
) -> Iterator[tuple[Doubt, bool]]:
    """The doubts about one site's tracks, as our tracker gives them and as a worse one might, and which are just."""
    ours, truth = (rows[scene.region.contains(rows.cuboids.position)] for rows in (found, scene.truth))
    for tracks in (ours, spoiled(rng, scene.instants, ours)):
        labels = tracks.in_id_order()
        context = ReviewContext(scene.cameras, scene.instants, labels, evidence, scene.detections, scene.region)
        judge = Judge(truth, labels)
        for doubt in find_doubts(context):
            if (answer := judge.answer(doubt)) is not None:
                yield doubt, answer == doubt.question.correcting_answer


def spoiled(rng: np.random.Generator, instants: Instants, tracks: Tracks) -> Tracks:
    """With a few of the mistakes that people and other trackers make."""
    for mistake in rng.integers(7, size=2 + len(np.unique(tracks.id)) // 4) if len(tracks) else ():
        row, fresh = rng.integers(len(tracks)), tracks.id.max() + 1
        ids, position, times = tracks.id.copy(), tracks.cuboids.position.copy(), instants.times_of(tracks.frame)
        onwards = (ids == ids[row]) & (times >= times[row])
        stretch = onwards & (times < times[row] + rng.uniform(0.5, 4))
        others = np.flatnonzero((tracks.frame == tracks.frame[row]) & (ids != ids[row]))
        offset = np.r_[rng.normal(size=2), 0]
        if mistake == 0:
            ids[onwards] = fresh
        elif mistake == 1 and len(others):
            other = ids[others[np.linalg.norm(position[others] - position[row], axis=1).argmin()]]
            ids[(ids == other) & (times >= times[row])], ids[onwards] = ids[row], other
        elif mistake == 2:
            position[stretch] += offset
        tracks = replace(tracks, id=ids, cuboids=replace(tracks.cuboids, position=position))
        if mistake in (3, 4):
            copy = tracks[stretch]
            moved = replace(copy.cuboids, position=copy.cuboids.position + offset * (0.2 if mistake == 3 else 3))
            tracks = Tracks.concatenate([tracks, replace(copy, id=np.full(len(copy), fresh), cuboids=moved)])
        elif mistake > 4 and not (lost := onwards if mistake == 5 else ids == ids[row]).all():
            tracks = tracks[~lost]
    return tracks


def _fit(question: Question, examples: list[tuple[Doubt, bool]]) -> dict[str, object]:
    own = [(doubt.features, justified) for doubt, justified in examples if doubt.question is question]
    names = sorted(own[0][0])
    values = np.array([[features[name] for name in names] for features, _ in own])
    model = Model(names, values.mean(axis=0), np.maximum(values.std(axis=0), 0.1), np.zeros(len(names) + 1))
    table, justified = model.table([features for features, _ in own]), np.array([each for _, each in own])
    weights, _ = fitted(table, justified, model.weights, np.r_[10.0, np.ones(len(names))])
    rows = np.c_[model.mean, model.spread, weights[1:]].round(4).tolist()
    return {
        "examples": len(own),
        "justified": int(justified.sum()),
        "intercept": round(weights[0], 4),
        "features": dict(zip(names, rows, strict=True)),
    }
