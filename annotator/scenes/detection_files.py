"""A detection set on disk: parts that appear whole or not at all, so that a killed run keeps what it had done."""

import io
import uuid
from pathlib import Path

import numpy as np

from annotator.home import write_whole
from annotator.tables import Detections
from calibration.arrays import Ints


def add_part(folder: Path, detections: Detections, searched: Ints) -> None:
    """`searched` has a row of camera and picture number for each picture looked at, those with nobody in them too."""
    np.savez(content := io.BytesIO(), searched=searched, **vars(detections))
    write_whole(folder / f"{uuid.uuid4()}.npz", content.getvalue())


def searched_pictures(folder: Path) -> set[tuple[int, int]]:
    searched: set[tuple[int, int]] = set()
    for path in folder.glob("*.npz"):
        with np.load(path) as part:
            searched.update(map(tuple, part["searched"].tolist()))
    return searched


def load(folder: Path) -> Detections:
    parts, seen = [], set[tuple[int, int]]()
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as part:
            detections = Detections(part["frame"], part["camera"], part["box"], part["score"])
            searched = set(map(tuple, part["searched"].tolist()))
        # Two runs at once may both have searched a picture; its boxes must count once.
        for camera, picture in searched & seen:
            detections = detections[(detections.camera != camera) | (detections.frame != picture)]
        seen |= searched
        parts.append(detections)
    return Detections.concatenate(parts)
