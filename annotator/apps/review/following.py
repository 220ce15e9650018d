"""Carrying one placed cuboid both ways through the detections."""

from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import State
from annotator.apps.review import contexts
from annotator.apps.review.cards import points_of
from annotator.apps.runs.snap import require_a_person
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import done_frames, footage_of
from annotator.data.tables import Tracks
from annotator.vision.decimation import decimated
from annotator.vision.pairing import NOBODY, ids_under, partners
from annotator.vision.review.context import SAME_PLACE_M
from annotator.vision.review.following import follow
from calibration.camera import ground_of
from calibration.errors import InputError


def plan_following(sequence: Sequence, identity: UUID, frame: int) -> dict[str, Any]:
    """The `extend` change that carries on the segment at a frame, for the editor to send like any other."""
    person, footage = labels.person_for(sequence, identity), footage_of(sequence)
    require_a_person(sequence, person.label)
    instants = footage.instants
    own = labels.tracks_at(person.segments.all(), instants, instants)
    if frame not in own.frame:
        raise InputError(f"person {person.number} has no cuboid at frame {frame}")
    breaks = np.flatnonzero(np.diff(np.searchsorted(instants.frame, own.frame)) > 1) + 1
    run = next(own[rows] for rows in np.split(np.arange(len(own)), breaks) if frame in own.frame[rows])

    stretches, replaces = [], []
    for known, direction in ((run[::-1], -1), (run, 1)):
        end_s = float(instants.times_of(known.frame[-1:])[0])
        near = instants[
            np.abs(instants.time - end_s - direction * contexts.STRETCH_S / 2) <= contexts.STRETCH_S / 2 + 1
        ]
        basis = contexts.basis_of(sequence, contexts.ReviewRange(int(near.frame[0]), int(near.frame[-1])))
        found = follow(footage.cameras, instants, basis.instants, basis.evidence, basis.detections, known, direction)
        segments = contexts.people_segments(sequence, int(near.frame[0]), int(near.frame[-1]))
        settled = labels.tracks_at(segments.filter(state__gt=State.PROPOSED), instants, basis.instants)
        # It stops at the region's edge, at finished frames, and on meeting its own track or somebody's settled work.
        free = partners(found, settled, SAME_PLACE_M / 2) == NOBODY
        free &= ~np.isin(found.frame, done_frames(sequence))
        beyond = own.frame[direction * own.frame > direction * known.frame[-1]]
        free &= direction * found.frame < (direction * beyond).min(initial=2**62)
        if sequence.region:
            free &= sequence.region.contains(found.cuboids.position)
        found = found[np.logical_and.accumulate(free)][::direction]
        if len(found):
            stretches.append(points_of(decimated(found, instants, ground_of(footage.cameras))))
            proposed = segments.filter(state=State.PROPOSED, identity__locked=False).exclude(identity=person)
            replaces += _duplicated(sequence, found, labels.tracks_at(proposed, instants, basis.instants))
    if not stretches:
        raise InputError(
            f"no free detections carry person {person.number} on from here; has a run searched these frames?"
        )
    return {"kind": "extend", "identity": identity, "stretches": stretches, "replaces": replaces}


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
