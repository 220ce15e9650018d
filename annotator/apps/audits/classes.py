"""The classes that an audit checks. "person" stands for all classes of people."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotator.apps.accounts.labelling import current_name, person_classes
from annotator.apps.audits.models import Audit
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Segment
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON


def audited_as(sequence: Sequence, names: Iterable[str]) -> list[str]:
    people = {PERSON, *person_classes(sequence.project)}
    return list(dict.fromkeys(PERSON if name in people else current_name(sequence.project, name) for name in names))


def classes_in(sequence: Sequence, first: int, last: int) -> list[str]:
    """All that done frames vouch for: the project's, and those of any other tracks there."""
    labelled = labels.segments_of(sequence, first, last).values_list("identity__label", flat=True)
    return audited_as(sequence, [*(each["name"] for each in sequence.project.classes), *sorted(labelled.distinct())])


def classes_of(audit: Audit) -> list[str]:
    """Under today's names."""
    return [name if name == PERSON else current_name(audit.sequence.project, name) for name in audit.classes]


def labels_of(audit: Audit) -> list[str]:
    """What its tracks may be called."""
    return [*classes_of(audit), *(person_classes(audit.sequence.project) if PERSON in audit.classes else ())]


def segments_of(audit: Audit, first: int, last: int) -> QuerySet[Segment]:
    return labels.class_segments(audit.sequence, labels_of(audit), first, last)
