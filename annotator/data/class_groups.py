"""Classes that are reviewed together, because one track may turn out to be of any of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annotator.data.classes import PERSON, PERSON_SIZE, PRESETS, ObjectClass, is_taken
from annotator.data.tables import Tracks


@dataclass(frozen=True)
class Words:
    """What a sentence says of people, or in its place of another class."""

    person: str = PERSON
    people: str = "people"
    somebody: str = "somebody"
    nobody: str = "nobody"
    somebody_else: str = "somebody else"

    @classmethod
    def of(cls, noun: str) -> "Words":
        article = "an" if noun[:1].casefold() in "aeiou" else "a"
        return cls() if noun == PERSON else cls(noun, "objects", f"{article} {noun}", f"no {noun}", f"another {noun}")


@dataclass(frozen=True)
class ClassGroup:
    """All classes of people, or other classes that share a detector's label, such as car and van."""

    classes: tuple[ObjectClass, ...]
    # What its tracks may be called: earlier names and other spellings too.
    names: tuple[str, ...]

    @property
    def is_people(self) -> bool:
        return self.classes[0].person

    @property
    def name(self) -> str:
        return PERSON if self.is_people else self.classes[0].name

    @cached_property
    def stored_names(self) -> tuple[str, ...]:
        """In a run's rows, in answers and in audits, where "person" stands for all classes of people."""
        return (PERSON, *self.names) if self.is_people else tuple(name for name in self.names if name != PERSON)

    def has(self, class_name: str) -> bool:
        return class_name in self.stored_names

    def takes(self, label: str) -> bool:
        return is_taken(label, self.classes)

    def class_named(self, name: str) -> ObjectClass:
        return next((each for each in self.classes if each.name == name), self.classes[0])

    @cached_property
    def scale(self) -> float:
        """The factor for a distance or a speed that was chosen for people: 1.6 for cyclists, and 3.1 for cars.

        It grows more slowly than the size, so that two cars side by side are still at two places.
        """
        footprint = min(each.size[0] * each.size[1] for each in self.classes) / (PERSON_SIZE[0] * PERSON_SIZE[1])
        return 1.0 if self.is_people else max(float(np.cbrt(footprint)), 1.0)

    def scaled_down(self, rows: Tracks) -> Tracks:
        return replace(rows, cuboids=replace(rows.cuboids, position=rows.cuboids.position / self.scale))

    @cached_property
    def words(self) -> Words:
        if self.is_people or len(self.classes) < 3:
            return Words.of(PERSON if self.is_people else " or ".join(each.name for each in self.classes))
        return Words.of("vehicle" if all(each.moves == "along_heading" for each in self.classes) else "object")


PEOPLE = ClassGroup((PRESETS[PERSON],), (PERSON,))


def people_as_one(rows: Tracks, people: ClassGroup) -> Tracks:
    """With all classes of people called "person", as in a run's rows."""
    return replace(rows, class_name=np.where(rows.has_class(people.has), PERSON, rows.class_name))
