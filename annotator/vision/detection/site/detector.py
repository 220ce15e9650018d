"""Finding objects with a trained site detector, and its files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import max_pool2d
from torchvision.ops import nms

from annotator.vision.costs import SITE_TILING
from annotator.vision.detection.boxes import Found, areas
from annotator.vision.detection.runtime import Int8Network, Network, on_device, save_int8
from annotator.vision.detection.site.network import (
    COARSEST_PX,
    LABELS,
    OTHERS,
    PEOPLE,
    SiteNetwork,
    cell_centres,
    corners_at,
    pixel_values_of,
)
from annotator.vision.detection.tiles import BLANK
from annotator.vision.devices import best_device
from calibration.arrays import Picture

_SAME_OBJECT_IOU = 0.6
# The peak on a clear person is about 0.75. This puts it on the scale of the general detector, whose boxes it joins.
_SCORE_POWER, _LEAST_SCORE = 2.2, 0.45


class SiteDetector:
    tiling, needs_whole_pictures = SITE_TILING, False

    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "pt") as file:
            self._labels = json.loads((file.metadata() or {}).get("labels", "[]"))
        self._device = best_device()
        if self._device.type == "cpu":
            self._network: Network = Int8Network(weights.with_suffix(".onnx"))
        else:
            network = SiteNetwork(self._labels)
            network.load_state_dict(load_file(weights))
            self._network = on_device(network, self._device)

    def find(self, crops: Sequence[Picture]) -> list[Found]:
        # A GPU is fastest on one batch, and a CPU on the fewest pixels.
        batches = [[crop] for crop in crops] if self._device.type == "cpu" else [crops] * bool(crops)
        return [found for batch in batches for found in self._find_in_batch(batch)]

    def _find_in_batch(self, crops: Sequence[Picture]) -> list[Found]:
        sides = -(-np.max([crop.shape[:2] for crop in crops], axis=0) // COARSEST_PX) * COARSEST_PX
        batch, in_crops = np.full((len(crops), *sides, 3), BLANK, np.uint8), []
        for padded, crop in zip(batch, crops, strict=True):
            padded[: crop.shape[0], : crop.shape[1]] = crop
        for outputs, crop in zip(self._network(pixel_values_of(batch).contiguous())[0], crops, strict=True):
            found = _peaks(outputs[PEOPLE], (5, 3))[0]
            if self._labels:
                others, (rows, columns) = _peaks(outputs[OTHERS], (5, 5))
                labels = np.array(self._labels, object)[outputs[LABELS][:, rows, columns].argmax(dim=0).numpy()]
                found = Found.concatenate([found, replace(others, label=labels)])
            corners = np.clip(found.corners, 0, crop.shape[1::-1] * 2)
            in_crops.append(replace(found, corners=corners)[areas(corners) > 0])
        return in_crops


def _peaks(outputs: Tensor, window: tuple[int, int]) -> tuple[Found, Tensor]:
    """The boxes in one group of outputs for one picture, and the rows and columns of their cells."""
    score = 1 - (1 - outputs[0].sigmoid()) ** _SCORE_POWER
    highest = max_pool2d(outputs[:1], window, 1, (window[0] // 2, window[1] // 2))[0]
    is_peak = (outputs[0] == highest) & (score > _LEAST_SCORE)
    corners, score = corners_at(cell_centres(*score.shape)[is_peak], outputs[:, is_peak].T), score[is_peak]
    kept = nms(corners, score, _SAME_OBJECT_IOU)
    return Found(corners[kept].double().numpy(), score[kept].double().numpy()), is_peak.nonzero()[kept].T


def save(network: SiteNetwork, pictures: Picture, weights: Path) -> None:
    """The weights, and beside them the 8-bit network for a CPU, which is fitted to those typical pictures."""
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    save_file(tensors, weights, {"labels": json.dumps(network.labels)})
    save_int8(network, list(pixel_values_of(pictures).contiguous().split(1)), weights.with_suffix(".onnx"))
