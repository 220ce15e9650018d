"""A detection set on disk: parts that appear whole or not at all, so that a killed run keeps what it had done."""

import io
import uuid
from pathlib import Path

import numpy as np

from annotator.data.files import write_whole
from annotator.data.tables import Detections
from calibration.arrays import Ints


def add_part(folder: Path, detections: Detections, searched: Ints) -> None:
    """`searched` has a row of camera and picture number for each picture looked at, those with nobody in them too."""
    _write(folder / f"{uuid.uuid4()}.npz", detections, searched)


def _write(path: Path, detections: Detections, searched: Ints) -> None:
    columns = vars(detections) | {"class_name": detections.class_name.astype(str)}
    np.savez(content := io.BytesIO(), searched=searched, **columns)
    write_whole(path, content.getvalue())


def _read(path: Path) -> tuple[Detections, Ints]:
    with np.load(path) as part:
        return Detections.from_columns(part), part["searched"]


def forget(folder: Path, camera: int, pictures: Ints) -> None:
    """So that the next run searches those pictures again."""
    for path in list(folder.glob("*.npz")):
        detections, searched = _read(path)
        if (stale := (searched[:, 0] == camera) & np.isin(searched[:, 1], pictures)).any():
            kept = (detections.camera != camera) | ~np.isin(detections.frame, pictures)
            _write(path, detections[kept], searched[~stale])


def searched_pictures(folder: Path) -> set[tuple[int, int]]:
    searched: set[tuple[int, int]] = set()
    for path in folder.glob("*.npz"):
        with np.load(path) as part:
            searched.update(map(tuple, part["searched"].tolist()))
    return searched


def load(folder: Path) -> Detections:
    parts, seen = [], set[tuple[int, int]]()
    for path in sorted(folder.glob("*.npz")):
        detections, pictures = _read(path)
        searched = set(map(tuple, pictures.tolist()))
        # Two runs at once may both have searched a picture; its boxes must count once.
        for camera, picture in searched & seen:
            detections = detections[(detections.camera != camera) | (detections.frame != picture)]
        seen |= searched
        parts.append(detections)
    return Detections.concatenate(parts)
