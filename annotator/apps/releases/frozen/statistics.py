"""The thesis's statistics (section 3.4) and its row of table 3.1, for the page and for the archive."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotator.apps.releases.frozen import tallies
from annotator.apps.releases.frozen.contents import Contents
from annotator.apps.releases.frozen.coverage import Coverage, coverage_of
from annotator.apps.releases.frozen.snapshot import FrozenPart, FrozenSequence, Snapshot
from annotator.apps.releases.frozen.tallies import Tally
from annotator.formats.dataset import ORIGINS, STATES
from annotator.wording import count_of

_MOST_BARS = 400
_LENGTH_BARS = 20
# A smaller share of the area is the map's own coarseness.
_NOTICEABLE = 0.01
Counted = list[tuple[FrozenPart, Tally]]


@dataclass(frozen=True)
class Bar:
    """From `first` to `last`, both included."""

    first: int
    last: int
    value: float
    split: str = ""


@dataclass(frozen=True)
class FramesBar(Bar):
    # Everyone in those frames is labelled.
    done: bool = True


@dataclass(frozen=True)
class CameraCount:
    name: str
    boxes: int
    per_frame: float


@dataclass(frozen=True)
class SequenceStatistics:
    name: str
    # The mean over each run of frames, where there are too many to draw.
    people_per_frame: list[FramesBar]
    cameras: list[CameraCount]
    coverage: Coverage


@dataclass(frozen=True)
class Cell:
    name: str
    value: str


@dataclass(frozen=True)
class Statistics:
    frames: int
    # People may be missing from the others.
    done_frames: int
    people: int
    # Tracks of other classes. Only the cuboids and the boxes count them.
    objects: int
    cuboids: int
    boxes: int
    mean_people: float
    most_people: int
    # In more than one split.
    shared_people: int
    origins: dict[str, int]
    states: dict[str, int]
    # People by the number of frames that they are in.
    track_lengths: list[Bar]
    median_track_length: float
    sequences: list[SequenceStatistics]
    row: list[Cell]


def split_counts(contents: Contents) -> list[dict[str, Any]]:
    """Ids belong to a sequence, so the people of a split's parts add up."""
    summed = ("frames", "done_frames", "people", "objects", "cuboids", "proposed_cuboids", "frames_left_out")
    return [
        split.model_dump()
        | {name: sum(getattr(part, name) for part in contents.parts if part.split == split.name) for name in summed}
        for split in contents.splits
    ]


def tracks_in_words(people: int, objects: int) -> str:
    words = count_of(people, "person", "people")
    return words + (f" and {objects:,} other object{'s' * (objects != 1)}" if objects else "")


def counted_parts(snapshot: Snapshot, *, public: bool) -> Counted:
    pairs = zip(snapshot.parts, tallies.of(snapshot), strict=True)
    return [(part, tally) for part, tally in pairs if not (public and part.withheld)]


def statistics_of(snapshot: Snapshot, *, public: bool = False) -> Statistics:
    """The `public` ones are made without a look at withheld labels."""
    counted = counted_parts(snapshot, public=public)
    lengths, splits = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for part, tally in counted:
        own = {(part.about.sequence, number): frames for number, frames in tally.lengths.items()}
        lengths.update(own)
        splits.update(own.keys())
    crowd = [people for _, tally in counted for people in tally.people]
    sequences = [_of_sequence(sequence, counted) for sequence in snapshot.sequences]
    return Statistics(
        frames=len(crowd),
        done_frames=sum(len(part.done) for part, _ in counted),
        people=len(lengths),
        objects=len({(part.about.sequence, number) for part, tally in counted for number in tally.objects}),
        cuboids=sum(sum(tally.states.values()) for _, tally in counted),
        boxes=sum(sum(tally.boxes) for _, tally in counted),
        mean_people=round(sum(crowd) / max(len(crowd), 1), 2),
        most_people=max(crowd, default=0),
        shared_people=sum(count > 1 for count in splits.values()),
        origins=_summed(ORIGINS, [tally.origins for _, tally in counted]),
        states=_summed(STATES, [tally.states for _, tally in counted]),
        track_lengths=_histogram(list(lengths.values())),
        median_track_length=float(np.median(list(lengths.values()) or [0])),
        sequences=sequences,
        row=_row(snapshot, [each.coverage for each in sequences]),
    )


def _summed(names: Sequence[str], counts: list[dict[str, int]]) -> dict[str, int]:
    return {name: total for name in names if (total := sum(each.get(name, 0) for each in counts))}


def _histogram(lengths: list[int]) -> list[Bar]:
    least = max(lengths, default=1) / _LENGTH_BARS
    width = next(step * 10**power for power in range(10) for step in (1, 2, 5) if step * 10**power >= least)
    counts = np.bincount((np.array(lengths, int) - 1) // width).tolist()
    return [Bar(index * width + 1, (index + 1) * width, count) for index, count in enumerate(counts)]


def _of_sequence(sequence: FrozenSequence, counted: Counted) -> SequenceStatistics:
    own = sorted((pair for pair in counted if pair[0].sequence is sequence), key=lambda pair: pair[0].about.first)
    frames = sum(len(part.instants) for part, _ in own)
    step, bars = -(-frames // _MOST_BARS), []
    for part, tally in own:
        for start in range(0, len(part.instants), step):
            run, people = part.instants.frame[start : start + step], tally.people[start : start + step]
            first, last, mean = int(run[0]), int(run[-1]), round(sum(people) / len(people), 2)
            bars.append(FramesBar(first, last, mean, part.about.split, len(part.done.between(first, last)) == len(run)))
    boxes = [sum(tally.boxes[index] for _, tally in own) for index in range(len(sequence.cameras))]
    cameras = [
        CameraCount(camera.name, count, round(count / max(frames, 1), 2))
        for camera, count in zip(sequence.cameras, boxes, strict=True)
    ]
    return SequenceStatistics(sequence.about.name, bars, cameras, coverage_of(sequence))


def _period_s(sequence: FrozenSequence) -> float:
    """The usual time between its frames, whatever gaps there are."""
    steps = np.diff(sequence.instants.time)
    if not len(steps):
        return 1 / sequence.about.fps
    return float(steps[steps <= 1.5 * np.median(steps)].mean())


def _row(snapshot: Snapshot, coverages: list[Coverage]) -> list[Cell]:
    def listed(values: Iterable[object]) -> str:
        return ", ".join(dict.fromkeys(map(str, values)))

    card, sequences = snapshot.contents.card, snapshot.sequences
    seconds = sum(len(each.instants) * _period_s(each) for each in sequences)
    amount, unit = (
        (seconds, "s") if seconds < 90 else (seconds / 60, "min") if seconds < 5400 else (seconds / 3600, "h")
    )
    row = {
        "Dataset": snapshot.contents.name,
        "Author": card.authors or "not stated",
        "Duration": f"{round(amount, 1):g} {unit}",
        "Cams": listed(len(each.cameras) for each in sequences),
        "Actors": card.actors.capitalize() or "not stated",
        "Overlap": listed("Yes" if sum(each.shares[2:]) >= _NOTICEABLE else "No" for each in coverages),
        "Blind Spots": listed("Yes" if each.shares[0] >= _NOTICEABLE else "No" for each in coverages),
        "Calibrated": "Yes",
        "Resolution": listed(f"{camera.width} x {camera.height}" for each in sequences for camera in each.cameras),
        "FPS": listed(f"{1 / _period_s(each):.3g}" for each in sequences),
        "Scene": card.scene.capitalize() or "not stated",
        "Mobile/Static": "S",
    }
    return [Cell(name, value) for name, value in row.items()]
