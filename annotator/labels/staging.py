"""Storing many segments without holding up the editors: out of sight in short transactions, then shown in one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotator.bulk import delete_gently, giving_way, insert_rows
from annotator.labels.models import CUBOID_FIELDS, Identity, Keyframe, Origin, Segment, State
from annotator.scenes.models import Sequence
from annotator.tables import Tracks

_ROWS_PER_TRANSACTION = 1000
_COLUMNS = ("segment", "own_size", "occluded", "origin", "calibration_version", "frame", "score", *CUBOID_FIELDS)
_ABANDONED_AFTER = timedelta(days=1)


class Shelf:
    def __init__(self, identity: Identity, state: State, origin: Origin, calibration_version: int) -> None:
        self.identity = identity
        self._state, self._origin, self._calibration_version = state, origin, calibration_version

    def add(self, keyframes: Tracks, *, own_size: bool = False) -> Segment:
        """One segment, from one person's rows in frame order."""
        segment = self.identity.segments.create(
            sequence_id=self.identity.sequence_id, first=keyframes.frame[0], last=keyframes.frame[-1], state=self._state
        )
        shared = (segment.pk, own_size, list[int](), self._origin.value, self._calibration_version)
        for start in range(0, len(keyframes), _ROWS_PER_TRANSACTION):
            part = keyframes[start : start + _ROWS_PER_TRANSACTION]
            table = np.column_stack([part.cuboids.position, part.cuboids.size, part.cuboids.yaw])
            rows = zip(part.frame.tolist(), part.score.tolist(), table.tolist(), strict=True)
            with giving_way():
                insert_rows(Keyframe, _COLUMNS, [(*shared, frame, score, *cuboid) for frame, score, cuboid in rows])
        return segment


@contextmanager
def shelf(sequence: Sequence, state: State, origin: Origin, calibration_version: int) -> Iterator[Shelf]:
    """Whatever is still on the shelf at the end is thrown away."""
    identity = sequence.identities.create(staged=timezone.now())
    try:
        yield Shelf(identity, state, origin, calibration_version)
    finally:
        if not transaction.get_connection().needs_rollback:
            _throw_away(identity)


def _throw_away(identity: Identity) -> None:
    delete_gently(Keyframe.objects.filter(segment__identity=identity))
    delete_gently(identity.segments.all())
    identity.delete()


def clear_abandoned_shelves() -> None:
    """Those of killed runs and imports."""
    for identity in Identity.objects.filter(number=None, staged__lt=timezone.now() - _ABANDONED_AFTER):
        _throw_away(identity)
