"""Training with identity and circle loss (thesis 4.2.3), on batches of a few tracklets each."""

import hashlib
import time
from pathlib import Path

import numpy as np
import torch
from pytorch_metric_learning.losses import CircleLoss
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from annotator.data.columns import rank_within
from annotator.data.files import whole_file
from annotator.vision.progress import Progress, portion
from annotator.vision.reid.augmentation import augmented
from annotator.vision.reid.embedder import TrainingCrops
from annotator.vision.reid.model_card import CurvePoint, Recipe
from annotator.vision.reid.network import DIMENSIONS, ReidNetwork
from annotator.vision.reid.whitening import whitening
from calibration.arrays import Bools, Ints
from calibration.errors import InputError

CHECKPOINT_EVERY_S = 20.0
_CHECKPOINTS_KEPT_S = 7 * 24 * 3600
_TRACKLETS_A_BATCH, _CROPS_A_BATCH = 8, 32
_BACKBONE_RATE, _HEAD_RATE = 6e-4, 1e-3
_WARM_UP_SHARE = 0.1
_IDENTITY_SCALE = 16.0
_CIRCLE_WEIGHT = 0.05
# How much of a tracklet's centre stays when a batch moves it.
_CENTRE_MOMENTUM = 0.7
_CURVE_POINTS = 50
_WHITENING_CROPS = 1500
# Of the time.
_STEPS_SHARE = 0.9


def train(
    network: ReidNetwork, examples: TrainingCrops, recipe: Recipe, checkpoints: Path | None, progress: Progress
) -> list[CurvePoint]:
    """Each step is seeded by its number, so a training that was resumed ends bit for bit as one that was not."""
    training = _Training(network, examples, recipe)
    checkpoint = checkpoints / f"{training.fingerprint()}.safetensors" if checkpoints else None
    first = training.restore(checkpoint) if checkpoint and checkpoint.is_file() else 0
    saved_at = time.monotonic()
    network.train()
    for step in range(first, recipe.steps):
        if checkpoint and time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            training.store(checkpoint, step)
            saved_at = time.monotonic()
        progress("Learning appearance", _STEPS_SHARE * step / recipe.steps)
        training.step(step)
    _whiten(network, examples, portion(progress, _STEPS_SHARE, 1))
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
        _forget_abandoned(checkpoint.parent)
    return [
        CurvePoint(step=int(steps[-1]) + 1, identity_loss=identity, circle_loss=circle, accuracy=accuracy)
        for steps in np.array_split(np.arange(recipe.steps), min(_CURVE_POINTS, recipe.steps))
        for identity, circle, accuracy in [training.log[steps].mean(dim=0).tolist()]
    ]


@torch.no_grad()
def _whiten(network: ReidNetwork, examples: TrainingCrops, progress: Progress) -> None:
    turn = rank_within(examples.tracklet, np.random.default_rng(0).random(len(examples.tracklet)))
    rows, features = np.argsort(turn, kind="stable")[:_WHITENING_CROPS], []
    network.eval()
    for first in range(0, len(rows), _CROPS_A_BATCH):
        progress("Learning appearance", first / len(rows))
        features.append(network.features(network.images(examples.crops[rows[first : first + _CROPS_A_BATCH]])))
    network.set_head(*whitening(torch.cat(features).cpu().numpy(), examples.tracklet[rows], DIMENSIONS))


class _Training:
    def __init__(self, network: ReidNetwork, examples: TrainingCrops, recipe: Recipe) -> None:
        self.network, self.examples, self.recipe = network, examples, recipe
        # The losses get a fresh layer to train, also where an earlier training has left a whitening one.
        shape = network.head.weight.shape
        matrix = np.random.default_rng(recipe.seed).uniform(-1, 1, shape) / shape[1] ** 0.5
        network.set_head(np.zeros(shape[1]), matrix)
        rest = [*network.neck.parameters(), network.head.weight]
        groups = [{"params": [*part]} for part in (network.backbone.parameters(), rest)]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        self.different = torch.from_numpy(examples.different).to(network.device)
        # The classifier's weights are running means. Learned from a random start, they would pull two tracklets of one
        # person towards two unrelated points.
        self.centres = torch.zeros(len(examples.different), DIMENSIONS, device=network.device)
        self.log = torch.zeros(recipe.steps, 3)

    def step(self, step: int) -> None:
        rng, share = np.random.default_rng([self.recipe.seed, step]), (step + 1) / self.recipe.steps
        for group, rate in zip(self.optimiser.param_groups, (_BACKBONE_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * min(share / _WARM_UP_SHARE, 1.02 - share)
        batch = balanced_batch(rng, self.examples.tracklet, self.examples.different)
        tracklet = torch.from_numpy(self.examples.tracklet[batch]).to(self.network.device)
        with torch.random.fork_rng(devices=[self.network.device] if self.network.device.type == "cuda" else []):
            torch.manual_seed(int(rng.integers(2**62)))
            images = augmented(self.network.images(self.examples.crops[batch]), self.recipe.erasing)
            vectors = normalize(self.network(images))
        means = normalize(torch.zeros_like(self.centres).index_add_(0, tracklet, vectors.detach()))
        self.centres = torch.where(self.centres.any(dim=1, keepdim=True), self.centres, means)
        identity, accuracy = identity_loss(vectors, self.centres, tracklet, self.different)
        circle = circle_loss(vectors, tracklet, self.different)
        loss = identity + _CIRCLE_WEIGHT * circle if self.recipe.circle_loss else identity
        if not loss.isfinite():
            raise InputError(f"training diverged at step {step + 1}. Try another seed, or another backbone.")
        self.network.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.centres = normalize(_CENTRE_MOMENTUM * self.centres + (1 - _CENTRE_MOMENTUM) * means)
        self.log[step] = torch.stack([identity, circle, accuracy]).detach().cpu()

    def fingerprint(self) -> str:
        """The same only for the same crops, labels, recipe and starting weights."""
        digest = hashlib.sha256(self.recipe.model_dump_json().encode())
        weights = (tensor.cpu().numpy() for tensor in self.network.state_dict().values())
        for array in (self.examples.crops, self.examples.tracklet, self.examples.different, *weights):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def store(self, path: Path, step: int) -> None:
        tensors = {"step": torch.tensor(step), "centres": self.centres, "log": self.log}
        tensors |= {f"network/{name}": tensor for name, tensor in self.network.state_dict().items()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
        with whole_file(path) as draft:
            save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, draft)

    def restore(self, path: Path) -> int:
        """Returns the step to go on from."""
        tensors, weights, state = load_file(path), {}, dict[int, dict[str, Tensor]]()
        for name, tensor in tensors.items():
            match name.split("/"):
                case ["network", key]:
                    weights[key] = tensor
                case ["optimiser", index, key]:
                    state.setdefault(int(index), {})[key] = tensor
        self.network.load_state_dict(weights)
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.centres, self.log = tensors["centres"].to(self.network.device), tensors["log"]
        return int(tensors["step"])


def _forget_abandoned(checkpoints: Path) -> None:
    for path in checkpoints.glob("*"):
        if time.time() - path.stat().st_mtime > _CHECKPOINTS_KEPT_S:
            path.unlink(missing_ok=True)


def balanced_batch(rng: np.random.Generator, tracklet: Ints, different: Bools) -> Ints:
    """Equally many crops of a few tracklets, favouring those that the batch already has negatives for."""
    size = np.sqrt(np.bincount(tracklet, minlength=len(different)))
    chosen: list[int] = []
    for _ in range(min(_TRACKLETS_A_BATCH, int(np.count_nonzero(size)))):
        chance = size * (1e-3 + different[chosen].sum(axis=0))
        chance[chosen] = 0
        chosen.append(rng.choice(len(size), p=chance / chance.sum()))
    each, crops = _CROPS_A_BATCH // len(chosen), [np.flatnonzero(tracklet == number) for number in chosen]
    return np.concatenate([rng.choice(own, each, replace=len(own) < each) for own in crops])


def identity_loss(vectors: Tensor, centres: Tensor, tracklet: Tensor, different: Tensor) -> tuple[Tensor, Tensor]:
    """With the share that is right. Tracklets that never overlap in time may be one person, so they do not compete."""
    own = tracklet[:, None] == torch.arange(len(centres), device=tracklet.device)
    logits = _IDENTITY_SCALE * normalize(vectors) @ normalize(centres).T
    logits = logits.masked_fill(~(own | different[tracklet]), -torch.inf)
    return cross_entropy(logits, tracklet), (logits.argmax(dim=1) == tracklet).float().mean()


def circle_loss(vectors: Tensor, tracklet: Tensor, different: Tensor) -> Tensor:
    """Eq. 4.13, with the negatives limited likewise."""
    same = (tracklet[:, None] == tracklet).fill_diagonal_(False)
    pairs = (*torch.where(same), *torch.where(different[tracklet][:, tracklet]))
    loss: Tensor = CircleLoss(m=0.25, gamma=32)(vectors, indices_tuple=pairs)
    return loss
