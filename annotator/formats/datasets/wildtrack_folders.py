"""Each split in the layout of Wildtrack or, from a mirrored world, of MultiviewX."""

import json
from pathlib import Path

import numpy as np

from annotator.data.tables import Instants
from annotator.formats.dataset import Dataset, DatasetSequence, Part, Rows
from annotator.formats.datasets.layout import frames_of, on_other_classes, part_path, write_text
from annotator.formats.datasets.optics import Optics, opencv_lens
from annotator.formats.datasets.scenes import write_case, write_done_frames, write_left_out
from annotator.formats.tracks_csv import DONE_FRAMES
from annotator.formats.wildtrack import LABELS, MULTIVIEWX, WILDTRACK, Grid, in_other_world
from calibration.readers import wildtrack as calibrations

_BOX_KEYS = ("xmin", "ymin", "xmax", "ymax")


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes, grids = [], dict[DatasetSequence, Grid]()
    for part in dataset.written:
        source, target = part.source, folder / part_path(dataset, part)
        own, name = (MULTIVIEWX, "MultiviewX") if source.mirrored else (WILDTRACK, "Wildtrack")
        grid = grids[source] = grids.get(source) or _grid_of(dataset, source, own)
        notes += _write_part(target, dataset, part, grid)
        if grid != own:
            notes.append(
                f"The labels of {source.name} do not fit {name}'s own grid, so positionID counts a grid of"
                f" {grid.columns} by {grid.rows} cells from ({grid.x0:g}, {grid.y0:g}) m: see grid.json."
            )
        if len(part.done_frames) < len(part.instants):
            notes.append(f"Every frame has a label file, but only those in {DONE_FRAMES} are known to be complete.")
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


def _write_part(target: Path, dataset: Dataset, part: Part, grid: Grid) -> list[str]:
    optics = Optics(dataset, part.source, opencv_lens)
    write_case(target, part.source)
    write_done_frames(target, part)
    write_left_out(target, part)
    calibrations.write(target / "calibrations", optics.cameras, part.source.mirrored)
    write_text(target / "grid.json", grid.model_dump_json() + "\n")
    for instants, rows in dataset.chunks(part):
        if dataset.shows_labels(part):
            people = rows[rows.tracks.has_class(part.source.is_person)]
            points = in_other_world(people.tracks.cuboids.position, part.source.mirrored)
            _write_labels(target / LABELS, instants, people, grid.position_ids(points).tolist(), part.source, optics)
        optics.write_pictures(
            instants, lambda camera, frame: target / "Image_subsets" / f"C{camera + 1}" / f"{frame:08d}.png"
        )
    return optics.explain(target)


def _write_labels(
    folder: Path, instants: Instants, rows: Rows, position_ids: list[int], source: DatasetSequence, optics: Optics
) -> None:
    views = []
    for index, camera in enumerate(optics.cameras):
        box, visible = rows.tracks.cuboids.boxes_in(camera)
        shown = visible & source.shows(index, rows.tracks.frame)
        views.append(np.where(shown[:, None], np.rint(box), -1).astype(int).tolist())
    ids = rows.tracks.id.tolist()
    for frame, people in frames_of(instants, rows.tracks.frame):
        records = [
            {
                "personID": ids[row],
                "positionID": position_ids[row],
                "views": [
                    {"viewNum": index, **dict(zip(_BOX_KEYS, view[row], strict=True))}
                    for index, view in enumerate(views)
                ],
            }
            for row in people
        ]
        write_text(folder / f"{frame:08d}.json", json.dumps(records) + "\n")
