"""What is assumed of a class where no project says otherwise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

from calibration.errors import InputError

PERSON = "person"
# What data sets call people. Where there is a project, its classes decide: see `accounts.labelling`.
PERSON_CLASSES = (PERSON, "people", "pedestrian", "human", "adult", "child", "man", "woman", "player", "referee")
# Length, width and height in metres, for labels that give no size.
PERSON_SIZE = (0.5, 0.5, 1.75)

# A person can step any way. A vehicle goes where it points.
Moves = Literal["freely", "along_heading"]
LEAST_SPREAD, MOST_SPREAD = 0.01, 1.0


@dataclass(frozen=True)
class ObjectClass:
    name: str
    size: tuple[float, float, float]
    # The standard deviation of each of the three, as a share of it. A vehicle's width has half of that.
    spread: float
    moves: Moves
    # What a detector or a file of boxes may call it, beside its name. Several classes may take one label.
    detector_labels: tuple[str, ...] = ()
    person: bool = False

    def takes(self, label: str) -> bool:
        names = (self.name, *self.detector_labels, *(PERSON_CLASSES if self.person else ()))
        return label.casefold() in {name.casefold() for name in names}


_CYCLE = ObjectClass("bicycle", (1.75, 0.6, 1.7), 0.1, "along_heading", ("bicycle", "bike", "cyclist", "rider"))
# A two-wheeler's cuboid holds its rider.
PRESETS = {
    each.name: each
    for each in (
        ObjectClass(PERSON, PERSON_SIZE, 0.06, "freely", (PERSON,), person=True),
        _CYCLE,
        replace(_CYCLE, name="cyclist"),
        ObjectClass("motorcycle", (2.1, 0.8, 1.6), 0.1, "along_heading", ("motorcycle", "motorbike", "motorcyclist")),
        ObjectClass("car", (4.3, 1.8, 1.5), 0.1, "along_heading", ("car",)),
        ObjectClass("van", (5.3, 2.0, 2.2), 0.13, "along_heading", ("van", "car", "truck")),
        ObjectClass("truck", (8.5, 2.5, 3.3), 0.3, "along_heading", ("truck", "lorry")),
        ObjectClass("bus", (11.5, 2.55, 3.2), 0.15, "along_heading", ("bus",)),
        ObjectClass("luggage", (0.45, 0.3, 0.7), 0.25, "freely", ("luggage", "suitcase")),
        ObjectClass("robot", (0.9, 0.6, 0.5), 0.4, "along_heading", ("robot",)),
    )
}


def track_name(class_name: str, number: int | None) -> str:
    """Such as "car 7". Mirrors `nameOf` in frontend/src/sync/track.ts."""
    return f"{class_name} {number}"


def names_a_person(class_name: str) -> bool:
    return class_name.casefold() in PERSON_CLASSES


def preset_named(name: str) -> ObjectClass | None:
    """The preset of that name or, failing that, the first that takes it as a label."""
    return PRESETS.get(name.casefold()) or next((each for each in PRESETS.values() if each.takes(name)), None)


def preset_for(name: str) -> ObjectClass | None:
    """Also for a name in parts, such as nuScenes' vehicle.bus.rigid."""
    return next(filter(None, map(preset_named, [name, *name.split(".")])), None)


def usual_class(name: str, person: bool | None = None) -> ObjectClass:
    """What is assumed of a class of which only the name is known, and perhaps whether it is of people."""
    preset = preset_for(name)
    if person or (person is None and preset and preset.person):
        return replace(PRESETS[PERSON], name=name, detector_labels=())
    return replace(preset, name=name) if preset and not preset.person else ObjectClass(name, (1, 1, 1), 0.5, "freely")


def presets_for(labels: Iterable[str]) -> list[ObjectClass]:
    """For boxes without a project."""
    presets = {label: preset_named(label) for label in sorted(labels)}
    if unknown := [label for label, preset in presets.items() if preset is None]:
        raise InputError(f"no preset is called {unknown[0][:50]!r}. A box's class must be one of {', '.join(PRESETS)}")
    return [each for each in PRESETS.values() if each in presets.values()]


def confusable(classes: Sequence[ObjectClass]) -> list[list[ObjectClass]]:
    """The classes in groups that share labels, such as car and van. A run may call one object either."""
    groups = list[list[ObjectClass]]()
    for each in classes:
        near = [
            group for group in groups if any(is_taken(label, group) for label in (each.name, *each.detector_labels))
        ]
        groups = [*(group for group in groups if group not in near), [*chain(*near), each]]
    return groups


def may_show_a_head(label: str) -> bool:
    """Whether the top of a box with that label may be somebody's head. A rider is inside their vehicle's box."""
    return not is_taken(label, (PRESETS[name] for name in ("car", "van", "truck", "bus", "luggage", "robot")))


def is_taken(label: str, classes: Iterable[ObjectClass]) -> bool:
    return any(each.takes(label) for each in classes)
