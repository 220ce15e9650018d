"""Which module reads or writes what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from annotator.formats import coco_results, detections_csv, labels, mot, mot_detections, pets, tracks_csv, wildtrack
from annotator.formats.dataset import Dataset
from annotator.formats.datasets import csv_folders, wildtrack_folders
from annotator.formats.datasets import mot as mot_folders
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.tables import Detections
from calibration.camera import all_placed
from calibration.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Reader(Generic[T]):
    title: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, Target], T]


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    # What it cannot hold, to follow "Cannot hold: ".
    lacks: str
    # Fills an empty folder, and returns what the user should know of the result.
    write: Callable[[Path, Dataset], list[str]]
    # It is made of pictures, or of parts of them.
    needs_pictures: bool = False
    # And embeddings.
    holds_detections: bool = False


FORMATS = {
    each.name: each
    for each in (
        Format("csv", "CSV tables", "digits below a micrometre", csv_folders.write),
        Format(
            "wildtrack",
            "Wildtrack",
            "sizes, headings, heights above the ground, classes, origins, or positions finer than 2.5 cm",
            wildtrack_folders.write,
        ),
        Format("mot", "MOTChallenge", "anything 3D, origins, or classes other than person", mot_folders.write),
    )
}
# Each fills an empty folder, and returns what the user should know of the result.
WRITERS: dict[str, Callable[[Path, labels.Dataset], list[str]]] = {
    "csv": tracks_csv.write,
    "wildtrack": wildtrack.write,
    "mot": mot.write,
}
# The first of each list also gets the files that nobody recognises, since it can say what its header lacks.
LABEL_READERS = [
    Reader("tracks CSV", tracks_csv.recognises, tracks_csv.read_into),
    Reader("Wildtrack or MultiviewX labels", wildtrack.recognises_labels, wildtrack.read_labels),
    Reader("PETS labels", pets.recognises, pets.read),
]
DETECTION_READERS = [
    Reader("detections CSV", detections_csv.recognises, detections_csv.read_into),
    Reader("MOT det.txt", mot_detections.recognises, mot_detections.read),
    Reader("COCO results", coco_results.recognises, coco_results.read),
]


def reader_of(path: Path, readers: Sequence[Reader[T]]) -> Reader[T] | None:
    return next((reader for reader in readers if reader.recognises(path)), None)


def _read(path: Path, readers: Sequence[Reader[T]], target: Target) -> T:
    reader = reader_of(path, readers)
    if not reader and path.exists() and (path.is_dir() or path.suffix.lower() in (".json", ".xml")):
        raise InputError(f"this is none of: {', '.join(each.title for each in readers)}", path)
    return (reader or readers[0]).read(path, target)


def read_labels(path: Path, target: Target) -> Labels:
    if not all_placed(target.playback.cameras):
        raise InputError("labels stand in the world, so the cameras must be calibrated first", path)
    labels = _read(path, LABEL_READERS, target)
    if not (len(labels.tracks) or path.is_dir()):
        raise InputError("it holds no labels", path)
    return labels


def read_detections(paths: Sequence[Path], target: Target) -> Detections:
    """Several files make one set, as when each camera has its own."""
    parts, owners = [], dict[tuple[int, int], Path]()
    for path in paths:
        parts.append(part := _read(path, DETECTION_READERS, target))
        for camera, frame in np.unique(np.column_stack([part.camera, part.frame]), axis=0).tolist():
            if (other := owners.setdefault((camera, frame), path)) != path:
                cause = (
                    f"{other.name} also has boxes of {target.names[camera]} at frame {frame}; import them separately"
                )
                raise InputError(cause, path)
    if not owners:
        raise InputError("it holds no boxes of people", paths[0])
    return Detections.concatenate(parts)
