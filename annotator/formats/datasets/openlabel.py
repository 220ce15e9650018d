"""ASAM OpenLABEL 1.0: a file for each split and sequence, with cuboids in the world and boxes in each camera.

Other people's cuboids are read into the coordinate system at the root of theirs.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from scipy.spatial.transform import Rotation

from annotator.data.attributes import spans_from
from annotator.data.classes import PERSON
from annotator.formats.csv_rows import Whole, whole_number
from annotator.formats.dataset import Dataset, Part, Rows
from annotator.formats.datasets import layout
from annotator.formats.datasets.collecting import Collection, Triple, numbered, rotation_of
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import rounded
from annotator.formats.datasets.optics import opencv_coefficients, opencv_lens
from annotator.formats.labels import Labels, checked_attributes, is_attribute, state_named
from annotator.formats.target import Target
from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

_ANNOTATOR = "multicam-annotator"
_WORLD, _CUBOID = "world", "cuboid"
recognises = Mark((".json",), r'\A\s*\{\s*"openlabel"\s*:')
_PEOPLE = {"pedestrian", "human"}
# By the kind and the name of a cuboid, box or attribute: the first and last frame of each stretch that has it.
_Pointers = dict[tuple[str, str], list[list[int]]]


def write(folder: Path, dataset: Dataset) -> list[str]:
    return [note for export in exports(dataset, opencv_lens) for note in _write_part(folder / export.path, export)]


def _write_part(folder: Path, export: PartExport) -> list[str]:
    source, part = export.source, export.part
    # Cameras name coordinate systems and boxes, so none may be called like the world or the cuboid.
    names = layout.plain_names([*(camera.name for camera in source.cameras), _WORLD, _CUBOID], "C")[:-2]
    spans = defaultdict[int, _Pointers](dict)

    def uri(camera: int, frame: int) -> str:
        return f"images/{names[camera]}/{frame:08d}.jpg"

    with layout.gathering(folder, "{}") as frames:
        for instants, rows in export.chunks():
            missing = export.write_pictures(folder, instants, uri)
            people = list(zip(rows.tracks.id.tolist(), _object_data(rows, names, export), strict=True))
            for frame, place, time, done, own in export.frames(instants, rows):
                for number, data in people[own]:
                    if changing := part.changing.get(number):
                        values = source.attributes_at(number, frame)
                        data.update(_named({name: value for name, value in values.items() if name in changing}))
                    for kind, name in ((kind, each["name"]) for kind, listed in data.items() for each in listed):
                        _extend(spans[number].setdefault((kind, name), []), place)
                shown = [index for index in range(len(names)) if (index, frame) not in missing]
                streams = {names[index]: {"uri": uri(index, frame)} for index in shown}
                properties = {"timestamp": rounded(time, 6), "source_frame": frame, "done": done, "streams": streams}
                objects = {number: {"object_data": data} for number, data in people[own]}
                frames.add({"frame_properties": properties, "objects": objects}, place)
        cameras = dict(zip(names, export.cameras, strict=True))
        world = {"type": "scene_cs", "parent": "", "children": names}
        document = {
            "metadata": {"schema_version": "1.0.0", "name": f"{source.name}: {part.split}", "annotator": _ANNOTATOR},
            "coordinate_systems": {_WORLD: world} | {name: _system(camera) for name, camera in cameras.items()},
            "streams": {name: _stream(name, camera) for name, camera in cameras.items()},
            "frame_intervals": _intervals([[0, len(part.instants) - 1]]),
            "objects": {number: _object(part, number, spans[number]) for number in sorted(spans)},
            "frames": frames,
        }
        name = "openlabel.json" if export.labelled else "unlabelled.json"
        layout.write_json(folder / name, {"openlabel": document})
    return export.explain_lenses(folder)


def _object_data(rows: Rows, names: list[str], export: PartExport) -> list[dict[str, list[dict[str, Any]]]]:
    cuboids = rows.tracks.cuboids
    half, zero = cuboids.yaw / 2, np.zeros(len(rows))
    turns = np.column_stack([zero, zero, np.sin(half), np.cos(half)])
    columns = (rounded(layout.centres_of(cuboids), 6), rounded(turns, 9), rounded(cuboids.size, 6))
    data: list[dict[str, list[dict[str, Any]]]] = []
    for centre, turn, size, origin, state in zip(*columns, rows.origins, rows.states, strict=True):
        cuboid = {"name": _CUBOID, "coordinate_system": _WORLD, "val": centre + turn + size}
        data.append({_CUBOID: [cuboid | {"attributes": _named({"origin": origin, "state": state})}]})
    for name, view in zip(names, export.views(rows), strict=True):
        boxes = rounded(np.hstack([(view.clipped[:, :2] + view.clipped[:, 2:]) / 2, view.box[:, 2:]]), 2)
        described = zip(view.index.tolist(), boxes, rounded(view.visibility, 3), view.sources, strict=True)
        for row, box, visibility, source in described:
            about = {"visibility": visibility} | ({"box_source": source} if export.tight else {})
            record = {"name": name, "coordinate_system": name, "val": box}
            data[row].setdefault("bbox", []).append(record | {"attributes": _named(about)})
    return data


def _named(values: dict[str, object]) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[dict[str, Any]]] = {}
    for name, value in values.items():
        kind = "boolean" if isinstance(value, bool) else "text" if isinstance(value, str) else "num"
        found.setdefault(kind, []).append({"name": name, "val": value})
    return found


def _extend(spans: list[list[int]], frame: int) -> None:
    if spans and spans[-1][1] == frame - 1:
        spans[-1][1] = frame
    else:
        spans.append([frame, frame])


def _intervals(spans: list[list[int]]) -> list[dict[str, int]]:
    return [{"frame_start": first, "frame_end": last} for first, last in spans]


def _object(part: Part, number: int, spans: _Pointers) -> dict[str, object]:
    source, changing = part.source, part.changing.get(number, ())
    attributes = _named({name: value for name, value in source.attributes_of(number).items() if name not in changing})
    pointers = {
        each["name"]: {"type": kind, "frame_intervals": []} for kind, values in attributes.items() for each in values
    } | {name: {"type": kind, "frame_intervals": _intervals(found)} for (kind, name), found in spans.items()}
    return {
        "name": f"{source.classes[number]} {number}",
        "type": source.classes[number],
        "frame_intervals": _intervals(spans[_CUBOID, _CUBOID]),
        "object_data": attributes,
        "object_data_pointers": pointers,
    }


def _system(camera: Camera) -> dict[str, object]:
    world_from_camera = np.eye(4)
    world_from_camera[:3] = np.column_stack([camera.R.T, camera.centre])
    pose = {"matrix4x4": world_from_camera.ravel().tolist()}
    return {"type": "sensor_cs", "parent": _WORLD, "children": [], "pose_wrt_parent": pose}


def _stream(name: str, camera: Camera) -> dict[str, object]:
    matrix, coefficients = np.column_stack([camera.K, np.zeros(3)]).ravel().tolist(), opencv_coefficients(camera)
    lens = {"width_px": camera.width, "height_px": camera.height}
    # The schema has the first names, and the VCD library the second.
    matrices = dict.fromkeys(("camera_matrix", "camera_matrix_3x4"), matrix)
    distortion = dict.fromkeys(("distortion_coeffs", "distortion_coeffs_1xN"), coefficients)
    properties = {"intrinsics_pinhole": {**lens, **matrices, **distortion}}
    return {"type": "camera", "description": camera.name, "uri": f"images/{name}", "stream_properties": properties}


class _Value(BaseModel):
    name: str | None = None
    val: str | bool


class _Number(BaseModel):
    name: str | None = None
    val: Any = None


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
    num: list[_Number] = []

    def values(self) -> dict[str, Any]:
        listed: list[_Value | _Number] = [*self.text, *self.boolean, *self.num]
        return {each.name: each.val for each in listed if each.name}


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
    ids = numbered(list(file.objects), list(map(whole_number, file.objects)), target.notes)
    stated = ((key, frame.frame_properties.source_frame) for key, frame in file.frames.items())
    frames = [key if number is None else number for key, number in stated]
    ours = file.metadata.get("annotator") == _ANNOTATOR
    moves = [move for each in file.frames.values() for move in each.frame_properties.transforms.values()]
    moving = {name for move in moves for name in (move.src, move.dst)}
    root_from = cache(lambda system: _root_from(system, file, moving, path))
    states, by_frame = [], defaultdict[int, dict[int, dict[str, Any]]](dict)
    for number, (place, frame) in zip(frames, file.frames.items(), strict=True):
        for key, observation in frame.objects.items():
            if key not in ids:
                raise document.error(
                    f"there is no object {key[:40]}", "openlabel", "frames", str(place), "objects", key
                )
            described = file.objects[key]
            if cuboid := next((each for each in observation.object_data.cuboid if each.val), None):
                values = cuboid.val or []
                rotation, shift = root_from(cuboid.coordinate_system or described.coordinate_system)
                turn = rotation_of(values[3:7], path) if len(values) == 10 else _euler("xyz", values[3:6])
                name = PERSON if described.type.casefold() in _PEOPLE and not ours else described.type
                found.add_centred(number, ids[key], rotation @ values[:3] + shift, values[-3:], rotation @ turn, name)
                by_frame[ids[key]][number] = observation.object_data.values()
                states.append(state_named({each.name: each.val for each in cuboid.attributes.text}.get("state")))
    done = {number: each.frame_properties.done for number, each in zip(frames, file.frames.values(), strict=True)}
    left_out = set[str]()

    def usable(values: dict[str, Any], *, numbers: bool) -> dict[str, Any]:
        kept = {name: value for name, value in values.items() if is_attribute(name, value)}
        kept = {name: value for name, value in kept.items() if numbers or isinstance(value, str | bool)}
        left_out.update(values.keys() - kept.keys())
        return dict(checked_attributes(kept, path))

    attributes = {}
    for key, data in ((key, each.object_data) for key, each in file.objects.items()):
        checked_attributes({each.name: each.val for each in (*data.text, *data.boolean) if each.name}, path)
        attributes[ids[key]] = usable(data.values(), numbers=True)
    # Other tools' numbers in a frame are measurements, such as a speed, which would be wrong after the first edit.
    spans = {
        number: spans_from({frame: usable(values, numbers=ours) for frame, values in own.items()})
        for number, own in by_frame.items()
    }
    if left_out:
        target.notes.append(
            f"Left out values of the attributes {', '.join(repr(each[:50]) for each in sorted(left_out)[:10])}."
        )
    labels = found.labels_in(done)
    return replace(labels, attributes=attributes, attribute_spans=spans, state=np.array(states, np.int64))


def _euler(axes: str, angles: Sequence[float]) -> Floats:
    return np.asarray(Rotation.from_euler(axes, angles).as_matrix())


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
            turn = rotation_of(pose.quaternion, path) if pose.quaternion else _euler(pose.sequence, pose.euler_angles)
            move = np.array(pose.translation)
        rotation, shift, name = turn @ rotation, turn @ shift + move, system.parent
    return rotation, shift
