"""A project's classes and their attributes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from annotator.apps.accounts.models import Project
from annotator.data.attributes import MAX_NUMBER
from annotator.data.classes import PERSON, PERSON_CLASSES, PRESETS, ObjectClass, is_taken, names_a_person, usual_class
from annotator.data.tables import Detections
from annotator.formats.unknown_classes import KnownClasses
from annotator.server.rest import refuse_if_stale, version_of
from calibration.errors import InputError

MAX_TEXT_LENGTH = 500
MAX_CLASSES = 100
SIDES = ("length", "width", "height")
# A class keeps these when a program that knows nothing of them sends it back.
_KEPT = ("person", "spread", "moves", "detector_labels")


def current_name(project: Project, name: str) -> str:
    """What a class is called today, since a release, a file or an open editor may know it by an earlier name."""
    return str(project.former_classes.get(name, {}).get("renamed_to") or name)


def class_named(project: Project, name: str | None) -> dict[str, Any]:
    """With no name, the project's first."""
    classes: list[dict[str, Any]] = project.classes
    for each in classes:
        if name is None or each["name"] == current_name(project, name):
            return each
    raise InputError(f"the project has no class {name}; it has {', '.join(each['name'] for each in classes)}")


def _people_by_class(project: Project) -> dict[str, bool]:
    listed = {each["name"]: each.get("person", names_a_person(each["name"])) for each in project.classes}
    former = {name: listed.get(each["renamed_to"], each["person"]) for name, each in project.former_classes.items()}
    return listed | {name: person for name, person in former.items() if name not in listed}


def person_classes(project: Project) -> list[str]:
    """The classes whose tracks are people, under their earlier names too. Runs propose the first.

    A track may have a class that the project never had, from a file. That is a person's if its name says so.
    """
    known = _people_by_class(project)
    folded = {name.casefold() for name in known}
    # An earlier name says nothing of its other spellings.
    folded -= {name.casefold() for name in project.former_classes if known[name]}
    usual = [name for name in PERSON_CLASSES if name not in folded]
    spelled = [each for name in usual for each in (name, name.title(), name.upper()) if each not in known]
    return [name for name, person in known.items() if person] + spelled


def settings_of(each: ObjectClass) -> dict[str, Any]:
    """As a project stores a class."""
    return {
        "name": each.name,
        "person": each.person,
        "size": dict(zip(SIDES, each.size, strict=True)),
        "spread": each.spread,
        "moves": each.moves,
        "detector_labels": list(each.detector_labels),
        "attributes": [],
    }


def _completed(each: dict[str, Any], person: bool | None) -> dict[str, Any]:
    """What it does not say comes from the preset of its name."""
    return settings_of(usual_class(each["name"], each.get("person", person))) | each


def _classes_of(project: Project) -> list[dict[str, Any]]:
    return [_completed(each, None) for each in project.classes]


def object_classes(project: Project) -> list[ObjectClass]:
    """What the detector and the tracker need to know of each class. It also takes the boxes of its earlier names."""
    found = []
    for each in _classes_of(project):
        earlier = [name for name, former in project.former_classes.items() if former["renamed_to"] == each["name"]]
        size, labels = tuple(each["size"][side] for side in SIDES), (*each["detector_labels"], *earlier)
        found.append(ObjectClass(each["name"], size, each["spread"], each["moves"], labels, each["person"]))
    return found


def known_classes(project: Project, *, can_add: bool = True) -> KnownClasses:
    """For imports. A file's "person" is the project's class of people, and a renamed class goes by its new name."""
    classes = object_classes(project)
    own, people = {each.name for each in classes}, [each.name for each in classes if each.person]
    renamed = {name: now for name in project.former_classes if (now := current_name(project, name)) in own}
    return KnownClasses(classes, ({PERSON: people[0]} if people else {}) | renamed, can_add=can_add)


def add_classes(project: Project, new: Iterable[ObjectClass]) -> None:
    """Those that the project still lacks. Call it in the transaction that stores what needs them."""
    if not (new := list(new)):
        return
    project.refresh_from_db(from_queryset=Project.objects.select_for_update())
    own = {each["name"].casefold() for each in project.classes}
    added = [settings_of(each) for each in new if each.name.casefold() not in own]
    set_labelling(project, [*project.classes, *added], project.guidelines)


def people_among(boxes: Detections, project: Project) -> Detections:
    """Those with a label that means a person, or that one of the project's classes of people takes."""
    people = [PRESETS[PERSON], *(each for each in object_classes(project) if each.person)]
    return boxes[boxes.has_class(lambda label: is_taken(label, people))]


def check_attributes(described: dict[str, Any], values: dict[str, Any]) -> None:
    """None, which clears an attribute, is always allowed."""
    attributes = {attribute["name"]: attribute for attribute in described["attributes"]}
    for name, value in values.items():
        if value is None and name.isprintable():
            continue
        if name not in attributes:
            raise InputError(f"the class {described['name']} has no attribute {name}")
        if fault := fault_of(attributes[name], value):
            raise InputError(f"{name} must be {fault}")


def fault_of(attribute: dict[str, Any], value: object) -> str | None:
    """What the value must be, if it is not that."""
    kind, choices = attribute["kind"], attribute["choices"]
    if kind == "checkbox" and not isinstance(value, bool):
        return "true or false"
    if kind == "choice" and value not in choices:
        return f"one of {', '.join(choices)}"
    if kind == "text" and not (isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH and value.isprintable()):
        return f"one line of at most {MAX_TEXT_LENGTH} characters"
    low, high = attribute.get("minimum", -MAX_NUMBER), attribute.get("maximum", MAX_NUMBER)
    if kind == "number" and (isinstance(value, bool) or not isinstance(value, int | float)):
        return "a number"
    if kind == "number" and isinstance(value, int | float) and not low <= value <= high:
        return f"at most {high:.15g}" if value > high else f"at least {low:.15g}"
    return None


def labelling_of(project: Project) -> dict[str, Any]:
    """As the API has it. Whatever is sent back with its `saved_as` and another `name` is renamed."""

    def as_saved(each: dict[str, Any]) -> dict[str, Any]:
        return each | {"saved_as": each["name"]}

    classes = [
        as_saved(each) | {"attributes": list(map(as_saved, each["attributes"]))} for each in _classes_of(project)
    ]
    content = {"classes": classes, "guidelines": project.guidelines}
    return content | {"version": version_of(content)}


@dataclass
class Renames:
    """New names. Every key is an earlier name."""

    classes: dict[str, str] = field(default_factory=dict)
    # By class, for each of its attributes that stays: its name, which may be the same, and its renamed choices.
    attributes: dict[str, dict[str, tuple[str, dict[str, str]]]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        stayed = (item for each in self.attributes.values() for item in each.items())
        return bool(self.classes) or any(old != new or choices for old, (new, choices) in stayed)


def _check(classes: list[dict[str, Any]]) -> None:
    if len(classes) > MAX_CLASSES:
        raise InputError(f"a project can have up to {MAX_CLASSES} classes")
    for named in (classes, *(each["attributes"] for each in classes)):
        names = [each["name"].casefold() for each in named]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"the name {twice[0]} is used twice")
    for attribute in (attribute for each in classes for attribute in each["attributes"]):
        if attribute["kind"] == "choice" and not attribute["choices"]:
            raise InputError(f"the attribute {attribute['name']} needs some choices")
        if (
            not -MAX_NUMBER
            <= attribute.get("minimum", -MAX_NUMBER)
            <= attribute.get("maximum", MAX_NUMBER)
            <= MAX_NUMBER
        ):
            raise InputError(f"the minimum of {attribute['name']} must be up to its maximum, and both within 1e15 of 0")
        if attribute["kind"] == "checkbox" and attribute.get("required"):
            raise InputError(f"the attribute {attribute['name']} cannot be required, since an empty checkbox means no")
        if unknown := set(attribute.get("renamed_choices", {}).values()) - set(attribute["choices"]):
            raise InputError(f"the attribute {attribute['name']} has no choice {min(unknown)}")


def _continued(sent: list[dict[str, Any]], stored: list[dict[str, Any]]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each stored class or attribute that stays, with what it becomes.

    Of several with one `saved_as`, as when a program has copied one, that which keeps the name is the original.
    """
    pairs, left = list[tuple[dict[str, Any], dict[str, Any]]](), list(sent)
    for saved_as_counts in (True, False):
        for old in stored:
            name = old["name"]
            heirs = [each for each in left if each.get("saved_as" if saved_as_counts else "name") == name]
            if heirs and all(old is not taken for taken, _ in pairs):
                left.remove(heir := min(heirs, key=lambda each: each["name"] != name))
                pairs.append((old, heir))
    return pairs


def _former_classes(project: Project, renamed: dict[str, str], listed: set[str]) -> dict[str, dict[str, Any]]:
    former = {}
    for name, person in _people_by_class(project).items():
        if name not in listed:
            now = current_name(project, name)
            now = renamed.get(now, now)
            former[name] = {"person": person, "renamed_to": None if now == name else now}
    return former


def _stored_attribute(sent: dict[str, Any]) -> dict[str, Any]:
    """Without what is off."""
    limits = [key for key in ("minimum", "maximum") if key in sent and sent["kind"] == "number"]
    flags = [key for key in ("mutable", "required", "unique", "in_tag") if sent.get(key)]
    return {key: sent[key] for key in ("name", "kind", "choices", *limits, *flags)}


def set_labelling(project: Project, classes: list[dict[str, Any]], guidelines: str, base: int | None = None) -> Renames:
    """Call it with the project locked, and carry the renames into its tracks: see `labels.renaming`.

    Tracks keep a class, an attribute or a choice that is removed here.
    """
    refuse_if_stale(base, labelling_of(project)["version"], "the classes or the guidelines")
    _check(classes)
    renames, people = Renames(), _people_by_class(project)
    for old, new in _continued(classes, _classes_of(project)):
        new.update({key: old[key] for key in _KEPT if key not in new})
        if new["name"] != old["name"]:
            renames.classes[old["name"]] = new["name"]
        renames.attributes[old["name"]] = {
            was["name"]: (now["name"], now.get("renamed_choices", {}))
            for was, now in _continued(new["attributes"], old["attributes"])
        }
    project.former_classes = _former_classes(project, renames.classes, {each["name"] for each in classes})
    project.classes = [
        {
            **{key: each[key] for key in ("name", "size", *_KEPT)},
            "attributes": list(map(_stored_attribute, each["attributes"])),
        }
        for each in (_completed(sent, people.get(sent["name"])) for sent in classes)
    ]
    project.guidelines = guidelines
    project.save(update_fields=["classes", "former_classes", "guidelines"])
    return renames
