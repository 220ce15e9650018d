"""The losses and the optimisation that training and fine-tuning share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from annotator.vision.progress import Progress, reporting
from annotator.vision.tracking.graph.network import BoxHeads
from annotator.vision.tracking.scoring import Networks
from annotator.vision.tracking.training.examples import LinkExample, StateExamples, TrainingClip, batched, box_example
from calibration.arrays import Floats

# The weights of thesis eq. 5.18, and of the node heads. Within a head, positives and negatives weigh alike:
# anything else would distort the probabilities.
_HEAD_WEIGHTS = BoxHeads(view=1.0, temporal=0.6, real=0.4, feet_hidden=0.3)
_LINKS_A_BATCH = 1000
_STATES_A_BATCH = 512


@dataclass(frozen=True)
class Trainer:
    networks: Networks
    rng: np.random.Generator
    rate: float

    def fit_boxes(self, clips: Sequence[TrainingClip], steps: int, progress: Progress) -> None:
        def loss() -> Tensor:
            clip = clips[int(self.rng.integers(len(clips)))]
            graph, answers = box_example(self.rng, clip)
            heads = zip(_HEAD_WEIGHTS, self.networks.boxes(graph, clip.settings), answers, strict=True)
            losses = [weight * _cross_entropy(logits, right) for weight, logits, right in heads]
            return torch.stack(losses).sum() / max(len(graph.boxes), 100)

        self._descend(self.networks.boxes, loss, steps, progress, "Training on boxes")

    def fit_links(self, examples: Sequence[LinkExample], steps: int, progress: Progress) -> None:
        sizes = np.array([len(example.same) for example in examples])
        # The first round's graphs are many times larger than the last's, and mostly easy.
        chances = np.cumsum((sizes + 50) ** -0.5)

        def loss() -> Tensor:
            drawn = np.searchsorted(chances, self.rng.random(16) * chances[-1])
            drawn = drawn[: np.searchsorted(np.cumsum(sizes[drawn]), _LINKS_A_BATCH) + 1]
            batch = batched([examples[index] for index in drawn])
            return _cross_entropy(self.networks.tracklets(batch.graph), batch.same, batch.stakes) / _LINKS_A_BATCH

        if examples:
            self._descend(self.networks.tracklets, loss, steps, progress, "Training on tracklets")

    def fit_states(self, examples: StateExamples, steps: int, progress: Progress) -> None:
        def loss() -> Tensor:
            batch = examples[self.rng.integers(len(examples), size=_STATES_A_BATCH)]
            return _cross_entropy(self.networks.steps(batch.features.astype(np.float32)), batch.right) / _STATES_A_BATCH

        self._descend(self.networks.steps, loss, steps, progress, "Training on track states")

    def _descend(
        self, network: nn.Module, loss: Callable[[], Tensor], steps: int, progress: Progress, stage: str
    ) -> None:
        optimiser = torch.optim.AdamW(network.parameters(), lr=self.rate, weight_decay=0.02, fused=True)
        warm_up = max(steps // 30, 1)
        for step in reporting(progress, stage, range(steps)):
            optimiser.param_groups[0]["lr"] = self.rate * min((step + 1) / warm_up, 1 - step / steps)
            optimiser.zero_grad()
            loss().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()


def _cross_entropy(logits: Tensor, answers: Floats, weight: Floats | float = 1.0) -> Tensor:
    target, known = torch.from_numpy(np.nan_to_num(answers)).float(), torch.from_numpy(~np.isnan(answers) * weight)
    return binary_cross_entropy_with_logits(logits, target, known.float(), reduction="sum")
