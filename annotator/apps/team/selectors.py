"""Reading assignments."""

from collections import Counter

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import memberships_of, require
from annotator.apps.labels.models import END, State, Touch
from annotator.apps.labels.selectors import revision_of, segments_of
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of, sequences_of
from annotator.apps.team.models import Assignment, Stage


def _all() -> QuerySet[Assignment]:
    assignments = Assignment.objects.select_related("sequence", "assignee").prefetch_related("events__author")
    return assignments.order_by("sequence", "first")


def assignment_for(user: User, assignment_id: int, action: Action) -> Assignment:
    assignment = _all().filter(pk=assignment_id, sequence__in=sequences_of(user)).first()
    require(user, assignment.sequence.project_id if assignment else None, action)
    assert assignment
    return assignment


def assignments_of(sequence: Sequence) -> QuerySet[Assignment]:
    return _all().filter(sequence=sequence)


def work_of(user: User) -> dict[str, list[Assignment]]:
    """What has been sent back comes first, since a reviewer waits for it."""
    unfinished = _all().filter(sequence__in=sequences_of(user)).exclude(state=Stage.APPROVED)
    reviewed = [each.project for each in memberships_of(user) if Action.APPROVE in each.can]
    order = [Stage.SENT_BACK.value, Stage.ASSIGNED.value, Stage.IN_REVIEW.value]
    return {
        "own": sorted(unfinished.filter(assignee=user), key=lambda each: order.index(each.state)),
        "to_review": list(
            unfinished.filter(state=Stage.IN_REVIEW, sequence__project__in=reviewed).exclude(assignee=user)
        ),
    }


def touches_in(assignment: Assignment, since: int) -> QuerySet[Touch]:
    later = assignment.sequence.edits.filter(revision__gt=since)
    return Touch.objects.filter(edit__in=later, first__lte=assignment.last, last__gte=assignment.first)


def unfinished_in(assignment: Assignment) -> dict[str, int]:
    """What a reviewer would want to know before approving the range, or trusting its approval."""
    sequence, first, last = assignment.sequence, assignment.first, assignment.last
    # Read first, so that whatever changes while the rest is counted is later than it.
    revision = revision_of(sequence)
    segments, instants = segments_of(sequence, first, last), instants_of(sequence).between(first, last)
    comments = sequence.comments.filter(shown=True, resolved=False, frame__range=(first, last))
    touches = touches_in(assignment, END if assignment.revision is None else assignment.revision)
    # Accepting changes no cuboid, and verifying an approved range is welcome.
    corrections = touches.exclude(identity=None).exclude(edit__change__kind="accept")
    cuboids = Counter[int]()
    for state, start, end in segments.values_list("state", "first", "last"):
        cuboids[state] += len(instants.between(start, end))
    return {
        "revision": revision,
        "people": segments.values("identity").distinct().count(),
        "proposed_people": segments.filter(state=State.PROPOSED).values("identity").distinct().count(),
        "unverified_people": segments.filter(state__lt=State.VERIFIED).values("identity").distinct().count(),
        "cuboids": cuboids.total(),
        "proposed_cuboids": cuboids[State.PROPOSED],
        "undone_frames": sequence.frames.filter(number__range=(first, last), done=False).count(),
        "open_comments": comments.count(),
        "edits_since_approval": corrections.values("edit").distinct().count(),
    }
