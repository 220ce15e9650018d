"""Reporting how far a long call has come. The callback may raise to cancel."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
# Called with the stage in words, and the fraction of the whole call that is done.
Progress = Callable[[str, float], None]


def silent(stage: str, fraction: float) -> None:
    """For callers that do not watch."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A callback for a step that takes up `start` to `end` of the whole."""
    return lambda stage, fraction: progress(stage, start + (end - start) * fraction)


def reporting(progress: Progress, stage: str, items: Sequence[T]) -> Iterator[T]:
    """Each item, after reporting the share of them that is done."""
    for done, item in enumerate(items):
        progress(stage, done / len(items))
        yield item


def portions(progress: Progress, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
    """Each item, with a callback for its equal share of the whole."""
    for done, item in enumerate(items):
        yield item, portion(progress, done / len(items), (done + 1) / len(items))
