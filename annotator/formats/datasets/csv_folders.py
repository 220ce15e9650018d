"""Each split as a scene folder with a tracks CSV, which imports again."""

import csv
from pathlib import Path

import numpy as np

from annotator.formats import attribute_files, tracks_csv
from annotator.formats.dataset import Dataset
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import create, gathering, lines, write_json, write_text
from calibration.readers import cameras_json


def write(folder: Path, dataset: Dataset) -> list[str]:
    for export in exports(dataset):
        target, instants = folder / export.path, export.part.instants
        export.write_case(target)
        cameras_json.write(target / "cameras.json", export.cameras)
        export.write_done_frames(target)
        write_text(target / tracks_csv.INSTANTS, "frame,time\n" + lines("%d,%.6f\n", instants.frame, instants.time))
        if export.labelled:
            _write_labels(target, export)
        else:
            for chunk, _ in export.chunks():
                export.write_pictures(target, chunk, export.scene_picture)
    return []


def _write_labels(target: Path, export: PartExport) -> None:
    source = export.source
    with create(target / "tracks.csv") as file, gathering(target) as marks:
        table = csv.writer(file, lineterminator="\n")
        table.writerow((*tracks_csv.REQUIRED, *tracks_csv.OPTIONAL, "origin", "state"))
        for instants, rows in export.chunks():
            tracks = rows.tracks
            cells = zip(tracks_csv.cells_of(tracks), rows.origins, rows.states, strict=True)
            table.writerows((*row, origin, state) for row, origin, state in cells)
            for row, camera in np.argwhere(rows.occluded):
                name = source.cameras[camera].name
                marks.add({"frame": int(tracks.frame[row]), "id": int(tracks.id[row]), "camera": name})
            export.write_pictures(target, instants, export.scene_picture)
        if marks.count:
            write_json(target / "occluded.json", marks)
    if attributes := {number: own for number in sorted(export.ids) if (own := source.attributes_of(number))}:
        write_json(target / attribute_files.ATTRIBUTES, attributes)
    if changing := sorted(export.ids & export.part.attribute_spans.keys()):
        spans = {number: attribute_files.records_of(export.part.attribute_spans[number]) for number in changing}
        write_json(target / attribute_files.SPANS, spans)
