"""What every label reader gives."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from annotator.data.attributes import MAX_NUMBER, AttributeSpan, joined
from annotator.data.classes import names_a_person
from annotator.data.tables import Tracks
from annotator.formats.csv_rows import CsvRows, Whole
from annotator.formats.dataset import STATES
from annotator.wording import count_of
from calibration.arrays import Bools, Ints
from calibration.errors import InputError

# Generous enough for map coordinates and for vehicles; millimetres read as metres fail the second.
MAX_COORDINATE_M = 1e8
MAX_SIZE_M = 50.0
MIN_SIZE_M = 0.01
# Starting with a letter or digit, a class can never become a formula in a spreadsheet.
CLASS_NAME = re.compile(r"\A\w[\w ./-]{0,49}\Z")
MAX_TEXT_LENGTH, MAX_ATTRIBUTES = 500, 100


def class_in(row: CsvRows, column: str = "class") -> str:
    """Empty where the row names none."""
    if (name := unicodedata.normalize("NFC", row.text(column))) and not CLASS_NAME.match(name):
        raise row.error(f"class {name[:60]!r} must be up to 50 letters, digits, spaces and . / - _")
    return name


def checked_attributes(values: Mapping[str, object], path: Path) -> Mapping[str, object]:
    """Those of one person."""
    if len(values) > MAX_ATTRIBUTES:
        raise InputError(f"a person has {len(values):,} attributes, and the limit is {MAX_ATTRIBUTES}", path)
    for name, value in values.items():
        if not is_attribute(name, value):
            cause = f"must be true, false, a number or a line of up to {MAX_TEXT_LENGTH} characters"
            raise InputError(f"the attribute {name[:60]!r} {cause}", path)
    return values


def is_attribute(name: str, value: object) -> bool:
    texts = [name] if isinstance(value, int | float) and abs(value) <= MAX_NUMBER else [name, value]
    return all(isinstance(text, str) and len(text) <= MAX_TEXT_LENGTH and text.isprintable() for text in texts)


class StatedSpan(BaseModel, frozen=True):
    first: Whole
    last: Whole
    attributes: dict[str, Any]


def checked_spans(stated: Iterable[StatedSpan], path: Path) -> list[AttributeSpan]:
    """Those of one track."""
    spans = sorted(stated, key=lambda each: each.first)
    for span, following in zip_longest(spans, spans[1:]):
        if span.first > span.last or (following and following.first <= span.last):
            raise InputError(
                f"the attribute span from frame {span.first} ends before it starts, or overlaps the next", path
            )
    return joined(
        AttributeSpan(each.first, each.last, dict(checked_attributes(each.attributes, path))) for each in spans
    )


def state_named(text: object) -> int:
    """An index into STATES. Our exports say which cuboids nobody has verified; what others call a state is not that."""
    return STATES.index(name if (name := str(text).lower()) in STATES else "verified")


class PlaceToFix(NamedTuple):
    frame: int
    id: int
    text: str


@dataclass(frozen=True)
class Labels:
    tracks: Tracks
    # The frames in which the file says that everyone is labelled, rising.
    done_frames: Ints
    # By id.
    attributes: Mapping[int, Mapping[str, object]] = field(default_factory=dict)
    # Frame, id and camera index, wherever a person has been marked as hidden.
    occluded: Set[tuple[int, int, int]] = frozenset()
    # Where the file says so, every frame that it speaks of, rising: who is missing from one of them is not there.
    covered_frames: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # Where the file is one of our own: each row's index into `dataset.ORIGINS` and into `dataset.STATES`.
    origin: Ints | None = None
    state: Ints | None = None
    # The frames that have labels, and of which the file does not say whether that is everyone, rising.
    unstated_frames: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # By id. In their frames they override `attributes`.
    attribute_spans: Mapping[int, Sequence[AttributeSpan]] = field(default_factory=dict)
    places_to_fix: Sequence[PlaceToFix] = ()

    @property
    def labelled_frames(self) -> Ints:
        """A person is interpolated from one of these to the next."""
        return np.union1d(self.done_frames, self.unstated_frames)

    def completed(self) -> "Labels":
        """On the user's word that the file has everyone wherever it has labels."""
        done = np.union1d(self.labelled_frames, self.tracks.frame)
        return replace(self, done_frames=done, unstated_frames=done[:0])

    def only(self, rows: Bools) -> "Labels":
        origin, state = (None if column is None else column[rows] for column in (self.origin, self.state))
        return replace(self, tracks=self.tracks[rows], origin=origin, state=state)

    def at(self, frames: Ints) -> "Labels":
        done, unstated = (np.intersect1d(each, frames) for each in (self.done_frames, self.unstated_frames))
        return replace(self.only(np.isin(self.tracks.frame, frames)), done_frames=done, unstated_frames=unstated)

    def summary(self) -> str:
        classes = self.tracks.classes
        nouns = ("person", "people") if all(map(names_a_person, classes.values())) else ("track", "tracks")
        return f"{count_of(len(self.tracks), 'cuboid')} of {count_of(len(classes), *nouns)}"

    def done_in_words(self) -> str:
        """For the commands."""
        if count := len(self.done_frames):
            return f"Marked {count_of(count, 'frame')} done."
        return (
            "No frame is marked done, because the file does not say that it has everyone."
            " If it has, mark the frames done in the editor, or next time import with --complete."
        )
