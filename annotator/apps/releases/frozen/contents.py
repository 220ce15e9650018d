"""What snapshot.json says. It is stored: a field may be added, with a default, but none may change."""

from typing import Any, Literal

from pydantic import BaseModel

from annotator.data.attributes import AttributeSpan, attributes_at
from annotator.data.classes import Moves, names_a_person

Scene = Literal["", "indoor", "outdoor", "mixed"]
Actors = Literal["", "yes", "no"]


class DatasetCard(BaseModel):
    """What only the curator knows. Empty means not stated."""

    description: str = ""
    authors: str = ""
    licence: str = ""
    scene: Scene = ""
    actors: Actors = ""


class SplitEntry(BaseModel):
    name: str
    # Its labels go into an archive of their own.
    withheld: bool = False


class PartEntry(BaseModel):
    """One sequence's share of one split."""

    split: str
    # A place in the list of sequences.
    sequence: int
    first: int
    last: int
    frames: int
    done_frames: int
    people: int
    # Tracks of the classes that are not people.
    objects: int = 0
    # Of every class.
    cuboids: int
    # Included or left out, as the release says.
    proposed_cuboids: int
    # Frames of the range that the release lacks, since they were not done.
    frames_left_out: int = 0


class PersonEntry(BaseModel):
    id: int
    label: str
    attributes: dict[str, Any]
    attribute_spans: list[AttributeSpan] = []

    def attributes_at(self, frame: int) -> dict[str, Any]:
        return self.attributes | attributes_at(self.attribute_spans, frame)


class ClassEntry(BaseModel):
    """Of `ObjectClass`, what matching boxes needs."""

    detector_labels: list[str] = []
    moves: Moves = "freely"


class Recorded(BaseModel):
    """A sequence, less its tables."""

    name: str
    fps: float
    synthetic: bool
    mirrored: bool
    revision: int
    calibration_version: int
    # As in a cameras.json.
    cameras: list[dict[str, Any]]
    # As `Region.to_json` gives it.
    region: list[Any] | None
    # Other than the plane z = 0.
    has_ground: bool = False
    has_pictures: bool
    people: list[PersonEntry]
    # The first frame of each file of rows, rising.
    windows: list[int]
    # Where the boxes and the embeddings came from; empty where there are none.
    detections: str = ""
    embeddings: str = ""


class RateEntry(BaseModel):
    """As `vision.audit.estimation.Rate`."""

    error: str
    checks: int
    found: int
    unsure: int
    estimate: float
    low: float
    high: float


class AuditEntry(BaseModel):
    """An audit of some of the release's frames, as it stood when they were frozen."""

    # A place in the list of sequences.
    sequence: int
    first: int
    last: int
    # Those that it checked. "person" stands for all classes of people.
    classes: list[str] = ["person"]
    state: str
    bound: float
    rates: list[RateEntry]
    auditors: list[str]
    # Of the last answer.
    date: str
    seed: int
    # Audits of these frames before it that did not pass.
    earlier: int
    # The release has all the frames and positions that were sampled.
    whole: bool
    # Its range was marked done because it passed.
    marked_done: bool


class Contents(BaseModel):
    name: str
    card: DatasetCard = DatasetCard()
    include_proposed: bool
    # Frames that are not done were taken too.
    include_undone: bool
    gap_s: float = 0
    splits: list[SplitEntry]
    parts: list[PartEntry]
    sequences: list[Recorded]
    # Of each other file of the snapshot, by its path.
    sha256: dict[str, str]
    # The project's, when it was frozen. Version 0.2.0 did not record them: see `Snapshot`.
    person_classes: list[str] | None = None
    audits: list[AuditEntry] = []
    # By name. A release without them has only boxes of people.
    classes: dict[str, ClassEntry] = {}

    def is_person(self, class_name: str) -> bool:
        if self.person_classes is None:
            return names_a_person(class_name)
        return class_name.casefold() in map(str.casefold, self.person_classes)

    @property
    def withheld(self) -> set[str]:
        return {split.name for split in self.splits if split.withheld}
