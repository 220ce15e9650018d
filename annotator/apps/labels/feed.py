"""What an open editor reads again and again: the log, the tracks' outlines, and a window's keyframes."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, MutableMapping
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

from cachetools import TTLCache
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from pydantic_core import to_json

from annotator.apps.labels.attribute_spans import spans_near
from annotator.apps.labels.models import (
    CUBOID_FIELDS,
    END,
    Edit,
    Identity,
    Keyframe,
    Segment,
    State,
    StoredAttributeSpan,
    Touch,
)
from annotator.apps.labels.selectors import FEED_PAGE, at_one_revision, keyframes_of, segments_of
from annotator.apps.sequences.models import Sequence
from annotator.server.bulk import batched

# An edit as `EditSerializer` has it.
Entry = dict[str, Any]
_TRACK = ("id", "number", "label", "attributes", "locked")
_EDIT = ("revision", "id", "client", "kind", "author", "created")
_PLACING = ("create", "set_keyframe")
# A query names each of their ids three times, and SQLite may take only 999 parameters.
_SEGMENTS_AT_ONCE = 300
_STATES = dict(State.choices)
_shared: MutableMapping[UUID, tuple[int, bytes]] = TTLCache(maxsize=4, ttl=10)
_sharing = threading.Lock()


class _Listed(NamedTuple):
    """A segment, followed by the fields of its track."""

    pk: int
    first: int
    last: int
    state: int
    identity: int
    identity__uuid: UUID
    identity__number: int
    identity__label: str
    identity__attributes: dict[str, Any]
    identity__locked: bool


def edits_between(sequence: Sequence, first: int, last: int, brief: bool = False) -> list[Entry]:
    """Stored ones, by revision, and at most a page. If `brief`, runs and imports touch nobody."""
    if first > last:
        return []
    edits = Edit.objects.filter(sequence=sequence.pk, revision__range=(first, min(last, first + FEED_PAGE - 1)))
    columns = ("revision", "uuid", "client", KT("change__kind"), "author__username", "created")
    rows = {
        pk: dict(zip(_EDIT, row, strict=True)) for pk, *row in edits.order_by("revision").values_list("pk", *columns)
    }
    touched = _touched([pk for pk, entry in rows.items() if entry["client"] or not brief])
    return [entry | {"touched": touched[pk]} for pk, entry in rows.items()]


def entry_of(edit: Edit) -> Entry:
    """Of a person's edit."""
    row = edit.revision, edit.uuid, edit.client, edit.change["kind"], edit.author.username, edit.created
    return dict(zip(_EDIT, row, strict=True), touched=_touched([edit.pk])[edit.pk])


def _touched(edits: list[int]) -> dict[int, list[dict[str, Any]]]:
    touches, touched = Touch.objects.filter(edit__in=edits).order_by("pk"), defaultdict(list)
    for edit, identity, first, last in touches.values_list("edit", "identity__uuid", "first", "last"):
        if identity:
            touched[edit].append({"identity": identity, "first": first, "last": last})
    return touched


def placed_tracks(sequence: Sequence, edits: list[Entry]) -> list[dict[str, Any]]:
    """The tracks in which these edits have only placed keyframes, with all their segments and those keyframes."""
    placing = [edit for edit in edits if edit["kind"] in _PLACING]
    others = {touch["identity"] for edit in edits if edit["kind"] not in _PLACING for touch in edit["touched"]}
    if not (people := list({touch["identity"] for edit in placing for touch in edit["touched"]} - others)):
        return []
    logged = Edit.objects.filter(sequence=sequence.pk, revision__in=[edit["revision"] for edit in placing])
    frames = {change["frame"] for change in logged.values_list("change", flat=True)}
    return _tracks(
        _chosen(sequence.pk, 0, END, people),
        keyframes=lambda own: _all_keyframes(own).filter(frame__in=frames),
    )


def _chosen(sequence: int, first: int, last: int, people: list[UUID]) -> QuerySet[Segment]:
    if not people:
        return segments_of(sequence, first, last)
    # Given the segments' own sequence, or the number beside the UUIDs, SQLite would search those indexes instead.
    named = Identity.objects.filter(sequence=sequence, uuid__in=people)
    return Segment.objects.filter(identity__in=named, identity__number__isnull=False, first__lte=last, last__gte=first)


def outline(sequence: Sequence, identity: list[UUID] | None = None) -> list[dict[str, Any]]:
    return _tracks(_chosen(sequence.pk, 0, END, identity or []))


def shared_outline(sequence: Sequence, at_least: int) -> bytes:
    """The whole outline as JSON, at that revision or a later one. After a run, every open editor asks at once."""
    with _sharing:
        revision, content = _shared.get(sequence.key, (-1, b""))
        if revision < at_least:
            revision, tracks = at_one_revision(sequence, lambda: outline(sequence))
            _shared[sequence.key] = revision, (content := to_json({"revision": revision, "tracks": tracks}))
        return content


def window(
    sequence: Sequence, first: int, last: int, identity: list[UUID] | None = None, every_segment: bool = False
) -> list[dict[str, Any]]:
    def keyframes(own: list[_Listed]) -> QuerySet[Keyframe]:
        near = [each for each in own if each.first <= last and each.last >= first]
        if all(first <= each.first and each.last <= last for each in near):
            return _all_keyframes(near)
        return keyframes_of(Segment.objects.filter(pk__in=[each.pk for each in near]), first, last)

    listed = (0, END) if every_segment else (first, last)
    return _tracks(_chosen(sequence.pk, *listed, identity or []), *listed, keyframes=keyframes)


def _all_keyframes(segments: list[_Listed]) -> QuerySet[Keyframe]:
    return Keyframe.objects.filter(segment__in=[each.pk for each in segments]).order_by("segment", "frame")


def _by_segment(parts: Iterable[QuerySet[Keyframe]]) -> dict[int, list[dict[str, Any]]]:
    columns, keyed = ("segment", "frame", "origin", "own_size", "occluded", *CUBOID_FIELDS), defaultdict(list)
    rows = chain.from_iterable(part.values_list(*columns) for part in parts)
    for segment, frame, origin, own_size, occluded, *numbers in rows:
        cuboid = dict(zip(CUBOID_FIELDS, numbers, strict=True))
        keyframe = {"frame": frame, "origin": origin, "own_size": own_size, "occluded": occluded, "cuboid": cuboid}
        keyed[segment].append(keyframe)
    return keyed


def _tracks(
    segments: QuerySet[Segment],
    first: int = 0,
    last: int = END,
    keyframes: Callable[[list[_Listed]], QuerySet[Keyframe]] | None = None,
) -> list[dict[str, Any]]:
    """`keyframes` is asked about a few segments at a time, so that no query keeps the database busy for long."""
    rows = list(map(_Listed._make, segments.order_by("identity__number", "first").values_list(*_Listed._fields)))
    keyed, spans = keyframes and _by_segment(map(keyframes, batched(rows, _SEGMENTS_AT_ONCE))), defaultdict(list)
    are_many = len(rows) > _SEGMENTS_AT_ONCE
    if are_many or StoredAttributeSpan.objects.filter(identity__in={row.identity for row in rows}).exists():
        near = spans_near(segments, first, last).order_by("first")
        for identity, start, end, attributes in near.values_list("identity", "first", "last", "attributes"):
            spans[identity].append({"first": start, "last": end, "attributes": attributes})
    tracks = []
    for identity, group in groupby(rows, attrgetter("identity")):
        own = list(group)
        tracks.append(
            dict(zip(_TRACK, own[0][-len(_TRACK) :], strict=True))
            | ({"attribute_spans": spans[identity]} if identity in spans else {})
            | {"segments": [_segment(each, keyed) for each in own]}
        )
    return tracks


def _segment(row: _Listed, keyed: dict[int, list[dict[str, Any]]] | None) -> dict[str, Any]:
    segment = {"first": row.first, "last": row.last, "state": _STATES[row.state]}
    return segment if keyed is None else segment | {"keyframes": keyed[row.pk]}
