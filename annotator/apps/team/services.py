"""Handing out ranges of frames, and moving them through review."""

from collections.abc import Collection

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import member_named, require
from annotator.apps.labels.models import END, Log
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.apps.team import approvals
from annotator.apps.team.models import WITH_THE_ANNOTATOR, Assignment, Event, Stage
from annotator.apps.team.selectors import touches_in
from annotator.server.bulk import giving_way
from annotator.server.rest import Conflict
from annotator.wording import count_of
from calibration.errors import InputError

MAX_ASSIGNMENTS = 2000


def _lock(sequence: Sequence) -> None:
    Log.objects.select_for_update().get_or_create(sequence=sequence)


@transaction.atomic
def assign(
    sequence: Sequence,
    author: User,
    assignees: list[str],
    first: int = 0,
    last: int = END,
    ranges_each: int = 1,
    note: str = "",
) -> None:
    """Evenly, in the order given. A person's ranges adjoin, so that as few tracks as possible change hands."""
    users = [member_named(sequence.project, name).user for name in dict.fromkeys(assignees)]
    frames, count = instants_of(sequence).between(first, last).frame, len(users) * ranges_each
    if len(frames) < count:
        raise InputError(f"that range has {count_of(len(frames), 'frame')}, which is too few to make {count} of it")
    _lock(sequence)
    if taken := sequence.assignments.filter(first__lte=frames[-1], last__gte=frames[0]).order_by("first").first():
        raise Conflict(f"frames {taken.first} to {taken.last} are already assigned to {taken.assignee}")
    if sequence.assignments.count() + count > MAX_ASSIGNMENTS:
        raise InputError(f"a sequence can have at most {MAX_ASSIGNMENTS} ranges")
    for index, part in enumerate(np.array_split(frames, count)):
        assignment = sequence.assignments.create(
            first=int(part[0]), last=int(part[-1]), frame_count=len(part), assignee=users[index // ranges_each]
        )
        assignment.events.create(author=author, state=Stage.ASSIGNED, note=note)


def _expect(assignment: Assignment, states: Collection[str], base: int | None) -> None:
    """Locks the sequence and reads the assignment again, since a colleague may just have moved it."""
    _lock(assignment.sequence)
    try:
        assignment.refresh_from_db(fields=["state", "assignee", "revision"])
    except Assignment.DoesNotExist as error:
        raise Http404("This range has just been removed.") from error
    if assignment.state not in states:
        now = assignment.state.replace("_", " ")
        raise Conflict(f"frames {assignment.first} to {assignment.last} are {now}, so that cannot be done")
    events = Event.objects.filter(assignment=assignment)
    if base is not None and base != events.count():
        who, now = events.latest("pk").author, f"{assignment.get_state_display().lower()}, with {assignment.assignee}"
        raise Conflict(f"the user {who} has meanwhile moved frames {assignment.first} to {assignment.last}: {now}.")


def _move(assignment: Assignment, author: User, state: Stage, note: str) -> None:
    assignment.state = state
    assignment.save()
    assignment.events.create(author=author, state=state, note=note)


def _require_own(assignment: Assignment, author: User) -> None:
    if assignment.assignee != author:
        require(author, assignment.sequence.project_id, Action.ASSIGN)


@transaction.atomic
def reassign(assignment: Assignment, author: User, assignee: str, base: int | None = None) -> None:
    _expect(assignment, WITH_THE_ANNOTATOR, base)
    earlier, assignment.assignee = assignment.assignee, member_named(assignment.sequence.project, assignee).user
    if earlier != assignment.assignee:
        _move(assignment, author, Stage(assignment.state), f"Handed from {earlier} to {assignee}.")


@transaction.atomic
def remove(assignment: Assignment, base: int | None = None) -> None:
    """Its labels, and which frames are done, stay as they are."""
    _expect(assignment, Stage.values, base)
    assignment.delete()


@transaction.atomic
def submit(assignment: Assignment, author: User, note: str = "", base: int | None = None) -> None:
    _expect(assignment, WITH_THE_ANNOTATOR, base)
    _require_own(assignment, author)
    _move(assignment, author, Stage.IN_REVIEW, note)


@transaction.atomic
def withdraw(assignment: Assignment, author: User, base: int | None = None) -> None:
    _expect(assignment, [Stage.IN_REVIEW], base)
    _require_own(assignment, author)
    # An approval may be under way, or have been cut short.
    while approvals.take_back_some(assignment, author):
        pass
    _move(assignment, author, Stage.ASSIGNED, "Taken back from review.")


def approve(
    assignment: Assignment, author: User, note: str = "", base: int | None = None, revision: int | None = None
) -> None:
    """The frames become done. What is still proposed there is accepted first, or exports would lack those people.

    `revision` is that of the report which told the reviewer how much that is.
    """
    while True:
        with giving_way(), transaction.atomic():
            _expect(assignment, [Stage.IN_REVIEW], base)
            if revision is not None and touches_in(assignment, revision).exists():
                raise Conflict("the labels of this range have changed since you were told what is left in it.")
            revision = None
            if not approvals.accept_some(assignment, author):
                assignment.revision = approvals.mark_done(assignment, author)
                return _move(assignment, author, Stage.APPROVED, note)


def send_back(assignment: Assignment, author: User, note: str, base: int | None = None) -> None:
    """Also takes an approval back, with what it accepted and marked done."""
    while True:
        with giving_way(), transaction.atomic():
            _expect(assignment, [Stage.IN_REVIEW, Stage.APPROVED], base)
            if not note:
                raise InputError("say what is to be corrected")
            if not approvals.take_back_some(assignment, author):
                assignment.revision = None
                return _move(assignment, author, Stage.SENT_BACK, note)
