from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import sequence_for
from annotator.apps.team import selectors, serializers, services
from annotator.apps.team.boundaries import boundaries_of
from annotator.apps.team.models import Assignment
from annotator.apps.team.progress import progress
from annotator.apps.team.serializers import AssignmentSerializer, RangeBaseSerializer


def _listing(sequence: Sequence, status: int = 200) -> Response:
    return Response(AssignmentSerializer(selectors.assignments_of(sequence), many=True).data, status=status)


def _as_it_is_now(assignment: Assignment) -> Response:
    stored = get_object_or_404(selectors.assignments_of(assignment.sequence), pk=assignment.pk)
    return Response(AssignmentSerializer(stored).data)


class AssignmentsView(APIView):
    @extend_schema(responses=AssignmentSerializer(many=True))
    def get(self, request: Request, sequence_id: int) -> Response:
        """List a sequence's assigned ranges."""
        return _listing(sequence_for(signed_in(request), sequence_id, Action.VIEW))

    @extend_schema(request=serializers.AssigningSerializer, responses={201: AssignmentSerializer(many=True)})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Divide a range of frames evenly among members.

        By default it is the whole sequence. None of it may be assigned already.
        """
        sequence = sequence_for(author := signed_in(request), sequence_id, Action.ASSIGN)
        services.assign(sequence, author, **serializers.AssigningSerializer.check(request.data))
        return _listing(sequence, 201)


class AssignmentView(APIView):
    @extend_schema(responses=serializers.RangeReportSerializer)
    def get(self, request: Request, assignment_id: int) -> Response:
        """Read what is left in a range, and who crosses its ends."""
        assignment = selectors.assignment_for(signed_in(request), assignment_id, Action.VIEW)
        report = {"assignment": assignment, **selectors.unfinished_in(assignment), **boundaries_of(assignment)}
        return Response(serializers.RangeReportSerializer(report).data)

    @extend_schema(request=serializers.ReassigningSerializer, responses=AssignmentSerializer)
    def put(self, request: Request, assignment_id: int) -> Response:
        """Hand a range to another member."""
        assignment = selectors.assignment_for(author := signed_in(request), assignment_id, Action.ASSIGN)
        services.reassign(assignment, author, **serializers.ReassigningSerializer.check(request.data))
        return _as_it_is_now(assignment)

    @extend_schema(parameters=[RangeBaseSerializer], responses={204: None})
    def delete(self, request: Request, assignment_id: int) -> Response:
        """Remove an assignment, and leave its labels."""
        assignment = selectors.assignment_for(signed_in(request), assignment_id, Action.ASSIGN)
        services.remove(assignment, **RangeBaseSerializer.check(request.query_params))
        return Response(status=204)


class SubmissionView(APIView):
    """For the range's assignee, or for somebody who may assign."""

    @extend_schema(request=serializers.SubmissionSerializer, responses=AssignmentSerializer)
    def post(self, request: Request, assignment_id: int) -> Response:
        """Send a range to review."""
        assignment = selectors.assignment_for(author := signed_in(request), assignment_id, Action.EDIT)
        services.submit(assignment, author, **serializers.SubmissionSerializer.check(request.data))
        return _as_it_is_now(assignment)

    @extend_schema(parameters=[RangeBaseSerializer], responses=AssignmentSerializer)
    def delete(self, request: Request, assignment_id: int) -> Response:
        """Take a range back from review."""
        assignment = selectors.assignment_for(author := signed_in(request), assignment_id, Action.EDIT)
        services.withdraw(assignment, author, **RangeBaseSerializer.check(request.query_params))
        return _as_it_is_now(assignment)


class VerdictView(APIView):
    @extend_schema(request=serializers.RangeVerdictSerializer, responses=AssignmentSerializer)
    def post(self, request: Request, assignment_id: int) -> Response:
        """Approve a range, or send it back with a note.

        Approving accepts what is still proposed in it, and marks its frames done. Sending it back undoes that.
        """
        assignment = selectors.assignment_for(author := signed_in(request), assignment_id, Action.APPROVE)
        verdict = serializers.RangeVerdictSerializer.check(request.data)
        if verdict.pop("approved"):
            services.approve(assignment, author, **verdict)
        else:
            services.send_back(assignment, author, verdict["note"], verdict.get("base"))
        return _as_it_is_now(assignment)


class WorkView(APIView):
    @extend_schema(responses=serializers.WorkSerializer)
    def get(self, request: Request) -> Response:
        """List your unfinished ranges, the next first, and those that wait for your review."""
        return Response(serializers.WorkSerializer(selectors.work_of(signed_in(request))).data)


class TeamProgressView(APIView):
    @extend_schema(responses=serializers.TeamProgressSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Read a project's progress by person and by sequence."""
        project = project_for(signed_in(request), project_id, Action.VIEW)
        return Response(serializers.TeamProgressSerializer(progress(project)).data)
