"""Each split in the layout of Wildtrack or, from a mirrored world, of MultiviewX."""

import json
from importlib import resources
from pathlib import Path

import numpy as np

from annotator.formats.dataset import Dataset, DatasetSequence, Rows
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import on_other_classes, write_text
from annotator.formats.datasets.optics import pinhole
from annotator.formats.tracks_csv import DONE_FRAMES
from annotator.formats.wildtrack import LABELS, MULTIVIEWX, WILDTRACK, Grid, in_other_world
from calibration.camera import ground_of
from calibration.readers import wildtrack as calibrations

_BOX_KEYS = ("xmin", "ymin", "xmax", "ymax")
# Copied as it is, so nothing that a user has typed can become code.
_CLASSES = "site_dataset.py"


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes, grids = [], dict[DatasetSequence, Grid]()
    for export in exports(dataset, pinhole):
        source, part = export.source, export.part
        own, name = (MULTIVIEWX, "MultiviewX") if source.mirrored else (WILDTRACK, "Wildtrack")
        grid = grids[source] = grids.get(source) or _grid_of(dataset, source, own)
        notes += _write_part(folder / export.path, export, grid)
        if grid != own:
            notes.append(
                f"The labels of {source.name} do not fit {name}'s own grid, so positionID counts a grid of"
                f" {grid.columns} by {grid.rows} cells from ({grid.x0:g}, {grid.y0:g}) m: see grid.json."
            )
        if len(part.done_frames) < len(part.instants):
            notes.append(f"Every frame has a label file, but only those in {DONE_FRAMES} are known to be complete.")
        if ground_of(source.cameras).relief:
            notes.append(f"The ground of {source.name} is not flat, but MVDet and TrackTacular take it for flat.")
    write_text(folder / _CLASSES, resources.files(__package__).joinpath(_CLASSES).read_text(encoding="utf-8"))
    notes.append(f"To train MVDet or TrackTacular on an export with pictures, use the classes in {_CLASSES}.")
    return list(dict.fromkeys(notes)) + on_other_classes(dataset, "are left out")


def _grid_of(dataset: Dataset, source: DatasetSequence, own: Grid) -> Grid:
    """One for all of the sequence's splits. The answers have the public archive's, unless they do not fit it."""
    grid = own
    for withheld in (False, True) if dataset.answers else (False,):
        extremes = np.empty((0, 3))
        for part in dataset.parts:
            wanted = part.source is source and (part.split in dataset.withheld) == withheld
            for _, rows in dataset.scan(part) if wanted else ():
                people = rows.tracks[rows.tracks.has_class(source.is_person)]
                if len(points := np.vstack([extremes, people.cuboids.position])):
                    extremes = np.array([points.min(axis=0), points.max(axis=0)])
        grid = grid.covering(in_other_world(extremes, source.mirrored))
    return grid


def _write_part(target: Path, export: PartExport, grid: Grid) -> list[str]:
    export.write_case(target)
    export.write_done_frames(target)
    export.write_left_out(target)
    calibrations.write(target / "calibrations", export.cameras, export.source.mirrored)
    write_text(target / "grid.json", grid.model_dump_json() + "\n")
    for instants, rows in export.chunks():
        if export.labelled:
            people = rows[rows.tracks.has_class(export.source.is_person)]
            records = _records(export, people, grid)
            for frame in export.frames(instants, people):
                write_text(target / LABELS / f"{frame.number:08d}.json", json.dumps(records[frame.rows]) + "\n")
        export.write_pictures(target, instants, lambda camera, frame: f"Image_subsets/C{camera + 1}/{frame:08d}.png")
    return export.explain_lenses(target)


def _records(export: PartExport, rows: Rows, grid: Grid) -> list[dict[str, object]]:
    views: list[list[dict[str, object]]] = []
    people = rows.tracks
    for index, camera in enumerate(export.cameras):
        corners, visible = people.cuboids.boxes_in(camera)
        shown = visible & export.source.shows(index, people.frame)
        boxes = np.where(shown[:, None], np.rint(corners), -1).astype(int).tolist()
        views.append([{"viewNum": index, **dict(zip(_BOX_KEYS, box, strict=True))} for box in boxes])
    for own, view in zip(views, export.views(rows), strict=True) if export.tight else ():
        for record in own:
            record |= dict.fromkeys(_BOX_KEYS, -1)
        for row, box, source in zip(view.index, np.rint(view.whole).astype(int).tolist(), view.sources, strict=True):
            own[row] |= dict(zip(_BOX_KEYS, box, strict=True), box_source=source)
    positions = grid.position_ids(in_other_world(people.cuboids.position, export.source.mirrored))
    return [
        {"personID": number, "positionID": position, "views": own}
        for number, position, *own in zip(people.id.tolist(), positions.tolist(), *views, strict=True)
    ]
