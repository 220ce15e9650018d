"""A sequence's tracks as samples, to train on, to score on or to embed."""

from dataclasses import dataclass, replace

import numpy as np
from django.db.models import QuerySet

from annotator.labels import selectors as labels
from annotator.labels.models import END, Segment, State
from annotator.scenes import detection_files
from annotator.scenes.models import Sequence
from annotator.scenes.selectors import footage_of, imported_sets
from annotator.tables import Detections, Instants, Tracks
from annotator.vision.reid.card import Source
from annotator.vision.reid.samples import Samples, of_labels
from annotator.vision.tracking.columns import find, rank_within
from calibration.arrays import Ints

# Crops nearer in time than this say the same.
_SHORTEST_STEP_S = 0.2


@dataclass(frozen=True)
class Material:
    # The people of the samples, at the instants that were looked at.
    tracks: Tracks
    samples: Samples


def segments_from(sequence: Sequence, source: Source, first: int = 0, last: int = END) -> QuerySet[Segment]:
    """The tracker's tracks are all that a run proposed, whether or not somebody has accepted them since."""
    segments = labels.segments_of(sequence, first, last)
    return segments.filter(state=State.VERIFIED) if source == "verified" else segments.exclude(state=State.VERIFIED)


def material_of(
    sequence: Sequence, segments: QuerySet[Segment], instants_each: int, first: int = 0, last: int = END
) -> Material:
    """Looks at up to `instants_each` instants of each segment, and takes everyone of `segments` who is there."""
    footage, everything = footage_of(sequence), footage_of(sequence).instants
    boxes = imported_sets(sequence).first() or sequence.detection_sets.last()
    in_range = everything.between(first, last)
    detections = footage.at_instants(detection_files.load(boxes.folder), in_range.frame) if boxes else None
    detections = detections or Detections.concatenate([])

    def read() -> tuple[Tracks, Tracks]:
        spans = list(segments.values_list("first", "last"))
        wanted = _looked_at(in_range, np.unique(detections.frame), spans, instants_each)
        return (
            labels.tracks_at(segments, everything, wanted),
            labels.tracks_at(labels.segments_of(sequence, first, last), everything, wanted),
        )

    # Those who are not wanted still stand in the way, and have their own boxes.
    _, (tracks, everyone) = labels.at_one_revision(sequence, read)
    samples, stride = of_labels(footage.cameras, everyone, detections), everyone.id.max(initial=0) + 1
    wanted = find(tracks.frame * stride + tracks.id, samples.frame * stride + samples.person) >= 0
    filmed = np.array([recording is not None for recording in footage.recordings])
    return Material(tracks, samples[wanted & filmed[samples.camera]])


def in_pieces(material: Material, segments: QuerySet[Segment]) -> Material:
    """With an id for each segment: that the tracker has joined two across a gap is a guess, not a lesson."""
    starts = np.array(segments.order_by("identity__number", "first").values_list("identity__number", "first"), np.int64)
    people, stride = np.unique(starts[:, 0]), END + 1

    def piece(person: Ints, frame: Ints) -> Ints:
        keys = np.searchsorted(people, starts[:, 0]) * stride + starts[:, 1]
        return np.searchsorted(keys, np.searchsorted(people, person) * stride + frame, side="right")

    tracks, samples = material.tracks, material.samples
    return Material(
        replace(tracks, id=piece(tracks.id, tracks.frame)),
        replace(samples, person=piece(samples.person, samples.frame)),
    )


def _looked_at(instants: Instants, boxed_frames: Ints, spans: list[tuple[int, int]], each: int) -> Instants:
    """Spread over each span, and shared between spans where possible: each costs a picture from every camera."""
    tick = (instants.time // _SHORTEST_STEP_S).astype(np.int64)
    boxed = np.isin(instants.frame, boxed_frames)
    # An instant without boxes will do only where the detector has not been at all.
    second = (instants.time // 1).astype(np.int64)
    best = (rank_within(tick - tick.min(initial=0), np.where(boxed, 0.0, 1.0)) == 0) & (
        boxed | ~np.isin(second, second[boxed])
    )
    grid, chosen = instants.frame[best], [np.empty(0, np.int64)]
    for first, last in spans:
        start, stop = np.searchsorted(grid, [first, last + 1])
        step = 2 ** int(np.ceil(np.log2(max((stop - start) / each, 1))))
        chosen.append(grid[-(-start // step) * step : stop : step] if stop > start else np.array([first]))
    return instants[np.isin(instants.frame, np.concatenate(chosen))]
