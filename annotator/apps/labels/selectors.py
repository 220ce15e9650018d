"""Reading tracks and the log."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
from django.db.models import Count, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels.models import (
    CUBOID_FIELDS,
    END,
    Comment,
    Edit,
    Identity,
    Keyframe,
    Log,
    Segment,
    State,
    Touch,
)
from annotator.apps.sequences.models import Frame, Sequence
from annotator.apps.sequences.selectors import (
    carried_places,
    current_calibration,
    current_ground,
    done_frames,
    instants_of,
)
from annotator.data.spans import Spans
from annotator.data.tables import Instants, Tracks
from annotator.server.bulk import one_moment
from calibration.arrays import Floats
from calibration.cuboid import Cuboids

T = TypeVar("T")
FEED_PAGE = 500


def revision_of(sequence: Sequence) -> int:
    return next(iter(Log.objects.filter(sequence=sequence.pk).values_list("revision", flat=True)), 0)


def at_one_revision(sequence: Sequence, read: Callable[[], T]) -> tuple[int, T]:
    """Several queries that see the same labels."""
    with one_moment():
        return revision_of(sequence), read()


def person_for(sequence: Sequence, identity: UUID) -> Identity:
    return get_object_or_404(sequence.identities, uuid=identity, number__isnull=False)


def history_of(person: Identity) -> list[Edit]:
    """Newest first."""
    edits = Edit.objects.filter(pk__in=Touch.objects.filter(identity=person).values("edit"))
    touches = Prefetch("touches", Touch.objects.exclude(identity=None).select_related("identity").order_by("pk"))
    edits = edits.defer("steps").select_related("author").prefetch_related(touches)
    return list(edits.order_by("-revision")[:FEED_PAGE])


def comments_of(sequence: Sequence) -> list[Comment]:
    return listed_comments(sequence, sequence.comments.filter(shown=True))


def open_comments(sequence: Sequence, first: int = 0, last: int = END) -> QuerySet[Comment]:
    return sequence.comments.filter(shown=True, resolved=False, frame__range=(first, last))


def listed_comments(sequence: Sequence, comments: QuerySet[Comment], most: int | None = None) -> list[Comment]:
    """In frame order, with their places under the calibration in use."""
    listed = list(comments.select_related("identity", "author").order_by("frame", "pk")[:most])
    version = current_calibration(sequence).version
    for comment in listed:
        if comment.place and comment.calibration_version != version:
            xy = np.array([[comment.place["x"], comment.place["y"]]], float)
            ((x, y),) = carried_places(sequence, xy, comment.calibration_version).tolist()
            comment.place, comment.calibration_version = {"x": x, "y": y}, version
    return listed


def done_ranges(sequence: Sequence) -> list[tuple[int, int]]:
    instants = instants_of(sequence)
    return instants.ranges_where(np.isin(instants.frame, done_frames(sequence)))


def progress_of(sequences: QuerySet[Sequence]) -> list[dict[str, int]]:
    def counts(rows: QuerySet[Any], of: str = "pk") -> dict[int, int]:
        grouped = rows.filter(sequence__in=sequences).values("sequence").annotate(count=Count(of, distinct=True))
        return dict(grouped.values_list("sequence", "count"))

    segments = Segment.objects.filter(identity__number__isnull=False)
    columns = {
        "done_frames": counts(Frame.objects.filter(done=True)),
        "people": counts(segments, "identity"),
        "people_to_review": counts(segments.filter(state=State.PROPOSED), "identity"),
        "open_comments": counts(Comment.objects.filter(shown=True, resolved=False)),
    }
    return [
        {"sequence": pk} | {name: column.get(pk, 0) for name, column in columns.items()}
        for pk in sequences.values_list("pk", flat=True)
    ]


def segments_of(sequence: Sequence | int, first: int = 0, last: int = END) -> QuerySet[Segment]:
    return Segment.objects.filter(sequence=sequence, identity__number__isnull=False, first__lte=last, last__gte=first)


def people_segments(sequence: Sequence, first: int = 0, last: int = END) -> QuerySet[Segment]:
    return class_segments(sequence, person_classes(sequence.project), first, last)


def class_segments(sequence: Sequence, names: Iterable[str], first: int = 0, last: int = END) -> QuerySet[Segment]:
    return segments_of(sequence, first, last).filter(identity__label__in=names)


def spans_of(segments: QuerySet[Segment]) -> Spans:
    rows = segments.values_list("identity__number", "first", "last", "state")
    return Spans(*np.array(list(rows), np.int64).reshape(-1, 4).T)


def rejected_segments(sequence: Sequence, first: int, last: int) -> QuerySet[Segment]:
    """Deleting a person's own labels says nothing against a model's proposing someone there."""
    return sequence.segments.filter(identity__rejected=True, state__lt=State.VERIFIED, first__lte=last, last__gte=first)


def keyframes_of(segments: QuerySet[Segment], first: int, last: int) -> QuerySet[Keyframe]:
    """Those in the range and each segment's nearest on either side: all that its cuboids there depend on."""
    own = Keyframe.objects.filter(segment=OuterRef("pk")).values("pk")
    before = segments.values(nearest=Subquery(own.filter(frame__lt=first).order_by("-frame")[:1]))
    after = segments.values(nearest=Subquery(own.filter(frame__gt=last).order_by("frame")[:1]))
    inside = Keyframe.objects.filter(segment__in=segments, frame__range=(first, last)).values("pk")
    # Given three conditions with OR, PostgreSQL would read every keyframe there is.
    return Keyframe.objects.filter(pk__in=inside.union(before, after, all=True)).order_by("segment", "frame")


def cuboids_from_rows(table: Floats) -> Cuboids:
    """From columns in the order of CUBOID_FIELDS."""
    return Cuboids(table[:, 0:3], table[:, 3:6], table[:, 6])


def tracks_at(segments: QuerySet[Segment], instants: Instants, wanted: Instants) -> Tracks:
    """A row for each person at each wanted frame where they exist. `instants` are all of the sequence's."""
    if not len(wanted):
        return Tracks.empty()
    keyframes = keyframes_of(segments, int(wanted.frame[0]), int(wanted.frame[-1]))
    owner = ("segment", "segment__sequence", Coalesce("segment__identity__number", 0), "segment__identity__label")
    rows = keyframes.values_list(*owner, "frame", "score", *CUBOID_FIELDS).iterator(5000)
    parts, ground_of = [], cache(current_ground)
    for (_, sequence, number, name), own in groupby(rows, itemgetter(slice(len(owner)))):
        # Adding zero turns -0.0 into 0.0, as SQLite does.
        table = np.array([row[len(owner) :] for row in own], float) + 0.0
        frames, cuboids = table[:, 0].astype(np.int64), cuboids_from_rows(table[:, 2:])
        keyed = Tracks(frames, np.full(len(table), number), cuboids, table[:, 1], np.array(name, object))
        parts.append(keyed.interpolated(instants, wanted.between(frames[0], frames[-1]), ground_of(sequence)))
    return Tracks.concatenate(parts).in_frame_order()
