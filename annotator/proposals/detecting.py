"""Running the detector over a plan's pictures, keeping each box for every later run."""

import time

import numpy as np
from django.conf import settings

from annotator.proposals.planning import Plan
from annotator.scenes import detection_files
from annotator.scenes.models import DetectionSet, Sequence
from annotator.tables import Detections
from annotator.vision.detection import load_detector
from annotator.vision.progress import Progress

CHECKPOINT_EVERY_S = 20


def detector_set(sequence: Sequence) -> DetectionSet:
    return sequence.detection_sets.get_or_create(imported=False, name=settings.DETECTOR)[0]


def detect(cache: DetectionSet, plan: Plan, progress: Progress) -> None:
    progress(f"Loading {settings.DETECTOR}", 0)
    detector = load_detector(settings.DETECTOR)
    unsaved: dict[tuple[int, int], Detections] = {}

    def checkpoint() -> None:
        if unsaved:
            detection_files.add_part(cache.folder, Detections.concatenate([*unsaved.values()]), np.array([*unsaved]))
            unsaved.clear()

    saved_at = time.monotonic()
    try:
        for count, (camera, frame) in enumerate(plan.to_detect):
            progress(f"Finding people in picture {count + 1:,} of {len(plan.to_detect):,}", count / len(plan.to_detect))
            picture, number = plan.footage.read(camera, frame), plan.footage.pictures_at(camera, np.array([frame]))[0]
            assert picture is not None
            boxes, scores = detector.detect(picture)
            unsaved[camera, number] = Detections(
                np.full(len(boxes), number), np.full(len(boxes), camera), boxes, scores
            )
            if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                checkpoint()
                saved_at = time.monotonic()
    finally:
        checkpoint()
