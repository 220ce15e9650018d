"""MOTChallenge ground truth in TrackEval's layout: a sequence for each split and camera, with shared ids."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from annotator.formats.dataset import Dataset, DatasetSequence, Part
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import BOX_SOURCES_FILE, PartExport, exports
from annotator.formats.datasets.keys import FRAMES, IDS, Counting
from annotator.formats.datasets.optics import cameras_for
from calibration.readers import cameras_json

PEDESTRIAN, DISTRACTOR = 1, 8
_ROW = "%d,%d,%.2f,%.2f,%.2f,%.2f,1,%d,%.3f\n"
_COUNTING = Counting("mot", first_frame=1)


def write(folder: Path, dataset: Dataset) -> list[str]:
    several = len(dataset.sources) > 1
    benchmark = layout.plain(dataset.name if several else dataset.sources[0].name) or "scene"
    listed, ids = defaultdict[str, list[str]](list), defaultdict[DatasetSequence, set[int]](set)
    apart = []
    for export in exports(dataset):
        part, target = export.part, folder / f"{benchmark}-{export.part.split}"
        prefix = f"{export.sequence_name}-" if several else ""
        names = [prefix + name for name in export.camera_names]
        # MOT's pictures are numbered without gaps, so each camera counts those that it has.
        shown = [part.shown_by(camera) for camera in range(len(names))]
        listed[target.name] += [name for name, own in zip(names, shown, strict=True) if len(own.instants)]
        _COUNTING.write_frames(target / (prefix + FRAMES), part)
        _write_part(target, names, export, shown)
        ids[part.source] |= export.ids
        for name, own in zip(names, shown, strict=True):
            if 0 < len(own.instants) < len(part.instants):
                _COUNTING.write_frames(target / name / FRAMES, own)
                apart.append(f"{target.name}/{name}")
    for name, names in listed.items():
        layout.write_text(folder / "seqmaps" / f"{name}.txt", "".join(f"{line}\n" for line in ("name", *names)))
    for source, found in ids.items():
        home = folder / "sequences" / layout.sequence_name(dataset, source) if several else folder
        _COUNTING.write_ids(home / IDS, found, dataset.id_shift(source))
        cameras_json.write(home / "cameras.json", cameras_for(source))
    notes = [f"MOT's frames count from 1: {FRAMES} gives their source numbers and exact times, and which are done."]
    if any(dataset.id_shift(source) for source in ids):
        notes.append(f"MOT's ids start at 1, so each is ours plus one: see {IDS}.")
    if apart:
        notes.append(
            f"A camera that lacks pictures numbers only those that it has, so its frames differ from the others':"
            f" see its own {FRAMES}, in {', '.join(apart)}."
        )
    return notes + layout.on_other_classes(dataset, "are distractors, which are not scored")


def _write_part(folder: Path, names: list[str], export: PartExport, shown: list[Part]) -> None:
    """`shown` is each camera's share of the part."""
    source, shift = export.source, export.dataset.id_shift(export.source)
    filmed = [index for index, own in enumerate(shown) if len(own.instants)]
    for index in filmed:
        name, camera, own = names[index], source.cameras[index], shown[index]
        # Readers parse it as an integer.
        rate = max(1, round(layout.rate_of(own)))
        layout.write_text(
            folder / name / "seqinfo.ini",
            f"[Sequence]\nname={name}\nimDir=img1\nframeRate={rate}\n"
            f"seqLength={len(own.instants)}\nimWidth={camera.width}\nimHeight={camera.height}\nimExt=.jpg\n",
        )

    def file_name(camera: int, frame: int) -> str:
        return f"{names[camera]}/img1/{_COUNTING.frames(shown[camera], frame):06d}.jpg"

    for instants, rows in export.chunks():
        kind, views = np.where(rows.tracks.has_class(source.is_person), PEDESTRIAN, DISTRACTOR), export.views(rows)
        for index in filmed if export.labelled else ():
            view, tracks = views[index], views[index].rows.tracks
            frames, box = _COUNTING.frames(shown[index], tracks.frame), view.box + np.array([1, 1, 0, 0])
            columns = (frames, tracks.id + shift, box, kind[view.index], view.visibility)
            layout.append(folder / names[index] / "gt" / "gt.txt", layout.lines(_ROW, *columns))
            export.append_box_sources(folder / names[index] / "gt" / BOX_SOURCES_FILE, view.source)
        export.write_pictures(folder, instants, file_name)
