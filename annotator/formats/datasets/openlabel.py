"""ASAM OpenLABEL 1.0: a file for each split and sequence, with cuboids in the world and boxes in each camera."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from annotator.formats.dataset import Dataset, Part, Rows
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import rounded
from annotator.formats.datasets.optics import opencv_coefficients, opencv_lens
from calibration.camera import Camera

ANNOTATOR = "multicam-annotator"
_WORLD, _CUBOID = "world", "cuboid"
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
            "metadata": {"schema_version": "1.0.0", "name": f"{source.name}: {part.split}", "annotator": ANNOTATOR},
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
