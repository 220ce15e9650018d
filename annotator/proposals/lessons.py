"""What a project's labels can teach the tracker."""

from collections.abc import Sequence as Many
from dataclasses import dataclass

import numpy as np

from annotator.accounts.models import Project
from annotator.labels import selectors as labels
from annotator.labels.models import State
from annotator.scenes import detection_files
from annotator.scenes import selectors as scenes
from annotator.scenes.models import Sequence
from annotator.tables import Detections, Instants, Tracks
from calibration.camera import Camera
from calibration.errors import InputError

# Labels made once a second also stand for the instants between.
_LONGEST_STEP_S = 1.1
_LEAST_INSTANTS = 10


@dataclass(frozen=True)
class Lesson:
    sequence: Sequence
    revision: int
    cameras: Many[Camera]
    instants: Instants
    detections: Detections
    tracks: Tracks

    @property
    def record(self) -> dict[str, object]:
        return {"sequence": self.sequence.name, "revision": self.revision, "instants": len(self.instants)}


def lessons_of(project: Project) -> list[Lesson]:
    lessons = [
        lesson for sequence in project.sequences.filter(calibrated=True).order_by("pk") if (lesson := _lesson(sequence))
    ]
    if not lessons:
        raise InputError(
            f"fine-tuning needs a sequence with at least {_LEAST_INSTANTS} frames that are marked done,"
            " have detected boxes and hold no unreviewed proposal"
        )
    return lessons


def _lesson(sequence: Sequence) -> Lesson | None:
    """Only done frames will do: elsewhere a box on somebody not yet labelled would be taught as false."""
    footage, done = scenes.footage_of(sequence), scenes.done_frames(sequence)
    source = scenes.imported_sets(sequence).first() or sequence.detection_sets.last()
    if source is None or not len(done):
        return None
    everything, done_times = footage.instants, footage.instants.times_of(done)
    step = np.diff(done_times, prepend=-np.inf, append=np.inf)[np.searchsorted(done_times, everything.time)]
    covered = everything.frame[np.isin(everything.frame, done) | (step <= _LONGEST_STEP_S)]
    detections = footage.at_instants(detection_files.load(source.folder), covered)
    boxed, segments = everything[np.isin(everything.frame, detections.frame)], labels.segments_of(sequence)
    revision, (tracks, proposed) = labels.at_one_revision(
        sequence,
        lambda: (
            labels.tracks_at(segments.filter(state__gt=State.PROPOSED), everything, boxed),
            labels.tracks_at(segments.filter(state=State.PROPOSED), everything, boxed),
        ),
    )
    instants = boxed[~np.isin(boxed.frame, proposed.frame)]
    if len(instants) < _LEAST_INSTANTS or not len(tracks):
        return None
    return Lesson(sequence, revision, footage.cameras, instants, detections, tracks)
