"""What a plan would freeze, counted from the segments alone: quick enough to follow a drag."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.text import capfirst

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.accounts.models import Project
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import State
from annotator.apps.labels.withheld import Withheld, WithheldRange, with_guard_gap
from annotator.apps.releases.frozen.contents import PartEntry
from annotator.apps.releases.splits import ReleasePlan, SplitFrames, Timeline, stretches_of
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON, track_name
from annotator.data.spans import Spans
from annotator.data.tables import Instants
from calibration.arrays import Ints
from calibration.errors import InputError

MOST_LISTED = 200
_BINS = 300


class Standing:
    """How a sequence's work stands, as a plan counts it."""

    def __init__(self, sequence: Sequence, include_proposed: bool) -> None:
        self.sequence, self.instants = sequence, sequences.instants_of(sequence)
        self.spans = labels.spans_of(labels.segments_of(sequence))
        others = sequence.identities.filter(number__isnull=False).exclude(label__in=person_classes(sequence.project))
        # The class of each track that is not a person's, by its number.
        self.others: dict[int | None, str] = dict(others.values_list("number", "label"))
        self.proposed = self.spans[self.spans.state == State.PROPOSED]
        self.included = self.spans if include_proposed else self.spans[self.spans.state != State.PROPOSED]
        self.marked_done = sequences.done_frames(sequence)
        done = np.isin(self.instants.frame, self.marked_done)
        # A frame from which somebody is left out must not pass as completely labelled.
        self.done = self.instants[done if include_proposed else done & (self.proposed.crowd(self.instants) == 0)]

    def people_among(self, spans: Spans) -> Spans:
        return spans[np.isin(spans.id, np.array(list(self.others), np.int64), invert=True)]

    def name_of(self, number: int | None) -> str:
        return capfirst(track_name(self.others.get(number, PERSON), number))

    def timeline(self, include_undone: bool) -> Timeline:
        labelled, spans = self.done, self.included
        if include_undone and len(spans.id):
            ends = np.r_[spans.first, spans.last, self.done.frame]
            labelled = self.instants.between(ends.min(), ends.max())
        return Timeline(self.sequence.name, self.instants, labelled)


@dataclass(frozen=True, eq=False)
class PlannedRange:
    """A stretch, with the frames of it that the release takes."""

    stretch: SplitFrames
    standing: Standing
    instants: Instants
    # Its frames and their guard gap, if the plan withholds their labels.
    withheld: WithheldRange | None

    @property
    def meant(self) -> Instants:
        """The frames that it might have had, were all work finished."""
        stretch, (first, last) = self.stretch, self.standing.instants.frame[[0, -1]].tolist()
        return self.standing.instants.between(
            first if stretch.opens else stretch.first, last if stretch.closes else stretch.last
        )

    @cached_property
    def spans(self) -> Spans:
        """Those that the release takes some of."""
        return self.standing.included[self.standing.included.lengths(self.instants) > 0]

    @cached_property
    def people(self) -> Ints:
        return np.unique(self.standing.people_among(self.spans).id)


class PlannedRelease:
    """Raises for splits that overlap or have no frames. For those that have no labels, see `problem`."""

    def __init__(self, project: Project, plan: ReleasePlan) -> None:
        self.plan = plan
        known = project.sequences.in_bulk(plan.sequences)
        if not plan.sequences:
            raise InputError("choose at least one sequence")
        if missing := [each for each in plan.sequences if each not in known]:
            raise InputError(f"the project has no sequence {missing[0]}")
        standings = {each: Standing(known[each], plan.include_proposed) for each in plan.sequences}
        timelines = {key: standing.timeline(plan.include_undone) for key, standing in standings.items()}
        self.pieces = []
        for stretch in stretches_of(plan, timelines):
            standing = standings[stretch.sequence]
            taken = stretch.instants if plan.include_undone else standing.done.between(stretch.first, stretch.last)
            secret = any(split.withheld and split.name == stretch.split for split in plan.splits)
            frames = standing.sequence, stretch.first, stretch.last
            withheld = with_guard_gap(*frames, plan.gap_s, "this release") if secret else None
            self.pieces.append(PlannedRange(stretch, standing, taken, withheld))
        self.standings = [each for each in standings.values() if self.pieces_of(each)]
        self.parts = [self._part(piece) for piece in self.pieces]

    @property
    def withheld(self) -> Withheld:
        """What the plan would withhold."""
        return Withheld([piece.withheld for piece in self.pieces if piece.withheld])

    def pieces_of(self, standing: Standing) -> list[PlannedRange]:
        """In frame order."""
        own = (piece for piece in self.pieces if piece.standing is standing)
        return sorted(own, key=lambda piece: piece.stretch.first)

    def _part(self, piece: PlannedRange) -> PartEntry:
        stretch, standing = piece.stretch, piece.standing
        proposed = standing.proposed.lengths(piece.instants if self.plan.include_proposed else stretch.instants)
        return PartEntry(
            split=stretch.split,
            sequence=self.standings.index(standing),
            first=stretch.first,
            last=stretch.last,
            frames=len(piece.instants),
            done_frames=len(standing.done.between(stretch.first, stretch.last)),
            people=len(piece.people),
            objects=len(np.unique(piece.spans.id)) - len(piece.people),
            cuboids=int(standing.included.lengths(piece.instants).sum()),
            proposed_cuboids=int(proposed.sum()),
            frames_left_out=len(stretch.instants) - len(piece.instants),
        )

    @property
    def problem(self) -> str | None:
        """Why it cannot be frozen."""
        for piece, part in zip(self.pieces, self.parts, strict=True):
            if part.cuboids:
                continue
            place = f"the split {part.split} ({piece.standing.sequence.name}, frames {part.first}-{part.last}) is empty"
            if piece.standing.included.lengths(piece.stretch.instants).any():
                return (
                    f"{place}: no frame with labels in it is marked done, with no proposal left out;"
                    " finish them, or include the frames that are not done (--include-undone)"
                )
            if part.proposed_cuboids:
                return (
                    f"{place}: nothing in those frames is accepted or verified yet;"
                    " accept the proposals, or include them (--include-proposed)"
                )
            return f"{place}: nobody is labelled in those frames"
        return None

    def require_labels(self) -> None:
        if self.problem:
            raise InputError(self.problem)

    def shared_people(self) -> list[dict[str, Any]]:
        """Those in more than one split. `frame` is their first in the last of them."""
        shared = []
        for standing in self.standings:
            seen = defaultdict[int, list[PlannedRange]](list)
            for piece in self.pieces_of(standing):
                for number in piece.people.tolist():
                    seen[number].append(piece)
            for number, pieces in sorted(seen.items()):
                if len(pieces) > 1:
                    own, instants = standing.included[standing.included.id == number], pieces[-1].instants
                    frame = instants.frame[own.edges(instants)[0][own.lengths(instants) > 0].min()]
                    splits = [piece.stretch.split for piece in pieces]
                    shared.append({"sequence": standing.sequence.pk, "id": number, "frame": frame, "splits": splits})
        return shared


def overview(sequence: Sequence) -> dict[str, list[float]]:
    """For the timeline: in each of a few hundred equal runs of frames, the mean crowd and the share that is done."""
    standing = Standing(sequence, include_proposed=False)
    instants = standing.instants
    bins = np.arange(len(instants)) * min(_BINS, len(instants)) // max(len(instants), 1)
    columns = {
        "people": standing.people_among(standing.included).crowd(instants),
        "proposed": standing.proposed.crowd(instants),
        "done": np.isin(instants.frame, standing.done.frame),
    }
    return {name: (np.bincount(bins, each) / np.bincount(bins)).round(2).tolist() for name, each in columns.items()}
