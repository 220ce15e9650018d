"""A project's classes, in the groups that are reviewed together."""

from annotator.apps.accounts.labelling import current_name, object_classes, person_classes
from annotator.apps.accounts.models import Project
from annotator.data.class_groups import PEOPLE, ClassGroup
from annotator.data.classes import PERSON, confusable
from calibration.errors import InputError


def class_groups(project: Project) -> list[ClassGroup]:
    """People come first, even if the project has no class of them: a file's tracks may be people."""
    classes = object_classes(project)
    people = tuple(each for each in classes if each.person) or PEOPLE.classes
    groups = [ClassGroup(people, tuple(person_classes(project)))]
    for own in confusable([each for each in classes if not each.person]):
        names = [each.name for each in own]
        earlier = [name for name in project.former_classes if current_name(project, name) in names]
        groups.append(ClassGroup(tuple(own), (*names, *earlier)))
    return groups


def group_with(project: Project, class_name: str) -> ClassGroup | None:
    return next((group for group in class_groups(project) if class_name in group.names), None)


def required_group(project: Project, class_name: str) -> ClassGroup:
    if group := group_with(project, class_name):
        return group
    raise InputError(f"the project has no class {class_name}. Add it in the project's settings, or choose another")


def class_to_add(project: Project, group: ClassGroup, tracked_as: str) -> str:
    """The class of a new track, from the name that a run's rows have."""
    return group.names[0] if tracked_as == PERSON else current_name(project, tracked_as)
