"""What an open editor reads again and again: the log, the tracks' outlines, and a window's keyframes."""

import threading
from collections import defaultdict
from collections.abc import MutableMapping
from itertools import groupby, takewhile
from typing import Any
from uuid import UUID

from cachetools import TTLCache
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from pydantic_core import to_json

from annotator.apps.labels.attribute_spans import spans_near
from annotator.apps.labels.models import CUBOID_FIELDS, END, Edit, Identity, Segment, State, Touch
from annotator.apps.labels.selectors import FEED_PAGE, at_one_revision, keyframes_of, segments_of
from annotator.apps.sequences.models import Sequence
from annotator.server.prepared import Prepared

# An edit as `EditSerializer` has it.
Entry = dict[str, Any]
_PERSON = ("uuid", "number", "label", "attributes", "locked")
_STATES = dict(State.choices)
_shared: MutableMapping[UUID, tuple[int, bytes]] = TTLCache(maxsize=4, ttl=10)
_sharing = threading.Lock()
# An edit never changes, and every open editor reads it within seconds.
_recent: MutableMapping[tuple[UUID, int], Entry] = TTLCache(maxsize=2000, ttl=30)
_remembering = threading.Lock()


@Prepared
def _edits(sequence: int, first: int, last: int) -> QuerySet[Edit, Any]:
    edits = Edit.objects.filter(sequence=sequence, revision__range=(first, last)).order_by("revision")
    return edits.values_list("revision", "uuid", "client", KT("change__kind"), "author__username", "created")


def _touches(sequence: int, first: int, last: int) -> QuerySet[Touch, Any]:
    touches = Touch.objects.filter(edit__sequence=sequence, edit__revision__range=(first, last)).order_by("pk")
    return touches.exclude(identity=None).values_list("revision", "identity__uuid", "first", "last")


_every_touch = Prepared(_touches)
_touches_by_people = Prepared(lambda *span: _touches(*span).filter(edit__client__isnull=False))


def edits_between(sequence: Sequence, first: int, last: int, brief: bool = False) -> list[Entry]:
    """Stored ones, by revision, and at most a page. If `brief`, runs and imports touch nobody."""
    last = min(last, first + FEED_PAGE - 1)
    if not brief:
        return _entries(_every_touch, sequence.pk, first, last)
    with _remembering:
        known = list(takewhile(bool, (_recent.get((sequence.key, each), {}) for each in range(first, last + 1))))
    read = _entries(_touches_by_people, sequence.pk, first + len(known), last)
    with _remembering:
        _recent.update({(sequence.key, entry["revision"]): entry for entry in read})
    return known + read


def _entries(touches: Prepared[Any], sequence: int, first: int, last: int) -> list[Entry]:
    if first > last:
        return []
    touched = defaultdict(list)
    for revision, *touch in touches(sequence, first, last):
        touched[revision].append(dict(zip(("identity", "first", "last"), touch, strict=True)))
    names = ("revision", "id", "client", "kind", "author", "created")
    return [dict(zip(names, row, strict=True), touched=touched[row[0]]) for row in _edits(sequence, first, last)]


def _chosen(sequence: int, first: int, last: int, people: list[UUID]) -> QuerySet[Segment]:
    if not people:
        return segments_of(sequence, first, last)
    # Given the segments' own sequence, or the number beside the UUIDs, SQLite would search those indexes instead.
    named = Identity.objects.filter(sequence=sequence, uuid__in=people)
    return Segment.objects.filter(identity__in=named, identity__number__isnull=False, first__lte=last, last__gte=first)


@Prepared
def _segments(sequence: int, first: int, last: int, people: list[UUID]) -> QuerySet[Segment, Any]:
    segments = _chosen(sequence, first, last, people).order_by("identity__number", "first")
    return segments.values_list(*(f"identity__{name}" for name in _PERSON), "pk", "first", "last", "state")


@Prepared
def _keyframes(sequence: int, first: int, last: int, people: list[UUID]) -> QuerySet[Any, Any]:
    keyframes = keyframes_of(_chosen(sequence, first, last, people), first, last)
    return keyframes.values_list("segment", "frame", "origin", "own_size", "occluded", *CUBOID_FIELDS)


@Prepared
def _attribute_spans(sequence: int, first: int, last: int, people: list[UUID]) -> QuerySet[Any, Any]:
    spans = spans_near(_chosen(sequence, first, last, people), first, last).order_by("first")
    return spans.values_list("identity__number", "first", "last", "attributes")


def outline(sequence: Sequence, identity: list[UUID] | None = None) -> list[dict[str, Any]]:
    return _tracks((sequence.pk, 0, END, identity or []), None)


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
    chosen, keyed = (sequence.pk, first, last, identity or []), defaultdict(list)
    for segment, frame, origin, own_size, occluded, *numbers in _keyframes(*chosen):
        cuboid = dict(zip(CUBOID_FIELDS, numbers, strict=True))
        keyframe = {"frame": frame, "origin": origin, "own_size": own_size, "occluded": occluded, "cuboid": cuboid}
        keyed[segment].append(keyframe)
    return _tracks((sequence.pk, 0, END, identity or []) if every_segment else chosen, keyed)


def _tracks(chosen: tuple[Any, ...], keyed: dict[int, list[dict[str, Any]]] | None) -> list[dict[str, Any]]:
    spans = defaultdict(list)
    for number, first, last, attributes in _attribute_spans(*chosen):
        spans[number].append({"first": first, "last": last, "attributes": attributes})
    return [
        {
            **dict(zip(("id", *_PERSON[1:]), person, strict=True)),
            **({"attribute_spans": spans[person[1]]} if person[1] in spans else {}),
            "segments": [
                {"first": first, "last": last, "state": _STATES[state]}
                | ({} if keyed is None else {"keyframes": keyed[pk]})
                for *_, pk, first, last, state in own
            ],
        }
        for person, own in groupby(_segments(*chosen), lambda row: row[: len(_PERSON)])
    ]
