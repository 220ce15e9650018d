"""A question about the labels, whose answer may correct them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from scipy.special import logit

from annotator.data.classes import PERSON
from annotator.data.tables import Tracks
from calibration.arrays import Floats


class Question(StrEnum):
    """Stored with each answer."""

    # Are these the same person? Asked of two tracks one after the other, of two at once, and across one track.
    JOIN = "join"
    DOUBLE = "double"
    CUT = "cut"
    SWAP = "swap"
    # Is this a real person? Asked of a whole stretch, and of its end.
    REAL = "real"
    TRIM = "trim"
    MISSING = "missing"
    GOES_ON = "goes_on"
    FIT = "fit"
    # Who is this? Yes says that it is the person whom their track shows elsewhere.
    WHO = "who"

    @property
    def correcting_answer(self) -> bool:
        """The answer that says that the labels are wrong."""
        return self not in (Question.CUT, Question.REAL, Question.TRIM, Question.FIT, Question.WHO)

    @property
    def is_about_identity(self) -> bool:
        return self in (Question.JOIN, Question.DOUBLE, Question.CUT, Question.SWAP)


@dataclass(frozen=True, eq=False)
class Doubt:
    """
    | Question | `subjects` | `context` |
    |---|---|---|
    | join, cut | the stretch before and the stretch after | |
    | double | both, where they overlap | |
    | swap | one before, the other before, the one after, the other after | |
    | real, missing | the stretch | |
    | trim, goes_on | the stretch | the track beside it |
    | fit | the stretch | where it should rather be |
    | who | a clear moment | the moment that says who the track is |
    """

    question: Question
    # A stretch that is not labelled has the id NOBODY.
    subjects: tuple[Tracks, ...]
    # Where to look. A cut or a swap takes effect from here.
    frame: int
    # The person-seconds that are wrong, if the labels are.
    stake_s: float
    features: Mapping[str, float]
    reason: str
    context: Tracks | None = None
    # Of doubts that are ways to put one question, only the most valuable is asked.
    group: Hashable | None = None
    # It fails a plain check, and is worth raising even where a person has verified the labels.
    glaring: bool = False
    # For a swap, the first and last frame of the meeting that it is asked for. For a who, of what it checks.
    meeting: tuple[int, int] | None = None
    # The log odds that the crops add for the labels' being wrong.
    by_looks: float = 0.0

    @property
    def sides(self) -> tuple[Tracks, ...]:
        """The stretches that its card shows."""
        return self.subjects if self.context is None else (*self.subjects, self.context)

    @cached_property
    def people(self) -> set[int]:
        return {int(stretch.id[0]) for stretch in self.sides if stretch.id[0] >= 0}

    @property
    def suggestion(self) -> Tracks | None:
        """The cuboids that a correction would add."""
        if self.question is Question.FIT:
            return self.context
        return self.subjects[0] if self.question in (Question.MISSING, Question.GOES_ON) else None

    @property
    def is_watchable(self) -> bool:
        """Whether two seconds of one track's video would settle it."""
        if self.question in (Question.JOIN, Question.CUT):
            return bool(self.features.get("gap", 0) < np.log1p(1))
        return self.question not in (Question.WHO, Question.MISSING)

    @cached_property
    def place(self) -> Floats:
        return np.asarray(np.median(self.subjects[0].cuboids.position[:, :2], axis=0))

    @cached_property
    def key(self) -> str:
        """The same for as long as the doubt is."""
        ends = [f"{each.id[0]}:{each.frame[0]}-{each.frame[-1]}" for each in self.subjects]
        x, y, _ = self.subjects[0].cuboids.position[0]
        name = self.subjects[0].class_name[0]
        missing = f" {name}" if self.question is Question.MISSING and name != PERSON else ""
        return f"{self.question} {' '.join(ends)} {x:.1f} {y:.1f}{missing}"


def log_odds(probability: float | np.ndarray) -> np.ndarray:
    """Bounded, since the tracker is never as sure on real footage as it says."""
    return np.asarray(np.clip(logit(probability), -6, 6))
