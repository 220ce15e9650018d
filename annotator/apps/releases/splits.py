"""Which frames go into which split."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from annotator.apps.labels.withheld import GAP_SLACK_S
from annotator.apps.releases.frozen.contents import DatasetCard, SplitEntry
from annotator.data.tables import Instants
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from calibration.errors import InputError

MAX_SPLITS = 100
MAX_SEQUENCES = 200
MAX_GAP_S = 86_400


class Range(BaseModel):
    """With no ends, the whole sequence."""

    sequence: int
    first: int = 0
    last: int = MAX_WHOLE_NUMBER


class PlannedSplit(SplitEntry):
    """It has ranges, or else a share of each sequence."""

    ranges: list[Range] = []
    share: float | None = None


class ReleasePlan(BaseModel):
    """What to freeze. With no splits there is one, `all`."""

    sequences: list[int]
    splits: list[PlannedSplit] = []
    # The least time between two splits of one sequence. The earlier one gives way.
    gap_s: float = 0
    include_proposed: bool = False
    include_undone: bool = False
    card: DatasetCard = DatasetCard()
    # The version of the check that its author saw.
    base: int | None = None

    @property
    def wanted(self) -> list[PlannedSplit]:
        return self.splits or [PlannedSplit(name="all", ranges=[Range(sequence=each) for each in self.sequences])]


@dataclass(frozen=True)
class Timeline:
    name: str
    instants: Instants
    # Those that a ratio divides.
    labelled: Instants


@dataclass(frozen=True)
class SplitFrames:
    split: str
    sequence: int
    instants: Instants
    # A ratio is of the whole sequence, so its first and last stretches answer for the unfinished frames beyond them.
    opens: bool = False
    closes: bool = False

    @property
    def first(self) -> int:
        return int(self.instants.frame[0])

    @property
    def last(self) -> int:
        return int(self.instants.frame[-1])


def stretches_of(plan: ReleasePlan, timelines: Mapping[int, Timeline]) -> list[SplitFrames]:
    """By split and then by sequence, in the plan's order."""
    splits = plan.wanted
    _check_names(splits)
    by_ratio = [split.share is not None for split in splits]
    if any(by_ratio) and (not all(by_ratio) or any(split.ranges for split in splits)):
        raise InputError("give every split a share, or every split its ranges, but not some of each")
    for split in splits:
        if not (split.ranges or split.share):
            raise InputError(f"the split {split.name} is empty: give it frames or a sequence, or remove it")
        if any(each.sequence not in timelines for each in split.ranges):
            raise InputError(f"the split {split.name} names a sequence that is not among the release's")
    stretches: list[SplitFrames] = []
    for key, timeline in timelines.items():
        if not len(timeline.instants):
            raise InputError(f"{timeline.name} has no frames yet")
        own = (_by_ratio if all(by_ratio) else _by_range)(splits, key, timeline)
        stretches += _apart(sorted(own, key=lambda stretch: stretch.first), plan.gap_s, timeline)
    order = [split.name for split in splits]
    return sorted(stretches, key=lambda stretch: order.index(stretch.split))


def _check_names(splits: Sequence[SplitEntry]) -> None:
    if len(splits) > MAX_SPLITS:
        raise InputError(f"a release has at most {MAX_SPLITS} splits")
    names = [split.name.casefold() for split in splits]
    for split in splits:
        if not re.fullmatch(r"[^\W_][\w-]{0,49}", split.name):
            raise InputError(f"the split name {split.name!r} must be up to 50 letters, digits, - and _")
        if names.count(split.name.casefold()) > 1:
            raise InputError(f"two splits are named {split.name}")


def _by_range(splits: Sequence[PlannedSplit], key: int, timeline: Timeline) -> Iterator[SplitFrames]:
    for split in splits:
        own = [each for each in split.ranges if each.sequence == key]
        if len(own) > 1:
            raise InputError(f"the split {split.name} has two ranges of {timeline.name}; it can have one")
        for each in own:
            if not len(instants := timeline.instants.between(each.first, each.last)):
                first, last = timeline.instants.frame[[0, -1]].tolist()
                raise InputError(
                    f"the split {split.name} ({each.first}-{each.last}) has no frames;"
                    f" the sequence runs from {first} to {last} ({timeline.name})"
                )
            yield SplitFrames(split.name, key, instants)


def _by_ratio(splits: Sequence[PlannedSplit], key: int, timeline: Timeline) -> Iterator[SplitFrames]:
    frames = (timeline.labelled if len(timeline.labelled) else timeline.instants).frame
    shares = np.cumsum([0, *(split.share or 0 for split in splits)])
    edges = np.floor(shares / shares[-1] * len(frames) + 0.5).astype(int).tolist()
    for split, (start, stop) in zip(splits, pairwise(edges), strict=True):
        if start == stop:
            raise InputError(f"the split {split.name} is empty: its share of {timeline.name} is less than one frame")
        instants = timeline.instants.between(frames[start], frames[stop - 1])
        yield SplitFrames(split.name, key, instants, opens=start == 0, closes=stop == len(frames))


def _apart(stretches: list[SplitFrames], gap_s: float, timeline: Timeline) -> Iterator[SplitFrames]:
    for one, other in pairwise(stretches):
        if other.first <= one.last:
            raise InputError(
                f"the splits {one.split} and {other.split} overlap from frame {other.first} of {timeline.name}"
            )
        kept = one.instants[one.instants.time <= other.instants.time[0] - gap_s + GAP_SLACK_S]
        if not len(kept):
            raise InputError(f"the split {one.split} is empty: a guard gap of {gap_s:g} s takes all of its frames")
        yield replace(one, instants=kept)
    yield from stretches[-1:]
