"""Changes to where a person is, and how they look."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.accounts.labelling import class_named
from annotator.apps.labels import splicing
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import CUBOID_FIELDS, END, Identity, Keyframe, Segment, State
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.labels.steps import (
    Dot,
    Key,
    Link,
    Rewrite,
    Span,
    keyframes_around,
    neighbours,
    segments_in,
    values_at,
    values_of,
)
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from calibration.cuboid import headings_of_walk, wrap_angle
from calibration.errors import InputError

# An extension is joined to a segment that ends this near to it.
_BRIDGED_S = 2.0


def create(draft: Draft, identity: UUID, frame: int, cuboid: dict[str, float], label: str | None = None) -> None:
    person = draft.new_person(identity, label=class_named(draft.sequence.project, label)["name"])
    draft.do(Dot(person.pk, draft.checked_frame(frame), draft.placed(cuboid), State.VERIFIED, True))


def set_keyframe(
    draft: Draft,
    identity: UUID,
    frame: int,
    cuboid: dict[str, float],
    extend: bool,
    own_size: bool | None = None,
    existing: bool = False,
) -> None:
    """The fields that `cuboid` lacks stay as they are in that frame, or in the nearest that the person is in."""
    person = draft.person(identity)
    segment = _nearest_segment(person, frame)
    inside = segment is not None and segment.first <= frame <= segment.last
    if not inside:
        draft.checked_frame(frame)
    if (existing and not inside) or (segment is None and len(cuboid) < len(CUBOID_FIELDS)):
        raise InputError(f"{person.name} has no cuboid at frame {frame}")
    around = keyframes_around(segment, frame) if segment and inside else None
    like = draft.cuboid_among(around, frame) if around else draft.cuboid_at(segment, frame) if segment else None
    if like and not (inside or extend):
        segment, like = None, like | {"own_size": False, "occluded": []}
    values = draft.placed(cuboid, like)
    if own_size is not None:
        values["own_size"] = own_size
    if segment is None:
        draft.do(Dot(person.pk, frame, values, State.VERIFIED, True))
        return
    if segment.state == State.PROPOSED:
        draft.protect(person, segment.first, segment.last)
    if around:
        draft.do_key(Key(person.pk, frame, values_of(around.there), values), segment, around)
    else:
        draft.do(Dot(person.pk, frame, values, max(segment.state, State.ACCEPTED), True))
        left, right = (segment.last, frame) if frame > segment.last else (frame, segment.first)
        draft.do(Link(person.pk, left, right, joined=True))


def _nearest_segment(person: Identity, frame: int) -> Segment | None:
    around = list(Segment.objects.filter(identity=person.pk, first__lte=frame).order_by("-first")[:1])
    if not (around and frame <= around[0].last):
        around += Segment.objects.filter(identity=person.pk, first__gt=frame).order_by("first")[:1]
    return min(around, key=lambda segment: max(segment.first - frame, frame - segment.last), default=None)


def delete_keyframe(draft: Draft, identity: UUID, frame: int) -> None:
    person = draft.person(identity)
    segment = segments_in(person.pk, frame, frame).first()
    if segment is None or (values := values_at(segment, frame)) is None:
        raise InputError(f"{person.name} has no keyframe at frame {frame}")
    draft.protect(person, frame, frame)
    earlier, later = neighbours(segment, frame)
    if earlier is not None and later is not None:
        draft.do(Key(person.pk, frame, values, None))
        return
    if earlier is not None:
        draft.do(Link(person.pk, earlier, frame, joined=False))
    if later is not None:
        draft.do(Link(person.pk, frame, later, joined=False))
    draft.do(Dot(person.pk, frame, values, max(segment.state, State.ACCEPTED), False))


def extend(draft: Draft, identity: UUID, stretches: list[list[dict[str, Any]]], replaces: list[dict[str, Any]]) -> None:
    """Adds stretches that a model found, as proposals, in place of other proposals for the same person."""
    person = draft.with_a_track(identity)
    for part in replaces:
        other = draft.person(part["identity"])
        if segments_in(other.pk, part["first"], part["last"]).filter(state__gt=State.PROPOSED).exists():
            raise InputError(f"{other.name} is no longer only a proposal there")
        draft.bury(other, part["first"], part["last"])
    for points in stretches:
        keyframes, instants = checked_stretch(draft, person, points), instants_of(draft.sequence)
        start_s, end_s = instants.times_of(keyframes.frame[[0, -1]])
        near = instants.frame[(instants.time >= start_s - _BRIDGED_S) & (instants.time <= end_s + _BRIDGED_S)]
        splicing.lay(draft, person, keyframes, State.PROPOSED, (int(near[0]), int(near[-1])))


def checked_stretch(draft: Draft, person: Identity, points: list[dict[str, Any]]) -> Tracks:
    frames = np.array([draft.checked_frame(point["frame"]) for point in points])
    if (np.diff(frames) <= 0).any() or segments_in(person.pk, frames[0], frames[-1]).exists():
        raise InputError(f"a stretch's frames must rise, and lie where {person.name} has no cuboid")
    cuboids = cuboids_from_rows(np.array([[point["cuboid"][name] for name in CUBOID_FIELDS] for point in points]))
    return Tracks(frames, 0 * frames, cuboids, np.ones(len(frames)))


def resize(draft: Draft, identity: UUID, **size: float) -> None:
    """`size` has any of `length`, `width` and `height`."""
    person = draft.with_a_track(identity)
    if not size:
        raise InputError("give a length, a width or a height")
    draft.protect(person)
    give_size(draft, person, size)


def give_size(draft: Draft, person: Identity, size: dict[str, float]) -> None:
    keyframes = Keyframe.objects.filter(segment__identity=person, own_size=False).order_by("frame")
    _rewrite(draft, person, ((each, size) for each in keyframes))
    draft.spans.append(Span(person.pk, 0, END))


def follow_walk(draft: Draft, identity: UUID) -> None:
    person, instants = draft.with_a_track(identity), instants_of(draft.sequence)
    draft.protect(person)
    turned: list[tuple[Keyframe, dict[str, Any]]] = []
    for segment in person.segments.order_by("first"):
        keyframes = list(segment.keyframes.order_by("frame"))
        times = instants.times_of(np.array([each.frame for each in keyframes]))
        headings = headings_of_walk(times, np.array([(each.x, each.y) for each in keyframes]))
        if headings is not None:
            turned += [(each, {"yaw": yaw}) for each, yaw in zip(keyframes, headings.tolist(), strict=True)]
    if not turned:
        raise InputError(f"{person.name} does not move anywhere")
    _rewrite(draft, person, turned)


def reverse_heading(draft: Draft, identity: UUID) -> None:
    person = draft.with_a_track(identity)
    draft.protect(person)
    keyframes = list(Keyframe.objects.filter(segment__identity=person).order_by("frame"))
    yaws = wrap_angle(np.array([each.yaw for each in keyframes]) + np.pi).tolist()
    _rewrite(draft, person, ((each, {"yaw": yaw}) for each, yaw in zip(keyframes, yaws, strict=True)))


def occlude(draft: Draft, identity: UUID, frame: int, camera: int, occluded: bool) -> None:
    person = draft.person(identity)
    segment = segments_in(person.pk, draft.checked_frame(frame), frame).first()
    if segment is None or camera >= draft.sequence.camera_count:
        raise InputError(f"{person.name} has no cuboid at frame {frame} in camera {camera}")
    draft.protect(person, frame, frame)
    draft.pin(segment, frame)
    onwards = segment.keyframes.filter(frame__gte=frame).order_by("frame")
    stretch = takewhile(lambda each: (camera in each.occluded) != occluded, onwards)
    _rewrite(draft, person, ((each, {"occluded": sorted({*each.occluded} ^ {camera})}) for each in stretch))
    draft.spans.append(Span(person.pk, frame, frame))


def _rewrite(draft: Draft, person: Identity, updates: Iterable[tuple[Keyframe, dict[str, Any]]]) -> None:
    """`updates` are in frame order, and all set the same fields."""
    if pairs := list(updates):
        fields, frames = list(pairs[0][1]), [keyframe.frame for keyframe, _ in pairs]
        before = [[getattr(keyframe, name) for name in fields] for keyframe, _ in pairs]
        draft.do(Rewrite(person.pk, fields, frames, before, [list(values.values()) for _, values in pairs]))
