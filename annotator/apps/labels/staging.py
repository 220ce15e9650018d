"""Storing many segments without holding up the editors: out of sight in short transactions, then shown in one."""

from collections.abc import Iterator
from collections.abc import Sequence as Many
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotator.apps.labels.models import CUBOID_FIELDS, Identity, Keyframe, Origin, Segment, State
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Tracks
from annotator.server.bulk import batched, delete_gently, giving_way, insert_rows

_ROWS_PER_TRANSACTION = 1000
_COLUMNS = ("segment", "own_size", "occluded", "origin", "calibration_version", "frame", "score", *CUBOID_FIELDS)
_ABANDONED_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class StagedSegment:
    """A segment to be: one person's keyframes in frame order, with the origin and the occluded cameras of each."""

    keyframes: Tracks
    state: State
    own_size: bool
    origins: Many[str]
    occluded: Many[list[int]]


class StagingArea:
    def __init__(self, identity: Identity, state: State, origin: Origin, calibration_version: int) -> None:
        self.identity = identity
        self._state, self._origin, self._calibration_version = state, origin, calibration_version

    def add(self, keyframes: Tracks, *, own_size: bool = False) -> Segment:
        """One segment, from one person's rows in frame order."""
        origins, occluded = [self._origin.value] * len(keyframes), [list[int]()] * len(keyframes)
        return self.add_all([StagedSegment(keyframes, self._state, own_size, origins, occluded)])[0]

    def add_all(self, stretches: Many[StagedSegment]) -> list[Segment]:
        """Short ones share a transaction, and a long one takes several."""
        place = {"sequence_id": self.identity.sequence_id, "identity": self.identity}
        segments = [
            Segment(first=int(each.keyframes.frame[0]), last=int(each.keyframes.frame[-1]), state=each.state, **place)
            for each in stretches
        ]
        for batch in batched(segments, _ROWS_PER_TRANSACTION):
            with giving_way():
                Segment.objects.bulk_create(batch)
        rows = (row for pair in zip(segments, stretches, strict=True) for row in self._rows(*pair))
        for part in batched(rows, _ROWS_PER_TRANSACTION):
            with giving_way():
                insert_rows(Keyframe, _COLUMNS, part)
        return segments

    def _rows(self, segment: Segment, stretch: StagedSegment) -> Iterator[tuple[object, ...]]:
        keyframes, cuboids = stretch.keyframes, stretch.keyframes.cuboids
        table = np.column_stack([keyframes.score, cuboids.position, cuboids.size, cuboids.yaw])
        columns = zip(stretch.occluded, stretch.origins, keyframes.frame.tolist(), table, strict=True)
        for occluded, origin, frame, numbers in columns:
            yield (segment.pk, stretch.own_size, occluded, origin, self._calibration_version, frame, *numbers.tolist())


@contextmanager
def staging_area(sequence: Sequence, state: State, origin: Origin, calibration_version: int) -> Iterator[StagingArea]:
    """Whatever is still staged at the end is thrown away."""
    identity = sequence.identities.create(staged=timezone.now())
    try:
        yield StagingArea(identity, state, origin, calibration_version)
    finally:
        if not transaction.get_connection().needs_rollback:
            _throw_away(identity)


def _throw_away(identity: Identity) -> None:
    delete_gently(Keyframe.objects.filter(segment__identity=identity))
    delete_gently(identity.segments.all())
    identity.delete()


def clear_abandoned_staging() -> None:
    """Those of killed runs and imports."""
    for identity in Identity.objects.filter(number=None, staged__lt=timezone.now() - _ABANDONED_AFTER):
        _throw_away(identity)
