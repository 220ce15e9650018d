"""The small files of our own scene folder: `cameras.json`, and the optional `case.json` and `ground.ply`."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, field_validator, model_validator

from calibration.camera import Camera
from calibration.errors import InputError, Question
from calibration.ground import FLAT, Ground
from calibration.readers import cameras_json
from calibration.readers.files import open_json
from calibration.readers.settling import Settling
from calibration.readers.values import Number, Outline
from calibration.region import Polygon, Region


class Case(BaseModel):
    fps: Annotated[FiniteFloat, Field(ge=1e-6, le=1e6)] | None = None
    region: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    # Where it is given, `region` only repeats its bounds.
    region_polygon: Outline | None = None
    ground_level: Number | None = None

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, data: object) -> object:
        return {key.strip().lower(): value for key, value in data.items()} if isinstance(data, dict) else data

    @field_validator("region")
    @classmethod
    def _has_an_area(cls, region: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if region and not (region[0] < region[2] and region[1] < region[3]):
            raise ValueError("it must be [x0, y0, x1, y1] with x0 < x1 and y0 < y1")
        return region


def read_case(folder: Path) -> tuple[float | None, Region | None]:
    path = folder / "case.json"
    case = open_json(path).read(Case) if path.exists() else Case()
    region = case.region_polygon or case.region
    return case.fps, Region.from_json(region) if region else None


def write_case(folder: Path, fps: float, region: Region | None, ground: Ground = FLAT) -> None:
    """And `ground.ply`, if the ground has a mesh."""
    case = {"fps": fps, "region": region and region.bounds}
    polygon = {"region_polygon": region.corners} if isinstance(region, Polygon) else {}
    level = {"ground_level": ground.level} if ground.level or ground.relief else {}
    (folder / "case.json").write_text(json.dumps(case | polygon | level) + "\n")
    if ground.relief:
        (folder / "ground.ply").write_bytes(ground.relief.ply)


def read_cameras(path: Path) -> list[Camera]:
    """For commands that work on files alone."""
    settling = Settling(cameras_json.read_rig(path), path)
    try:
        return cameras_json.placed([settling.camera(each) for each in settling.rig.cameras], path)
    except Question as question:
        raise InputError(f"{question.cause}; make it metres with convert_calibration --units", path) from None
