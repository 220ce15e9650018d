"""Many keyframes at once, as a program writes them."""

import hashlib
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.accounts.labelling import class_named
from annotator.apps.labels import splicing
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import CUBOID_FIELDS, Identity, Origin, Segment, State
from annotator.apps.labels.selectors import keyframes_of
from annotator.apps.labels.steps import VALUE_FIELDS, Dot, Keys, Link, Span, Values, segments_in
from calibration.arrays import Floats
from calibration.cuboid import wrap_angle
from calibration.errors import InputError

# Keyframes in frame order.
Keyed = list[tuple[int, Values]]


@dataclass(frozen=True, eq=False)
class KeyframeRows:
    # A frame, and then CUBOID_FIELDS. The frames rise.
    table: Floats

    def __str__(self) -> str:
        """What the log keeps of the request. Its steps have the numbers."""
        return f"{len(self.table)} with SHA-256 {hashlib.sha256(self.table.tobytes()).hexdigest()}"


def set_stretches(draft: Draft, stretches: list[dict[str, Any]], state: str) -> None:
    for stretch in stretches:
        _set_stretch(draft, State[state.upper()], **stretch)


def _set_stretch(draft: Draft, state: State, identity: UUID, keyframes: KeyframeRows, label: str | None = None) -> None:
    if label is None:
        person = draft.person(identity)
    else:
        person = draft.new_person(identity, label=class_named(draft.sequence.project, label)["name"])
    keyed = _keyed(draft, keyframes.table)
    frames, start = [frame for frame, _ in keyed], 0
    reached = segments_in(person.pk, frames[0], frames[-1]).order_by("first")
    if old := [] if label else list(reached):
        if state > State.PROPOSED:
            draft.protect(person, frames[0], frames[-1])
        for segment in old:
            inside, after = bisect_left(frames, segment.first), bisect_right(frames, segment.last)
            _add_segment(draft, person, keyed[start:inside], state)
            _set_inside(draft, segment, keyed[inside:after])
            start = after
    _add_segment(draft, person, keyed[start:], state)
    if old:
        for (_, left_end), (right_start, _) in pairwise(list(reached.values_list("first", "last"))):
            splicing.bridge(draft, person, left_end, right_start)
    # Also where a cuboid was already as it is wanted.
    draft.confirmed.append(Span(person.pk, frames[0], frames[-1]))


def _keyed(draft: Draft, table: Floats) -> Keyed:
    frames = table[:, 0].astype(np.int64).tolist()
    known = draft.sequence.frames.filter(number__range=(frames[0], frames[-1])).values_list("number", flat=True)
    if absent := set(frames).difference(known):
        raise InputError(f"this sequence has no frame {min(absent)}")
    rest = {
        "score": 1.0,
        "own_size": bool(np.ptp(table[:, 4:7], axis=0).any()),
        "occluded": [],
        "origin": Origin.IMPORT.value,
        "calibration_version": draft.calibration_version,
    }
    rows = np.column_stack([table[:, 1:7], wrap_angle(table[:, 7])]).tolist()
    values = draft.refitted([dict(zip(CUBOID_FIELDS, row, strict=True)) | rest for row in rows])
    return list(zip(frames, values, strict=True))


def _add_segment(draft: Draft, person: Identity, keyed: Keyed, state: State) -> None:
    for frame, values in keyed[:1] + keyed[1:][-1:]:
        draft.do(Dot(person.pk, frame, values, state, True))
    if len(keyed) > 1:
        draft.do(Link(person.pk, keyed[0][0], keyed[-1][0], joined=True))
    if inner := keyed[1:-1]:
        draft.do(Keys.of(person.pk, [(frame, None, values) for frame, values in inner]))


def _set_inside(draft: Draft, segment: Segment, keyed: Keyed) -> None:
    """What was said of sizes and of occlusion stays, and so does a keyframe that would not move."""
    if not keyed:
        return
    near = keyframes_of(Segment.objects.filter(pk=segment.pk), keyed[0][0], keyed[-1][0])
    rows = near.values_list("frame", *VALUE_FIELDS)
    stored = {frame: dict(zip(VALUE_FIELDS, row, strict=True)) for frame, *row in rows}
    frames, changed = list(stored), []
    for frame, values in keyed:
        before, like = stored.get(frame), stored[frames[bisect_right(frames, frame) - 1]]
        if not (before and all(before[name] == values[name] for name in CUBOID_FIELDS)):
            flags = {"own_size": like["own_size"] or values["own_size"], "occluded": like["occluded"]}
            changed.append((frame, before, values | flags))
    if changed:
        draft.do(Keys.of(segment.identity_id, changed))
