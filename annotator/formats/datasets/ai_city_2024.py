"""AI City 2024: a row of `ground_truth.txt` for each person and camera, with the person's place on the ground."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON_SIZE
from annotator.formats.csv_rows import CsvRows
from annotator.formats.dataset import Dataset
from annotator.formats.datasets.ai_city import COUNTING, homography_of, notes_of, projection_of, scene_chunks
from annotator.formats.datasets.collecting import Collection
from annotator.formats.datasets.export import BOX_SOURCES_FILE, PartExport, exports
from annotator.formats.datasets.layout import append, lines, on_other_classes, write_json
from annotator.formats.datasets.optics import pinhole
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.wording import count_of
from calibration.camera import ground_of
from calibration.readers.files import Mark

_COLUMNS = ("camera_id", "obj_id", "frame_id", "xmin", "ymin", "width", "height", "xworld", "yworld")
recognises = Mark((".txt",), r"\A(?:\s*[#a-zA-Z].*\n)*\s*\d+[ \t]+\d+[ \t]+\d+(?:[ \t]+[-+\d.eE]+){6}[ \t]*(?:\n|\Z)")


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes, listed = notes_of(dataset), defaultdict[str, list[object]](list)
    # The challenge numbers its scenes and its cameras through all splits.
    firsts = np.cumsum([1, *(len(part.source.cameras) for part in dataset.parts)]).tolist()
    for export in exports(dataset, pinhole):
        index, split = dataset.parts.index(export.part), export.part.split
        scene, numbers = f"scene_{index + 1:03d}", range(firsts[index], firsts[index + 1])
        about = {"sequence": export.source.name, "camera_names": [camera.name for camera in export.cameras]}
        listed[split].append({"scene_name": scene, "camera_ids": list(numbers), **about})
        notes += _write_scene(folder / split / scene, export, numbers)
    for split, scenes in listed.items():
        write_json(folder / split / "scene_name_2_cam_id.json", scenes)
    return notes + on_other_classes(dataset, "are left out")


def _write_scene(folder: Path, export: PartExport, numbers: range) -> list[str]:
    part, shift, unseen = export.part, export.dataset.id_shift(export.source), 0
    homes = [folder / f"camera_{number:04d}" for number in numbers]
    for home, camera in zip(homes, export.cameras, strict=True):
        matrices = {"camera projection matrix": projection_of(camera), "homography matrix": homography_of(camera)}
        write_json(home / "calibration.json", {name: matrix.tolist() for name, matrix in matrices.items()})
    for _, rows in scene_chunks(folder, export, [home / "video.mp4" for home in homes]):
        people = rows[rows.tracks.has_class(part.source.is_person)]
        views, tracks = export.views(people), people.tracks
        row = np.concatenate([view.index for view in views])
        camera_ids = np.repeat(numbers, list(map(len, views)))
        corners = np.rint(np.concatenate([view.clipped for view in views]))
        box = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        place = tracks.cuboids.position[row, :2].round(6) + 0.0
        table = np.column_stack([camera_ids, tracks.id[row] + shift, part.places(tracks.frame[row]), box, place])
        order = np.argsort(row, kind="stable")
        append(folder / "ground_truth.txt", lines("%d " * 7 + "%.6f %.6f\n", table[order]))
        export.append_box_sources(folder / BOX_SOURCES_FILE, np.concatenate([view.source for view in views])[order])
        unseen += len(people) - len(np.unique(row))
    left_out = f"{part.split}: left out {count_of(unseen, 'cuboid')} of {part.source.name} that no view shows."
    return export.explain_lenses(folder) + [left_out] * bool(unseen)


def read(path: Path, target: Target) -> Labels:
    """As in the challenge's scoring, only the first row counts of a person in a frame."""
    found, seen, cameras = Collection(path), set[tuple[int, int]](), set[int]()
    ground = ground_of(target.playback.cameras)
    for row in CsvRows(path, _COLUMNS, header=False):
        cameras.add(row.whole_number("camera_id"))
        if len(cameras) > len(target.names):
            raise row.error(f"it has more cameras than the sequence's {len(target.names)}; import one scene at a time")
        if (key := (row.whole_number("frame_id"), row.whole_number("obj_id"))) not in seen:
            seen.add(key)
            feet = ground.under(np.array([row.number("xworld"), row.number("yworld")]))
            found.add(*key, feet.tolist(), PERSON_SIZE, 0)
    return COUNTING.restored(found.labels(), path, target)
