"""Snapping a cuboid to the boxes that a sequence already has."""

import numpy as np

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels.models import CUBOID_FIELDS
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import boxes_at, detection_sets_of, footage_of
from calibration.errors import InputError
from calibration.snapping import snap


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
    for source in detection_sets_of(sequence):
        boxes = boxes_at(source, footage, np.array([frame]))
        boxes = boxes[boxes.score >= (source.confident_score or 0)]
        views = [boxes.box[boxes.camera == camera] for camera in range(len(footage.cameras))]
        views = [own[~camera.ignores(own)] for camera, own in zip(footage.cameras, views, strict=True)]
        if any(map(len, views)):
            start = cuboids_from_rows(np.array([[cuboid[name] for name in CUBOID_FIELDS]]))
            fitted, agreeing = snap(start, footage.cameras, views)
            if not agreeing:
                outside = sequence.region and not source.imported and not sequence.region.contains(start.position)[0]
                why = ". It is outside the region, where the detector looks only if it searches whole pictures"
                raise InputError("no detected box is near this cuboid" + (why if outside else ""))
            x, y, z = fitted.position[0].tolist()
            return cuboid | {"x": x, "y": y, "z": z, "height": float(fitted.size[0, 2])}, agreeing
    raise InputError("this frame has no detected boxes; proposing finds them, at the rate that it is given")
