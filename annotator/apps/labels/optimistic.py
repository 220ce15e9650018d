"""A drag, worked out before the sequence's lock is taken. It is the commonest edit, and a team shares that lock."""

from collections.abc import Callable

from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Log, Segment, Touch
from annotator.apps.labels.selectors import revision_of
from annotator.apps.labels.steps import Around, Step, Values


class NeedsLock(Exception):
    """Nothing has been written. The edit must be made again, with the lock held from its start."""


class OptimisticDraft(Draft):
    """It takes one step, `do_key`, which `write` then writes."""

    def _read_log(self) -> Log:
        return Log(sequence_id=self.sequence.pk, revision=revision_of(self.sequence))

    def _write(self, write: Callable[[], None]) -> None:
        self._postponed = write

    def cuboid_at(self, segment: Segment, frame: int) -> Values:
        raise NeedsLock

    def cuboid_among(self, around: Around, frame: int) -> Values:
        if not (around.there or (around.earlier and around.later)):
            # Somebody has shortened the segment since it was read.
            raise NeedsLock
        return super().cuboid_among(around, frame)

    def do(self, step: Step, *, moves_cuboids: bool = True) -> None:
        raise NeedsLock

    def write(self, base: int, editor: tuple[object, object]) -> None:
        """In a transaction. Nobody else may have touched the track since `base`, and nobody since it was read."""
        read_at, self.log = self.log.revision, super()._read_log()
        touches = Touch.objects.filter(identity=self.named[0].pk, revision__gt=base)
        since = touches.values_list("revision", "edit__author", "edit__client") if self.log.revision > base else ()
        if any(revision > read_at or (author, client) != editor for revision, author, client in since):
            raise NeedsLock
        self._postponed()
