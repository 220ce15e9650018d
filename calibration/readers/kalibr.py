"""Kalibr's camchain, and OpenVINS's dialect of it. Its poses are relative to a camera or an IMU, so it gives lenses."""

import re
from pathlib import Path
from typing import Annotated, Any

from natsort import natsorted

from calibration.readers.files import Mark, open_yaml
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Number, Numbers, Side, counted, intrinsic, unknown_model

recognises = Mark((".yaml", ".yml"), r"""(?m)^["']?cam\d+["']?\s*:""")
_MODELS = {"radtan": "opencv", "none": "opencv", "equidistant": "fisheye", "equi": "fisheye"}


class _Models(Fields):
    camera_model: str
    distortion_model: str


class _Lens(Fields):
    intrinsics: Annotated[list[Number], counted(4)]
    distortion_coeffs: Numbers
    resolution: tuple[Side, Side]


def read(path: Path) -> StatedRig:
    document, cameras = open_yaml(path), []
    for name in natsorted(key for key in document.read(dict[str, Any]) if re.fullmatch(r"cam\d+", key)):
        models = document.read(_Models, name)
        if models.camera_model.lower() != "pinhole":
            raise document.error(unknown_model(models.camera_model, ["pinhole"]), name, "camera_model")
        if not (model := _MODELS.get(models.distortion_model.lower())):
            raise document.error(unknown_model(models.distortion_model, _MODELS), name, "distortion_model")
        lens = document.read(_Lens, name)
        (width, height), matrix = lens.resolution, intrinsic(*lens.intrinsics)
        cameras.append(
            stated(path, name, width=width, height=height, model=model, K=matrix, dist=lens.distortion_coeffs)
        )
    return StatedRig(cameras)
