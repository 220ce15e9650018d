"""Carrying one placed cuboid both ways through the detections."""

from collections.abc import Hashable
from functools import cache, partial
from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.accounts.class_groups import required_group
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.steps import segments_in
from annotator.apps.review import contexts
from annotator.apps.review.cards import points_of
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.apps.sequences.selectors import current_calibration, done_frames, footage_of
from annotator.data.class_groups import ClassGroup
from annotator.data.classes import track_name
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.footage import Footage
from annotator.vision.decimation import decimated
from annotator.vision.pairing import NOBODY, nearest
from annotator.vision.review.context import SAME_PLACE_M
from annotator.vision.review.following import MAX_AGE_S, follow
from calibration.arrays import Bools, Ints
from calibration.camera import ground_of
from calibration.errors import InputError

# Most people are soon lost or gone, so each longer range is read only for those who reach the end of the one before.
_REACHES_S = (10, 25, 60, 150, contexts.STRETCH_S)
_TWIN_ROWS, _ON_TOP_M = 3, 0.1


def plan_following(sequence: Sequence, identity: UUID, frame: int) -> dict[str, Any]:
    """The `extend` change that carries on the segment at a frame, for the editor to send like any other."""
    person, footage = labels.person_for(sequence, identity), footage_of(sequence)
    group, name = required_group(sequence.project, person.label), track_name(person.label, person.number)
    instants = footage.instants
    spans = np.array(person.segments.order_by("first").values_list("first", "last"), np.int64).reshape(-1, 2)
    if frame not in instants or not ((spans[:, 0] <= frame) & (frame <= spans[:, 1])).any():
        raise InputError(f"{name} has no cuboid at frame {frame}")
    unbroken = next(ends for ends in contexts.joined(instants, spans).tolist() if ends[0] <= frame <= ends[1])
    run = labels.tracks_at(segments_in(person.pk, *unbroken), instants, instants.between(*unbroken))

    stretches, meets = [], list[UUID]()
    for known, direction in ((run[::-1], -1), (run, 1)):
        found, met = _followed(sequence, group, footage, known, direction, spans)
        meets += sequence.identities.filter(number=met).exclude(pk=person.pk).values_list("uuid", flat=True)
        if len(found):
            stretches.append(points_of(decimated(found[::direction], instants, ground_of(footage.cameras))))
    if not stretches:
        numbers = sequence.identities.filter(uuid__in=meets).order_by("number").values_list("number", flat=True)
        if others := " and ".join(map(str, numbers)):
            raise InputError(
                f"from here, this {group.words.person} is already labelled as {others}. If so, pin or merge them"
            )
        raise InputError(f"no free detections carry {name} on from here; has a run searched these frames?")
    return {"kind": "extend", "identity": identity, "stretches": stretches, "replaces": [], "meets": meets}


def _followed(
    sequence: Sequence, group: ClassGroup, footage: Footage, known: Tracks, direction: int, spans: Ints
) -> tuple[Tracks, int]:
    """The rows in the order of travel, and the number of the track that has the person from there on, or NOBODY."""
    instants, snapped = footage.instants, dict[Hashable, Any]()
    end_s, last_frame = instants.times_of(known.frame[-1]), instants.frame[::direction][-1]
    calibration = current_calibration(sequence)

    @cache
    def boxes_at(source: DetectionSet | None, frame: int) -> Detections:
        boxes = contexts.boxes_in(source, footage, np.array([frame]))
        return boxes[boxes.has_class(group.takes)]

    for reach_s in _REACHES_S:
        frames = instants.frame[np.abs(instants.time - end_s - direction * reach_s / 2) <= reach_s / 2 + 1]
        runs, source = contexts.sources_of(sequence, contexts.ReviewRange(int(frames[0]), int(frames[-1])))
        searched, evidence = contexts.evidence_in(runs, calibration, instants.at(frames), with_links=False)
        evidence, boxes = evidence.of_classes(group.has), partial(boxes_at, source)
        found = follow(footage.cameras, instants, searched, evidence, boxes, known, direction, snapped, group)
        found = found[np.logical_and.accumulate(_is_open(sequence, found, spans, known.frame[-1], direction))]
        twins = _labelled_as(sequence, group, instants, found)
        if len(taken := np.flatnonzero(twins != NOBODY)):
            return found[: taken[0]], int(twins[taken[0]])
        # Nothing is found after `MAX_AGE_S`, and which frames are searched depends on the range only at its very end.
        beyond = direction * (searched.time - instants.times_of((found or known).frame[-1])) > MAX_AGE_S
        if last_frame in frames or beyond.sum() > 2:
            break
    return found, NOBODY


def _is_open(sequence: Sequence, found: Tracks, spans: Ints, end: int, direction: int) -> Bools:
    """It stops at the region's edge, at finished frames, and on meeting its own track."""
    done = done_frames(sequence, int(found.frame.min(initial=end)), int(found.frame.max(initial=end)))
    free = direction * found.frame < (direction * spans[direction * spans > direction * end]).min(initial=2**62)
    free &= ~np.isin(found.frame, done)
    return np.asarray(free & sequence.region.contains(found.cuboids.position) if sequence.region else free)


def _labelled_as(sequence: Sequence, group: ClassGroup, instants: Instants, found: Tracks) -> Ints:
    """For each row, the track that already has that person, or NOBODY. One that only brushes past does not."""
    if not len(found):
        return found.id
    at = instants.at(np.sort(found.frame))
    others = labels.tracks_at(labels.class_segments(sequence, group.names, *at.frame[[0, -1]].tolist()), instants, at)
    metres, twins = nearest(found, others, SAME_PLACE_M * group.scale / 2)
    stays = np.array([(twins[row : row + _TWIN_ROWS] == twin).all() for row, twin in enumerate(twins.tolist())])
    return np.where(stays | (metres < _ON_TOP_M * group.scale), twins, NOBODY)
