from typing import Any

from django.shortcuts import get_object_or_404

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.team import selectors, services
from annotator.apps.team import serializers as shapes
from annotator.apps.team.boundaries import boundaries_of
from annotator.apps.team.models import Assignment
from annotator.apps.team.overview import overview_of
from annotator.apps.team.progress import progress
from annotator.server.rest import BaseQuery
from annotator.server.views import ProjectView, View, endpoint


class AssignmentView(View):
    access = staticmethod(selectors.assignment_for)


def _as_it_is_now(assignment: Assignment) -> Assignment:
    return get_object_or_404(selectors.assignments_of(assignment.sequence), pk=assignment.pk)


class AssignmentsView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.AssignmentSerializer, many=True)
    def get(self, sequence: Sequence) -> object:
        """List a sequence's assigned ranges."""
        return selectors.assignments_of(sequence)

    @endpoint(Action.ASSIGN, body=shapes.AssigningSerializer, answer=shapes.AssignmentSerializer, many=True, status=201)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Divide a range of frames evenly among members.

        By default it is the whole sequence. None of it may be assigned already.
        """
        services.assign(sequence, self.user, **form)
        return selectors.assignments_of(sequence)


class AssignmentDetailView(AssignmentView):
    @endpoint(Action.VIEW, answer=shapes.RangeReportSerializer)
    def get(self, assignment: Assignment) -> object:
        """Read what is left in a range, and who crosses its ends."""
        return {"assignment": assignment, **selectors.unfinished_in(assignment), **boundaries_of(assignment)}

    @endpoint(Action.ASSIGN, body=shapes.ReassigningSerializer, answer=shapes.AssignmentSerializer)
    def put(self, assignment: Assignment, **form: Any) -> object:
        """Hand a range to another member."""
        services.reassign(assignment, self.user, **form)
        return _as_it_is_now(assignment)

    @endpoint(Action.ASSIGN, query=BaseQuery)
    def delete(self, assignment: Assignment, base: int | None = None) -> None:
        """Remove an assignment, and leave its labels."""
        services.remove(assignment, base)


class SubmissionView(AssignmentView):
    """For the range's assignee, or for somebody who may assign."""

    @endpoint(Action.EDIT, body=shapes.SubmissionSerializer, answer=shapes.AssignmentSerializer)
    def post(self, assignment: Assignment, **form: Any) -> object:
        """Send a range to review."""
        services.submit(assignment, self.user, **form)
        return _as_it_is_now(assignment)

    @endpoint(Action.EDIT, query=BaseQuery, answer=shapes.AssignmentSerializer)
    def delete(self, assignment: Assignment, base: int | None = None) -> object:
        """Take a range back from review."""
        services.withdraw(assignment, self.user, base)
        return _as_it_is_now(assignment)


class VerdictView(AssignmentView):
    @endpoint(Action.APPROVE, body=shapes.RangeVerdictSerializer, answer=shapes.AssignmentSerializer)
    def post(self, assignment: Assignment, approved: bool, revision: int | None = None, **form: Any) -> object:
        """Approve a range, or send it back with a note.

        Approving accepts what is still proposed in it, and marks its frames done. Sending it back undoes that.
        """
        if approved:
            services.approve(assignment, self.user, revision=revision, **form)
        else:
            services.send_back(assignment, self.user, **form)
        return _as_it_is_now(assignment)


class WorkView(View):
    @endpoint(answer=shapes.WorkSerializer)
    def get(self) -> object:
        """List your unfinished ranges, the next first, and those that wait for your review."""
        return selectors.work_of(self.user)


class SequenceOverviewView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.SequenceOverviewSerializer)
    def get(self, sequence: Sequence) -> object:
        """Read where a sequence stands, from its import to its release."""
        return overview_of(sequence)


class TeamProgressView(ProjectView):
    @endpoint(Action.VIEW, answer=shapes.TeamProgressSerializer)
    def get(self, project: Project) -> object:
        """Read a project's progress by person and by sequence."""
        return progress(project)
