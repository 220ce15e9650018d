"""Changes to attributes that change over time."""

from collections.abc import Callable, Set
from itertools import takewhile
from typing import Any
from uuid import UUID

from annotator.apps.accounts.labelling import check_attributes, class_named
from annotator.apps.labels import attribute_spans
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Identity
from annotator.apps.labels.steps import Assign, Describe, Values, segments_in
from annotator.data.attributes import covering, joined
from calibration.errors import InputError


def set_attribute(draft: Draft, identity: UUID, name: str, value: Any, first: int, last: int | None = None) -> None:
    """Without `last`, until the attribute next changes. None clears it."""
    person = draft.person(identity)
    described = class_named(draft.sequence.project, person.label)
    check_attributes(described, {name: value})
    if not any(each["name"] == name and each.get("mutable") for each in described["attributes"]):
        raise InputError(f"{name[:50]} does not change over time; set it for the whole track")
    if last is not None and first > last:
        raise InputError(f"frame {first} is after frame {last}")
    if not segments_in(person.pk, draft.checked_frame(first), first if last is None else last).exists():
        raise InputError(f"{person.name} has no cuboid in those frames")
    if name in person.attributes:
        # It was set for the whole track. From now on that value belongs to the frames, and goes where they go.
        _update(draft, person, 0, END, lambda own: {name: person.attributes[name]} | own)
        draft.do(
            Describe(person.pk, {"attributes": person.attributes}, {"attributes": _less(person.attributes, {name})})
        )
    if last is None:
        onwards = covering(attribute_spans.read(person.pk, first), first, END)
        now = onwards[0].attributes.get(name)
        last = max(each.last for each in takewhile(lambda each: each.attributes.get(name) == now, onwards))
    else:
        # Frame numbers may skip, and no other value may stay behind between two frames.
        following = draft.sequence.frames.filter(number__gt=last).order_by("number").first()
        last = following.number - 1 if following else END
    _update(draft, person, first, last, lambda own: _less(own, {name}) if value is None else own | {name: value})


def clear_spans(draft: Draft, person: Identity, names: Set[str]) -> None:
    """So that a value for the whole track holds in every frame."""
    if names and any(names & each.attributes.keys() for each in attribute_spans.read(person.pk)):
        _update(draft, person, 0, END, lambda own: _less(own, names))


def _less(values: Values, names: Set[str]) -> Values:
    return {name: value for name, value in values.items() if name not in names}


def _update(draft: Draft, person: Identity, first: int, last: int, change: Callable[[Values], Values]) -> None:
    before = attribute_spans.read(person.pk, first, last)
    after = joined(each._replace(attributes=change(each.attributes)) for each in covering(before, first, last))
    draft.do(Assign(person.pk, first, last, before, after))
