"""Each split as a scene folder with a tracks CSV, which imports again."""

import csv
from pathlib import Path

import numpy as np

from annotator.formats import tracks_csv
from annotator.formats.dataset import Dataset, Part
from annotator.formats.datasets.layout import create, gathering, lines, part_path, write_json, write_text
from annotator.formats.datasets.optics import Optics
from annotator.formats.datasets.scenes import write_case, write_done_frames, write_frames
from calibration.readers import cameras_json


def write(folder: Path, dataset: Dataset) -> list[str]:
    for part in dataset.written:
        target, optics = folder / part_path(dataset, part), Optics(dataset, part.source)
        write_case(target, part.source)
        cameras_json.write(target / "cameras.json", optics.cameras)
        write_done_frames(target, part)
        times = lines("%d,%.6f\n", part.instants.frame, part.instants.time)
        write_text(target / tracks_csv.INSTANTS, f"frame,time\n{times}")
        if dataset.shows_labels(part):
            _write_labels(target, dataset, part, optics)
        else:
            for instants, _ in dataset.chunks(part):
                write_frames(target, optics, instants)
    return []


def _write_labels(target: Path, dataset: Dataset, part: Part, optics: Optics) -> None:
    source, ids = part.source, set[int]()
    with create(target / "tracks.csv") as file, gathering(target) as marks:
        table = csv.writer(file, lineterminator="\n")
        table.writerow((*tracks_csv.REQUIRED, *tracks_csv.OPTIONAL, "origin", "state"))
        for instants, rows in dataset.chunks(part):
            tracks = rows.tracks
            ids.update(tracks.id.tolist())
            cells = zip(tracks_csv.cells_of(tracks), rows.origins, rows.states, strict=True)
            table.writerows((*row, origin, state) for row, origin, state in cells)
            for row, camera in np.argwhere(rows.occluded):
                name = source.cameras[camera].name
                marks.add({"frame": int(tracks.frame[row]), "id": int(tracks.id[row]), "camera": name})
            write_frames(target, optics, instants)
        if marks.count:
            write_json(target / "occluded.json", marks)
    if attributes := {number: source.attributes_of(number) for number in sorted(ids) if source.attributes_of(number)}:
        write_json(target / "attributes.json", attributes)
