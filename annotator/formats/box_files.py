"""Which files hold 2D boxes, and reading several as one set."""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from annotator.formats import coco_boxes, cvat_boxes, detections_csv, mot_detections, yolo_boxes
from annotator.formats.boxes import Boxes
from annotator.formats.class_lists import is_data_yaml
from annotator.formats.datasets import ai_city_2024, ai_city_2025
from annotator.formats.target import Reader, Target
from calibration.errors import InputError

_MOST_FILES = 2_000_000


def _is_mot(path: Path) -> bool:
    """AI City's labels are rows of numbers too."""
    return mot_detections.recognises(path) and not (ai_city_2024.recognises(path) or ai_city_2025.recognises(path))


_YOLO = Reader("YOLO text files", yolo_boxes.recognises, yolo_boxes.read)
_TABLE = Reader("detections CSV", detections_csv.recognises, detections_csv.read_boxes)
_RESULTS = Reader("COCO results", coco_boxes.recognises_results, coco_boxes.read_results)
_DATA_SET = Reader("COCO data set", coco_boxes.recognises_data_set, coco_boxes.read_data_set)
BOX_READERS = [
    _YOLO,
    Reader("MOT rows", _is_mot, mot_detections.read),
    _TABLE,
    _RESULTS,
    _DATA_SET,
    Reader("CVAT XML", cvat_boxes.recognises, cvat_boxes.read),
]


def _reader_of(path: Path) -> Reader[Boxes] | None:
    return next((reader for reader in BOX_READERS if reader.recognises(path)), None)


def box_files(paths: Iterable[Path]) -> dict[Path, Reader[Boxes]]:
    """Those that hold boxes. A folder stands for its YOLO files, and a data set beside results only names images."""
    found: dict[Path, Reader[Boxes]] = {}
    for path in paths:
        if not (path.suffix == ".txt" and path.parent in found) and (reader := _reader_of(path)):
            found[path.parent if reader is _YOLO else path] = reader
    with_results = {path.parent for path, reader in found.items() if reader is _RESULTS}
    return {path: each for path, each in found.items() if not (each is _DATA_SET and path.parent in with_results)}


def _inside(folder: Path) -> list[Path]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        if len(paths) > _MOST_FILES:
            raise InputError(f"there are more than {_MOST_FILES:,} files here", folder)
    return paths


def files_for(path: Path) -> dict[Path, Reader[Boxes]]:
    """What a user means by a path. Any other folder stands for the files in it, and so does a `data.yaml`."""
    if is_data_yaml(path):
        return box_files(_inside(path.parent))
    if not path.is_dir():
        return {path: reader} if (reader := _reader_of(path)) else {}
    return {path: _YOLO} if any(map(_YOLO.recognises, path.glob("[!.]*.txt"))) else box_files(_inside(path))


def _readings(paths: Sequence[Path]) -> list[tuple[Path, Callable[[Target], Boxes]]]:
    readings: list[tuple[Path, Callable[[Target], Boxes]]] = []
    by_folder = defaultdict[Path, list[Path]](list)
    for given in dict.fromkeys(paths):
        if not (found := files_for(given)):
            if given.suffix.lower() == ".zip":
                raise InputError("unpack the zip, and give the file or the folder in it", given)
            if given.is_dir() or (given.exists() and given.suffix.lower() in (".json", ".xml", ".yaml")):
                raise InputError(f"this is none of: {', '.join(each.title for each in BOX_READERS)}", given)
            # It can ask what the columns are.
            found = {given: _TABLE}
        for path, reader in found.items():
            if reader is _YOLO and not path.is_dir():
                by_folder[path.parent].append(path)
            else:
                readings.append((path, partial(reader.read, path)))
    # A shell's *.txt also gives the files of pictures without boxes, and the list of classes.
    idle = {path for path in paths if path.parent in by_folder and yolo_boxes.is_companion(path)}
    readings = [each for each in readings if each[0] not in idle]
    return readings + [(folder, partial(yolo_boxes.read_files, files)) for folder, files in by_folder.items()]


def _has_beside(path: Path, name: str, paths: Container[Path]) -> bool:
    """As MOTChallenge has `gt/gt.txt` beside `det/det.txt`."""
    return path.with_name(name) in paths or path.parent.parent / Path(name).stem / name in paths


def read_boxes(paths: Sequence[Path], target: Target, *, as_labels: bool = False) -> Boxes:
    """Several files make one set, as when each camera has its own."""
    parts, owners, readings = [], dict[tuple[int, int], Path](), dict(_readings(paths))
    wanted, unwanted = ("gt.txt", "det.txt") if as_labels else ("det.txt", "gt.txt")
    for path, read in readings.items():
        if path.name == unwanted and _has_beside(path, wanted, readings):
            target.notes.append(f"Read {wanted}, and passed over the same camera's {unwanted}.")
            continue
        parts.append(part := read(target))
        pictures = np.column_stack([part.detections.camera, part.detections.frame])
        for camera, frame in np.unique(pictures, axis=0).tolist():
            if (other := owners.setdefault((camera, frame), path)) != path:
                cause = f"{other.name} also has boxes of {target.names[camera]} at frame {frame}"
                raise InputError(f"{cause}; import them separately", path)
    if not owners:
        raise InputError("it holds no boxes", paths[0])
    target.notes[:] = dict.fromkeys(target.notes)
    return Boxes.concatenate(parts)
