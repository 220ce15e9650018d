"""Training a site detector from ImageNet's weights."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torchvision.ops import generalized_box_iou_loss

from annotator.data.classes import PERSON
from annotator.vision.detection.site.examples import Example
from annotator.vision.detection.site.network import (
    ARCHITECTURE,
    LABELS,
    OTHERS,
    PEOPLE,
    STRIDE_PX,
    SiteNetwork,
    cell_centres,
    corners_at,
    pixel_values_of,
)
from annotator.vision.devices import best_device, has_bfloat16
from annotator.vision.progress import Progress, reporting
from annotator.vision.reid.backbones import load_backbone
from annotator.vision.reid.model_card import DEFAULT_BACKBONE

BATCH = 16
_BACKBONE_RATE, _HEAD_RATE = 1e-3, 3e-3
# The first stage sees only edges and colours, and would take a third of the time to train.
_FROZEN = ("conv1", "bn1", "layer1")
# The spread of an object's peak, as a share of its box.
_PEAK_SIGMA = 0.13
_BOX_LOSS_WEIGHT = 4.0


def pretrained_network(backbone: str, labels: Sequence[str] = ()) -> SiteNetwork:
    """From that backbone if it is a ResNet-18, and otherwise from the default one."""
    architecture, pretrained = load_backbone(backbone)
    if architecture.name != ARCHITECTURE or architecture.model_args:
        pretrained = load_backbone(DEFAULT_BACKBONE)[1]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = SiteNetwork(labels)
    network.backbone.load_state_dict(pretrained.state_dict())
    return network


def train(network: SiteNetwork, examples: Sequence[Example], steps: int, progress: Progress) -> None:
    """Afterwards it is on the CPU."""
    rng, device = np.random.default_rng(0), best_device()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for name in _FROZEN:
        network.backbone.get_submodule(name).requires_grad_(False).eval()
    backbone = {*network.backbone.parameters()}
    groups = [[each for each in network.parameters() if (each in backbone) == own] for own in (True, False)]
    optimiser = torch.optim.AdamW([{"params": each} for each in groups], weight_decay=0.02, fused=True)
    batches = np.resize(rng.permutation(len(examples)), (steps, BATCH))
    for step in reporting(progress, "Learning the site", range(steps)):
        for group, rate in zip(optimiser.param_groups, (_BACKBONE_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * min((step + 1) / (0.05 * steps), 1, 1.6 * (1 - step / steps))
        batch = [examples[index] for index in batches[step]]
        optimiser.zero_grad()
        _loss(_outputs(network, batch, device), batch, network.labels).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
    network.eval().to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]


def _outputs(network: SiteNetwork, batch: Sequence[Example], device: torch.device) -> Tensor:
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
        outputs: Tensor = network(pixel_values_of(np.stack([each.picture for each in batch])).to(device))[0]
    return outputs.float().cpu()


def _loss(outputs: Tensor, batch: Sequence[Example], labels: list[str]) -> Tensor:
    """The quality focal loss against a Gaussian peak on each object, and the GIoU loss of the boxes under the peaks.

    Under the peaks of what is not a person, there is also the cross entropy of the label.
    """
    centres = cell_centres(*outputs.shape[2:]).flatten(0, 1)
    cells, total, objects = outputs.flatten(2).transpose(1, 2).flatten(0, 1), torch.zeros(()), torch.zeros(())
    for channels, own in [(PEOPLE, [PERSON])] + [(OTHERS, labels)] * bool(labels):
        wanted = (_wanted(each, centres, own) for each in batch)
        heat, counts, corners, box_weight, label = map(torch.cat, zip(*wanted, strict=True))
        logit, on_object = cells[:, channels][:, 0], box_weight > 0
        errors = binary_cross_entropy_with_logits(logit, heat, counts, reduction="none")
        found = corners_at(centres.repeat(len(batch), 1)[on_object], cells[on_object, channels])
        boxes = generalized_box_iou_loss(found, corners[on_object]) @ box_weight[on_object]
        total = total + (errors * (logit.sigmoid() - heat) ** 2).sum() + _BOX_LOSS_WEIGHT * boxes
        if channels == OTHERS:
            total = (
                total
                + cross_entropy(cells[on_object, LABELS], label[on_object], reduction="none") @ box_weight[on_object]
            )
        objects += box_weight.sum()
    return total / objects.clamp(min=1)


def _wanted(example: Example, centres: Tensor, labels: list[str]) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """For each cell: its score and how much that counts, its box and how much that counts, and its label's index."""
    if not (own := np.isin(example.label, labels)).any():
        nothing = torch.zeros(len(centres))
        return nothing, torch.ones(len(centres)), torch.zeros(len(centres), 4), nothing, nothing.long()
    corners, weight = torch.from_numpy(example.corners[own]).float(), torch.from_numpy(example.weight[own]).float()
    label = torch.tensor([labels.index(each) for each in example.label[own]])
    sigma = (_PEAK_SIGMA * (corners[:, 2:] - corners[:, :2])).clamp(min=STRIDE_PX / 2)
    peak = (-0.5 * ((centres[:, None] - (corners[:, :2] + corners[:, 2:]) / 2) / sigma).square().sum(dim=2)).exp()
    peak /= peak.amax(dim=0).clamp(min=1e-6)
    heat, owner = (peak * (weight > 0)).max(dim=1)
    unsure = (peak * (weight == 0)).amax(dim=1) > heat.clamp(min=0.03)
    near = heat > 0.2
    share = heat * near / torch.zeros(len(weight)).index_add(0, owner, heat * near)[owner].clamp(min=1e-6)
    return heat, torch.where(near, weight[owner], 1.0) * ~unsure, corners[owner], share * weight[owner], label[owner]
