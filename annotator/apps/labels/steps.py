"""The reversible steps that every edit is made of.

A step names a person and frames, never a segment's row, so it can be undone after others have cut or joined that
track elsewhere. It checks that it finds what it expects, and reports what it touched.
Steps are stored in the log as JSON: their names and fields are part of the database's format.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence as Many
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, get_args

from django.db import connection
from django.db.models import Case, QuerySet, When

from annotator.apps.labels import attribute_spans
from annotator.apps.labels.models import CUBOID_FIELDS, END, Keyframe, Segment
from annotator.apps.sequences.models import Frame, Sequence
from annotator.data.attributes import AttributeSpan, joined
from annotator.server.bulk import batched, insert_rows, set_columns

# A keyframe's fields, but for its segment and frame.
Values = dict[str, Any]
VALUE_FIELDS = (*CUBOID_FIELDS, "score", "own_size", "occluded", "origin", "calibration_version")
# Those that a refit rewrites.
PLACE_FIELDS = ["x", "y", "z", "yaw", "calibration_version"]
# Nearly every edit asks these, and the ORM is slow to build subqueries.
_OWN = f"FROM {Keyframe._meta.db_table} WHERE segment_id = %(segment)s"
_AROUND = f"""SELECT * {_OWN}
    AND frame >= COALESCE((SELECT MAX(frame) {_OWN} AND frame < %(frame)s), %(frame)s)
    AND frame <= COALESCE((SELECT MIN(frame) {_OWN} AND frame > %(frame)s), %(frame)s)"""
_INSIDE = f"FROM {Frame._meta.db_table} WHERE sequence_id = %(sequence)s AND number > %(lo)s AND number < %(hi)s"
_BETWEEN = f"SELECT (SELECT MIN(number) {_INSIDE}), (SELECT MAX(number) {_INSIDE})"


class Span(NamedTuple):
    """A `Touch` that is not yet stored."""

    identity: int | None
    first: int
    last: int
    comment: int | None = None

    @classmethod
    def of_done_marks(cls, first: int, last: int) -> "Span":
        return cls(None, first, last)

    @classmethod
    def of_comment(cls, comment: int) -> "Span":
        return cls(None, END, END, comment)


class Stale(Exception):
    """The track is not as the step expects."""


def _expect(condition: object) -> None:
    if not condition:
        raise Stale


def segments_in(identity: int, first: int, last: int) -> QuerySet[Segment]:
    return Segment.objects.filter(identity_id=identity, first__lte=last, last__gte=first)


def _segment_at(identity: int, frame: int) -> Segment:
    for segment in segments_in(identity, frame, frame):
        return segment
    raise Stale


def values_at(segment: Segment, frame: int) -> Values | None:
    return next(iter(Keyframe.objects.filter(segment=segment.pk, frame=frame).values(*VALUE_FIELDS)), None)


def values_of(keyframe: Keyframe | None) -> Values | None:
    return {name: getattr(keyframe, name) for name in VALUE_FIELDS} if keyframe else None


class Around(NamedTuple):
    """A segment's keyframes before a frame, at it and after it."""

    earlier: Keyframe | None
    there: Keyframe | None
    later: Keyframe | None


def keyframes_around(segment: Segment, frame: int) -> Around:
    rows = Keyframe.objects.raw(_AROUND, {"segment": segment.pk, "frame": int(frame)})
    found = {(each.frame > frame) - (each.frame < frame): each for each in rows}
    return Around(found.get(-1), found.get(0), found.get(1))


def neighbours(segment: Segment, frame: int) -> tuple[int | None, int | None]:
    """The frames of the keyframes before and after."""
    earlier, _, later = keyframes_around(segment, frame)
    return earlier.frame if earlier else None, later.frame if later else None


def frames_between(sequence: Sequence, after: int, before: int) -> tuple[int, int] | None:
    """The first and last frame strictly between two frame numbers."""
    with connection.cursor() as cursor:
        cursor.execute(_BETWEEN, {"sequence": sequence.pk, "lo": int(after), "hi": int(before)})
        first, last = cursor.fetchone()
    return None if first is None else (first, last)


def _reach(sequence: Sequence, frame: int, earlier: Keyframe | None, later: Keyframe | None) -> tuple[int, int]:
    """The frames whose cuboids depend on a keyframe between those two."""
    bounds = (earlier.frame if earlier else frame - 1, later.frame if later else frame + 1)
    return frames_between(sequence, *bounds) or bounds


@dataclass(frozen=True)
class Key:
    """Add, change or remove a keyframe, leaving its segment's ends where they are."""

    identity: int
    frame: int
    before: Values | None
    after: Values | None

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        segment = _segment_at(self.identity, self.frame)
        around = keyframes_around(segment, self.frame)
        self.write(segment, around.there)
        return [self.span(sequence, around)]

    def span(self, sequence: Sequence, around: Around) -> Span:
        return Span(self.identity, *_reach(sequence, self.frame, around.earlier, around.later))

    def write(self, segment: Segment, there: Keyframe | None) -> None:
        _expect(values_of(there) == self.before)
        _expect(self.after or segment.first < self.frame < segment.last)
        if there and self.after:
            set_columns(Keyframe, list(self.after), {there.pk: list(self.after.values())})
        elif there:
            there.delete()
        elif self.after:
            insert_rows(Keyframe, ["segment", "frame", *self.after], [(segment.pk, self.frame, *self.after.values())])


@dataclass(frozen=True)
class Keys:
    """`Key` for many frames of one segment. `before` and `after` have a row of VALUE_FIELDS, or None, for each."""

    identity: int
    frames: list[int]
    before: list[list[Any] | None]
    after: list[list[Any] | None]

    @classmethod
    def of(cls, identity: int, changed: Many[tuple[int, Values | None, Values | None]]) -> Self:
        frames, *sides = zip(*changed, strict=True)
        before, after = ([each and [each[name] for name in VALUE_FIELDS] for each in side] for side in sides)
        return cls(identity, list(frames), before, after)

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        spans, done = list[Span](), 0
        # The segment may have been cut since.
        for segment in segments_in(self.identity, self.frames[0], self.frames[-1]):
            start, stop = bisect_left(self.frames, segment.first), bisect_right(self.frames, segment.last)
            if start < stop:
                spans.append(self._apply_in(sequence, segment, slice(start, stop)))
                done += stop - start
        _expect(done == len(self.frames))
        return spans

    def _apply_in(self, sequence: Sequence, segment: Segment, rows: slice) -> Span:
        frames = self.frames[rows]
        near = segment.keyframes.filter(frame__range=(frames[0], frames[-1])).values_list("frame", "pk", *VALUE_FIELDS)
        found = {frame: (pk, values) for frame, pk, *values in near}
        _expect([found[frame][1] if frame in found else None for frame in frames] == self.before[rows])
        wanted = dict(zip(frames, self.after[rows], strict=True))
        _expect(wanted.get(segment.first, True) and wanted.get(segment.last, True))
        set_columns(Keyframe, VALUE_FIELDS, {found[at][0]: row for at, row in wanted.items() if row and at in found})
        for batch in batched(found[at][0] for at, row in wanted.items() if not row):
            Keyframe.objects.filter(pk__in=batch).delete()
        if new := [(segment.pk, at, *row) for at, row in wanted.items() if row and at not in found]:
            insert_rows(Keyframe, ["segment", "frame", *VALUE_FIELDS], new)
        (first, _), (_, last) = (
            _reach(sequence, frame, *keyframes_around(segment, frame)[::2]) for frame in (frames[0], frames[-1])
        )
        return Span(self.identity, first, last)


@dataclass(frozen=True)
class Dot:
    """Make or remove a segment of one keyframe."""

    identity: int
    frame: int
    values: Values
    state: int
    present: bool

    def inverse(self) -> Self:
        return replace(self, present=not self.present)

    def apply(self, sequence: Sequence) -> list[Span]:
        if self.present:
            _expect(not segments_in(self.identity, self.frame, self.frame).exists())
            segment = sequence.segments.create(
                identity_id=self.identity, first=self.frame, last=self.frame, state=self.state
            )
            segment.keyframes.create(frame=self.frame, **self.values)
        else:
            segment = _segment_at(self.identity, self.frame)
            _expect(segment.first == segment.last and values_at(segment, self.frame) == self.values)
            segment.delete()
        return [Span(self.identity, self.frame, self.frame)]


@dataclass(frozen=True)
class Link:
    """Join the segments that end and start at two neighbouring keyframes, or cut a segment between them."""

    identity: int
    left: int
    right: int
    joined: bool

    def inverse(self) -> Self:
        return replace(self, joined=not self.joined)

    def apply(self, sequence: Sequence) -> list[Span]:
        (self._join if self.joined else self._cut)()
        between = frames_between(sequence, self.left, self.right)
        return [Span(self.identity, *between)] if between else []

    def _join(self) -> None:
        found = list(segments_in(self.identity, self.left, self.right).order_by("first"))
        _expect(len(found) == 2)
        left, right = found
        _expect((left.last, right.first, left.state) == (self.left, self.right, right.state))
        short, long = sorted(found, key=lambda segment: segment.last - segment.first)
        short.keyframes.update(segment=long)
        long.first, long.last = left.first, right.last
        long.save()
        short.delete()

    def _cut(self) -> None:
        long = _segment_at(self.identity, self.left)
        _expect(values_at(long, self.left) and neighbours(long, self.left)[1] == self.right)
        # Only the shorter side's keyframes move, so an edit at the end of a long track costs nothing extra.
        sides = sorted([(long.first, self.left), (self.right, long.last)], key=lambda side: side[1] - side[0])
        (first, last), (long.first, long.last) = sides
        long.save()
        short = Segment.objects.create(
            sequence_id=long.sequence_id, identity_id=self.identity, first=first, last=last, state=long.state
        )
        long.keyframes.filter(frame__range=(first, last)).update(segment=short)


@dataclass(frozen=True)
class Exchange:
    """Two identities trade the whole segments that they have in a range. If one has none, it is a move."""

    identity: int
    other: int
    first: int
    last: int
    # Where they also trade the attributes of the gap after the range: its last frame.
    attributes_until: int | None = None

    def inverse(self) -> Self:
        return self

    def apply(self, sequence: Sequence) -> list[Span]:
        both = segments_in(self.identity, self.first, self.last) | segments_in(self.other, self.first, self.last)
        _expect(not both.exclude(first__gte=self.first, last__lte=self.last).exists())
        the_other = Case(When(identity_id=self.identity, then=self.other), default=self.identity)
        both.update(identity_id=the_other)
        people = sequence.identities.filter(pk__in=(self.identity, self.other), number__isnull=False)
        # Comments stay out of tombstones: one on a deleted cuboid is still to be read.
        if people.count() == 2:
            comments = sequence.comments.filter(identity__in=people, frame__range=(self.first, self.last))
            comments.update(identity_id=the_other)
        until = self.attributes_until or self.last
        last = until if attribute_spans.exchange(self.identity, self.other, self.first, until) else self.last
        return [Span(self.identity, self.first, last), Span(self.other, self.first, last)]


@dataclass(frozen=True)
class Restate:
    """Change the state of the segments in a range. `implied` marks one that only came with a correction."""

    identity: int
    first: int
    last: int
    before: int
    after: int
    implied: bool

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        segments = segments_in(self.identity, self.first, self.last).filter(state=self.before)
        if self.after < self.before:
            segments = segments.filter(first__gte=self.first, last__lte=self.last)
        segments.update(state=self.after)
        # Otherwise two people could never correct the two ends of one long proposal at once.
        return [] if self.implied else [Span(self.identity, self.first, self.last)]


@dataclass(frozen=True)
class Rewrite:
    """Change some fields of many keyframes. `before` and `after` have a row for each frame."""

    identity: int
    fields: list[str]
    frames: list[int]
    before: list[list[Any]]
    after: list[list[Any]]

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        first, last = self.frames[0], self.frames[-1]
        keyframes = Keyframe.objects.filter(segment__identity_id=self.identity, frame__range=(first, last))
        found = {frame: (pk, values) for frame, pk, *values in keyframes.values_list("frame", "pk", *self.fields)}
        _expect([found[frame][1] for frame in self.frames if frame in found] == self.before)
        set_columns(Keyframe, self.fields, {found[at][0]: row for at, row in zip(self.frames, self.after, strict=True)})
        (start, _), (_, end) = (
            _reach(sequence, frame, *keyframes_around(_segment_at(self.identity, frame), frame)[::2])
            for frame in (first, last)
        )
        return [Span(self.identity, start, end)]


@dataclass(frozen=True)
class Describe:
    """Change a person's number, class, attributes or lock."""

    identity: int
    before: Values
    after: Values

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        person = sequence.identities.filter(pk=self.identity)
        _expect(person.values(*self.before).get() == self.before)
        _expect("number" not in self.after or not sequence.identities.filter(number=self.after["number"]).exists())
        person.update(**self.after)
        return [Span(self.identity, END, END)]


@dataclass(frozen=True)
class Assign:
    """Change the attributes that change over time, in a range. `before` and `after` are its `AttributeSpan`s."""

    identity: int
    first: int
    last: int
    before: Many[Many[Any]]
    after: Many[Many[Any]]

    def inverse(self) -> Self:
        return replace(self, before=self.after, after=self.before)

    def apply(self, sequence: Sequence) -> list[Span]:
        before, after = (joined(AttributeSpan(*span) for span in side) for side in (self.before, self.after))
        _expect(attribute_spans.read(self.identity, self.first, self.last) == before)
        attribute_spans.write(self.identity, self.first, self.last, after)
        # A value that runs on past the track's end is in the way of nobody who lengthens the track.
        end = segments_in(self.identity, self.first, self.last).order_by("first").last()
        return [Span(self.identity, self.first, min(self.last, end.last) if end else self.first)]


@dataclass(frozen=True)
class Flag:
    """Show or withdraw a comment, or resolve or reopen it."""

    comment: int
    field: str
    value: bool

    def inverse(self) -> Self:
        return replace(self, value=not self.value)

    def apply(self, sequence: Sequence) -> list[Span]:
        sequence.comments.filter(pk=self.comment).update(**{self.field: self.value})
        return [Span.of_comment(self.comment)]


@dataclass(frozen=True)
class MoveComment:
    """Pin a comment to another person."""

    comment: int
    identity: int
    other: int

    def inverse(self) -> Self:
        return replace(self, identity=self.other, other=self.identity)

    def apply(self, sequence: Sequence) -> list[Span]:
        sequence.comments.filter(pk=self.comment, identity=self.identity).update(identity=self.other)
        return []


@dataclass(frozen=True)
class Done:
    """Mark a range of frames done, or not."""

    first: int
    last: int
    done: bool

    def inverse(self) -> Self:
        return replace(self, done=not self.done)

    def apply(self, sequence: Sequence) -> list[Span]:
        sequence.frames.filter(number__range=(self.first, self.last)).update(done=self.done)
        return [Span.of_done_marks(self.first, self.last)]


TrackStep = Key | Keys | Dot | Link | Exchange | Restate | Rewrite | Describe | Assign
Step = TrackStep | Flag | MoveComment | Done
_BY_NAME: dict[str, type[Step]] = {kind.__name__: kind for kind in get_args(Step)}


def people_in(step: Step) -> set[int]:
    if isinstance(step, Flag | Done):
        return set()
    return {step.identity, step.other} if isinstance(step, Exchange | MoveComment) else {step.identity}


def to_record(step: Step) -> dict[str, Any]:
    return {"step": type(step).__name__, **vars(step)}


def from_record(record: dict[str, Any]) -> Step:
    return _BY_NAME[record["step"]](**{name: value for name, value in record.items() if name != "step"})
