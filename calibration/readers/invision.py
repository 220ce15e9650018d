"""Invision's `cam_*_calib.json`, a file a camera, in metres."""

from pathlib import Path

import numpy as np

from calibration.readers.files import Mark, open_json
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Number, Positive, Side, Vector, intrinsic

recognises = Mark((".json",), r'"(coordinatesOrigin|fConstantHoriz)"')


class _Pose(Fields):
    coordinatesOrigin: Vector
    gridXVec: Vector
    gridZVec: Vector
    upVec: Vector


class _Lens(Fields):
    imageWidth: Side
    imageHeight: Side
    fConstantHoriz: Positive
    fConstantVert: Positive
    camCenterWidth: Number
    camCenterHeight: Number
    k1: Number
    k2: Number


def read(path: Path) -> StatedRig:
    document = open_json(path)
    pose, lens = document.read(_Pose, "extrinsics"), document.read(_Lens, "intrinsics")
    camera = stated(
        path,
        path.stem.removesuffix("_calib"),
        width=lens.imageWidth,
        height=lens.imageHeight,
        K=intrinsic(lens.fConstantHoriz, lens.fConstantVert, lens.camCenterWidth, lens.camCenterHeight),
        dist=[lens.k1, lens.k2, 0, 0],
        R=np.column_stack([pose.gridXVec, pose.gridZVec, pose.upVec]),
        t=pose.coordinatesOrigin,
    )
    return StatedRig([camera], "m")
