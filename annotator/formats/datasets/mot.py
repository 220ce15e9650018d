"""MOTChallenge ground truth in TrackEval's layout: a sequence for each split and camera, with shared ids."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from annotator.formats.dataset import Dataset, DatasetSequence, Part
from annotator.formats.datasets.keys import FRAMES, IDS, Counting, id_shift
from annotator.formats.datasets.layout import (
    append,
    camera_names,
    lines,
    on_other_classes,
    plain,
    rate_of,
    sequence_name,
    write_text,
)
from annotator.formats.datasets.optics import Optics
from calibration.readers import cameras_json

PEDESTRIAN, DISTRACTOR = 1, 8
_COUNTING = Counting("mot", first_frame=1)


def write(folder: Path, dataset: Dataset) -> list[str]:
    several = len(dataset.sources) > 1
    benchmark = plain(dataset.name if several else dataset.sources[0].name) or "scene"
    listed, ids = defaultdict[str, list[str]](list), defaultdict[DatasetSequence, set[int]](set)
    apart = []
    for part in dataset.written:
        target = folder / f"{benchmark}-{part.split}"
        prefix = f"{sequence_name(dataset, part.source)}-" if several else ""
        names = [prefix + name for name in camera_names(part.source)]
        # MOT's pictures are numbered without gaps, so each camera counts those that it has.
        shown = [part.shown_by(camera) for camera in range(len(names))]
        listed[target.name] += [name for name, own in zip(names, shown, strict=True) if len(own.instants)]
        _COUNTING.write_frames(target / (prefix + FRAMES), part)
        ids[part.source] |= _write_part([target / name for name in names], dataset, part, shown)
        for name, own in zip(names, shown, strict=True):
            if 0 < len(own.instants) < len(part.instants):
                _COUNTING.write_frames(target / name / FRAMES, own)
                apart.append(f"{target.name}/{name}")
    for name, names in listed.items():
        write_text(folder / "seqmaps" / f"{name}.txt", "".join(f"{line}\n" for line in ("name", *names)))
    for source, found in ids.items():
        home = folder / "sequences" / sequence_name(dataset, source) if several else folder
        _COUNTING.write_ids(home / IDS, found, id_shift(dataset, source))
        cameras_json.write(home / "cameras.json", Optics(dataset, source).cameras)
    notes = [f"MOT's frames count from 1: {FRAMES} gives their source numbers and exact times, and which are done."]
    if any(id_shift(dataset, source) for source in ids):
        notes.append(f"MOT's ids start at 1, so each is ours plus one: see {IDS}.")
    if apart:
        notes.append(
            f"A camera that lacks pictures numbers only those that it has, so its frames differ from the others':"
            f" see its own {FRAMES}, in {', '.join(apart)}."
        )
    return notes + on_other_classes(dataset, "are distractors, which are not scored")


def _write_part(folders: list[Path], dataset: Dataset, part: Part, shown: list[Part]) -> set[int]:
    """`shown` is each camera's share of the part. Returns the ids that it has."""
    source, ids = part.source, set[int]()
    optics, shift = Optics(dataset, source), id_shift(dataset, source)
    filmed = [index for index, own in enumerate(shown) if len(own.instants)]
    for index in filmed:
        folder, camera, own = folders[index], source.cameras[index], shown[index]
        # Readers parse it as an integer.
        rate = max(1, round(rate_of(own)))
        write_text(
            folder / "seqinfo.ini",
            f"[Sequence]\nname={folder.name}\nimDir=img1\nframeRate={rate}\n"
            f"seqLength={len(own.instants)}\nimWidth={camera.width}\nimHeight={camera.height}\nimExt=.jpg\n",
        )
    for instants, rows in dataset.chunks(part):
        ids.update(rows.tracks.id.tolist())
        if dataset.shows_labels(part):
            kind, views = np.where(rows.tracks.has_class(source.is_person), PEDESTRIAN, DISTRACTOR), optics.views(rows)
            for folder, view, own in ((folders[index], views[index], shown[index]) for index in filmed):
                tracks = view.rows.tracks
                columns = (_COUNTING.frames(own, tracks.frame), tracks.id + shift, view.box + np.array([1, 1, 0, 0]))
                text = lines("%d,%d,%.2f,%.2f,%.2f,%.2f,1,%d,%.3f\n", *columns, kind[view.index], view.visibility)
                append(folder / "gt" / "gt.txt", text)
        optics.write_pictures(
            instants,
            lambda camera, frame: folders[camera] / "img1" / f"{_COUNTING.frames(shown[camera], frame):06d}.jpg",
        )
    return ids
