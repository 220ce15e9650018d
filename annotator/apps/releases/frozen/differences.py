"""What has changed from one release to a later one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.text import capfirst

from annotator.apps.releases.frozen.snapshot import FrozenSequence, Snapshot, windows_of
from annotator.data.classes import PERSON, track_name
from annotator.data.tables import Instants
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.dataset import Rows
from calibration.arrays import Bools, Ints
from calibration.cuboid import wrap_angle

MOST_LISTED = 500
# In metres and radians. Cutting a track moves what is interpolated by rounding alone.
_SAME = 1e-6


@dataclass
class PersonChange:
    id: int
    # The first that differs.
    frame: int = MAX_WHOLE_NUMBER
    added: int = 0
    removed: int = 0
    changed: int = 0
    note: str = ""
    name: str = ""


@dataclass
class SequenceChange:
    name: str
    # Its place among the later release's sequences, if it is there.
    position: int | None
    notes: list[str] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    changed: int = 0
    people_changed: int = 0
    # The most changed first.
    people: list[PersonChange] = field(default_factory=list)


@dataclass(frozen=True)
class Difference:
    notes: list[str]
    sequences: list[SequenceChange]


def difference(before: Snapshot, after: Snapshot, places: Sequence[int | None]) -> Difference:
    """`places` has, for each later sequence, its place among the earlier ones."""
    changes = [
        _compared(None if place is None else before.sequences[place], sequence)
        for place, sequence in zip(places, after.sequences, strict=True)
    ]
    changes += [_compared(each, None) for each in before.sequences if each.position not in places]
    return Difference(list(_notes(before, after)), changes)


def _splits(snapshot: Snapshot) -> dict[str, str]:
    return {
        split.name: ", ".join(
            f"{part.sequence.about.name} {part.about.first}-{part.about.last}" for part in snapshot.parts_of(split.name)
        )
        + " (withheld)" * split.withheld
        for split in snapshot.contents.splits
    }


def _notes(before: Snapshot, after: Snapshot) -> Iterator[str]:
    old, new = _splits(before), _splits(after)
    for name in new | old:
        if name not in old:
            yield f"The split {name} is new: {new[name]}."
        elif name not in new:
            yield f"The split {name} is gone: it was {old[name]}."
        elif old[name] != new[name]:
            yield f"The split {name} was {old[name]}, and is {new[name]}."
    if before.contents.include_proposed != after.contents.include_proposed:
        yield f"Proposals are now {'included' if after.contents.include_proposed else 'left out'}."
    if cards := [name for name, value in after.contents.card if value != getattr(before.contents.card, name)]:
        yield f"The card differs in: {', '.join(cards)}."


def _sequence_notes(old: FrozenSequence, new: FrozenSequence) -> Iterator[str]:
    if old.about.calibration_version != new.about.calibration_version:
        yield f"Calibration version {old.about.calibration_version} became {new.about.calibration_version}."
    if old.region != new.region:
        yield "The labelled region has changed."
    gained, lost = (len(np.setdiff1d(a.instants.frame, b.instants.frame)) for a, b in ((new, old), (old, new)))
    if gained or lost:
        yield f"Frames: {gained:,} added, {lost:,} removed."
    if len(old.done_frames) != len(new.done_frames) or (old.done_frames != new.done_frames).any():
        yield f"Frames that are done: {len(old.done_frames):,} before, {len(new.done_frames):,} now."


def _rows(sequence: FrozenSequence | None, instants: Instants) -> tuple[Rows | None, Ints]:
    """With a key for each."""
    if not sequence:
        return None, np.empty(0, np.int64)
    rows = sequence.rows(instants)
    return rows, rows.tracks.frame * (MAX_WHOLE_NUMBER + 1) + rows.tracks.id


def _moved(old: Rows, new: Rows) -> Bools:
    a, b = old.tracks.cuboids, new.tracks.cuboids
    gaps = np.column_stack([a.position - b.position, a.size - b.size, wrap_angle(a.yaw - b.yaw)])
    return np.asarray((np.abs(gaps) > _SAME).any(axis=1) | (old.occluded != new.occluded).any(axis=1))


def _compared(old: FrozenSequence | None, new: FrozenSequence | None) -> SequenceChange:
    present = [each for each in (new, old) if each]
    frames = np.unique(np.concatenate([each.instants.frame for each in present]))
    people, reviewed, entrances = dict[int, PersonChange](), Counter[bool](), dict[int, int]()

    was, now = ({person.id: person for person in each.about.people} if each else {} for each in (old, new))
    changing = [
        number for number in was.keys() & now.keys() if was[number].attribute_spans or now[number].attribute_spans
    ]
    # For each of those, the attributes that differ in some frame, with the first such frame.
    differing = {number: dict[str, int]() for number in changing}

    def note(kind: str, keys: Ints) -> None:
        at, ids = np.divmod(keys, MAX_WHOLE_NUMBER + 1)
        for number, row, count in np.transpose(np.unique(ids, return_index=True, return_counts=True)).tolist():
            person = people.setdefault(number, PersonChange(number))
            person.frame = min(person.frame, int(at[row]))
            setattr(person, kind, getattr(person, kind) + count)

    for instants in windows_of(Instants(frames, np.zeros(len(frames)))):
        (earlier, old_keys), (later, new_keys) = _rows(old, instants), _rows(new, instants)
        both, here, there = np.intersect1d(old_keys, new_keys, assume_unique=True, return_indices=True)
        note("added", np.delete(new_keys, there))
        note("removed", np.delete(old_keys, here))
        if later:
            ids, rows = np.unique(later.tracks.id, return_index=True)
            for number, frame in zip(ids.tolist(), later.tracks.frame[rows].tolist(), strict=True):
                entrances.setdefault(number, frame)
        if earlier and later:
            note("changed", both[_moved(earlier[here], later[there])])
            shared = later.tracks[there[np.isin(later.tracks.id[there], changing)]]
            for number, frame in zip(shared.id.tolist(), shared.frame.tolist(), strict=True):
                for name in _differing(was[number].attributes_at(frame), now[number].attributes_at(frame)):
                    differing[number].setdefault(name, frame)
            reviewed.update((earlier.state[here] != later.state[there]).tolist())
    change = SequenceChange(present[0].about.name, new.position if new else None)
    if old and new:
        change.notes += _sequence_notes(old, new)
        change.notes += [f"Cuboids whose state of review differs: {reviewed[True]:,}."] * bool(reviewed[True])
    else:
        change.notes.append("This sequence is new." if new else "This sequence is gone.")
    _describe(people, old, new, entrances, differing)
    listed = sorted(people.values(), key=lambda each: (-each.added - each.removed - each.changed, each.id))
    change.added, change.removed, change.changed = (
        sum(getattr(each, kind) for each in listed) for kind in ("added", "removed", "changed")
    )
    change.people_changed, change.people = len(listed), listed[:MOST_LISTED]
    return change


def _describe(
    people: dict[int, PersonChange],
    old: FrozenSequence | None,
    new: FrozenSequence | None,
    entrances: dict[int, int],
    differing: dict[int, dict[str, int]],
) -> None:
    """`entrances` has the later release's first frames. `differing` is of the tracks whose attributes change."""
    earlier, later = ({person.id: person for person in each.about.people} if each else {} for each in (old, new))
    for number in earlier | later:
        was, now, frame = earlier.get(number), later.get(number), entrances.get(number, MAX_WHOLE_NUMBER)
        if not (was and now):
            note = "new" if now else "gone"
        elif was.label != now.label:
            note = f"{was.label} became {now.label}"
        elif names := differing.get(number, dict.fromkeys(_differing(was.attributes, now.attributes), frame)):
            note, frame = f"other attributes: {', '.join(names)}", min(names.values())
        else:
            continue
        person = people.setdefault(number, PersonChange(number))
        person.frame, person.note = min(person.frame, frame), note
    for described, sequence in ((earlier, old), (later, new)):
        if sequence:
            numbers = [number for number in people if number in described]
            for number, is_person in zip(numbers, sequence.are_people(np.array(numbers, np.int64)), strict=True):
                people[number].name = capfirst(track_name(PERSON if is_person else described[number].label, number))


def _differing(was: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [name for name in was | now if was.get(name) != now.get(name)]
