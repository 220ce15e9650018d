"""Identity errors within a camera and from one to another: MCTA and Inference Error (CAN, eq. 9 and 10)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.vision.metrics.clear import matches
from annotator.vision.metrics.comparison import FrameComparison

WITHIN, ACROSS = 0, 1


@dataclass(frozen=True)
class Handover:
    mcta: float
    inference_error_within: float
    inference_error_across: float


def handover(views: Sequence[Sequence[FrameComparison]]) -> Handover:
    """`views` has the same frames for each camera.

    A matched box is within a camera if that camera had the person when they were last matched; any other, a first
    observation too, is across cameras. It is wrong if the person last had another id, or the id another person.
    """
    results = [list(matches(frames)) for frames in views]
    found = np.array([[len(frame.found) for frame in frames] for frames in views]).sum(axis=0)
    matched, wrong = np.zeros((2, len(found))), np.zeros((2, len(found)))
    # Keyed by camera, with None for "in any camera".
    track_of: dict[tuple[int | None, int], int] = {}
    person_of: dict[tuple[int | None, int], int] = {}
    last_cameras: dict[int, set[int]] = {}
    for index in range(len(found)):
        boxes = [
            (WITHIN if camera in last_cameras.get(person, ()) else ACROSS, camera, person, track)
            for camera, result in enumerate(results)
            for person, track in result[index].items()
        ]
        last_cameras |= {person: set() for _, _, person, _ in boxes}
        for kind, camera, person, track in sorted(boxes):
            scope = camera if kind == WITHIN else None
            matched[kind, index] += 1
            expected = track_of.get((scope, person), track), person_of.get((scope, track), person)
            wrong[kind, index] += expected != (track, person)
            for scope in (camera, None):
                track_of[scope, person], person_of[scope, track] = track, person
            last_cameras[person].add(camera)
    f1 = 2 * matched.sum() / max(1, found.sum() + sum(len(frame.truth) for frames in views for frame in frames))
    right = 1 - wrong.sum(axis=1) / np.maximum(1, matched.sum(axis=1))
    within, across = (wrong / np.maximum(1, found)).mean(axis=1).tolist()
    return Handover(float(f1 * right.prod()), within, across)
