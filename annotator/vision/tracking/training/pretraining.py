"""Training the shipped weights, on simulated scenes alone."""

from pathlib import Path

import numpy as np
import torch

from annotator.vision.progress import Progress, portion, silent
from annotator.vision.simulation import random_scene
from annotator.vision.tracking.association.cross_view import Observed
from annotator.vision.tracking.scoring import HandSet, Networks, Scorer
from annotator.vision.tracking.settings import Settings
from annotator.vision.tracking.training.examples import (
    LinkExample,
    StateExamples,
    TrainingClip,
    linking_examples,
    make_clip,
    sense_clip,
)
from annotator.vision.tracking.training.optimisation import fit_boxes, fit_links, fit_states
from calibration.errors import InputError

SEED = 0
STEPS = 14_000
SCENES = 800

_LEARNING_RATE = 4e-3
# A few scenes are built with a part changed or off, so that the same weights can run the ablation.
_VARIED_SHARE = 0.16
_VARIANTS = (
    Settings(spatial_radius_m=0),
    Settings(neighbours_per_view=0),
    Settings(neighbours_per_view=1),
    Settings(neighbours_per_view=3),
    Settings(window_s=0),
    Settings(window_s=0.5),
    Settings(window_s=2),
    Settings(attention=False),
    Settings(recurrent_update=False),
)


def train_tracker(
    out: Path, *, seed: int = SEED, steps: int = STEPS, scenes: int = SCENES, progress: Progress = silent
) -> None:
    """Write weights to `out`. The same arguments give the same weights on the same kind of machine.

    Each of the three stages leaves a checkpoint beside `out`, from which an interrupted call goes on.
    """
    if steps < 1 or scenes < 1 or seed < 0:
        raise InputError("training needs at least one step and one scene, and a seed that is not negative")
    checkpoints = [out.with_name(f"{out.stem}.{seed}-{steps}-{scenes}.stage{stage}.checkpoint") for stage in (1, 2)]
    done = max((stage for stage, path in enumerate(checkpoints, 1) if path.exists()), default=0)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        networks = Networks.load(checkpoints[done - 1]) if done else Networks()
    threads = torch.get_num_threads()
    # Sums split over threads round differently.
    torch.set_num_threads(1)
    try:
        clips = simulate_clips(seed, scenes, portion(progress, 0, 0.25))
        if done < 1:
            rng = np.random.default_rng([seed, 1])
            fit_boxes(networks.boxes, rng, clips, steps, _LEARNING_RATE, portion(progress, 0.25, 0.6))
            networks.save(checkpoints[0])
        observed = sense_clips(clips, networks, portion(progress, 0.6, 0.67))
        # The decoder is guided first by hand-set scores, then by the network itself, whose own mistakes it must meet.
        if done < 2:
            rng = np.random.default_rng([seed, 2])
            links, _ = link_clips(rng, clips[::5], observed[::5], HandSet(), portion(progress, 0.67, 0.71))
            fit_links(networks.tracklets, rng, links, steps // 6, _LEARNING_RATE, portion(progress, 0.71, 0.75))
            networks.save(checkpoints[1])
        rng = np.random.default_rng([seed, 3])
        links, walked = link_clips(rng, clips, observed, networks, portion(progress, 0.75, 0.87))
        fit_links(networks.tracklets, rng, links, steps, _LEARNING_RATE, portion(progress, 0.87, 0.98))
        fit_states(networks.steps, rng, walked, steps // 2, _LEARNING_RATE, portion(progress, 0.98, 1))
    finally:
        torch.set_num_threads(threads)
    networks.save(out)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def simulate_clips(seed: int, count: int, progress: Progress = silent) -> list[TrainingClip]:
    clips: list[TrainingClip] = []
    rng = np.random.default_rng([seed, 0])
    while len(clips) < count:
        progress("Simulating scenes", len(clips) / count)
        scene = random_scene(rng, seconds=rng.uniform(8, 30), about_boxes=2200)
        settings = _VARIANTS[rng.integers(len(_VARIANTS))] if rng.random() < _VARIED_SHARE else Settings()
        if clip := make_clip(rng, scene, settings):
            clips.append(clip)
    return clips


def sense_clips(clips: list[TrainingClip], scorer: Scorer, progress: Progress = silent) -> list[Observed]:
    observed = []
    for done, clip in enumerate(clips):
        progress("Matching views", done / len(clips))
        observed.append(sense_clip(clip, scorer))
    return observed


def link_clips(
    rng: np.random.Generator,
    clips: list[TrainingClip],
    observed: list[Observed],
    scorer: Scorer,
    progress: Progress = silent,
) -> tuple[list[LinkExample], StateExamples]:
    links, states = [], []
    for done, (clip, observations) in enumerate(zip(clips, observed, strict=True)):
        progress("Linking tracklets", done / len(clips))
        graphs, walked = linking_examples(rng, clip, observations, scorer)
        links += graphs
        states.append(walked)
    return links, StateExamples.concatenate(states)
