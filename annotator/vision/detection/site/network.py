"""ResNet-18 to its third stage, with a head that gives a score and a box at every fourth pixel, as TTFNet does."""

from collections.abc import Sequence

import timm
import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from calibration.arrays import Picture

ARCHITECTURE = "resnet18"
# Of the outputs, and of the coarsest features.
STRIDE_PX, COARSEST_PX = 4, 16
# The output's channels. The first two groups are a logit, and the log of the distance to each side of the box. The last
# has a logit for each label. A network for people alone has only the first.
PEOPLE, OTHERS, LABELS = slice(0, 5), slice(5, 10), slice(10, None)
_WIDTH = 96
_USUAL_REACH_PX = 24.0
_PRIOR_LOGIT = -3.5


def _convolution(inputs: int, side: int, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, _WIDTH, side, padding=side // 2 * dilation, dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(_WIDTH), nn.ReLU(inplace=True))


class SiteNetwork(nn.Module):
    def __init__(self, labels: Sequence[str] = ()) -> None:
        """`labels` are those that it finds beside people. They share one score and one box at each cell."""
        super().__init__()
        self.labels = [*labels]
        priors = [_PRIOR_LOGIT, 0, 0.7, 0, 0.7] + ([_PRIOR_LOGIT] + [0] * (4 + len(labels)) if labels else [])
        self.backbone = timm.create_model(ARCHITECTURE, features_only=True, out_indices=(2, 3))
        self.fine, self.coarse, self.context = _convolution(128, 1), _convolution(256, 3), _convolution(_WIDTH, 3, 2)
        self.joined, self.output = _convolution(_WIDTH, 3), nn.Conv2d(_WIDTH, len(priors) * 4, 3, padding=1)
        nn.init.normal_(self.output.weight, std=0.005)
        self.output.bias = nn.Parameter(torch.tensor(priors).repeat_interleave(4))

    def forward(self, pixel_values: Tensor) -> tuple[Tensor]:
        """(pictures, channels, rows, columns). See `PEOPLE`."""
        fine, coarse = self.backbone(pixel_values)
        coarse = self.coarse(coarse)
        coarse = interpolate(coarse + self.context(coarse), scale_factor=2.0)
        # Each cell predicts its four quarters, which tells apart people who are close at almost no cost.
        return (pixel_shuffle(self.output(self.joined(self.fine(fine) + coarse)), 2),)


def pixel_values_of(pictures: Picture) -> Tensor:
    """Of a batch. The sides must be multiples of COARSEST_PX."""
    mean, std = (255 * torch.tensor(each)[:, None, None] for each in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD))
    return torch.from_numpy(pictures).permute(0, 3, 1, 2).float().sub_(mean).div_(std)


def cell_centres(rows: int, columns: int) -> Tensor:
    """(rows, columns, 2): x and y in pixels."""
    return torch.stack(torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy"), -1) * STRIDE_PX + 0.5


def corners_at(centres: Tensor, outputs: Tensor) -> Tensor:
    """The boxes of cells with those centres (n, 2) and outputs (n, 5)."""
    reach = _USUAL_REACH_PX * outputs[:, 1:].clamp(max=4).exp()
    return torch.cat([centres - reach[:, :2], centres + reach[:, 2:]], dim=1)
