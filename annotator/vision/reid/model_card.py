"""What a weights file says of itself: enough to build the network again, and what it has learned from.

The web process checks uploads with this module, so it imports no torch.
"""

import re
from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError
from safetensors import SafetensorError, safe_open

from annotator.vision.costs import MOST_REID_STEPS
from calibration.errors import InputError

METADATA_KEY = "multicam-annotator/appearance/1"
HEAD_TENSOR = "head.weight"
DEFAULT_BACKBONE = "timm/resnet18.a1_in1k"
BACKBONES = {
    "resnet": DEFAULT_BACKBONE,
    "swin": "timm/swin_tiny_patch4_window7_224.ms_in1k",
    "densenet": "timm/densenet121.ra_in1k",
}
# People's verified tracks, or a tracker's.
Source = Literal["verified", "tracker"]
SOURCES: tuple[Source, ...] = get_args(Source)
MOST_SEED = 2**32 - 1

_Name = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]
_Count = Annotated[int, Field(ge=0, lt=2**53)]
_MOST_CARD_BYTES = 2**20
# These arguments go to timm's loader, and not to the network. timm's `save_for_hf` writes none of them.
_LOADER_ARGUMENT = re.compile(
    r"pretrained(?!_window)\w*|checkpoint_path|cache_dir|model_(name|cls|cfg)|variant|feature_cfg|kwargs_filter"
    r"|pruned|scriptable|exportable|no_jit|device|dtype"
)


def _only_describing(arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """timm would take some arguments as a file to unpickle, or as something to download."""
    waiting = list(arguments.items())
    while waiting:
        name, value = waiting.pop()
        if not re.fullmatch(r"\w{1,100}", name) or _LOADER_ARGUMENT.fullmatch(name):
            raise ValueError(f"{name[:100]!r} does not describe the network")
        if isinstance(value, str) and not re.fullmatch(r"[\w-]{0,100}", value):
            raise ValueError(f"{name} must be a plain word, and not a path or an address")
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(name, each) for each in value]
    return arguments


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, protected_namespaces=())


class Recipe(_Record):
    # 0 leaves it to the number of crops.
    steps: int = Field(default=0, ge=0, le=MOST_REID_STEPS)
    seed: int = Field(default=0, ge=0, le=MOST_SEED)
    circle_loss: bool = True
    erasing: bool = True


class Architecture(_Record):
    # As the user gave it. It is only shown.
    backbone: _Name
    # A plain name: timm would take a prefix or a path as something to download or to unpickle.
    name: str = Field(pattern=r"^\w{1,100}$")
    model_args: Annotated[dict[str, JsonValue], AfterValidator(_only_describing)] = {}
    mean: tuple[float, float, float]
    std: tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)]]


class TrainingRange(_Record):
    """Frames that were trained on."""

    sequence: _Name
    key: _Name
    first: _Count
    last: _Count
    source: Source
    tracks: _Count
    crops: _Count
    # People had accepted or verified some of those tracks. None where the file does not say.
    from_labels: bool | None = None


class CurvePoint(_Record):
    """The means since the point before."""

    step: _Count
    identity_loss: float
    circle_loss: float
    accuracy: float


class ModelCard(_Record):
    architecture: Architecture
    # Those of the models that it started from come first.
    lessons: list[TrainingRange] = []
    # Of the latest training.
    recipe: Recipe | None = None
    curve: list[CurvePoint] = []


def read_card(path: Path) -> ModelCard:
    """Raises InputError unless the file is one of our appearance models, whole and finite."""
    advice = "Use a file that was downloaded from a project's list of appearance models."
    try:
        with safe_open(path, "numpy") as file:
            text, names = (file.metadata() or {}).get(METADATA_KEY), file.keys()
            if text is None or len(text) > _MOST_CARD_BYTES or HEAD_TENSOR not in names:
                raise InputError(
                    f"this safetensors file is not an appearance model. {advice} To start from a plain timm backbone,"
                    " give its folder to train_reid --backbone."
                )
            card = ModelCard.model_validate_json(text)
            if not all(np.isfinite(file.get_tensor(name)).all() for name in names):
                raise InputError(f"this model's weights are not all finite numbers. {advice}")
    except FileNotFoundError:
        raise InputError("this model's file is gone. Delete the model, or choose another.") from None
    except (ValidationError, TypeError) as error:
        raise InputError(f"this model's description or type of numbers is not one that we write. {advice}") from error
    except (SafetensorError, OSError) as error:
        raise InputError(
            f"this is not a whole safetensors file. Pickles (.pt, .pth) can run code, and are never opened. {advice}"
        ) from error
    return card
