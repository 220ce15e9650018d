"""EasyMocap's `intri.yml` and `extri.yml`. They state no unit, and a camera may have a lens and no pose."""

from pathlib import Path
from typing import Any

from natsort import natsorted

from calibration.readers.files import Document, open_storage
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Intrinsic, Numbers, Rotation, Vector

_SHAPES: dict[str, Any] = {"K": Intrinsic, "dist": Numbers, "R": Rotation, "t": Vector}


class _Listing(Fields):
    names: list[str]


def recognises(path: Path) -> bool:
    return (path / "intri.yml").is_file()


def _names(document: Document) -> set[str]:
    return set(document.read(_Listing).names) - {"none"}


def read(folder: Path) -> StatedRig:
    lenses = open_storage(folder / "intri.yml")
    poses = open_storage(folder / "extri.yml") if (folder / "extri.yml").exists() else None
    placed, cameras = _names(poses) if poses else set(), []
    for name in natsorted(_names(lenses) | placed):
        # It writes -1 for a size that it does not know.
        width, height = (None if (side := lenses.data.get(f"{key}_{name}")) == -1 else side for key in "WH")
        dist_key = f"D_{name}" if f"D_{name}" in lenses.data else f"dist_{name}"
        fields = {key: lenses.read(_SHAPES[key], own) for key, own in (("K", f"K_{name}"), ("dist", dist_key))}
        if poses and name in placed:
            fields |= {key: poses.read(_SHAPES[key], f"{key.upper()}_{name}") for key in "Rt"}
        cameras.append(stated(lenses.path, name, None, width=width, height=height, **fields))
    return StatedRig(cameras)
