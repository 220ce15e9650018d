"""Crops in, vectors out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from annotator.vision.reid.model_card import Architecture
from calibration.arrays import Floats, Picture

DIMENSIONS = 128
# A rectified crop has the head, the chest, the hips and the legs always in the same rows, so they are pooled apart.
_STRIPES = 4


class ReidNetwork(nn.Module):
    def __init__(self, architecture: Architecture, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone, self._architecture = backbone, architecture
        about = vars(backbone)
        self._channels_last = about.get("output_fmt") == "NHWC"
        width = _STRIPES * about["feature_info"].channels()[-1]
        self.neck, self.head = nn.BatchNorm1d(width), nn.Linear(width, DIMENSIONS)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def images(self, crops: Picture) -> Tensor:
        """(n, 3, height, width), from 0 to 1."""
        return torch.from_numpy(crops).to(self.device).permute(0, 3, 1, 2) / 255

    def features(self, images: Tensor) -> Tensor:
        mean, std = images.new_tensor([self._architecture.mean, self._architecture.std])[..., None, None]
        (grid,) = self.backbone(((images - mean) / std).contiguous(memory_format=torch.channels_last))
        grid = grid.permute(0, 3, 1, 2) if self._channels_last else grid
        features: Tensor = self.neck(adaptive_avg_pool2d(grid, (_STRIPES, 1)).flatten(1))
        return features

    def forward(self, images: Tensor) -> Tensor:
        vectors: Tensor = self.head(self.features(images))
        return vectors

    @torch.no_grad()
    def set_head(self, centre: Floats, matrix: Floats) -> None:
        self.head.weight.copy_(torch.from_numpy(matrix))
        self.head.bias.copy_(torch.from_numpy(-matrix @ centre))
