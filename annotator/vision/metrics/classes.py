"""One class is scored at a time, so a track can only match truth of its own class."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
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
        """By default people or, where the truth has none, its only class."""
        present = scorable_classes(in_truth, is_person) or [PERSON]
        name = scored_as(wanted, is_person) if wanted else present[0] if len(present) == 1 else PERSON
        if name not in present:
            lacking = "no people" if name == PERSON else f"no class {wanted}"
            raise InputError(f"the truth has {lacking}; choose one of its classes (--class): {', '.join(present)}")
        return cls(name, is_person)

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


def in_words(report: Mapping[str, Any]) -> Iterator[str]:
    for title, scored in (("Classes scored", True), ("Classes left out", False)):
        if classes := [each for each in report["classes"] if each["scored"] == scored]:
            listed = ("{name} (cuboids: {labels:,} labelled, {tracked:,} tracked)".format(**each) for each in classes)
            yield f"{title}: {', '.join(listed)}."
