"""A stretch of a sequence as the vision code reviews it: labels, evidence and boxes at the same instants."""

import threading
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from django.db.models import QuerySet

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Segment
from annotator.apps.runs import decisions
from annotator.apps.runs.planning import DEFAULT_RATE, at_rate
from annotator.apps.sequences import detection_files
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.evidence import Evidence
from calibration.errors import InputError

# The queue ranks this much at a time, so that an answer costs the same in a recording of any length.
STRETCH_S = 300
# Stretches overlap, or a link across their border would never be questioned.
_OVERLAP_S = 20


@dataclass(frozen=True)
class ReviewRange:
    first: int
    last: int
    # Where the next begins, if the range goes on.
    next: int | None = None


@dataclass(frozen=True, eq=False)
class Basis:
    """What no edit changes."""

    instants: Instants
    evidence: Evidence
    detections: Detections
    memory: dict[Hashable, Any] = field(default_factory=dict)

    def between(self, first: int, last: int) -> "Basis":
        instants = self.instants.between(first, last)
        boxes = self.detections[slice(*np.searchsorted(self.detections.frame, [first, last + 1]))]
        return Basis(instants, self.evidence.at(instants.frame), boxes)


def stretch_of(sequence: Sequence, first: int | None = None, last: int | None = None) -> ReviewRange:
    """The start of a range."""
    wanted = sequences.instants_of(sequence).between(first or 0, 2**62 if last is None else last)
    if not len(wanted):
        raise InputError("the sequence has no frame in that range")
    elapsed = wanted.time - wanted.time[0]
    if elapsed[-1] <= STRETCH_S + _OVERLAP_S:
        return ReviewRange(int(wanted.frame[0]), int(wanted.frame[-1]))
    following, end = np.searchsorted(elapsed, [STRETCH_S, STRETCH_S + _OVERLAP_S])
    return ReviewRange(int(wanted.frame[0]), int(wanted.frame[end]), int(wanted.frame[following]))


def basis_of(sequence: Sequence, stretch: ReviewRange) -> Basis:
    runs = sequence.runs.filter(detection_set__isnull=False, first__lte=stretch.last, last__gte=stretch.first)
    newest_first = list(runs.order_by("-pk"))
    source = (
        newest_first[0].detection_set if newest_first else sequence.detection_sets.order_by("imported", "pk").last()
    )
    boxes = (source.folder, len(list(source.folder.glob("*.npz")))) if source else None
    files = tuple((run.evidence, run.calibration_id) for run in newest_first if run.evidence.exists())
    return _basis(sequence, sequences.current_calibration(sequence), stretch.first, stretch.last, files, boxes)


evidence_in = lru_cache(maxsize=2)(Evidence.load)


@cached(LRUCache(maxsize=8), key=lambda sequence, *rest: (sequence.key, *rest), lock=threading.Lock())
def _basis(
    sequence: Sequence,
    calibration: Calibration,
    first: int,
    last: int,
    runs: tuple[tuple[Path, int], ...],
    boxes: tuple[Path, int] | None,
) -> Basis:
    """Each frame takes the newest run that covers it. The count in `boxes` only keeps the cache true.

    Each of `runs` is a file of evidence, and the id of the calibration that it was made under.
    """
    footage, parts = sequences.footage_of(sequence, calibration), []
    everything = untracked = footage.instants.between(first, last)
    for path, made_under in runs:
        if len(untracked):
            evidence = evidence_in(path)
            part = evidence.at(untracked.frame)
            states = decisions.carried_tracks(part.states, sequence.calibrations.get(pk=made_under), calibration)
            parts.append(replace(part, states=states))
            untracked = untracked[(untracked.frame < evidence.frames[0]) | (untracked.frame > evidence.frames[-1])]
    evidence = Evidence.concatenate(parts)
    frames = np.union1d(evidence.frames, np.intersect1d(at_rate(everything, DEFAULT_RATE).frame, untracked.frame))
    detections = footage.at_instants(detection_files.load(boxes[0]), frames) if boxes else Detections.empty()
    return Basis(
        everything[np.isin(everything.frame, frames)], evidence, detections[detections.not_ignored(footage.cameras)]
    )


def people_segments(sequence: Sequence, first: int, last: int) -> QuerySet[Segment]:
    """The models know nothing of the other classes."""
    return labels.segments_of(sequence, first, last).filter(identity__label__in=person_classes(sequence.project))


def context_of(sequence: Sequence, basis: Basis, turned_down: Tracks) -> ReviewContext:
    """`turned_down` are the paths of suggestions that got no yes."""
    footage, instants = sequences.footage_of(sequence), basis.instants
    first, last = instants.frame[[0, -1]].tolist() if len(instants) else (1, 0)
    segments = people_segments(sequence, first, last)
    rows = labels.tracks_at(segments, footage.instants, instants)
    gone = decisions.not_to_be_proposed(sequence, person_classes(sequence.project), first, last)
    deleted = [decisions.carried_rows(sequence, each, footage.instants, instants) for each in gone]
    lives = defaultdict(list)
    whole = Segment.objects.filter(identity__in=segments.values("identity")).order_by("first")
    for number, *frames in whole.values_list("identity__number", "first", "last"):
        lives[number].append(frames)
    return ReviewContext(
        footage.cameras,
        instants,
        rows[np.lexsort((rows.frame, rows.id))],
        basis.evidence,
        basis.detections,
        sequence.region,
        sequences.done_frames(sequence),
        Tracks.concatenate([*deleted, turned_down]),
        {number: _joined(footage.instants, np.array(frames)) for number, frames in lives.items() if number is not None},
        basis.memory,
    )


def _joined(instants: Instants, segments: np.ndarray) -> np.ndarray:
    """The start and end times of a person's segments, taking those on neighbouring instants as one."""
    rows = np.searchsorted(instants.frame, segments)
    gaps = rows[1:, 0] - rows[:-1, 1] > 1
    return np.asarray(instants.time[np.c_[rows[np.r_[True, gaps], 0], rows[np.r_[gaps, True], 1]]])
