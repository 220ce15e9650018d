"""The TOML of Anipose and Pose2Sim: a table a camera."""

from pathlib import Path
from typing import Any

from natsort import natsorted
from pydantic import Field

from calibration.readers.files import Mark, open_toml
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Intrinsic, Numbers, Rotation, Side, Vector

recognises = Mark((".toml",), r"(?m)^\s*matrix\s*=")
_NOT_CAMERAS = {"metadata", "capture_volume", "charuco", "checkerboard"}


class _Camera(Fields):
    name: str
    size: tuple[Side, Side]
    K: Intrinsic = Field(alias="matrix")
    dist: Numbers = Field(alias="distortions")
    R: Rotation = Field(alias="rotation")
    t: Vector = Field(alias="translation")
    fisheye: bool | None = None


def read(path: Path) -> StatedRig:
    document = open_toml(path)
    keys = [key for key, value in document.read(dict[str, Any]).items() if isinstance(value, dict)]
    tables = {key: document.read(_Camera, key) for key in natsorted(keys) if key not in _NOT_CAMERAS}
    # Both write zeros for every pose after calibrating the lenses alone.
    placed, cameras = any(any(table.t) for table in tables.values()), []
    for table in tables.values():
        fields = table.model_dump(include={"name", "K", "dist", "R", "t"} if placed else {"name", "K", "dist"})
        model = "fisheye" if table.fisheye else "opencv"
        cameras.append(stated(path, width=table.size[0], height=table.size[1], model=model, **fields))
    # Pose2Sim works in metres, and only it writes `fisheye = false`. Anipose's unit is that of the board.
    return StatedRig(cameras, "m" if all(table.fisheye is False for table in tables.values()) else None)
