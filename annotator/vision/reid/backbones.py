"""timm backbones, from the model hub or a folder, read from safetensors only."""

import json
from pathlib import Path
from typing import Any

import timm
from huggingface_hub import hf_hub_download
from pydantic import ValidationError
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.layers.helpers import to_2tuple
from torch import Tensor, nn

from annotator.vision.crops import CROP_HEIGHT, CROP_WIDTH
from annotator.vision.reid.model_card import BACKBONES, Architecture
from calibration.errors import InputError
from calibration.readers.files import describe


def load_backbone(name: str) -> tuple[Architecture, nn.Module]:
    """By a short name, a hub name or a folder, which holds timm's `config.json` and `model.safetensors`."""
    name = BACKBONES.get(name, name)
    try:
        # Given the name, timm itself would fall back to a pickle where there is no safetensors file.
        config, weights = (_file(name, file) for file in ("config.json", "model.safetensors"))
        about = json.loads(config.read_text())
        colours = about.get("pretrained_cfg", {})
        architecture = Architecture(
            backbone=name,
            name=about["architecture"],
            model_args=about.get("model_args") or {},
            mean=colours.get("mean", IMAGENET_DEFAULT_MEAN),
            std=colours.get("std", IMAGENET_DEFAULT_STD),
        )
        return architecture, build_backbone(architecture, load_file(weights))
    except ValidationError as error:
        raise InputError(f"cannot load the backbone {name!r}: in its config.json, {describe(error)}") from error
    except Exception as error:
        # The hub, the file system and each architecture's own code all raise their own kinds.
        raise InputError(
            f"cannot load the backbone {name!r} ({str(error).strip().partition(chr(10))[0]}). It must be a timm model"
            " with safetensors weights, as save_for_hf writes with safe_serialization=True. Without a connection to"
            " huggingface.co, copy its config.json and model.safetensors into a folder and set ANNOTATOR_BACKBONE to"
            " that, or propose without appearance."
        ) from error


def build_backbone(architecture: Architecture, pretrained: dict[str, Tensor] | None = None) -> nn.Module:
    """All but the last stage, which costs the most weights and on a crop this small sees only 4 by 2 places."""
    options: dict[str, Any] = {**architecture.model_args, "features_only": True, "out_indices": (-2,)}
    if timm.get_pretrained_cfg_value(architecture.name, "fixed_input_size"):
        options["img_size"] = (CROP_HEIGHT, CROP_WIDTH)
    if pretrained:
        source: dict[str, Any] = {"state_dict": pretrained}
        if saved_size := architecture.model_args.get("img_size"):
            # Otherwise timm takes a transformer's grid of positions for a square, and a person's is upright.
            source["input_size"] = (3, *to_2tuple(saved_size))
        options |= {"pretrained": True, "pretrained_cfg_overlay": source}
    return timm.create_model(architecture.name, **options)


def _file(name: str, file: str) -> Path:
    if Path(name).is_dir():
        return Path(name) / file
    return Path(hf_hub_download(name if "/" in name else f"timm/{name}", file))
