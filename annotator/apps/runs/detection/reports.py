"""Which detector searched what, and why, in words."""

import numpy as np

from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import DetectionSet
from annotator.apps.sequences.selectors import searched_at
from annotator.data.detection_store import GENERAL_DETECTOR
from annotator.data.tables import Instants
from annotator.formats.footage import Footage
from annotator.formats.scene import NO_PICTURE
from annotator.wording import count_of

_MOST_RANGES = 5


def verdict_on(model: TrainedModel) -> str:
    about = model.description
    check = f"agreed with the general detector on {about['confirmed']} of {about['clear']} boxes"
    outcome = "so runs with these cameras use it" if about["passed"] else "which is too few, so runs do not use it"
    return f"Site detector {model.number} {check} in pictures that it did not learn from, {outcome}."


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
    return " ".join([*totals, why, *notes]).strip()
