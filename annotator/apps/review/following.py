"""Carrying one placed cuboid both ways through the detections."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache, partial
from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import State
from annotator.apps.labels.steps import segments_in
from annotator.apps.review import contexts
from annotator.apps.review.cards import points_of
from annotator.apps.runs.snap import require_a_person
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.apps.sequences.selectors import current_calibration, done_frames, footage_of
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.footage import Footage
from annotator.vision.decimation import decimated
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.review.context import SAME_PLACE_M
from annotator.vision.review.following import MAX_AGE_S, follow
from calibration.arrays import Bools, Ints
from calibration.camera import ground_of
from calibration.errors import InputError

# Most people are soon lost or gone, so each longer range is read only for those who reach the end of the one before.
_REACHES_S = (10, 25, 60, 150, contexts.STRETCH_S)


def plan_following(sequence: Sequence, identity: UUID, frame: int) -> dict[str, Any]:
    """The `extend` change that carries on the segment at a frame, for the editor to send like any other."""
    person, footage = labels.person_for(sequence, identity), footage_of(sequence)
    require_a_person(sequence, person.label)
    instants = footage.instants
    spans = np.array(person.segments.order_by("first").values_list("first", "last"), np.int64).reshape(-1, 2)
    if frame not in instants or not ((spans[:, 0] <= frame) & (frame <= spans[:, 1])).any():
        raise InputError(f"person {person.number} has no cuboid at frame {frame}")
    unbroken = next(ends for ends in contexts.joined(instants, spans).tolist() if ends[0] <= frame <= ends[1])
    run = labels.tracks_at(segments_in(person.pk, *unbroken), instants, instants.between(*unbroken))

    stretches, replaces = [], []
    for known, direction in ((run[::-1], -1), (run, 1)):
        found, searched = _followed(sequence, footage, known, direction, spans)
        if len(found := found[::direction]):
            stretches.append(points_of(decimated(found, instants, ground_of(footage.cameras))))
            segments = labels.people_segments(sequence, *searched.frame[[0, -1]].tolist())
            proposed = segments.filter(state=State.PROPOSED, identity__locked=False).exclude(identity=person)
            replaces += _duplicated(sequence, found, labels.tracks_at(proposed, instants, searched))
    if not stretches:
        raise InputError(
            f"no free detections carry person {person.number} on from here; has a run searched these frames?"
        )
    return {"kind": "extend", "identity": identity, "stretches": stretches, "replaces": replaces}


def _followed(
    sequence: Sequence, footage: Footage, known: Tracks, direction: int, spans: Ints
) -> tuple[Tracks, Instants]:
    """The rows in the order of travel, and the frames that were searched up to a little beyond them."""
    instants, snapped = footage.instants, dict[Hashable, Any]()
    end_s, last_frame = instants.times_of(known.frame[-1]), instants.frame[::direction][-1]
    calibration = current_calibration(sequence)

    @cache
    def boxes_at(source: DetectionSet | None, frame: int) -> Detections:
        return contexts.boxes_in(source, footage, np.array([frame]))

    for reach_s in _REACHES_S:
        frames = instants.frame[np.abs(instants.time - end_s - direction * reach_s / 2) <= reach_s / 2 + 1]
        runs, source = contexts.sources_of(sequence, contexts.ReviewRange(int(frames[0]), int(frames[-1])))
        searched, evidence = contexts.evidence_in(runs, calibration, instants.at(frames), with_links=False)
        found = follow(
            footage.cameras, instants, searched, evidence, partial(boxes_at, source), known, direction, snapped
        )
        found = found[np.logical_and.accumulate(_is_free(sequence, instants, found, spans, known.frame[-1], direction))]
        # Nothing is found after `MAX_AGE_S`, and which frames are searched depends on the range only at its very end.
        beyond = direction * (searched.time - instants.times_of((found or known).frame[-1])) > MAX_AGE_S
        if last_frame in frames or beyond.sum() > 2:
            break
    return found, searched[beyond[::direction].cumsum()[::direction] <= 2]


def _is_free(sequence: Sequence, instants: Instants, found: Tracks, spans: Ints, end: int, direction: int) -> Bools:
    """It stops at the region's edge, at finished frames, and on meeting its own track or somebody's settled work."""
    first, last = int(found.frame.min(initial=end)), int(found.frame.max(initial=end))
    segments = labels.people_segments(sequence, first, last).filter(state__gt=State.PROPOSED)
    settled = labels.tracks_at(segments, instants, instants.at(found.frame[::direction]))
    free = partners(found, settled, SAME_PLACE_M / 2) == NOBODY
    free &= ~np.isin(found.frame, done_frames(sequence, first, last))
    free &= direction * found.frame < (direction * spans[direction * spans > direction * end]).min(initial=2**62)
    return np.asarray(free & sequence.region.contains(found.cuboids.position) if sequence.region else free)


def _duplicated(sequence: Sequence, found: Tracks, proposed: Tracks) -> list[dict[str, Any]]:
    """The proposals that are this person, for as long as they are. One that only brushes past is left alone."""
    twins = ids_under(found, proposed, SAME_PLACE_M)
    parts = []
    for number, track in replace(found, id=twins)[twins != NOBODY].by_id():
        first, last = track.frame[[0, -1]].tolist()
        alongside = ((proposed.id == number) & (proposed.frame >= first) & (proposed.frame <= last)).sum()
        if len(track) >= 0.7 * alongside and len(track) >= min(3, len(found), (proposed.id == number).sum()):
            frames = np.unique(proposed.frame)
            before, after = frames[frames < first], frames[frames > last]
            reach = {"first": int(before.max(initial=first - 1)) + 1, "last": int(after[0]) - 1 if len(after) else last}
            parts.append({"identity": sequence.identities.get(number=number).uuid, **reach})
    return parts
