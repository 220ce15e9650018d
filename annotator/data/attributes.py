"""Attributes that change over time. A track's spans are in frame order, and none overlaps another."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

# A browser holds every whole number up to this exactly.
MAX_NUMBER = 1e15


class AttributeSpan(NamedTuple):
    """Frames in which all of a track's changing attributes keep their values. It may reach past the track's cuboids."""

    first: int
    last: int
    attributes: dict[str, Any]


def joined(spans: Iterable[AttributeSpan]) -> list[AttributeSpan]:
    """In order, without the empty ones, and with equal neighbours made one."""
    result: list[AttributeSpan] = []
    for span in sorted((each for each in spans if each.attributes and each.first <= each.last), key=lambda s: s.first):
        if result and result[-1].last + 1 == span.first and result[-1].attributes == span.attributes:
            result[-1] = result[-1]._replace(last=span.last)
        else:
            result.append(span)
    return result


def clipped(spans: Sequence[AttributeSpan], first: int, last: int) -> list[AttributeSpan]:
    inside = spans[bisect_left(spans, first, key=lambda s: s.last) : bisect_right(spans, last, key=lambda s: s.first)]
    return joined(AttributeSpan(max(each.first, first), min(each.last, last), each.attributes) for each in inside)


def replaced(
    spans: Sequence[AttributeSpan], first: int, last: int, new: Sequence[AttributeSpan]
) -> list[AttributeSpan]:
    """`spans`, but as `new` has it in those frames."""
    before = (each._replace(last=min(each.last, first - 1)) for each in spans)
    after = (each._replace(first=max(each.first, last + 1)) for each in spans)
    return joined([*before, *clipped(new, first, last), *after])


def covering(spans: Sequence[AttributeSpan], first: int, last: int) -> list[AttributeSpan]:
    """Every frame of the range once: the gaps are spans with no attributes."""
    result, start = [], first
    for span in clipped(spans, first, last):
        result += [AttributeSpan(start, span.first - 1, {}), span]
        start = span.last + 1
    return [each for each in (*result, AttributeSpan(start, last, {})) if each.first <= each.last]


def attributes_at(spans: Sequence[AttributeSpan], frame: int) -> dict[str, Any]:
    place = bisect_left(spans, frame, key=lambda span: span.last)
    return spans[place].attributes if place < len(spans) and spans[place].first <= frame else {}


def spans_from(by_frame: Mapping[int, Mapping[str, Any]]) -> list[AttributeSpan]:
    """From a file that states one track's values in each frame. They hold until its next frame."""
    frames = sorted(by_frame)
    lasts = [frame - 1 for frame in frames[1:]] + frames[-1:]
    return joined(AttributeSpan(first, last, dict(by_frame[first])) for first, last in zip(frames, lasts, strict=True))
