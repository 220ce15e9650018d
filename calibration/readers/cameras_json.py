"""Our own `cameras.json`, which is also how calibrations are stored and sent."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from calibration.camera import AnyCamera, Camera, ground_of, on_ground
from calibration.errors import InputError
from calibration.readers.files import Mark, describe, open_json
from calibration.readers.general_files import with_a_lens
from calibration.readers.stated import StatedCamera, StatedRig, named_twice
from calibration.readers.values import Side

MAX_CAMERAS = 200
_MARK = Mark((".json",), r'"cameras"\s*:\s*\[')
_OWN_KEYS = Mark(
    (".json",),
    r'(?s)"(time_offset|time_drift|ignored)"|\A(?=.*"cameras"\s*:\s*\[)(?=.*"name")(?=.*"width")(?=.*"model").*"K"',
)
_OWN_POSE = Mark((".json",), r'(?s)\A(?=.*"R").*"t"')
_OTHER_POSE = Mark((".json",), r'(?i)"(T|tvecs?|trans\w*|extri\w*|pos\w*|cent\w*)"')


class _Camera(StatedCamera, extra="allow"):
    width: Side
    height: Side

    @model_validator(mode="after")
    def _states_its_lens(self) -> Self:
        # No defaults: four coefficients could be either model's, and a misspelt key would leave a lens straight.
        lens = {"model", "K", "dist"}
        if lens & self.model_fields_set and not (self.K and self.model and "dist" in self.model_fields_set):
            raise ValueError("a lens needs all of model, K and dist")
        known = {name.lower(): name for name in StatedCamera.model_fields}
        for key in self.model_extra or ():
            if meant := known.get(key.strip().lower().replace(" ", "_")):
                raise ValueError(f"unknown key {key!r}; if it is {meant}, name it exactly so")
        return self


class _File(BaseModel):
    cameras: Annotated[list[_Camera], Field(min_length=1, max_length=MAX_CAMERAS)]

    @field_validator("cameras")
    @classmethod
    def _differ_in_name(cls, cameras: list[_Camera]) -> list[_Camera]:
        if twice := named_twice([camera.name for camera in cameras]):
            raise ValueError(f"two cameras are named {twice}")
        return cameras


def recognises(path: Path) -> bool:
    """Other tools use its name and its list too. Ours has its own keys, or no lens that could be read otherwise."""
    if not (path.name.lower() == "cameras.json" or _MARK(path)):
        return False
    if _OWN_KEYS(path) and (_OWN_POSE(path) or not _OTHER_POSE(path)):
        return True
    sheet = with_a_lens(path)
    return not sheet or bool(sheet.damage)


def read_rig(path: Path) -> StatedRig:
    return StatedRig([*open_json(path).read(_File).cameras], "m")


def placed(cameras: Sequence[AnyCamera], path: Path | None = None) -> list[Camera]:
    """For work that projects."""
    if unplaced := [camera.name for camera in cameras if not isinstance(camera, Camera)]:
        raise InputError(f"there is no pose (R and t) for camera {', '.join(unplaced)}", path)
    return [camera for camera in cameras if isinstance(camera, Camera)]


def from_records(records: object, path: Path | None = None) -> list[AnyCamera]:
    """Check and build the cameras of a `cameras` list."""
    try:
        return [entry.camera() for entry in _File.model_validate({"cameras": _unsigned_zeros(records)}).cameras]
    except ValidationError as error:
        raise InputError(describe(error), path) from error


def checked(cameras: Sequence[AnyCamera], path: Path | None = None) -> list[AnyCamera]:
    """As they would be read back, so that nothing is written that cannot be."""
    if len(cameras) > MAX_CAMERAS:
        raise InputError(f"there are {len(cameras):,} cameras, and the limit is {MAX_CAMERAS}", path)
    return on_ground(from_records(to_records(cameras), path), ground_of(cameras))


def to_records(cameras: Sequence[AnyCamera]) -> list[dict[str, Any]]:
    records = []
    for camera in cameras:
        record: dict[str, Any] = {"name": camera.name, "width": camera.width, "height": camera.height}
        if camera.lens and camera.K is not None:
            record |= {"model": camera.lens.model, "K": camera.K.tolist(), "dist": list(camera.lens.coefficients)}
        if isinstance(camera, Camera):
            record |= {"R": camera.R.tolist(), "t": camera.t.tolist()}
        record["time_offset"] = camera.time_offset
        if camera.time_drift:
            record["time_drift"] = [list(pair) for pair in camera.time_drift]
        if camera.ignored:
            record["ignored"] = [[list(corner) for corner in area] for area in camera.ignored]
        records.append(record)
    return records


def _unsigned_zeros(value: Any) -> Any:
    """PostgreSQL's JSON has no -0.0, and an export must not depend on the database."""
    if isinstance(value, dict):
        return {key: _unsigned_zeros(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_unsigned_zeros, value))
    return value + 0.0 if isinstance(value, float) else value


def write(path: Path, cameras: Sequence[AnyCamera]) -> None:
    path.write_text(json.dumps({"cameras": to_records(cameras)}, indent=1) + "\n", encoding="utf-8")
