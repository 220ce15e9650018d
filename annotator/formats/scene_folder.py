"""The small files of our own scene folder: `cameras.json`, and the optional `case.json` and `ground.ply`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat, field_validator, model_validator

from annotator.formats.answers import Answers
from calibration.camera import Camera
from calibration.errors import InputError, OpenQuestion
from calibration.ground import FLAT, Ground
from calibration.readers import cameras_json
from calibration.readers.files import open_json
from calibration.readers.ground import MAX_LEVEL_M, GroundAnswers
from calibration.readers.settling import Settling
from calibration.readers.values import Outline
from calibration.region import Polygon, Region

GROUND_FILES = ("ground.ply", "ground.obj")


class Case(BaseModel):
    fps: Annotated[FiniteFloat, Field(ge=1e-6, le=1e6)] | None = None
    region: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    # Where it is given, `region` only repeats its bounds.
    region_polygon: Outline | None = None
    ground_level: Annotated[FiniteFloat, Field(ge=-MAX_LEVEL_M, le=MAX_LEVEL_M)] | None = None
    # Answers about `ground.ply` or `ground.obj`.
    ground_units: Literal["m", "cm", "mm"] | None = None
    ground_up: Literal["z", "y"] | None = None
    ground_below: FiniteFloat | None = None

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


def _case_in(folder: Path) -> Case:
    path = folder / "case.json"
    return open_json(path).read(Case) if path.exists() else Case()


def ground_in(folder: Path, answers: Answers) -> tuple[Path | None, GroundAnswers]:
    """The mesh that the user names, or else the folder's own, if it has one, with what `case.json` says of it."""
    if answers.ground:
        return answers.ground, answers.about_the_ground(GroundAnswers())
    meshes = sorted(path for path in folder.iterdir() if path.name.lower() in GROUND_FILES)
    if len(meshes) > 1:
        raise InputError(f"there are both {meshes[0].name} and {meshes[1].name}; keep one", folder)
    case = _case_in(folder)
    stated = GroundAnswers(case.ground_units, case.ground_up, case.ground_below, case.ground_level)
    return next(iter(meshes), None), answers.about_the_ground(stated)


def read_case(folder: Path) -> tuple[float | None, Region | None]:
    case = _case_in(folder)
    region = case.region_polygon or case.region
    return case.fps, Region.from_json(region) if region else None


def write_case(folder: Path, fps: float, region: Region | None, ground: Ground = FLAT) -> None:
    """And `ground.ply`, if the ground has a mesh."""
    case = {"fps": fps, "region": region and region.bounds}
    polygon = {"region_polygon": region.corners} if isinstance(region, Polygon) else {}
    level = {"ground_level": ground.level} if ground.level or ground.relief else {}
    settled = {"ground_units": "m", "ground_up": "z"} if ground.relief else {}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.json").write_text(json.dumps(case | polygon | level | settled) + "\n")
    if ground.relief:
        (folder / "ground.ply").write_bytes(ground.relief.ply)


def read_cameras(path: Path) -> list[Camera]:
    """For commands that work on files alone."""
    settling = Settling(cameras_json.read_rig(path), path)
    try:
        return cameras_json.placed([settling.camera(each) for each in settling.rig.cameras], path)
    except OpenQuestion as question:
        raise InputError(f"{question.cause}; make it metres with convert_calibration --units", path) from None
