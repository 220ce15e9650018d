"""The cuboids of an OpenLABEL file, in the coordinate system at the root of theirs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from scipy.spatial.transform import Rotation

from annotator.data.classes import PERSON
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.datasets.collecting import Collection, Triple, Whole, numbered, rotation_of
from annotator.formats.datasets.openlabel import ANNOTATOR
from annotator.formats.labels import Labels, checked_attributes, state_named
from annotator.formats.target import Target
from calibration.arrays import Floats
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

recognises = Mark((".json",), r'\A\s*\{\s*"openlabel"\s*:')
_PEOPLE = {"pedestrian", "human"}


class _Value(BaseModel):
    name: str | None = None
    val: str | bool


class _Attributes(BaseModel):
    text: list[_Value] = []


class _Cuboid(BaseModel):
    val: Annotated[list[FiniteFloat], Field(min_length=9, max_length=10)] | None
    coordinate_system: str | None = None
    attributes: _Attributes = _Attributes()


class _Data(BaseModel):
    cuboid: list[_Cuboid] = []
    text: list[_Value] = []
    boolean: list[_Value] = []


class _Observation(BaseModel):
    object_data: _Data = _Data()


class _Object(_Observation):
    type: str
    coordinate_system: str | None = None


class _Transform(BaseModel):
    src: str
    dst: str


class _Properties(BaseModel):
    source_frame: Whole | None = None
    done: bool | None = None
    transforms: dict[str, _Transform] = {}


class _Frame(BaseModel):
    frame_properties: _Properties = _Properties()
    objects: dict[str, _Observation] = {}


class _Pose(BaseModel):
    matrix4x4: Annotated[list[FiniteFloat], Field(min_length=16, max_length=16)] | None = None
    quaternion: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None = None
    euler_angles: Triple = (0, 0, 0)
    sequence: Annotated[str, Field(pattern="^(XY[XZ]|XZ[XY]|YX[YZ]|YZ[XY]|ZX[YZ]|ZY[XZ])$")] = "ZYX"
    translation: Triple = (0, 0, 0)


class _System(BaseModel):
    parent: str
    pose_wrt_parent: _Pose = _Pose()


class _File(BaseModel):
    metadata: dict[str, Any] = {}
    coordinate_systems: dict[str, _System] = {}
    objects: dict[str, _Object] = {}
    frames: dict[Whole, _Frame] = {}


def read(path: Path, target: Target) -> Labels:
    document = open_json(path, MAX_LARGE_JSON_BYTES)
    file, found = document.read(_File, "openlabel"), Collection(path)
    ids = numbered(list(file.objects), list(map(_whole, file.objects)), target.notes)
    stated = ((key, frame.frame_properties.source_frame) for key, frame in file.frames.items())
    frames = [key if number is None else number for key, number in stated]
    ours = file.metadata.get("annotator") == ANNOTATOR
    moving = {
        name
        for each in file.frames.values()
        for move in each.frame_properties.transforms.values()
        for name in (move.src, move.dst)
    }
    poses: dict[str | None, tuple[Floats, Floats]] = {}
    states = []
    for number, (place, frame) in zip(frames, file.frames.items(), strict=True):
        for key, observation in frame.objects.items():
            if key not in ids:
                raise document.error(
                    f"there is no object {key[:40]}", "openlabel", "frames", str(place), "objects", key
                )
            described = file.objects[key]
            if cuboid := next((each for each in observation.object_data.cuboid if each.val), None):
                system, values = cuboid.coordinate_system or described.coordinate_system, cuboid.val or []
                if system not in poses:
                    poses[system] = _root_from(system, file, moving, path)
                rotation, shift = poses[system]
                turn = (
                    rotation_of(values[3], values[4], values[5], values[6], path)
                    if len(values) == 10
                    else Rotation.from_euler("xyz", values[3:6]).as_matrix()
                )
                name = PERSON if described.type.casefold() in _PEOPLE and not ours else described.type
                found.add_centred(number, ids[key], rotation @ values[:3] + shift, values[-3:], rotation @ turn, name)
                states.append(state_named({each.name: each.val for each in cuboid.attributes.text}.get("state")))
    done = {number: each.frame_properties.done for number, each in zip(frames, file.frames.values(), strict=True)}
    attributes = {
        ids[key]: checked_attributes({each.name: each.val for each in (*data.text, *data.boolean) if each.name}, path)
        for key, data in ((key, each.object_data) for key, each in file.objects.items())
    }
    return replace(found.labels_in(done), attributes=attributes, state=np.array(states, np.int64))


def _whole(key: str) -> int | None:
    return int(key) if key.isdecimal() and len(key) <= 10 and int(key) <= MAX_WHOLE_NUMBER else None


def _root_from(name: str | None, file: _File, moving: set[str], path: Path) -> tuple[Floats, Floats]:
    """The rotation and the shift that take a system's points to its root's."""
    rotation, shift, seen = np.eye(3), np.zeros(3), set()
    while name and (system := file.coordinate_systems.get(name)) and system.parent:
        if name in seen:
            raise InputError(f"the coordinate system {name[:60]} is its own ancestor", path)
        if {name, system.parent} <= moving:
            raise InputError(f"its cuboids are in {name[:60]}, which moves; they must be in a fixed system", path)
        seen.add(name)
        pose = system.pose_wrt_parent
        if pose.matrix4x4:
            matrix = np.reshape(pose.matrix4x4, (4, 4))
            turn, move = matrix[:3, :3], matrix[:3, 3]
            if not np.allclose(turn @ turn.T, np.eye(3), atol=0.01) or matrix[3, :3].any():
                raise InputError(f"the matrix4x4 of {name[:60]} is not a turn and a shift, row by row", path)
        else:
            euler = Rotation.from_euler(pose.sequence, pose.euler_angles).as_matrix()
            turn, move = rotation_of(*pose.quaternion, path) if pose.quaternion else euler, np.array(pose.translation)
        rotation, shift, name = turn @ rotation, turn @ shift + move, system.parent
    return rotation, shift
