"""Random changes to a batch of crops that leave who is in them the same."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample
from torchvision.transforms.v2 import RandomErasing

# As shares of half the crop: a crop is centred on a box, but its height rests on a fitted body.
_SHIFT, _ZOOM = (0.2, 0.08), 0.12
# Cameras differ in exposure, and a little in white balance.
_EXPOSURE, _TINT, _GAMMA = 0.25, 0.06, 0.2
_ERASE = RandomErasing(p=0.5, scale=(0.02, 0.25), value=0.45)


def augmented(images: Tensor, erasing: bool) -> Tensor:
    """Draws from torch's CPU generator alone, so that a seed gives the same batch on any device."""

    def spread(reach: float, *shape: int) -> Tensor:
        return (reach * (2 * torch.rand(len(images), *shape) - 1)).to(images.device)

    warp = images.new_zeros(len(images), 2, 3)
    zoom = 1 + spread(_ZOOM)
    warp[:, 0, 0], warp[:, 1, 1] = zoom * torch.where(spread(1) > 0, 1, -1), zoom
    warp[:, 0, 2], warp[:, 1, 2] = spread(_SHIFT[0]), spread(_SHIFT[1])
    grid = affine_grid(warp, list(images.shape), align_corners=False)
    images = grid_sample(images, grid, padding_mode="border", align_corners=False)
    light = (spread(_EXPOSURE, 1, 1, 1) + spread(_TINT, 3, 1, 1)).exp()
    images = (images ** spread(_GAMMA, 1, 1, 1).exp() * light).clamp(0, 1)
    return torch.stack([_ERASE(image) for image in images]) if erasing else images
