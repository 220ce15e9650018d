"""The values in a planned release that break the project's rules for attributes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from annotator.apps.accounts.labelling import fault_of
from annotator.apps.labels import attribute_spans
from annotator.apps.labels import selectors as labels
from annotator.apps.releases.planning import PlannedRange
from annotator.data.attributes import AttributeSpan, covering
from annotator.wording import frame_span

# As `checks.Found`.
_Found = Iterator[tuple[int, int | None, str]]


class _Track(NamedTuple):
    number: int
    attributes: dict[str, Any]
    # Where it has cuboids, numbered by their places among the piece's frames.
    places: list[AttributeSpan]


class _Run(NamedTuple):
    """Neighbouring frames in which a track has one value of an attribute, or None."""

    first: int
    last: int
    number: int
    value: Any


def broken_rules(piece: PlannedRange) -> _Found:
    classes = [each for each in piece.standing.sequence.project.classes if each["attributes"]]
    tracks = _tracks(piece) if classes else {}
    for each in classes:
        own = tracks.get(each["name"], [])
        for attribute in each["attributes"]:
            runs = [run for track in own for run in _runs(piece, track, attribute["name"])]
            yield from _faults(piece, attribute, runs)
            if attribute.get("unique"):
                name = attribute["name"]
                yield from _shared_at_once(piece, name, runs) if attribute.get("mutable") else _shared(piece, name, own)


def _tracks(piece: PlannedRange) -> dict[str, list[_Track]]:
    """By class, all that the release takes of the sequence. Those of its other splits have no places."""
    sequence, frames = piece.standing.sequence, piece.instants.frame
    first, last = piece.stretch.first, piece.stretch.last
    stored = attribute_spans.spans_near(labels.segments_of(sequence, first, last), first, last)
    spans, places = attribute_spans.grouped(stored, "identity__number"), defaultdict[int, list[AttributeSpan]](list)
    segments = piece.spans[np.argsort(piece.spans.first)]
    for number, start, end in zip(segments.id.tolist(), segments.first.tolist(), segments.last.tolist(), strict=True):
        for span in covering(spans[number], start, end):
            begin, stop = np.searchsorted(frames, [span.first, span.last + 1]).tolist()
            places[number] += [AttributeSpan(begin, stop - 1, span.attributes)] * (begin < stop)
    found, included = defaultdict(list), set(piece.standing.included.id.tolist())
    for number, label, attributes in sequence.identities.order_by("number").values_list(
        "number", "label", "attributes"
    ):
        if number is not None and number in included:
            found[label].append(_Track(number, attributes, places[number]))
    return found


def _runs(piece: PlannedRange, track: _Track, name: str) -> Iterator[_Run]:
    runs: list[_Run] = []
    for first, last, attributes in track.places:
        value = attributes.get(name, track.attributes.get(name))
        if runs and runs[-1].last + 1 == first and runs[-1].value == value:
            first = runs.pop().first
        runs.append(_Run(first, last, track.number, value))
    frames = piece.instants.frame
    return (run._replace(first=int(frames[run.first]), last=int(frames[run.last])) for run in runs)


def _faults(piece: PlannedRange, attribute: dict[str, Any], runs: list[_Run]) -> _Found:
    name, found = attribute["name"], dict[tuple[object, ...], tuple[int, int, str]]()
    for first, last, number, value in runs:
        where = f" in {frame_span(first, last)}" if attribute.get("mutable") else ""
        if value is None and attribute.get("required"):
            text = f"has no {name}{where}"
        elif value is not None and (fault := fault_of(attribute, value)):
            text = f"has {_stated(name, value)}{where}, but it must be {fault[:200]}"
        else:
            continue
        found.setdefault((number, text), (first, number, f"{piece.standing.name_of(number)} {text}"))
    return iter(found.values())


def _stated(name: str, value: object) -> str:
    return name if value is True else f"{name} {str(value)[:50]}"


def _is_held(value: object) -> bool:
    """Any number of checkboxes may be empty."""
    return value is not None and value is not False


def _shared(piece: PlannedRange, name: str, tracks: list[_Track]) -> _Found:
    holders = dict[object, int]()
    for number, attributes, places in tracks:
        if (
            _is_held(value := attributes.get(name))
            and (holder := holders.setdefault(value, number)) != number
            and places
        ):
            who, other = piece.standing.name_of(number), piece.standing.name_of(holder)
            yield (
                int(piece.instants.frame[places[0].first]),
                number,
                f"{who} shares {_stated(name, value)} with {other}",
            )


def _shared_at_once(piece: PlannedRange, name: str, runs: list[_Run]) -> _Found:
    # For each value, the run that has begun and lasts longest.
    holders = dict[object, _Run]()
    for run in sorted((run for run in runs if _is_held(run.value)), key=lambda run: run[:3]):
        holder = holders.setdefault(run.value, run)
        if holder is not run and holder.last >= run.first:
            who, other = piece.standing.name_of(run.number), piece.standing.name_of(holder.number)
            where = frame_span(run.first, min(run.last, holder.last))
            yield run.first, run.number, f"{who} shares {_stated(name, run.value)} with {other} in {where}"
        holders[run.value] = max(holder, run, key=lambda each: each.last)
