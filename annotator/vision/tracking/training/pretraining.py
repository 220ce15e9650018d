"""Training the shipped weights, on simulated scenes alone."""

from pathlib import Path

import numpy as np
import torch

from annotator.vision.devices import one_thread
from annotator.vision.progress import Progress, portion, silent
from annotator.vision.simulation import random_scene
from annotator.vision.tracking.scoring import HandSet, Networks
from annotator.vision.tracking.settings import Settings
from annotator.vision.tracking.training.examples import TrainingClip, linking_examples, make_clip, observe_clips
from annotator.vision.tracking.training.optimisation import Trainer
from calibration.errors import InputError

SEED = 0
STEPS = 20_000
SCENES = 1200

_LEARNING_RATE = 4e-3
# A few scenes are built with a part changed or off, so that one set of weights serves all these settings.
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


# Sums split over threads round differently.
@one_thread()
def train_tracker(
    out: Path,
    *,
    seed: int = SEED,
    steps: int = STEPS,
    scenes: int = SCENES,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> None:
    """Write weights to `out`. The same arguments give the same weights on the same kind of machine.

    With `settings`, every scene is built with them.
    Each of the three stages leaves a checkpoint beside `out`, from which an interrupted call goes on.
    """
    if steps < 1 or scenes < 1 or seed < 0:
        raise InputError("training needs at least one step and one scene, and a seed that is not negative")
    checkpoints = [out.with_name(f"{out.stem}.{seed}-{steps}-{scenes}.stage{stage}.checkpoint") for stage in (1, 2)]
    done = max((stage for stage, path in enumerate(checkpoints, 1) if path.exists()), default=0)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        networks = Networks.load(checkpoints[done - 1]) if done else Networks()
    first, second, last = (Trainer(networks, np.random.default_rng([seed, n]), _LEARNING_RATE) for n in (1, 2, 3))
    clips = simulate_clips(seed, scenes, portion(progress, 0, 0.25), settings)
    if done < 1:
        first.fit_boxes(clips, steps, portion(progress, 0.25, 0.6))
        networks.save(checkpoints[0])
    observed = observe_clips(clips, networks, portion(progress, 0.6, 0.67))
    # The decoder is guided first by hand-set scores, then by the network itself, whose own mistakes it must meet.
    if done < 2:
        links, _ = linking_examples(second.rng, observed[::5], HandSet(), portion(progress, 0.67, 0.71))
        second.fit_links(links, steps // 6, portion(progress, 0.71, 0.75))
        networks.save(checkpoints[1])
    links, walked = linking_examples(last.rng, observed, networks, portion(progress, 0.75, 0.87))
    last.fit_links(links, steps, portion(progress, 0.87, 0.98))
    last.fit_states(walked, steps, portion(progress, 0.98, 1))
    networks.save(out)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def simulate_clips(
    seed: int, count: int, progress: Progress = silent, settings: Settings | None = None
) -> list[TrainingClip]:
    clips: list[TrainingClip] = []
    rng = np.random.default_rng([seed, 0])
    while len(clips) < count:
        progress("Simulating scenes", len(clips) / count)
        scene = random_scene(rng, seconds=rng.uniform(8, 30), about_boxes=2200)
        drawn = _VARIANTS[rng.integers(len(_VARIANTS))] if rng.random() < _VARIED_SHARE else Settings()
        if clip := make_clip(rng, scene, settings or drawn):
            clips.append(clip)
    return clips
