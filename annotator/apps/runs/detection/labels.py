"""Which of the detector's labels a project's classes take. People are always searched for, to hide their faces."""

from annotator.apps.accounts.labelling import object_classes
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.data.classes import ObjectClass, names_a_person

# Each label that is searched for beside people, with the classes that take it.
Sought = tuple[tuple[str, tuple[ObjectClass, ...]], ...]


def sought_in(sequence: Sequence, detector: str) -> Sought:
    """Until a worker has loaded the detector, it is taken to have every label."""
    classes = object_classes(sequence.project)
    names = (name for each in classes for name in (*each.detector_labels, *[each.name] * (not each.person)))
    labels = {name.casefold() for name in names if not names_a_person(name)}
    if labels and (known := _labels_of(sequence, detector)) is not None:
        labels &= {*known}
    return tuple((label, tuple(each for each in classes if each.takes(label))) for label in sorted(labels))


def classes_without_label(sequence: Sequence, detector: str) -> list[str]:
    """The names of the project's classes that this detector cannot find."""
    others = [each for each in object_classes(sequence.project) if not each.person]
    if not others or (known := _labels_of(sequence, detector)) is None:
        return []
    return [each.name for each in others if not any(map(each.takes, known))]


def _labels_of(sequence: Sequence, detector: str) -> list[str] | None:
    sets = DetectionSet.objects.filter(sequence__project=sequence.project, imported=False, name=detector)
    own_first = sorted(sets.select_related("sequence"), key=lambda each: each.sequence_id != sequence.pk)
    return next(filter(None, (each.store.detector_labels for each in own_first)), None)
