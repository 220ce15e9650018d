"""A sequence's tracks as samples, to train on, to score on or to embed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from annotator.apps.accounts.labelling import people_among
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END, Segment, State
from annotator.apps.labels.withheld import Withheld
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import boxes_at, detection_sets_of, footage_of
from annotator.data.columns import rank_within, rows_by
from annotator.data.tables import Instants, Tracks
from annotator.vision.reid.model_card import Source
from annotator.vision.reid.samples import Samples, of_labels
from calibration.arrays import Ints

# Crops nearer in time than this say the same.
_SHORTEST_STEP_S = 0.2
_FRAMES_AT_ONCE = 500


@dataclass(frozen=True)
class TrainingSet:
    # The people of the samples, at every frame at which any of them was sampled.
    tracks: Tracks
    samples: Samples


def segments_from(sequence: Sequence, source: Source, first: int = 0, last: int = END) -> QuerySet[Segment]:
    """The tracker's tracks are all that a run proposed, whether or not somebody has accepted them since."""
    segments = labels.people_segments(sequence, first, last)
    return segments.filter(state=State.VERIFIED) if source == "verified" else segments.exclude(state=State.VERIFIED)


def segments_to_learn(
    sequence: Sequence, source: Source, first: int, last: int, withheld: Withheld
) -> QuerySet[Segment]:
    """Those with a frame in the range that is not withheld."""
    reaching = Q(pk__in=[])
    for start, end in withheld.outside(sequence, first, last):
        reaching |= Q(first__lte=end, last__gte=start)
    return segments_from(sequence, source, first, last).filter(reaching)


def training_set_of(
    sequence: Sequence, segments: QuerySet[Segment], frames_each: int, among: Instants | None = None
) -> TrainingSet:
    """Samples up to `frames_each` frames of each segment, from every camera that has pictures."""
    footage = footage_of(sequence)
    in_range = footage.instants if among is None else among
    detections = people_among(boxes_at(detection_sets_of(sequence).first(), footage, in_range.frame), sequence.project)

    def read() -> tuple[set[tuple[int, int]], Tracks, Tracks]:
        spans = segments.values_list("identity__number", "first", "last")
        wanted = _spread_over(list(spans), _grid(in_range, detections.frame), frames_each)
        at = in_range[np.isin(in_range.frame, [frame for _, frame in wanted])]
        # Those who are not wanted still stand in the way, and have their own boxes.
        everyone = labels.segments_of(sequence, at.frame.min(initial=END), at.frame.max(initial=0))
        return (
            wanted,
            labels.tracks_at(segments, footage.instants, at),
            labels.tracks_at(everyone, footage.instants, at),
        )

    _, (wanted, tracks, everyone) = labels.at_one_revision(sequence, read)
    filmed, parts = np.array([recording is not None for recording in footage.recordings]), [Samples.empty()]
    for rows in rows_by(np.unique(everyone.frame, return_inverse=True)[1] // _FRAMES_AT_ONCE):
        samples = of_labels(footage.cameras, everyone[rows], detections)
        own = [step in wanted for step in zip(samples.person.tolist(), samples.frame.tolist(), strict=True)]
        parts.append(samples[np.array(own, bool) & filmed[samples.camera]])
    return TrainingSet(tracks, Samples.concatenate(parts))


def by_segment(training_set: TrainingSet, segments: QuerySet[Segment]) -> TrainingSet:
    """With an id for each segment: that the tracker has joined two across a gap is a guess, not a label."""
    starts = np.array(segments.order_by("identity__number", "first").values_list("identity__number", "first"), np.int64)
    people, stride = np.unique(starts[:, 0]), END + 1

    def piece(person: Ints, frame: Ints) -> Ints:
        keys = np.searchsorted(people, starts[:, 0]) * stride + starts[:, 1]
        return np.searchsorted(keys, np.searchsorted(people, person) * stride + frame, side="right")

    tracks, samples = training_set.tracks, training_set.samples
    return TrainingSet(
        replace(tracks, id=piece(tracks.id, tracks.frame)),
        replace(samples, person=piece(samples.person, samples.frame)),
    )


def _grid(instants: Instants, boxed_frames: Ints) -> Ints:
    """A few frames a second. One without boxes will do only where the detector has not been at all."""
    tick, second = ((instants.time // step_s).astype(np.int64) for step_s in (_SHORTEST_STEP_S, 1))
    boxed = np.isin(instants.frame, boxed_frames)
    best = rank_within(np.unique(tick, return_inverse=True)[1], np.where(boxed, 0.0, 1.0)) == 0
    return instants[best & (boxed | ~np.isin(second, second[boxed]))].frame


def _spread_over(spans: list[tuple[Any, int, int]], grid: Ints, each: int) -> set[tuple[int, int]]:
    """Numbers and frames. Steps are powers of two, so that people share frames: each costs a picture a camera."""
    chosen = set[tuple[int, int]]()
    for number, first, last in spans:
        start, stop = np.searchsorted(grid, [first, last + 1])
        step = 2 ** int(np.ceil(np.log2(max((stop - start) / each, 1))))
        chosen.update((number, frame) for frame in grid[-(-start // step) * step : stop : step].tolist() or [first])
    return chosen
