"""A project's classes and their attributes."""

from typing import Any

from annotator.accounts.models import Project
from annotator.tables import PERSON_CLASSES, names_a_person
from calibration.errors import InputError

MAX_TEXT_LENGTH = 500


def class_named(project: Project, name: str | None) -> dict[str, Any]:
    """With no name, the project's first."""
    classes: list[dict[str, Any]] = project.classes
    for each in classes:
        if name in (None, each["name"]):
            return each
    raise InputError(f"the project has no class {name}; it has {', '.join(each['name'] for each in classes)}")


def person_classes(project: Project) -> list[str]:
    """The classes whose tracks are people. Runs propose the first.

    A track may have a class that the project lacks, from a file. That is a person's if its name says so.
    """
    own = [each["name"] for each in project.classes if each.get("person", names_a_person(each["name"]))]
    listed = {each["name"].casefold() for each in project.classes}
    usual = [name for name in PERSON_CLASSES if name not in listed]
    return own + [spelled for name in usual for spelled in (name, name.title(), name.upper())]


def check_attributes(described: dict[str, Any], values: dict[str, Any]) -> None:
    """None, which clears an attribute, is always allowed."""
    attributes = {attribute["name"]: attribute for attribute in described["attributes"]}
    for name, value in values.items():
        if value is None and name.isprintable():
            continue
        if name not in attributes:
            raise InputError(f"the class {described['name']} has no attribute {name}")
        kind, choices = attributes[name]["kind"], attributes[name]["choices"]
        if kind == "checkbox" and not isinstance(value, bool):
            raise InputError(f"{name} must be true or false")
        if kind == "choice" and value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}")
        if kind == "text" and not (isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH and value.isprintable()):
            raise InputError(f"{name} must be one line of at most {MAX_TEXT_LENGTH} characters")


def set_labelling(project: Project, classes: list[dict[str, Any]], guidelines: str) -> None:
    """People who have a class or an attribute that is removed here keep it."""
    for named in (classes, *(each["attributes"] for each in classes)):
        names = [each["name"].casefold() for each in named]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"the name {twice[0]} is used twice")
    for attribute in (attribute for each in classes for attribute in each["attributes"]):
        if attribute["kind"] == "choice" and not attribute["choices"]:
            raise InputError(f"the attribute {attribute['name']} needs some choices")
    project.classes, project.guidelines = classes, guidelines
    project.save(update_fields=["classes", "guidelines"])
