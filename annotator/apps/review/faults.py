"""What a reviewer can say is wrong with a card for which neither yes nor no is right."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annotator.apps.review.wording import opening
from annotator.data.class_groups import Words
from annotator.data.tables import Tracks
from annotator.vision.review.doubts import Doubt, Question
from calibration.errors import InputError


class FaultKind(StrEnum):
    MIXED = "mixed"
    NOBODY = "nobody"
    OFF = "off"
    OTHER = "other"


# The question that is asked next about that person, where the queue has one.
FOLLOW_UPS = {FaultKind.MIXED: Question.CUT, FaultKind.NOBODY: Question.REAL, FaultKind.OFF: Question.FIT}


@dataclass(frozen=True, eq=False)
class Fault:
    kind: FaultKind
    words: Words
    # Which of the card's sides it is about, and that side's rows. None for a fault that the reviewer types.
    side: int | None
    stretch: Tracks
    # Whether the rows are deleted. Any other fault becomes a place to fix.
    deletes: bool = False

    @property
    def text(self) -> str:
        return {
            FaultKind.MIXED: f"More than one {self.words.person}",
            FaultKind.NOBODY: f"{opening(self.words.nobody)} is there",
            FaultKind.OFF: f"The cuboid is off its {self.words.person}",
            FaultKind.OTHER: "Something else",
        }[self.kind]

    @property
    def frames(self) -> str:
        first, last = self.stretch.frame[[0, -1]]
        return f"frame {first}" if first == last else f"frames {first}-{last}"

    def as_stored(self) -> dict[str, Any]:
        first, last = self.stretch.frame[[0, -1]].tolist()
        return {"kind": self.kind.value, "number": int(self.stretch.id[0]), "first": first, "last": last}


def faults_of(doubt: Doubt, words: Words) -> list[Fault]:
    """Without those that the card's yes or no already says."""
    sides, is_swap = list(doubt.sides), doubt.question is Question.SWAP
    if is_swap:
        # Each person's row of crops is one side. Nobody may be in only half of it, so it is not deleted.
        sides = [Tracks.concatenate(sides[row::2]) for row in (0, 1)]
    elif doubt.question in (Question.FIT, Question.WHO):
        del sides[1:]
    faults = []
    for side, stretch in enumerate(sides):
        if len(stretch) > 1:
            faults.append(Fault(FaultKind.MIXED, words, side, stretch))
        if stretch.id[0] >= 0 and (side > 0 or doubt.question not in (Question.REAL, Question.TRIM)):
            faults.append(Fault(FaultKind.NOBODY, words, side, stretch, deletes=not is_swap))
        faults.append(Fault(FaultKind.OFF, words, side, stretch))
    return [*faults, Fault(FaultKind.OTHER, words, None, sides[0])]


def chosen_fault(doubt: Doubt, words: Words, kind: str, side: int | None = None, text: str = "") -> Fault:
    if kind == FaultKind.OTHER and not text:
        raise InputError("say in `text` what is wrong")
    for fault in faults_of(doubt, words):
        if (fault.kind, fault.side) == (kind, side):
            return fault
    raise InputError("that is not one of this card's faults")
