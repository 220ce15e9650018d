"""A stretch of a sequence as the vision code reviews it: labels, evidence and boxes at the same frames."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from cachetools import LRUCache
from django.utils import timezone

from annotator.apps.accounts.class_groups import class_groups
from annotator.apps.appearance import cache
from annotator.apps.appearance.selectors import model_in_use
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Segment
from annotator.apps.runs import decisions
from annotator.apps.runs.models import Run
from annotator.apps.runs.planning import DEFAULT_RATE, at_rate
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Calibration, DetectionSet, Sequence
from annotator.data.class_groups import ClassGroup, people_as_one
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.footage import Footage
from annotator.vision.reid.embedded import Embedded
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.looks import Crops
from calibration.arrays import Ints
from calibration.errors import InputError

# The queue ranks this much at a time, so that an answer costs the same in a recording of any length.
STRETCH_S = 300
# Stretches overlap, or a link across their border would never be questioned.
_OVERLAP_S = 20
# A minute of a crowd has half as many, and takes 20 MB with its doubts.
_MOST_IDLE_BOXES = 50_000


@dataclass(frozen=True)
class ReviewRange:
    first: int
    last: int
    # Where the next begins, if the range goes on.
    next: int | None = None

    @property
    def own_last(self) -> int:
        """Counts stop here, before the next stretch begins, so that the stretches add up."""
        return self.last if self.next is None else self.next - 1


@dataclass(frozen=True, eq=False)
class Basis:
    """What no edit changes."""

    instants: Instants
    evidence: Evidence
    detections: Detections
    crops: Crops = field(default_factory=lambda: Crops(Embedded.empty()))
    memory: dict[Hashable, Any] = field(default_factory=dict)
    _parts: dict[ClassGroup, "Basis"] = field(default_factory=dict)

    def of(self, group: ClassGroup) -> "Basis":
        """With only that group's states and boxes. The crops are of people."""
        if group not in self._parts:
            evidence, taken = self.evidence.of_classes(group.has), self.detections.has_class(group.takes)
            if not (group.is_people or len(evidence.states)):
                # The run may not have looked for this class, so its silence says nothing against a label.
                evidence = evidence.at(evidence.frames[:0])
            part = Basis(self.instants, evidence, self.detections if taken.all() else self.detections[taken])
            self._parts.setdefault(group, replace(part, crops=self.crops) if group.is_people else part)
        return self._parts[group]

    def between(self, first: int, last: int) -> "Basis":
        instants = self.instants.between(first, last)
        return Basis(instants, self.evidence.at(instants.frame), self.detections.between(first, last))


_bases, _lock = LRUCache[tuple[Any, ...], Basis](maxsize=8), threading.Lock()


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


def sources_of(sequence: Sequence, stretch: ReviewRange) -> tuple[tuple[Run, ...], DetectionSet | None]:
    """The runs that have evidence there, newest first, and the set of boxes."""
    runs = sequence.runs.filter(detection_set__isnull=False, first__lte=stretch.last, last__gte=stretch.first)
    newest_first = list(runs.order_by("-pk"))
    # A run's cards show the boxes that it tracked.
    source = newest_first[0].detection_set if newest_first else sequences.detection_sets_of(sequence).first()
    return tuple(run for run in newest_first if Evidence.exists(run.evidence)), source


def evidence_in(
    runs: tuple[Run, ...], calibration: Calibration, instants: Instants, *, with_links: bool = True
) -> tuple[Instants, Evidence]:
    """With the frames that review looks at. Each frame takes the newest run that covers it."""
    untracked, parts = instants, []
    for run in runs:
        if len(untracked):
            part = Evidence.read(run.evidence, untracked.frame, with_links=with_links)
            parts.append(replace(part, states=decisions.carried_tracks(part.states, run.calibration, calibration)))
            untracked = untracked[(untracked.frame < run.first) | (untracked.frame > run.last)]
    evidence = Evidence.concatenate(parts)
    frames = np.union1d(evidence.frames, np.intersect1d(at_rate(instants, DEFAULT_RATE).frame, untracked.frame))
    return instants[np.isin(instants.frame, frames)], evidence


def boxes_in(source: DetectionSet | None, footage: Footage, frames: Ints) -> Detections:
    detections = sequences.boxes_at(source, footage, frames)
    return detections[detections.not_ignored(footage.cameras)]


def basis_of(sequence: Sequence, stretch: ReviewRange) -> Basis:
    calibration, (runs, source) = sequences.current_calibration(sequence), sources_of(sequence, stretch)
    embeddings = cache.embeddings(model, sequence) if (model := model_in_use(sequence)) else None
    versions = source and source.store.version, embeddings and embeddings.version
    key = (sequence.key, (stretch.first, stretch.last), calibration, runs, source, model, versions)
    with _lock:
        if basis := _bases.get(key):
            return basis
    forget_idle(sequence)
    footage = sequences.footage_of(sequence, calibration)
    instants, evidence = evidence_in(runs, calibration, footage.instants.between(stretch.first, stretch.last))
    crops = Crops.of(embeddings.read(stretch.first, stretch.last) if embeddings else Embedded.empty(), instants)
    basis = Basis(instants, evidence, boxes_in(source, footage, instants.frame), crops)
    with _lock:
        return _bases.setdefault(key, basis)


def basis_near(sequence: Sequence, frames: Ints, seconds: float) -> Basis:
    """Of the time around the middle one of those frames, with the boxes of them all. It has no links."""
    footage = sequences.footage_of(sequence)
    middle_s = footage.instants.times_of(frames)[len(frames) // 2]
    near = footage.instants[np.abs(footage.instants.time - middle_s) <= seconds]
    runs, source = sources_of(sequence, ReviewRange(int(near.frame[0]), int(near.frame[-1])))
    instants, evidence = evidence_in(runs, sequences.current_calibration(sequence), near, with_links=False)
    # The others may be hours away, so each is read by itself.
    inside = np.isin(frames, near.frame)
    reads = [np.union1d(instants.frame, frames[inside]), *frames[~inside, None]]
    boxes = Detections.concatenate([boxes_in(source, footage, each) for each in reads])
    return Basis(instants, evidence, boxes[np.argsort(boxes.frame, kind="stable")])


def forget_idle(sequence: Sequence) -> None:
    """Of the stretches in which nobody holds a card, the newest stays, and older ones as far as they are small."""
    held = set(sequence.leases.filter(until__gt=timezone.now()).values_list("first", "last"))
    with _lock:
        idle = [(key, basis) for key, basis in _bases.items() if key[0] == sequence.key and key[1] not in held]
        while len(idle) > 1 and sum(len(basis.detections) for _, basis in idle) > _MOST_IDLE_BOXES:
            del _bases[idle.pop(0)[0]]


def contexts_of(sequence: Sequence, basis: Basis, turned_down: Mapping[ClassGroup, Tracks]) -> list[ReviewContext]:
    """One for each group in `turned_down`, which has the paths of its suggestions that got no yes."""
    footage, instants = sequences.footage_of(sequence), basis.instants
    first, last = instants.frame[[0, -1]].tolist() if len(instants) else (1, 0)
    segments, done = labels.segments_of(sequence, first, last), sequences.done_frames(sequence, first, last)
    everything = people_as_one(
        labels.tracks_at(segments, footage.instants, instants), class_groups(sequence.project)[0]
    )

    def context_of(group: ClassGroup) -> ReviewContext:
        gone = decisions.not_to_be_proposed(sequence, list(group.names), first, last)
        deleted = [decisions.carried_rows(sequence, each, footage.instants, instants) for each in gone]
        lives: dict[Any, list[Any]] = defaultdict(list)
        whole = Segment.objects.filter(identity__in=segments.filter(identity__label__in=group.names).values("identity"))
        for number, *frames in whole.order_by("first").values_list("identity__number", "first", "last"):
            lives[number].append(frames)
        own, part, clock = np.isin(everything.id, list(lives)), basis.of(group), footage.instants
        return ReviewContext(
            footage.cameras,
            instants,
            everything[own].in_id_order(),
            part.evidence,
            part.detections,
            sequence.region,
            done,
            Tracks.concatenate([*deleted, turned_down[group]]),
            {number: clock.times_of(joined(clock, np.array(spans))) for number, spans in lives.items()},
            part.memory,
            part.crops,
            group,
            everything[~own],
        )

    return list(map(context_of, turned_down))


def joined(instants: Instants, segments: Ints) -> Ints:
    """The first and last frames (n, 2) of a person's segments in order, taking those on neighbouring frames as one."""
    rows = np.searchsorted(instants.frame, segments)
    gaps = rows[1:, 0] - rows[:-1, 1] > 1
    return np.column_stack([segments[np.r_[True, gaps], 0], segments[np.r_[gaps, True], 1]])
