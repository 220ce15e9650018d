"""One class is scored at a time, so a track can only match truth of its own class."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from annotator.data.classes import PERSON
from annotator.data.tables import Tracks
from calibration.errors import InputError

IsPerson = Callable[[str], bool]


def scored_as(name: str, is_person: IsPerson) -> str:
    """All classes of people are one, and files differ in how they capitalise."""
    return PERSON if name == PERSON or is_person(name) else name.casefold()


def scorable_classes(in_truth: Iterable[str], is_person: IsPerson) -> list[str]:
    """People first."""
    return sorted({scored_as(name, is_person) for name in in_truth}, key=lambda name: (name != PERSON, name))


@dataclass(frozen=True, eq=False)
class ScoredClass:
    """Keeps the rows of one class, and counts those of every class that it was given."""

    name: str
    is_person: IsPerson
    _rows: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def choose(cls, wanted: str | None, in_truth: Iterable[str], is_person: IsPerson) -> "ScoredClass":
        """By default people or, where the truth has none, its first class."""
        present = scorable_classes(in_truth, is_person) or [PERSON]
        name = scored_as(wanted, is_person) if wanted else present[0]
        if name not in present:
            lacking = "no people" if name == PERSON else f"no class {wanted}"
            raise InputError(f"the truth has {lacking}; choose one of its classes (--class): {', '.join(present)}")
        return cls(name, is_person)

    @classmethod
    def each(cls, wanted: str | None, in_truth: Collection[str], is_person: IsPerson) -> list["ScoredClass"]:
        """The wanted class, or else every class of the truth, people first."""
        names = [wanted] if wanted else scorable_classes(in_truth, is_person) or [PERSON]
        return [cls.choose(name, in_truth, is_person) for name in names]

    def includes(self, name: str) -> bool:
        return scored_as(name, self.is_person) == self.name

    def keep(self, side: Literal["labels", "tracked"], tracks: Tracks) -> Tracks:
        self._rows.update((name, side) for name in tracks.class_name.tolist())
        return tracks[tracks.has_class(self.includes)]

    def report(self) -> dict[str, Any]:
        rows = self._rows
        classes = [
            {"name": name, "scored": self.includes(name)} | {side: rows[name, side] for side in ("labels", "tracked")}
            for name in sorted({name for name, _ in rows})
        ]
        return {"scored_class": self.name, "classes": classes}
