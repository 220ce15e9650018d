"""multicam-gt's export, and the files that the version of the thesis saves frame by frame.

In both, a cuboid heads along its own y, and its three sizes are the height, then along x, then along y. The export
calls these `width`, `length` and `height`.
"""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from annotator.data.classes import PERSON
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER, Whole
from annotator.formats.dataset import Dataset
from annotator.formats.datasets import layout
from annotator.formats.datasets.collecting import Collection, Triple
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.optics import opencv_coefficients, opencv_lens
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.formats.views import corners_by_row, sources_by_row
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json

_CUBOID_KEYS = ("Xw", "Yw", "Zw", "width", "length", "height", "rotation_theta")
_FRAME_FILE = re.compile(r"(?i)(?:[^.].*_)?(\d+)\.json")
_FRAME_MARK = Mark((".json",), r'(?s)\A\s*\[\s*\{(?=.*"object_size")(?=.*"Xw")')
recognises = Mark((".json",), r'"cuboid_3d"|"total_frames"\s*:\s*\d+\s*,\s*"frames"')


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes = [note for export in exports(dataset, opencv_lens) for note in _write_part(folder / export.path, export)]
    notes.append(
        "multicam-gt's import_annotations.py keeps only the frames whose number is a multiple of 10, and sets every"
        " yaw to 0. The file has all the frames and yaws."
    )
    return notes + layout.on_other_classes(dataset, "are in each frame's other_objects, which the tool does not read")


def _write_part(folder: Path, export: PartExport) -> list[str]:
    source = export.source
    # The tool takes a camera's number from its name.
    names = [f"cam_{index}" for index in range(len(source.cameras))]
    export.write_case(folder)
    for name, camera in zip(names, export.cameras, strict=True):
        lens = {"K": camera.K.tolist(), "dist": opencv_coefficients(camera)}
        pose = {"R": camera.R.tolist(), "T": camera.t.tolist()}
        layout.write_json(folder / "calibrations" / f"{name}.json", lens | pose | {"name": camera.name})
    with layout.gathering(folder) as frames:
        for instants, rows in export.chunks():
            views = export.views(rows)
            cuboids, boxes = rows.tracks.cuboids, corners_by_row(len(rows), names, views, 2)
            table = np.column_stack([cuboids.position, cuboids.size[:, ::-1], layout.turns_from_y(cuboids)])
            columns = (rows.tracks.id.tolist(), layout.rounded(table, 6), boxes, rows.origins)
            records: list[dict[str, Any]] = [
                {
                    "track_id": number,
                    "cuboid_3d": dict(zip(_CUBOID_KEYS, values, strict=True)),
                    "projections_2d": {name: [box[:2], box[2:]] for name, box in seen.items()},
                    "class": source.classes[number],
                    "origin": origin,
                }
                for number, values, seen, origin in zip(*columns, strict=True)
            ]
            for row, sources in enumerate(sources_by_row(len(rows), names, views) if export.tight else ()):
                records[row]["box_sources"] = sources
            for frame in export.frames(instants, rows):
                about = {"frame_id": frame.number, "timestamp_ms": round(frame.time * 1000, 3), "done": frame.done}
                people = [each for each in records[frame.rows] if source.is_person(each["class"])]
                others = [each for each in records[frame.rows] if not source.is_person(each["class"])]
                frames.add(about | {"annotations": people} | ({"other_objects": others} if others else {}))
            export.write_pictures(folder, instants, lambda camera, frame: f"frames/{names[camera]}/image_{frame}.jpg")
        if export.labelled:
            document = {"sequence_id": source.name, "total_frames": len(export.part.instants), "frames": frames}
            layout.write_json(folder / "annotations.json", document)
    return export.explain_lenses(folder)


class _Placed(BaseModel):
    Xw: FiniteFloat
    Yw: FiniteFloat
    Zw: FiniteFloat
    rotation_theta: FiniteFloat

    def add_to(self, found: Collection, frame: int, number: int, sizes: Triple, name: str = PERSON) -> None:
        foot, extents = (self.Xw, self.Yw, self.Zw), (*sizes[1:], sizes[0])
        found.add_facing_y(frame, number, foot, extents, self.rotation_theta, name)


class _Cuboid(_Placed):
    width: FiniteFloat
    length: FiniteFloat
    height: FiniteFloat


class _Annotation(BaseModel):
    track_id: Whole
    cuboid_3d: _Cuboid
    kind: str = Field(PERSON, alias="class")


class _Frame(BaseModel):
    frame_id: Whole
    annotations: list[_Annotation]
    other_objects: list[_Annotation] = []
    done: bool | None = None


def read(path: Path, target: Target) -> Labels:
    found, frames = Collection(path), open_json(path, MAX_LARGE_JSON_BYTES).read(list[_Frame], "frames")
    for frame in frames:
        for each in frame.annotations + frame.other_objects:
            cuboid = each.cuboid_3d
            cuboid.add_to(found, frame.frame_id, each.track_id, (cuboid.width, cuboid.length, cuboid.height), each.kind)
    return found.labels_in({each.frame_id: each.done for each in frames})


class _Record(_Placed):
    personID: Whole
    object_size: Triple


def _frame_files(path: Path) -> list[Path]:
    return sorted(each for each in path.glob("*.[jJ][sS][oO][nN]") if _FRAME_FILE.fullmatch(each.name))


def recognises_frames(path: Path) -> bool:
    """A folder of them, or one. Those of frames with nobody in them look like anybody's JSON."""
    if not path.is_dir():
        return _FRAME_MARK(path)
    return any(map(_FRAME_MARK, islice((each for each in _frame_files(path) if each.stat().st_size > 50), 3)))


def read_frames(path: Path, target: Target) -> Labels:
    found, shape, frames = Collection(path), TypeAdapter(list[_Record]), dict[int, Path]()
    for file in _frame_files(path) if path.is_dir() else [path]:
        match = _FRAME_FILE.fullmatch(file.name)
        if not match or (frame := int(match[1])) > MAX_WHOLE_NUMBER:
            raise InputError("its name must end in its frame number, as in ANNA_00003150.json", file)
        if frames.setdefault(frame, file) != file:
            raise InputError(f"{frames[frame].name} is frame {frame} too; import one worker's files at a time", file)
        document, people = open_json(file), dict[int, _Record]()
        # Each camera's record repeats the cuboid.
        for index, record in enumerate(document.read(shape)):
            if (first := people.setdefault(record.personID, record)) is record:
                record.add_to(found, frame, record.personID, record.object_size)
            elif abs(first.Xw - record.Xw) + abs(first.Yw - record.Yw) > 0.01:
                raise document.error(f"personID {record.personID} stands in two places", index, "Xw")
    return found.labels_in(dict.fromkeys(frames))
