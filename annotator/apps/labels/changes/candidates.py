"""Accepting a stretch that a run withheld."""

from typing import Any
from uuid import UUID

import numpy as np

from annotator.apps.accounts.class_groups import class_groups, group_with
from annotator.apps.accounts.labelling import class_named
from annotator.apps.labels import selectors, splicing
from annotator.apps.labels.changes.cuboids import checked_stretch
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import State
from annotator.apps.sequences.selectors import current_ground, done_frames, instants_of
from annotator.data.class_groups import ClassGroup
from annotator.data.tables import Tracks
from annotator.server.rest import Conflict
from calibration.errors import InputError

# A candidate keeps further than this from everybody who was labelled when it was listed.
_TAKEN_M = 0.25
_MOST_FRAMES = 10_000


def accept_candidate(
    draft: Draft,
    identity: UUID,
    points: list[dict[str, Any]],
    joins: dict[str, int] | None = None,
    label: str | None = None,
) -> None:
    """As a new track, by default a person's, or with `joins` as more of one whose segments there are joined to it."""
    project = draft.sequence.project
    people = class_groups(project)[0]
    if joins:
        person = draft.with_a_track(identity)
    elif label and label not in people.names[:1]:
        person = draft.new_person(identity, label=class_named(project, label)["name"])
    elif people.names:
        person = draft.new_person(identity, label=people.names[0])
    else:
        raise InputError("the project has no class of people")
    keyframes = checked_stretch(draft, person, points)
    _refuse_if_taken(draft, group_with(project, person.label) or people, keyframes)
    splicing.lay(draft, person, keyframes, State.ACCEPTED, (joins["first"], joins["last"]) if joins else (0, 0))


def _refuse_if_taken(draft: Draft, group: ClassGroup, keyframes: Tracks) -> None:
    """Two tabs give one candidate two identities, so only its place can tell that it has been accepted."""
    sequence, (first, last) = draft.sequence, keyframes.frame[[0, -1]].tolist()
    instants = instants_of(sequence)
    if len(spanned := instants.between(first, last)) > _MOST_FRAMES:
        raise InputError(f"a candidate may span at most {_MOST_FRAMES:,} frames")
    if len(done_frames(sequence, first, last)):
        raise Conflict("some of this candidate's frames have been marked done.")
    path = keyframes.interpolated(instants, spanned, current_ground(sequence.pk)).cuboids.position
    people = selectors.tracks_at(selectors.class_segments(sequence, group.names, first, last), instants, spanned)
    offset = people.cuboids.position - path[np.searchsorted(spanned.frame, people.frame)]
    on_it = np.linalg.norm(offset[:, :2], axis=1) < _TAKEN_M * group.scale
    for number in np.unique(people.id[on_it]).tolist():
        if on_it[people.id == number].mean() > 0.5:
            raise Conflict(f"this candidate has already been labelled, as track {number}.")
