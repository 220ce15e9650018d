"""The losses and the optimisation that training and fine-tuning share."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from annotator.vision.progress import Progress
from annotator.vision.tracking.graph.network import BoxNetwork, StateNetwork, TrackletNetwork
from annotator.vision.tracking.training.examples import LinkExample, StateExamples, TrainingClip, batched, box_example
from calibration.arrays import Floats

# The weights of thesis eq. 5.18, and of the node heads. Within a head, positives and negatives weigh alike:
# anything else would distort the probabilities.
_VIEW_WEIGHT, _TEMPORAL_WEIGHT, _REAL_WEIGHT, _FEET_WEIGHT = 1.0, 0.6, 0.4, 0.3
_LINKS_A_BATCH = 1000
_STATES_A_BATCH = 512


def fit_boxes(
    network: BoxNetwork,
    rng: np.random.Generator,
    clips: Sequence[TrainingClip],
    steps: int,
    rate: float,
    progress: Progress,
) -> None:
    def loss() -> Tensor:
        example = box_example(rng, clips[int(rng.integers(len(clips)))])
        logits = network(example.graph, example.settings)
        total = (
            _VIEW_WEIGHT * _cross_entropy(logits.view, example.view)
            + _TEMPORAL_WEIGHT * _cross_entropy(logits.temporal, example.temporal)
            + _REAL_WEIGHT * _cross_entropy(logits.real, example.real)
            + _FEET_WEIGHT * _cross_entropy(logits.feet_hidden, example.feet_hidden)
        )
        return total / max(len(example.real), 100)

    _descend(network, loss, steps, rate, lambda fraction: progress("Training on boxes", fraction))


def fit_links(
    network: TrackletNetwork,
    rng: np.random.Generator,
    examples: Sequence[LinkExample],
    steps: int,
    rate: float,
    progress: Progress,
) -> None:
    sizes = np.array([len(example.same) for example in examples])
    # The first round's graphs are many times larger than the last's, and mostly easy.
    chances = np.cumsum((sizes + 50) ** -0.5)

    def loss() -> Tensor:
        drawn = np.searchsorted(chances, rng.random(16) * chances[-1])
        drawn = drawn[: np.searchsorted(np.cumsum(sizes[drawn]), _LINKS_A_BATCH) + 1]
        batch = batched([examples[index] for index in drawn])
        return _cross_entropy(network(batch.graph), batch.same, batch.stakes) / _LINKS_A_BATCH

    if examples:
        _descend(network, loss, steps, rate, lambda fraction: progress("Training on tracklets", fraction))


def fit_states(
    network: StateNetwork,
    rng: np.random.Generator,
    examples: StateExamples,
    steps: int,
    rate: float,
    progress: Progress,
) -> None:
    def loss() -> Tensor:
        batch = examples[rng.integers(len(examples), size=_STATES_A_BATCH)]
        return _cross_entropy(network(batch.features.astype(np.float32)), batch.right) / _STATES_A_BATCH

    _descend(network, loss, steps, rate, lambda fraction: progress("Training on track states", fraction))


def _cross_entropy(logits: Tensor, answers: Floats, weight: Floats | float = 1.0) -> Tensor:
    target, known = torch.from_numpy(np.nan_to_num(answers)).float(), torch.from_numpy(~np.isnan(answers) * weight)
    return binary_cross_entropy_with_logits(logits, target, known.float(), reduction="sum")


def _descend(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float, progress: Callable[[float], None]
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate, weight_decay=0.02, fused=True)
    warm_up = max(steps // 30, 1)
    for step in range(steps):
        progress(step / steps)
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / warm_up, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
