"""The tracker's training set, from a project's labels."""

from collections.abc import Sequence as Many
from dataclasses import dataclass

import numpy as np

from annotator.apps.accounts.labelling import people_among
from annotator.apps.accounts.models import Project
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import State
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.models import LearnedRange
from annotator.apps.sequences import selectors as sequence_selectors
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.data.tables import Detections, Instants, Tracks
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError

# Labels made once a second also stand for the frames between.
_LONGEST_STEP_S = 1.1
_LEAST_FRAMES = 10


@dataclass(frozen=True)
class TrainingSequence:
    sequence: Sequence
    revision: int
    cameras: Many[Camera]
    instants: Instants
    detections: Detections
    tracks: Tracks
    # The first and last frame of each stretch, between the withheld ones.
    ranges: list[tuple[int, int]]

    @property
    def summary(self) -> dict[str, object]:
        return {"sequence": self.sequence.name, "revision": self.revision, "instants": len(self.instants)}

    @property
    def learned(self) -> list[LearnedRange]:
        name, key = self.sequence.name, str(self.sequence.key)
        return [
            LearnedRange(sequence=name, key=key, first=first, last=last, from_labels=True)
            for first, last in self.ranges
        ]


def training_sequences(project: Project) -> tuple[list[TrainingSequence], str]:
    """With a note on the frames that were left out."""
    withheld, sequences = withheld_in(project), project.sequences.filter(calibrated=True).order_by("pk")
    sources, note = (
        [source for each in sequences if (source := _on_done_frames(each, withheld))],
        withheld.note(sequences),
    )
    if not sources:
        raise InputError(
            f"fine-tuning needs a sequence with at least {_LEAST_FRAMES} frames that are marked done,"
            f" have detected boxes and hold no unreviewed proposal.{note}"
        )
    return sources, note


def _on_done_frames(sequence: Sequence, withheld: Withheld) -> TrainingSequence | None:
    source = sequence_selectors.detection_sets_of(sequence).first()
    return training_sequence(sequence, withheld, source, sequence_selectors.done_frames(sequence))


def training_sequence(
    sequence: Sequence, withheld: Withheld, source: DetectionSet | None, done: Ints
) -> TrainingSequence | None:
    """Only done frames will do: elsewhere a box on somebody not yet labelled would be learned as false."""
    footage = sequence_selectors.footage_of(sequence)
    if source is None or not len(done):
        return None
    everything, done_times = footage.instants, footage.instants.times_of(done)
    step = np.diff(done_times, prepend=-np.inf, append=np.inf)[np.searchsorted(done_times, everything.time)]
    covered = everything.frame[np.isin(everything.frame, done) | (step <= _LONGEST_STEP_S)]
    covered = covered[~withheld.covers(sequence, covered)]
    detections = people_among(sequence_selectors.boxes_at(source, footage, covered), sequence.project)
    boxed, segments = everything[np.isin(everything.frame, detections.frame)], labels.segments_of(sequence)
    people = labels.people_segments(sequence)
    revision, (tracks, proposed) = labels.at_one_revision(
        sequence,
        lambda: (
            labels.tracks_at(people.filter(state__gt=State.PROPOSED), everything, boxed),
            labels.tracks_at(segments.filter(state=State.PROPOSED), everything, boxed),
        ),
    )
    instants = boxed[~np.isin(boxed.frame, proposed.frame)]
    if len(instants) < _LEAST_FRAMES or not len(tracks):
        return None
    stretches = (instants.between(*each).frame for each in withheld.outside(sequence))
    ranges = [(int(frames[0]), int(frames[-1])) for frames in stretches if len(frames)]
    return TrainingSequence(sequence, revision, footage.cameras, instants, detections, tracks, ranges)
