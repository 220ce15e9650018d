"""Running the detector over a plan's pictures, keeping each box for every later run."""

import time
from functools import lru_cache
from typing import Any

import numpy as np
from django.conf import settings

from annotator.apps.jobs.runner import Attempt
from annotator.apps.runs.planning import RunPlan
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.apps.sequences.selectors import playback_of
from annotator.apps.sequences.services import add_detections
from annotator.data.detection_store import NOT_SEARCHED
from annotator.data.tables import Detections
from annotator.formats.footage import Playback
from annotator.vision.detection import load_detector

CHECKPOINT_EVERY_S = 20
# Loading takes as long as several pictures, and a worker does one subtask after another.
loaded_detector = lru_cache(maxsize=1)(load_detector)


def detector_set(sequence: Sequence) -> DetectionSet:
    return sequence.detection_sets.get_or_create(imported=False, name=settings.DETECTOR)[0]


def subtasks_of(cache: DetectionSet, plan: RunPlan, size: int) -> list[dict[str, Any]]:
    """Each is up to `size` consecutive pictures of one camera. Earlier stretches of time come first."""
    camera_of, frames = plan.to_detect.T
    subtasks = []
    for camera in np.unique(camera_of).tolist():
        own = frames[camera_of == camera]
        for start in range(0, len(own), size):
            pictures = plan.footage.pictures_at(camera, own[start : start + size]).tolist()
            subtasks.append((own[start], {"set": cache.pk, "camera": camera, "pictures": pictures}))
    return [arguments for _, arguments in sorted(subtasks, key=lambda subtask: subtask[0])]


def has_new_files(sequence: Sequence, playback: Playback[Any]) -> bool:
    """Whether a curator has replaced a recording since that playback was read."""
    pairs = zip(playback.recordings, playback_of(sequence).recordings, strict=True)
    return any(then and now and then.file_names != now.file_names for then, now in pairs)


def detect(attempt: Attempt) -> None:
    """One subtask. The set's name says which detector, so that all workers use the same."""
    sequence, arguments = attempt.job.sequence, attempt.job.arguments
    cache, camera = sequence.detection_sets.get(pk=arguments["set"]), arguments["camera"]
    numbers = arguments["pictures"]
    if attempt.job.attempts > 1:
        counts = cache.store.searched(min(numbers), max(numbers)).counts_of(camera, np.array(numbers))
        numbers = np.array(numbers)[counts == NOT_SEARCHED].tolist()
    detector, playback = loaded_detector(cache.name), playback_of(sequence)
    reel = playback.reels[camera]
    assert reel
    unsaved: dict[tuple[int, int], Detections] = {}

    def checkpoint() -> None:
        if unsaved:
            add_detections(cache, Detections.concatenate([*unsaved.values()]), np.array([*unsaved]))
            # Asked after writing: a replacement that comes later forgets these boxes itself.
            if has_new_files(sequence, playback):
                cache.store.forget(camera, np.array([*unsaved])[:, 1])
            unsaved.clear()
            attempt.gained_ground()

    saved_at = time.monotonic()
    try:
        for count, number in enumerate(numbers):
            attempt.report("Finding people", count / len(numbers))
            boxes, scores = detector.detect(reel.read(int(np.searchsorted(reel.recording.numbers, number))))
            unsaved[camera, number] = Detections(
                np.full(len(boxes), number), np.full(len(boxes), camera), boxes, scores
            )
            if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                checkpoint()
                saved_at = time.monotonic()
    finally:
        checkpoint()
