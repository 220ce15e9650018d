"""A file's classes that the project lacks. The user says of each: add it, treat it as another, or leave it out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from annotator.data.classes import PERSON, ObjectClass, is_taken, preset_for, usual_class
from annotator.data.tables import Detections, Tracks
from annotator.formats.labels import Labels
from annotator.wording import count_of
from calibration.errors import InputError, OpenQuestion

ADD, LEAVE_OUT = "add", "leave-out"
# Stands for every unknown class that has no answer of its own.
OTHERS = "*"
_MOST_NAMED = 8
T = TypeVar("T", Tracks, Detections)


@dataclass(frozen=True)
class KnownClasses:
    classes: Sequence[ObjectClass]
    # What else a track's class may be called, and the name that it then gets.
    other_names: Mapping[str, str] = field(default_factory=dict)
    owner: str = "the project"
    can_add: bool = True

    def spelled(self, name: str) -> str | None:
        names = {**self.other_names, **{each.name: each.name for each in self.classes}}
        return names.get(name) or {key.casefold(): own for key, own in names.items()}.get(name.casefold())


class ClassQuestion(OpenQuestion):
    def __init__(self, known: KnownClasses, amounts: Mapping[str, str], unanswered: Sequence[str]) -> None:
        """`amounts` says how much there is of each class that is asked about."""
        names, own = unanswered or list(amounts), [each.name for each in known.classes]
        listed = [f"{name} ({amounts[name]})" for name in names[:_MOST_NAMED]]
        more = f", nor {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        ways = [ADD, LEAVE_OUT] if known.can_add else [LEAVE_OUT]
        each = ", ".join(f"{names[0]}={way}" for way in ways)
        super().__init__(
            f"{known.owner} has no class {' or '.join(listed)}{more}",
            "classes",
            [f"{' or '.join(ways)} for all, or one answer for each: {each} or {names[0]}=CLASS (of {', '.join(own)})"],
        )
        self.choices, self._amounts = [*ways, *own], amounts

    def to_json(self) -> dict[str, Any]:
        classes = [
            {"name": name, "amount": amount, "preset": preset.name if (preset := preset_for(name)) else None}
            for name, amount in self._amounts.items()
        ]
        return super().to_json() | {"classes": classes}


class SettledClasses:
    """What becomes of each class of some tracks and boxes. It raises a ClassQuestion until that is known."""

    def __init__(
        self,
        known: KnownClasses,
        answers: Mapping[str, str],
        tracks: Tracks | None = None,
        boxes: Detections | None = None,
    ) -> None:
        self._known, self._tracks = known, tracks
        self._cuboids, self._boxes = (Counter(each.class_name.tolist() if each else ()) for each in (tracks, boxes))
        # One spelling stands for all.
        names = {name.casefold(): name for name in sorted({*self._cuboids, *self._boxes}, reverse=True)}
        lacking = {name.casefold() for name in self._cuboids if not known.spelled(name)}
        lacking |= {name.casefold() for name in self._boxes if not is_taken(name, known.classes)}
        given = {name.casefold(): answer for name, answer in answers.items()}
        asked = {name: key for key, name in sorted(names.items()) if key in lacking or key in given}
        answered = {name: given.get(key, given.get(OTHERS)) for name, key in asked.items()}
        amounts = {name: self._amount(name) for name in asked}
        unanswered = [name for name, answer in answered.items() if not answer]
        # So that a page can show the answers, and let them be changed.
        self.question = ClassQuestion(known, amounts, unanswered) if asked else None
        if self.question and unanswered:
            raise self.question
        self.added = [self._new(name) for name in asked if answered[name] == ADD and asked[name] in lacking]
        self._targets = {asked[name]: self._target(answer) for name, answer in answered.items() if answer != ADD}
        self._spelled = {name: known.spelled(name) or names[name.casefold()] for name in self._cuboids}
        self.notes = [*map(_on_adding, self.added), *filter(None, map(self._note, sorted(names.values())))]

    def _amount(self, name: str) -> str:
        counts = (
            (sum(count for other, count in rows.items() if other.casefold() == name.casefold()), *nouns)
            for rows, nouns in ((self._cuboids, ("cuboid", "cuboids")), (self._boxes, ("box", "boxes")))
        )
        return " and ".join(count_of(*each) for each in counts if each[0])

    def _new(self, name: str) -> ObjectClass:
        if not self._known.can_add:
            raise InputError(f"you cannot add the class {name} to {self._known.owner}")
        new, tracks = usual_class(name), self._tracks
        if preset_for(name) or not (tracks and name in self._cuboids):
            return new
        length, width, height = np.median(tracks.cuboids.size[tracks.class_name == name], axis=0).round(2).tolist()
        return replace(new, size=(length, width, height))

    def _target(self, answer: str | None) -> ObjectClass | None:
        """None leaves the rows out."""
        classes = [*self._known.classes, *self.added]
        if answer in (None, LEAVE_OUT):
            return None
        if found := next((each for each in classes if each.name.casefold() == str(answer).casefold()), None):
            return found
        own = ", ".join(each.name for each in classes)
        raise InputError(f"{self._known.owner} has no class {answer}; answer {ADD}, {LEAVE_OUT} or one of {own}")

    def _note(self, name: str) -> str | None:
        key, new = name.casefold(), self._spelled.get(name, name)
        if key in self._targets:
            if not (target := self._targets[key]):
                return f"Left out {name}: {self._amount(name)}."
            new = target.name
        return None if new.casefold() == key else f"Treated {name} as {new}: {self._amount(name)}."

    def _renamed(self, rows: T, usual: Mapping[str, str], people: str | None = None) -> T:
        """A row that is left out gets the empty name. `people` stands for every class of people."""
        new = {key: each and ((each.person and people) or each.name) for key, each in self._targets.items()}
        names = {name: new.get(name.casefold(), usual.get(name, name)) or "" for name in {*rows.class_name.tolist()}}
        if not any(names.values()):
            raise InputError("nothing is left without the classes that are left out")
        return replace(rows, class_name=np.array([names[name] for name in rows.class_name.tolist()], object))

    def tracks(self, tracks: Tracks) -> Tracks:
        return self.labels(Labels(tracks, tracks.frame[:0])).tracks

    def labels(self, labels: Labels) -> Labels:
        if not len(labels.tracks):
            return labels
        tracks = self._renamed(labels.tracks, self._spelled)
        return replace(labels, tracks=tracks).only(tracks.has_class(bool))

    def boxes(self, boxes: Detections) -> Detections:
        """One that a class takes keeps its label."""
        boxes = self._renamed(boxes, {}, PERSON)
        return boxes[boxes.has_class(bool)]


def _on_adding(new: ObjectClass) -> str:
    if preset := preset_for(new.name):
        return f"New class: {new.name}, from the preset {preset.name}."
    size = " x ".join(f"{side:g}" for side in new.size)
    return f"New class: {new.name}, of {size} m. No preset has that name, so check it in the project's settings."
