"""Our own format, which `load_release` reads: a scene folder for each sequence, with its splits' arrays in blocks."""

from pathlib import Path
from typing import Any

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Detections
from annotator.formats import scene_folder
from annotator.formats.attribute_files import records_of
from annotator.formats.dataset import BOX_SOURCES, FRAMES_AT_ONCE, ORIGINS, STATES, Dataset, DatasetSequence, Rows
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.optics import cameras_for
from calibration.camera import ground_of
from calibration.readers import cameras_json

FORMAT, VERSION = "multicam-annotator", 1
INDEX, GROUND, INSTANTS, PEOPLE = "dataset.json", "ground.npz", "instants.npz", "people.json"
LABELS, DETECTIONS, EMBEDDINGS = "labels", "detections", "embeddings"
# An array of the labels, where their boxes are tight.
BOX_SOURCE = "box_source"


def sequence_path(folder: str) -> str:
    return f"sequences/{folder}"


def split_path(folder: str, split: str) -> str:
    return f"{sequence_path(folder)}/splits/{split}"


def block_name(kind: str, block: int) -> str:
    return f"{kind}/{block:06d}.npz"


def write(folder: Path, dataset: Dataset) -> list[str]:
    """The answers can be unpacked over the public archive: a file that both have is the same in both."""
    index: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
        "name": dataset.name,
        "frames_per_block": FRAMES_AT_ONCE,
    }
    if any(source.corrections for source in dataset.sources):
        index["box_sources"] = BOX_SOURCES
    sequences = [_describe(folder, dataset, source) for source in dataset.sources]
    splits = list(dict.fromkeys(part.split for part in dataset.parts))
    layout.write_json(
        folder / INDEX, index | {"origins": ORIGINS, "states": STATES, "splits": splits, "sequences": sequences}
    )
    for export in exports(dataset):
        _write_part(folder, export)
    return []


def _describe(folder: Path, dataset: Dataset, source: DatasetSequence) -> dict[str, object]:
    name = layout.sequence_name(dataset, source)
    home, ground = folder / sequence_path(name), ground_of(source.cameras)
    scene_folder.write_case(home, source.fps, source.region, ground)
    (home / GROUND).write_bytes(ground.to_bytes())
    if not dataset.answers:
        cameras_json.write(home / "cameras.json", cameras_for(source))
    return {
        "name": source.name,
        "folder": name,
        "fps": source.fps,
        "mirrored": source.mirrored,
        "region": source.region and source.region.to_json(),
        "rig": cameras_json.to_records(source.cameras),
        "splits": [part.split for part in dataset.parts if part.source is source],
    }


def _write_part(folder: Path, export: PartExport) -> None:
    source, part, name, labelled = export.source, export.part, export.sequence_name, export.labelled
    home = folder / split_path(name, part.split)
    _save(home / INSTANTS, frame=part.instants.frame, time=part.instants.time, done=part.done(part.instants))
    for block, (instants, rows) in enumerate(export.chunks()):
        if labelled:
            _save(home / block_name(LABELS, block), **_label_arrays(rows, export))
        if source.detections:
            _save(home / block_name(DETECTIONS, block), **_box_arrays(source.detections(instants)))
        # They are of labelled people, whom their boxes would give away.
        if source.embeddings and labelled:
            found = source.embeddings(instants)
            _save(home / block_name(EMBEDDINGS, block), **_box_arrays(found.boxes), id=found.id, vector=found.vectors)
        export.write_pictures(folder / sequence_path(name), instants, export.scene_picture)
    if labelled:
        people = [
            {"id": each, "class": source.classes[each], "attributes": source.attributes_of(each)}
            | ({"attribute_spans": records_of(spans)} if (spans := part.attribute_spans.get(each)) else {})
            for each in sorted(export.ids)
        ]
        layout.write_json(home / PEOPLE, people)


def _label_arrays(rows: Rows, export: PartExport) -> dict[str, Any]:
    tracks, views = rows.tracks, export.views(rows)
    sources = {BOX_SOURCE: np.concatenate([view.source for view in views]).astype(np.uint8)} if export.tight else {}
    return {
        "frame": tracks.frame.astype(np.int64),
        "id": tracks.id.astype(np.int64),
        **vars(tracks.cuboids),
        "score": tracks.score,
        "origin": rows.origin.astype(np.uint8),
        "state": rows.state.astype(np.uint8),
        "occluded": rows.occluded,
        "box_row": np.concatenate([view.index for view in views]).astype(np.int64),
        "box_camera": np.repeat(np.arange(len(views), dtype=np.int64), list(map(len, views))),
        # Rounded, since processors differ in the last digits of what they compute.
        "box": np.concatenate([view.box for view in views]).round(2),
        "box_visibility": np.concatenate([view.visibility for view in views]).round(3),
        **sources,
    }


def _box_arrays(boxes: Detections) -> dict[str, Any]:
    return {
        "frame": boxes.frame.astype(np.int64),
        "camera": boxes.camera.astype(np.int64),
        "box": boxes.box,
        "score": boxes.score,
    } | ({} if (boxes.class_name == PERSON).all() else {"label": boxes.class_name.astype(str)})


def _save(path: Path, **arrays: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, **{name: np.ascontiguousarray(values) for name, values in arrays.items()})  # type: ignore[arg-type]
