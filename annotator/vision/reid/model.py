"""The built-in embedder: a pretrained backbone and a small head, and its safetensors file."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import nn
from torch.nn.functional import normalize

from annotator.data.columns import Features
from annotator.data.files import write_whole
from annotator.vision.costs import REID_STEPS
from annotator.vision.devices import best_device
from annotator.vision.progress import Progress
from annotator.vision.reid.backbones import build_backbone, load_backbone
from annotator.vision.reid.embedder import TrainingCrops
from annotator.vision.reid.model_card import METADATA_KEY, ModelCard, Recipe, TrainingRange, read_card
from annotator.vision.reid.network import ReidNetwork
from annotator.vision.reid.training import train
from calibration.arrays import Picture
from calibration.errors import InputError


class ReidModel:
    def __init__(self, card: ModelCard, backbone: nn.Module, recipe: Recipe, checkpoints: Path | None) -> None:
        """`fit` follows `recipe`. With a folder for `checkpoints`, one that was interrupted goes on where it was."""
        self.card, self._recipe, self._checkpoints = card, recipe, checkpoints
        # What the last `fit` of this object was given; None if it has not been trained since it was opened.
        self.training_crops: TrainingCrops | None = None
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self._network = ReidNetwork(card.architecture, backbone).to(best_device())

    @classmethod
    def open(cls, name: str | Path, recipe: Recipe | None = None, checkpoints: Path | None = None) -> "ReidModel":
        """From a backbone's name or folder, or from a trained model's file, which needs no download."""
        if isinstance(name, str) and not Path(name).is_file():
            architecture, backbone = load_backbone(name)
            return cls(ModelCard(architecture=architecture), backbone, recipe or Recipe(), checkpoints)
        path = Path(name)
        card = read_card(path)
        try:
            model = cls(card, build_backbone(card.architecture), recipe or Recipe(), checkpoints)
            model._network.load_state_dict(load_file(path))
        except Exception as error:
            # Each architecture's own code raises its own kinds.
            raise InputError(
                f"this model's weights do not fit the architecture that it names, {card.architecture.name}."
                " Choose another model, or train one."
            ) from error
        return model

    def save(self, path: Path, lessons: list[TrainingRange]) -> None:
        """`lessons` says what it has been trained on since it was opened. The file appears whole or not at all."""
        self.card = self.card.model_copy(update={"lessons": [*dict.fromkeys([*self.card.lessons, *lessons])]})
        write_whole(path, self.to_bytes())

    def to_bytes(self) -> bytes:
        tensors = {name: tensor.cpu().contiguous() for name, tensor in self._network.state_dict().items()}
        return save(tensors, {METADATA_KEY: self.card.model_dump_json()})

    def fit(self, examples: TrainingCrops, progress: Progress) -> None:
        # A few crops are learned long before the usual count, so a short range need not wait for it.
        recipe = self._recipe.model_copy(update={"steps": self._recipe.steps or min(REID_STEPS, len(examples.crops))})
        curve = train(self._network, examples, recipe, self._checkpoints, progress)
        self.card, self.training_crops = self.card.model_copy(update={"recipe": recipe, "curve": curve}), examples

    @torch.inference_mode()
    def embed(self, crops: Picture) -> Features:
        self._network.eval()
        vectors: Features = normalize(self._network(self._network.images(crops))).cpu().numpy()
        return vectors
