"""Snapping a cuboid to the boxes that a sequence already has."""

import numpy as np

from annotator.apps.accounts.labelling import current_name, object_classes, person_classes
from annotator.apps.labels.models import CUBOID_FIELDS
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import boxes_at, detection_sets_of, footage_of
from annotator.data.classes import PERSON, PRESETS, is_taken
from calibration.errors import InputError
from calibration.snapping import SIZE_KEPT, snap


def snap_to_detections(
    sequence: Sequence, frame: int, cuboid: dict[str, float], label: str | None = None, resize: bool = True
) -> tuple[dict[str, float], int]:
    """Uses the newest imported set that has boxes in this frame, or else the detector's."""
    classes, name = object_classes(sequence.project), current_name(sequence.project, label or PERSON)
    if is_person := label is None or label in person_classes(sequence.project):
        own = [each for each in classes if each.person] or [PRESETS[PERSON]]
    elif not (own := [each for each in classes if each.name == name]):
        raise InputError(f"the project has no class {name}, so no detected box is known to show one")
    footage = footage_of(sequence)
    if frame not in footage.instants:
        raise InputError(f"this sequence has no frame {frame}")
    for source in detection_sets_of(sequence):
        boxes = boxes_at(source, footage, np.array([frame]))
        boxes = boxes[
            (boxes.score >= (source.confident_score or 0)) & boxes.has_class(lambda each: is_taken(each, own))
        ]
        views = [boxes.box[boxes.camera == camera] for camera in range(len(footage.cameras))]
        views = [seen[~camera.ignores(seen)] for camera, seen in zip(footage.cameras, views, strict=True)]
        if any(map(len, views)):
            start = cuboids_from_rows(np.array([[cuboid[name] for name in CUBOID_FIELDS]]))
            spread = None if is_person else own[0].spread if resize else SIZE_KEPT
            fitted, agreeing = snap(start, footage.cameras, views, size_spread=spread)
            if not agreeing:
                outside = sequence.region and not source.imported and not sequence.region.contains(start.position)[0]
                why = ". It is outside the region, where the detector looks only if it searches whole pictures"
                raise InputError("no detected box is near this cuboid" + (why if outside else ""))
            values = np.r_[fitted.position[0], fitted.size[0], fitted.yaw].tolist()
            return cuboid | dict(zip(CUBOID_FIELDS, values, strict=True)), agreeing
    whose = "" if is_person else f" of the class {name}"
    raise InputError(f"this frame has no detected boxes{whose}; proposing finds them, at the rate that it is given")
