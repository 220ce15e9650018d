"""Keeping a project's tracks, and the log of their edits, in step with its classes."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q

from annotator.apps.accounts.labelling import Renames, person_classes, set_labelling
from annotator.apps.accounts.models import Project
from annotator.apps.labels import attribute_spans
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Edit, Identity, Log, Segment, StoredAttributeSpan
from annotator.apps.labels.steps import Assign, Describe, Values
from annotator.server.bulk import in_turn, set_columns
from calibration.errors import InputError


@in_turn()
def configure(project: Project, author: User, **labelling: Any) -> None:
    """All or nothing, for every sequence, those in the trash too."""
    project.refresh_from_db(from_queryset=Project.objects.select_for_update())
    people = set(person_classes(project))
    renames = set_labelling(project, **labelling)
    if not renames and people == set(person_classes(project)):
        return
    for log in Log.objects.filter(sequence__project=project, revision__gt=0).select_related("sequence").order_by("pk"):
        draft = Draft(log.sequence, author)
        if renames:
            _rename_in(draft, renames)
        # It touches no track, so it stands in the way of no edit and no undo. Open editors read everything again.
        draft.commit({"kind": "configure"})


def _rename_in(draft: Draft, renames: Renames) -> None:
    """Logged steps are rewritten as their track is, so that undoing one finds what it expects."""
    # A track keeps the attributes of a class that it had earlier. Its own class has the last word on a name.
    anywhere = {name: new for each in renames.attributes.values() for name, new in each.items()}
    by_class = {label: anywhere | own for label, own in renames.attributes.items()}
    classes, changed, spans, changed_spans = {}, {}, defaultdict(list), {}
    stored = StoredAttributeSpan.objects.filter(identity__sequence=draft.sequence)
    for pk, identity, attributes in stored.values_list("pk", "identity", "attributes"):
        spans[identity].append((pk, attributes))
    for pk, number, label, attributes in draft.sequence.identities.values_list("pk", "number", "label", "attributes"):
        classes[pk], old = label, {"label": label, "attributes": attributes}
        new = _renamed(old, renames.classes, by_class.get(label, anywhere))
        names = dict.fromkeys(name for own in (attributes, *(own for _, own in spans[pk])) for name in own)
        if len(_renamed_attributes(names, by_class.get(label, anywhere))) < len(names):
            raise InputError(
                f"track {number} of {draft.sequence.name} already has a value under an attribute's new name, "
                "which would be lost; choose another name"
            )
        if new != old:
            changed[pk] = list(new.values())
        for span, values in spans[pk]:
            if (renamed := _renamed_attributes(values, by_class.get(label, anywhere))) != values:
                changed_spans[span] = [renamed]
    set_columns(StoredAttributeSpan, ["attributes"], changed_spans)
    set_columns(Identity, ["label", "attributes"], changed)
    rewritten = {}
    describing = Q(steps__icontains=Describe.__name__) | Q(steps__icontains=Assign.__name__)
    for pk, steps in draft.sequence.edits.filter(describing).values_list("pk", "steps"):
        for step in (each for each in steps if each["step"] in (Describe.__name__, Assign.__name__)):
            attributes = by_class.get(classes.get(step["identity"], ""), anywhere)
            sides = {
                side: _renamed(step[side], renames.classes, attributes)
                if step["step"] == Describe.__name__
                else [[first, last, _renamed_attributes(values, attributes)] for first, last, values in step[side]]
                for side in ("before", "after")
            }
            if step | sides != step:
                step.update(sides)
                rewritten[pk] = [steps]
    set_columns(Edit, ["steps"], rewritten)


def _renamed(fields: Values, classes: dict[str, str], attributes: dict[str, tuple[str, dict[str, str]]]) -> Values:
    new = dict(fields)
    if "label" in fields:
        new["label"] = classes.get(fields["label"], fields["label"])
    if "attributes" in fields:
        new["attributes"] = _renamed_attributes(fields["attributes"], attributes)
    return new


def _renamed_attributes(values: Values, attributes: dict[str, tuple[str, dict[str, str]]]) -> Values:
    new = {}
    for old_name, value in values.items():
        name, choices = attributes.get(old_name, (old_name, {}))
        new[name] = choices.get(value, value) if isinstance(value, str) else value
    return new


def usage_in(project: Project) -> list[dict[str, Any]]:
    """For each class that some track has. Deleted tracks do not count."""
    has_track = Exists(Segment.objects.filter(identity=OuterRef("pk")))
    people = Identity.objects.filter(has_track, sequence__project=project, number__isnull=False)
    choices = {(each["name"], one["name"]): one["choices"] for each in project.classes for one in each["attributes"]}
    tracks, values = Counter[str](), defaultdict[str, dict[str, Counter[str | None]]](lambda: defaultdict(Counter))
    spans = attribute_spans.grouped(StoredAttributeSpan.objects.filter(identity__in=people))
    for pk, label, attributes in people.values_list("pk", "label", "attributes").iterator():
        tracks[label] += 1
        had = {item for own in (attributes, *(span.attributes for span in spans.get(pk, ()))) for item in own.items()}
        # None counts the tracks that have any value.
        for name, choice in {(name, None) for name, _ in had} | had:
            if choice is None or choice in choices.get((label, name), ()):
                values[label][name][choice] += 1
    return [
        {
            "name": label,
            "tracks": count,
            "attributes": [
                {"name": name, "tracks": seen[None], "choices": {key: n for key, n in seen.items() if key}}
                for name, seen in sorted(values[label].items())
            ],
        }
        for label, count in sorted(tracks.items())
    ]
