"""AI City 2025: `ground_truth.json`, and the same cuboids as rows like those of a submission's `track1.txt`."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field

from annotator.formats.csv_rows import CsvRows, Whole
from annotator.formats.dataset import Dataset, DatasetSequence, Rows
from annotator.formats.datasets import layout
from annotator.formats.datasets.ai_city import COUNTING, homography_of, notes_of, projection_of, scene_chunks
from annotator.formats.datasets.collecting import Collection, Triple
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.optics import pinhole
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.formats.views import corners_by_row, sources_by_row
from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

CLASSES = ("Person", "Forklift", "NovaCarter", "Transporter", "FourierGR1T2", "AgilityDigit", "PalletTruck")
_CLASS_IDS = {name.casefold(): index for index, name in enumerate(CLASSES)}
_COLUMNS = ("scene_id", "class_id", "object_id", "frame_id", "x", "y", "z", "width", "length", "height", "yaw")
# The evaluator drops the labels of any scene that such a file does not name, and by default those of later frames.
_SCENE_NAMES, _FRAMES_SCORED = "scene_id_to_name.json", 9000
_JSON = Mark((".json",), r'"3d[ _]location"|\A\s*\{\s*"0"\s*:\s*\[\s*\]')
_ROWS = Mark((".txt",), r"\A(?:\s*[#a-zA-Z].*\n)*\s*\d+(?:[ \t]+\d+){3}(?:[ \t]+[-+\d.eE]+){7}[ \t]*(?:\n|\Z)")


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes, scenes = notes_of(dataset), defaultdict[str, dict[int, str]](dict)
    for export in exports(dataset, pinhole):
        notes += _write_scene(folder / export.part.split / export.sequence_name, export)
        scenes[export.part.split][dataset.parts.index(export.part)] = export.sequence_name
    for split, names in scenes.items():
        layout.write_json(folder / split / _SCENE_NAMES, names)
    notes.append(f"Give the challenge's evaluator a split's {_SCENE_NAMES} as --scene_id_2_scene_name_file.")
    if (longest := max(len(part.instants) for part in dataset.written)) > _FRAMES_SCORED:
        notes.append(f"It scores only {_FRAMES_SCORED:,} frames of a scene, unless --num_frames_to_eval is {longest}.")
    return notes


def _write_scene(folder: Path, export: PartExport) -> list[str]:
    source, part, unscored = export.source, export.part, set[str]()
    scene_id, shift = export.dataset.parts.index(part), export.dataset.id_shift(source)
    names = [f"Camera_{index:04d}" for index in range(len(source.cameras))]
    sensors = [_sensor(name, camera, layout.rate_of(part)) for name, camera in zip(names, export.cameras, strict=True)]
    about = {"version": "1.0", "calibrationType": "cartesian", "sceneId": scene_id}
    layout.write_json(folder / "calibration.json", about | {"sensors": sensors})
    videos = [folder / "videos" / f"{name}.mp4" for name in names]
    with layout.gathering(folder, "{}") as frames:
        for instants, rows in scene_chunks(folder, export, videos):
            tracks, geometry = rows.tracks, _geometry(rows)
            classes = tracks.class_name.tolist()
            kinds = np.array([_class_id(source, name) for name in classes], np.int64)
            unscored |= {name for name, kind in zip(classes, kinds.tolist(), strict=True) if kind < 0}
            table = np.column_stack([kinds, tracks.id + shift, part.places(tracks.frame), geometry])[kinds >= 0]
            layout.append(folder / "ground_truth.txt", layout.lines(f"{scene_id} %d %d %d{' %.6f' * 7}\n", table))
            views = export.views(rows)
            boxes, values = corners_by_row(len(rows), names, views, 0), geometry.tolist()
            records = [
                {
                    "object type": CLASSES[kinds[row]] if kinds[row] >= 0 else classes[row],
                    "object id": number + shift,
                    "3d location": values[row][:3],
                    "3d bounding box scale": values[row][3:6],
                    "3d bounding box rotation": [0.0, 0.0, values[row][6]],
                    "2d bounding box visible": boxes[row],
                    "class": classes[row],
                    "origin": origin,
                }
                for row, (number, origin) in enumerate(zip(tracks.id.tolist(), rows.origins, strict=True))
            ]
            for row, sources in enumerate(sources_by_row(len(rows), names, views) if export.tight else ()):
                records[row]["box sources"] = sources
            for frame in export.frames(instants, rows):
                frames.add(records[frame.rows], frame.place)
        if export.labelled:
            layout.write_json(folder / "ground_truth.json", frames)
    note = f"The challenge has no class {', '.join(sorted(unscored))}: those are in ground_truth.json only."
    return export.explain_lenses(folder) + [note] * bool(unscored)


def _class_id(source: DatasetSequence, name: str) -> int:
    """-1 where the challenge has none. Its 0 is for people, whatever the project calls them."""
    return 0 if source.is_person(name) else _CLASS_IDS.get(name.casefold()) or -1


def _geometry(rows: Rows) -> Floats:
    """The centre, the width, length and height, and the turn."""
    cuboids = rows.tracks.cuboids
    columns = [layout.centres_of(cuboids), cuboids.size[:, [1, 0, 2]], layout.turns_from_y(cuboids)]
    return np.column_stack(columns).round(6) + 0.0


def _sensor(name: str, camera: Camera, fps: float) -> dict[str, object]:
    attributes = {
        "fps": f"{fps:.6g}",
        "frameWidth": camera.width,
        "frameHeight": camera.height,
        "name": camera.name,
    }
    return {
        "type": "camera",
        "id": name,
        "coordinates": dict(zip("xy", camera.centre[:2].tolist(), strict=True)),
        "attributes": [{"name": key, "value": str(value)} for key, value in attributes.items()],
        "intrinsicMatrix": camera.K.tolist(),
        "extrinsicMatrix": np.column_stack([camera.R, camera.t]).tolist(),
        "cameraMatrix": projection_of(camera).tolist(),
        "homography": homography_of(camera).tolist(),
    }


def _key(name: str) -> Any:
    """The files spell it with spaces, and the data set's card with underscores."""
    return Field(validation_alias=AliasChoices(name, name.replace(" ", "_")))


class _Object(BaseModel):
    kind: str = _key("object type")
    # In our own files: what the project called it.
    own_kind: str | None = Field(None, alias="class")
    id: Whole = _key("object id")
    centre: Triple = _key("3d location")
    extents: Triple = _key("3d bounding box scale")
    rotation: Triple = _key("3d bounding box rotation")


def recognises(path: Path) -> bool:
    return _JSON(path) or _ROWS(path)


def read(path: Path, target: Target) -> Labels:
    found, covered = Collection(path), list[int]()

    def add(frame: int, number: int, centre: Triple, extents: Triple, turn: float, name: str) -> None:
        found.add_facing_y(frame, number, (*centre[:2], centre[2] - extents[2] / 2), extents, turn, name)

    if path.suffix.lower() == ".json":
        for frame, objects in open_json(path, MAX_LARGE_JSON_BYTES).read(dict[Whole, list[_Object]]).items():
            covered.append(frame)
            for each in objects:
                add(frame, each.id, each.centre, each.extents, each.rotation[2], each.own_kind or each.kind)
    else:
        scenes = set()
        for row in CsvRows(path, _COLUMNS, header=False):
            scene, kind, number, frame = map(row.whole_number, _COLUMNS[:4])
            scenes.add(scene)
            if len(scenes) > 1:
                raise row.error(f"it has the scenes {min(scenes)} and {max(scenes)}; import one at a time")
            if kind >= len(CLASSES):
                raise row.error(f"class_id is {kind}, but the challenge's go from 0 to {len(CLASSES) - 1}")
            x, y, z, width, length, height, turn = map(row.number, _COLUMNS[4:])
            add(frame, number, (x, y, z), (width, length, height), turn, CLASSES[kind])
    return COUNTING.restored(found.labels(covered), path, target)
