"""What every writer takes: a release's sequences and splits, whose labels are read a few frames at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from annotator.data.attributes import AttributeSpan, attributes_at, clipped
from annotator.data.classes import names_a_person
from annotator.data.tables import Detections, Instants, Tracks
from calibration.arrays import Bools, Floats, Ints, Picture
from calibration.camera import Camera
from calibration.region import Region
from calibration.table import Table

ORIGINS = ("person", "interpolated", "model", "import")
STATES = ("proposed", "accepted", "verified")
BOX_SOURCES = ("projected", "corrected", "detected")
PROJECTED, CORRECTED, DETECTED = range(len(BOX_SOURCES))
FRAMES_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class Rows(Table):
    """A row for every person at every frame where they exist, by frame and then by id."""

    tracks: Tracks
    # Indexes into ORIGINS and STATES.
    origin: Ints
    state: Ints
    # (n, cameras): where the person has been marked as hidden.
    occluded: Annotated[Bools, 0]

    @property
    def origins(self) -> list[str]:
        return [ORIGINS[index] for index in self.origin.tolist()]

    @property
    def states(self) -> list[str]:
        return [STATES[index] for index in self.state.tolist()]

    def at(self, instants: Instants) -> "Rows":
        return self[np.isin(self.tracks.frame, instants.frame)]


@dataclass(frozen=True, eq=False)
class Embeddings(Table):
    """A row a crop, numbered by frame."""

    boxes: Detections
    # The track that it shows.
    id: Ints
    vectors: Annotated[NDArray[np.float32], 0]


@dataclass(frozen=True, eq=False)
class Corrections(Table):
    """What makes each row's projected boxes tight."""

    # (n, cameras, 4): added to left, top, right and bottom, in units of `View.scale`, and so for any lens.
    offset: Annotated[Floats, 0, 4]
    # (n, cameras): indexes into BOX_SOURCES.
    source: Annotated[Ints, 0]


@dataclass(frozen=True, eq=False)
class DatasetSequence:
    """A sequence as it was frozen. Its callables get a few rising frames at a time, perhaps more than once."""

    name: str
    fps: float
    cameras: Sequence[Camera]
    # By id, for exactly those who have a row in some split.
    classes: Mapping[int, str]
    rows: Callable[[Instants], Rows]
    attributes: Mapping[int, Mapping[str, object]] = field(default_factory=dict)
    region: Region | None = None
    # The source's world is left-handed, and ours is its mirror image in y.
    mirrored: bool = False
    # By camera index and frame, as recorded; None to write no pictures.
    pictures: Callable[[int, int], Picture | None] | None = None
    # Numbered by the sequence's frames, and in their order.
    detections: Callable[[Instants], Detections] | None = None
    embeddings: Callable[[Instants], Embeddings] | None = None
    # Of a class's name.
    is_person: Callable[[str], bool] = names_a_person
    # By camera index, the frames of which it has no picture, and so gets no boxes. Empty for labels alone.
    absent: Mapping[int, Ints] = field(default_factory=dict)
    # Of some of a part's rows, in frame order. None to write projected cuboids.
    corrections: Callable[["Part", Rows], Corrections] | None = None
    # By id. In their frames they override `attributes`.
    attribute_spans: Mapping[int, Sequence[AttributeSpan]] = field(default_factory=dict)

    def attributes_at(self, number: int, frame: int) -> dict[str, object]:
        changing = attributes_at(self.attribute_spans.get(number, ()), frame)
        return dict(sorted({**self.attributes.get(number, {}), **changing}.items()))

    def attributes_of(self, number: int) -> dict[str, object]:
        """In the order of their names, since databases differ in the order that they keep."""
        return dict(sorted(self.attributes.get(number, {}).items()))

    def shows(self, camera: int, frames: Ints) -> Bools:
        return np.isin(frames, self.absent.get(camera, ()), invert=True)


@dataclass(frozen=True, eq=False)
class Part:
    """One sequence's share of one split. There is at most one for each such pair."""

    # Letters, digits, - and _, since it names a folder.
    split: str
    source: DatasetSequence
    # Not empty. They may skip some of the sequence's.
    instants: Instants
    # Those of them in which everyone is labelled.
    done_frames: Ints
    # The frames between its first and its last that it leaves out, since they are not done.
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    @cached_property
    def attribute_spans(self) -> dict[int, list[AttributeSpan]]:
        """Within its frames, since those of another split may be withheld."""
        ends = self.instants.frame[[0, -1]].tolist()
        return {number: own for number, spans in self.source.attribute_spans.items() if (own := clipped(spans, *ends))}

    @cached_property
    def changing(self) -> dict[int, set[str]]:
        """By id, the attributes that have a value in some of its frames only."""
        spans = self.attribute_spans
        return {number: {name for span in own for name in span.attributes} for number, own in spans.items()}

    def done(self, instants: Instants) -> Bools:
        return np.isin(instants.frame, self.done_frames)

    def places(self, frames: Ints | int) -> Ints:
        """Where they are among its frames, counting from 0."""
        return np.asarray(np.searchsorted(self.instants.frame, frames))

    def shown_by(self, camera: int) -> "Part":
        """Without the frames of which that camera has no picture, so perhaps with none."""
        return replace(self, instants=self.instants[self.source.shows(camera, self.instants.frame)])


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    # All of the release's, whichever are written, so that numbers agree between its archives.
    parts: Sequence[Part]
    # The splits that are written without their labels.
    withheld: Set[str] = frozenset()
    # Write the withheld splits alone, with their labels.
    answers: bool = False
    # Told how many more of `frame_count` are written, which may be 0. It raises to cancel.
    advance: Callable[[int], None] = lambda frames: None

    @cached_property
    def sources(self) -> list[DatasetSequence]:
        return list(dict.fromkeys(part.source for part in self.parts))

    @property
    def written(self) -> list[Part]:
        return [part for part in self.parts if part.split in self.withheld or not self.answers]

    @property
    def frame_count(self) -> int:
        return sum(len(part.instants) for part in self.written)

    @cached_property
    def public_classes(self) -> Mapping[DatasetSequence, Mapping[int, str]]:
        """Of those who are in a split that is not withheld. A public archive must not depend on anybody else."""
        if not self.withheld:
            return {source: source.classes for source in self.sources}
        found = {source: dict[int, str]() for source in self.sources}
        for part in self.parts:
            for _, rows in () if part.split in self.withheld else self.scan(part):
                found[part.source] |= rows.tracks.classes
        return found

    def classes_of(self, source: DatasetSequence) -> Mapping[int, str]:
        """Of those whom this archive may tell of."""
        return source.classes if self.answers else self.public_classes[source]

    def id_shift(self, source: DatasetSequence) -> int:
        """For formats whose ids are positive, or whose readers take 0 for nobody."""
        return int(0 in self.classes_of(source))

    def scan(self, part: Part) -> Iterator[tuple[Instants, Rows]]:
        """A look at the labels, withheld or not, that counts as no progress."""
        for start in range(0, len(part.instants), FRAMES_AT_ONCE):
            instants = part.instants[start : start + FRAMES_AT_ONCE]
            self.advance(0)
            yield instants, part.source.rows(instants)
