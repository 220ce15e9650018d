"""The general detector: a pretrained transformers model."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from torch import Tensor, nn
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from annotator.data.classes import PERSON, names_a_person, preset_named
from annotator.vision.costs import GENERAL_TILING, detector_input_size
from annotator.vision.detection.boxes import LEAST_SCORE, Found, areas, boxes_of
from annotator.vision.detection.mosaic import find_in_mosaics
from annotator.vision.detection.runtime import Int8Network, Network, on_device, save_int8
from annotator.vision.detection.tiles import Tiling
from annotator.vision.devices import best_device
from calibration.arrays import Floats, Picture
from calibration.errors import InputError

_PERSON_LABELS = {"person", "pedestrian", "people", "human"}
# In a smaller picture DETR finds people who are not there.
_SMALLEST_MOSAIC_PX = 384
# See `_error`.
_MOST_INT8_ERROR = 0.05
logger = logging.getLogger(__name__)


class TransformersDetector:
    def __init__(self, name: str) -> None:
        try:
            self._processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForObjectDetection.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
        except Exception as error:
            # The hub, the file system and each model's own code all raise their own kinds.
            raise InputError(
                f"cannot load the detector {name!r}. It must be a transformers object detector with safetensors "
                f"weights, in a folder or on a model hub within reach. ({str(error).strip().partition(chr(10))[0]})"
            ) from error
        labels = {index: label.casefold() for index, label in model.config.id2label.items()}
        self._person_labels = _of_people(labels)
        if not self._person_labels:
            # Whatever the project labels, a release hides faces by these boxes.
            raise InputError(f"the detector {name!r} has no class for people")
        self._labels = labels | dict.fromkeys(self._person_labels, PERSON)
        self._device = best_device()
        self._model = model.to(self._device).eval()

    @property
    def labels(self) -> list[str]:
        return [*self._labels.values()]

    @property
    def needs_whole_pictures(self) -> bool:
        """A model that was fine-tuned on padded pictures knows people only at their size in those."""
        return bool(self._processor.pad_size)

    @property
    def tiling(self) -> Tiling:
        return GENERAL_TILING.within(min(self._fixed_size)) if self._fixed_size else GENERAL_TILING

    @property
    def _fixed_size(self) -> tuple[int, int] | None:
        """The width and height that a model such as RT-DETR always takes."""
        size = self._processor.size
        return (size["width"], size["height"]) if size.get("width") else None

    def detect(self, picture: Picture) -> tuple[Floats, Floats]:
        boxes, scores, labels = self.detect_all(picture)
        people = np.array([each == PERSON for each in labels], bool)
        return boxes[people], scores[people]

    @torch.inference_mode()
    def detect_all(self, picture: Picture) -> tuple[Floats, Floats, list[str]]:
        """The whole picture at once, in full precision."""
        size, options = np.array(picture.shape[1::-1]), {}
        if self._processor.size.get("shortest_edge") and not self._processor.pad_size:
            options["size"] = dict(zip(("width", "height"), detector_input_size(tuple(size)), strict=True))
        inputs = self._prepared(np.array(picture), **options)
        # The model's boxes are shares of the padded picture.
        mask = inputs.get("pixel_mask", torch.ones(1, 1, 1))[0].double()
        padded = size / [mask[0].mean().item(), mask[:, 0].mean().item()]
        found = self._found(self._model(**inputs.to(self._device)), padded)[0]
        corners = np.clip(found.corners, 0, np.tile(size, 2))
        shown = areas(corners) > 0
        return boxes_of(corners[shown]), found.score[shown], found.label[shown].tolist()

    def find(self, crops: Sequence[Picture]) -> list[Found]:
        longest = int(self.tiling.longest_side_px)
        least, most = self._fixed_size or (_SMALLEST_MOSAIC_PX,) * 2, self._fixed_size or (longest, longest)
        return find_in_mosaics(crops, self._find_in_batch, least, most, same_size=self._device.type != "cpu")

    @torch.inference_mode()
    def _find_in_batch(self, pictures: list[Picture]) -> list[Found]:
        logits, boxes = self._network(self._pixel_values(pictures))
        outputs = SimpleNamespace(logits=logits, pred_boxes=boxes)
        return self._found(outputs, np.array(pictures[0].shape[1::-1]))

    def _prepared(self, pictures: Picture | list[Picture], **options: Any) -> Any:
        return self._processor(images=pictures, return_tensors="pt", input_data_format="channels_last", **options)

    def _pixel_values(self, pictures: list[Picture]) -> Tensor:
        pixel_values: Tensor = self._prepared(pictures, do_resize=False, do_pad=False)["pixel_values"]
        return pixel_values

    def _found(self, outputs: Any, size: Floats) -> list[Found]:
        sizes, found = [size[::-1].tolist()] * len(outputs.logits), []
        for each in self._processor.post_process_object_detection(outputs, LEAST_SCORE, sizes):
            labels = np.array([self._labels.get(index, "") for index in each["labels"].tolist()], object)
            found.append(Found(each["boxes"].cpu().double().numpy(), each["scores"].cpu().double().numpy(), labels))
        return found

    @cached_property
    def _network(self) -> Network:
        network = _LogitsAndBoxes(self._model)
        if self._device.type == "cpu":
            try:
                if path := self._quantised(network):
                    return Int8Network(path)
            except Exception as error:
                # Not every model can be traced, and not every user may write to the cache.
                logger.warning("The detector runs in torch, which is slower: %s", str(error).partition("\n")[0])
        return on_device(network, self._device)

    @torch.no_grad()
    def _quantised(self, network: nn.Module) -> Path | None:
        """Made once, and kept beside the downloaded models. None if it gives other boxes than the model does."""
        digest = hashlib.sha256(f"{self._model.config}{self._processor}{version('onnxruntime')}".encode())
        for weights in self._model.state_dict().values():
            digest.update(weights.contiguous().numpy())
        path = cached_assets_path("multicam-annotator", "detectors") / f"{digest.hexdigest()}.onnx"
        refused, unchecked = path.with_suffix(".refused"), path.with_suffix(".unchecked")
        with FileLock(path.with_suffix(".lock")):
            if not (path.exists() or refused.exists()):
                *examples, other = (self._pixel_values([each]) for each in _photographs(self._fixed_size))
                with torch.inference_mode(False):
                    save_int8(network, [each.clone() for each in examples], unchecked)
                if _error(Int8Network(unchecked)(other), network(other), self._person_labels) < _MOST_INT8_ERROR:
                    unchecked.replace(path)
                else:
                    unchecked.unlink()
                    refused.touch()
        return path if path.exists() else None


def _of_people(labels: dict[int, str]) -> list[int]:
    """A model's only label, such as "LABEL_0", stands for people unless it names something else."""
    if len(labels) == 1:
        return [index for index, label in labels.items() if (preset := preset_named(label)) is None or preset.person]
    usual = [index for index, label in labels.items() if label in _PERSON_LABELS]
    return usual or [index for index, label in labels.items() if names_a_person(label)]


class _LogitsAndBoxes(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.model(pixel_values=pixel_values)
        return outputs.logits, outputs.pred_boxes


def _photographs(size: tuple[int, int] | None) -> list[Picture]:
    """Those that scikit-learn and Matplotlib ship, so that every machine makes the same network from no user's data."""
    from matplotlib.cbook import get_sample_data
    from PIL import Image
    from sklearn.datasets import load_sample_images

    portrait = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False))
    pictures = [*map(Image.fromarray, load_sample_images().images), portrait, portrait.resize((384, 448))]
    return [np.array(each.resize(size or each.size)) for each in pictures]


def _error(outputs: Sequence[Tensor], expected: Sequence[Tensor], labels: list[int]) -> float:
    """How far the likeliest person's box, in shares of the picture, and the score of that box are from the expected."""
    best = []
    for logits, boxes in (outputs, expected):
        query = logits[0][:, labels].amax(dim=1).argmax()
        best.append(torch.cat([boxes[0, query], logits[0, query, labels].sigmoid()]))
    return float((best[0] - best[1]).abs().max())
