"""Which detector searched what, and why, in words."""

from collections.abc import Collection

import numpy as np

from annotator.apps.registry.models import TrainedModel
from annotator.apps.runs.detection.labels import classes_without_label
from annotator.apps.sequences.models import DetectionSet
from annotator.apps.sequences.selectors import searched_at
from annotator.data.detection_store import GENERAL_DETECTOR
from annotator.data.tables import Instants
from annotator.formats.footage import Footage
from annotator.formats.scene import NO_PICTURE
from annotator.wording import count_of

_MOST_RANGES = 5


def verdict_on(model: TrainedModel, lacking: Collection[str] | None = None) -> str:
    """`lacking` has the labels that the project needs and the model does not find. By default, those it was taught."""
    about = model.description
    if lacking is None:
        lacking = {*about.get("taught_labels", [])} - {*about.get("labels", [])}
    check = f"agreed with the general detector on {about['confirmed']} of {about['clear']} boxes"
    outcome = "so runs with these cameras use it" if about["passed"] else "which is too few, so runs do not use it"
    rest = f" It has not learned {', '.join(sorted(lacking))}, for which the general detector searches."
    verdict = f"Site detector {model.number} {check} in pictures that it did not learn from, {outcome}."
    return verdict + (rest if lacking and about["passed"] else "")


def unfound_classes(boxes: DetectionSet) -> str:
    """Empty if the set is imported, or if its detector has a label for each of the project's classes."""
    if boxes.imported or not (names := classes_without_label(boxes.sequence, boxes.name)):
        return ""
    return (
        f"The detector has no label for {' or '.join(names)}, so it found none. Give the class one of the detector's"
        " labels in the project's settings, import its boxes, or label it by hand."
    )


def detectors_used(boxes: DetectionSet, footage: Footage, instants: Instants, why: str) -> str:
    searched, used, notes = searched_at(boxes, footage, instants.frame), [], []
    for index, camera in enumerate(footage.cameras):
        pictures = footage.pictures_at(index, instants.frame)
        rows = searched.rows_of(index, pictures)
        used.append(searched.detector[np.unique(rows[rows >= 0])])
        if footage.recordings[index] and (pictures != NO_PICTURE).any() and not len(used[-1]):
            notes.append(f"{camera.name} sees none of the region, so it was not searched.")
        if ranges := instants.ranges_where(np.append(searched.detector, 0)[rows] < GENERAL_DETECTOR):
            listed = ", ".join(f"{first}-{last}" for first, last in ranges[:_MOST_RANGES])
            more = f" and {len(ranges) - _MOST_RANGES} more ranges" if ranges[_MOST_RANGES:] else ""
            notes.append(
                f"The general detector took over {camera.name} in frames {listed}{more}, as the two disagreed."
            )
    numbers, counts = np.unique(np.concatenate(used).clip(GENERAL_DETECTOR), return_counts=True)
    totals = (
        f"{f'Site detector {number}' if number else 'The general detector'} searched {count_of(count, 'picture')}."
        for number, count in zip(numbers.tolist(), counts.tolist(), strict=True)
    )
    return " ".join(filter(None, [*totals, why, *notes, unfound_classes(boxes)]))
