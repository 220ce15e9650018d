"""The frames whose labels a release withholds. Whatever learns from labels asks here, and leaves them out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from annotator.apps.accounts.models import Project
from annotator.apps.labels.models import END
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from calibration.arrays import Bools, Ints

# Two splits may be this much nearer than their guard gap, since times are rounded.
GAP_SLACK_S = 1e-6


@dataclass(frozen=True)
class WithheldRange:
    sequence: Sequence
    first: int
    last: int
    # In words, such as "the release Hall 1.0".
    release: str


def with_guard_gap(sequence: Sequence, first: int, last: int, gap_s: float, release: str) -> WithheldRange:
    """The frames within a guard gap of a withheld split show nearly the same, so they are withheld with it."""
    if gap_s and len(own := (instants := instants_of(sequence)).between(first, last)):
        reach = max(gap_s - GAP_SLACK_S, 0)
        near = instants.frame[(own.time[0] - reach < instants.time) & (instants.time < own.time[-1] + reach)]
        first, last = int(near.min(initial=first)), int(near.max(initial=last))
    return WithheldRange(sequence, first, last, release)


@dataclass(frozen=True)
class Withheld:
    ranges: list[WithheldRange]

    def of(self, sequence: Sequence, first: int = 0, last: int = END) -> list[WithheldRange]:
        """Those that reach into these frames, in frame order."""
        own = (each for each in self.ranges if each.sequence == sequence and each.first <= last and first <= each.last)
        return sorted(own, key=lambda each: each.first)

    def covers(self, sequence: Sequence, frames: Ints) -> Bools:
        covered = np.zeros(len(frames), bool)
        for each in self.of(sequence):
            covered |= (each.first <= frames) & (frames <= each.last)
        return covered

    def outside(self, sequence: Sequence, first: int = 0, last: int = END) -> Iterator[tuple[int, int]]:
        """What is left of a range of frames."""
        for each in self.of(sequence, first, last):
            if first < each.first:
                yield first, each.first - 1
            first = max(first, each.last + 1)
        if first <= last:
            yield first, last

    def among(self, key: str, name: str, first: int, last: int) -> list[str]:
        """The releases that withhold some of the frames that a model has learned.

        By the sequence's name too: a model that is uploaded elsewhere meets the same recording under another key.
        """
        named = {each.sequence for each in self.ranges if key == str(each.sequence.key) or name == each.sequence.name}
        return [each.release for sequence in named for each in self.of(sequence, first, last)]

    def note(self, sequences: Iterable[Sequence], first: int = 0, last: int = END) -> str:
        """To append to a message: a sentence for each sequence, on how many of these frames are left out."""
        text = ""
        for sequence in sequences:
            if own := self.of(sequence, first, last):
                count = int(self.covers(sequence, instants_of(sequence).between(first, last).frame).sum())
                text += f" Left out {count:,} frame{'s' * (count != 1)} of {sequence.name}, whose labels are"
                text += f" withheld by {listed(each.release for each in own)}."
        return text


def listed(releases: Iterable[str]) -> str:
    return " and ".join(sorted(set(releases)))


def withheld_in(project: Project) -> Withheld:
    """A release in the trash counts too: it can be restored, and its archives may have been published."""
    ranges = []
    for release in project.releases.all():
        if parts := release.withheld_parts:
            members = {each.position: each.sequence for each in release.members.select_related("sequence")}
            words = "a release in the Trash" if release.deleted else f"the release {release.name}"
            ranges += [
                with_guard_gap(members[position], first, last, gap_s, words)
                for position, first, last, gap_s in parts
                if not members[position].deleted
            ]
    return Withheld(ranges)
