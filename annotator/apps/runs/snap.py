"""Snapping a cuboid to the boxes that a sequence already has."""

import threading
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels.models import CUBOID_FIELDS
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.sequences import detection_files
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of, imported_sets
from annotator.data.tables import Detections
from calibration.errors import InputError
from calibration.snapping import snap


@cached(LRUCache(maxsize=4), key=lambda folder: (folder, len(list(folder.glob("*.npz")))), lock=threading.Lock())
def _boxes_by_picture(folder: Path) -> Detections:
    boxes = detection_files.load(folder)
    # Detectors' scores have no common scale, so the doubtful ones are told by this set's own.
    boxes = boxes[boxes.score >= min(np.median(boxes.score), boxes.score.max() / 2)] if len(boxes) else boxes
    return boxes[np.argsort(boxes.frame, kind="stable")]


def require_a_person(sequence: Sequence, label: str) -> None:
    if label not in person_classes(sequence.project):
        raise InputError(
            f"the detected boxes are of people, and this project does not count the class {label} as people"
        )


def snap_to_detections(
    sequence: Sequence, frame: int, cuboid: dict[str, float], label: str | None = None
) -> tuple[dict[str, float], int]:
    """Uses the newest imported set that has boxes in this frame, or else the detector's."""
    if label is not None:
        require_a_person(sequence, label)
    footage = footage_of(sequence)
    if frame not in footage.instants:
        raise InputError(f"this sequence has no frame {frame}")
    pictures = [footage.pictures_at(camera, np.array([frame]))[0] for camera in range(len(footage.cameras))]
    for source in (*imported_sets(sequence), *sequence.detection_sets.filter(imported=False)):
        boxes = _boxes_by_picture(source.folder)
        shown = [boxes[slice(*np.searchsorted(boxes.frame, [number, number + 1]))] for number in pictures]
        views = [each.box[each.camera == camera] for camera, each in enumerate(shown)]
        views = [own[~camera.ignores(own)] for camera, own in zip(footage.cameras, views, strict=True)]
        if any(map(len, views)):
            start = cuboids_from_rows(np.array([[cuboid[name] for name in CUBOID_FIELDS]]))
            fitted, agreeing = snap(start, footage.cameras, views)
            if not agreeing:
                raise InputError("no detected box is near this cuboid")
            x, y, z = fitted.position[0].tolist()
            return cuboid | {"x": x, "y": y, "z": z, "height": float(fitted.size[0, 2])}, agreeing
    raise InputError("this frame has no detected boxes; proposing finds them, at the rate that it is given")
