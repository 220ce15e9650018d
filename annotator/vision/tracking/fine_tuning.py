"""Adapting the tracker to a site, from tracks that people have verified there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.columns import rows_by
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion, reporting, silent
from annotator.vision.simulation import SimulatedScene
from annotator.vision.simulation.detector import NOBODY
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.measurement.boxes import measure
from annotator.vision.tracking.measurement.rig import NOMINAL_HEIGHT_M, Rig
from annotator.vision.tracking.measurement.triangulation import fit_people, misfit_cost
from annotator.vision.tracking.scoring import Networks
from annotator.vision.tracking.settings import Settings
from annotator.vision.tracking.training.examples import (
    UNLABELLED,
    TrainingClip,
    linking_examples,
    make_clip,
    observe_clips,
)
from annotator.vision.tracking.training.optimisation import Trainer
from annotator.vision.tracking.training.pretraining import simulate_clips
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.region import Region

STEPS = 400

_LEARNING_RATE = 5e-4
# How far a labelled cuboid may be from its box's bearing, head and feet. People place them by eye.
_LABEL_SIGMA_M = np.array([0.16, 0.2, 0.2])
_MOST_COST = 6.0
_BOXES_A_CLIP = 4000
_MOST_CLIPS = 60
# Labelled frames further apart than this belong to different clips.
_BREAK_S = 3.0


def fine_tune(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    verified: Tracks,
    out: Path,
    *,
    region: Region | None = None,
    weights: Path | None = None,
    steps: int = STEPS,
    seed: int = 0,
    progress: Progress = silent,
) -> None:
    """Train on from `weights` (by default the shipped ones) and write the result to `out`.

    At each of `instants`, everyone inside `region` must be in `verified`, since a box there that shows nobody is
    learned as false. Without a region, the extent of the tracks is used. Other frames' rows are ignored.
    """
    networks, rng = Networks.load(weights), np.random.default_rng(seed)
    clips = _real_clips(rng, cameras, instants, detections, verified, region, portion(progress, 0, 0.15))
    if not clips:
        raise InputError("too few boxes lie on verified tracks to learn from: verify some more frames first")
    # A few minutes of one site would otherwise make it forget everything that they happen not to show.
    rehearsed = simulate_clips(seed, max(steps // 20, 1), portion(progress, 0.15, 0.3))
    clips = clips * -(-len(rehearsed) // len(clips)) + rehearsed
    trainer = Trainer(networks, rng, _LEARNING_RATE)
    trainer.fit_boxes(clips, steps, portion(progress, 0.3, 0.55))
    observed = observe_clips(clips, networks, portion(progress, 0.55, 0.65))
    links, walked = linking_examples(rng, observed, networks, portion(progress, 0.65, 0.85))
    trainer.fit_links(links, steps, portion(progress, 0.85, 0.97))
    trainer.fit_states(walked, steps, portion(progress, 0.97, 1))
    networks.save(out)


def _real_clips(
    rng: np.random.Generator,
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    verified: Tracks,
    region: Region | None,
    progress: Progress,
) -> list[TrainingClip]:
    detections = detections[np.isin(detections.frame, instants.frame)]
    verified = verified[np.isin(verified.frame, instants.frame)].in_frame_order()
    if not len(verified):
        return []
    ground = verified.cuboids.position[:, :2]
    region = region or Region(*(ground.min(axis=0) - 0.1), *(ground.max(axis=0) + 0.1))
    boxes_so_far = np.cumsum(np.bincount(instant_of_each(cameras, instants, detections), minlength=len(instants)))
    breaks = (np.diff(boxes_so_far // _BOXES_A_CLIP) > 0) | (np.diff(instants.time) > _BREAK_S)
    parts = np.split(np.arange(len(instants)), np.flatnonzero(breaks) + 1)
    chosen, clips = rng.permutation(len(parts))[:_MOST_CLIPS].tolist(), []
    for index in reporting(progress, "Matching boxes to verified tracks", chosen):
        part = instants[parts[index]]
        boxes, truth = detections[np.isin(detections.frame, part.frame)], verified[np.isin(verified.frame, part.frame)]
        scene = SimulatedScene(
            list(cameras), part, boxes, truth, match_boxes(cameras, part, boxes, truth, region), region
        )
        if clip := make_clip(rng, scene, Settings()):
            clips.append(clip)
    return clips


def match_boxes(
    cameras: Sequence[Camera], instants: Instants, detections: Detections, truth: Tracks, region: Region
) -> Ints:
    """For each box, the row of `truth` that it shows; else NOBODY inside the region and UNLABELLED outside."""
    rig = Rig(cameras)
    boxes = measure(rig, detections, instant_of_each(cameras, instants, detections))
    states = np.c_[(truth.cuboids.position - rig.origin)[:, :2], truth.cuboids.size[:, 2]]
    boxes = replace(boxes, sigma_m=np.hypot(boxes.sigma_m, _LABEL_SIGMA_M))
    alone, _ = fit_people(boxes, np.arange(len(boxes)), len(boxes), NOMINAL_HEIGHT_M, reweightings=0)
    source = np.full(len(detections), UNLABELLED)
    source[boxes.row[region.contains(alone.state + rig.origin)]] = NOBODY

    for rows in rows_by(boxes.instant * len(rig) + boxes.camera):
        picture, people = boxes[rows], np.flatnonzero(truth.frame == instants.frame[boxes.instant[rows[0]]])
        cost = misfit_cost(picture.all_residuals(states[people]) / picture.sigma_m.T[..., None])
        # With its feet excused, a small box far away would fit anyone in front of it.
        width = np.log(picture.size_rad[:, :1] * rig.ranges(states[people])[:, picture.camera[0]] / 0.6)
        cost = np.minimum(cost + 4 * width**2, _MOST_COST)
        box, person = linear_sum_assignment(cost)
        fits = cost[box, person] < _MOST_COST
        source[picture.row[box[fits]]] = people[person[fits]]
    return source
