from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.runs import services
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.runs.selectors import run_options
from annotator.apps.runs.serializers import (
    EstimateSerializer,
    RunOptionsSerializer,
    RunSerializer,
    SnappedSerializer,
    SnapSerializer,
)
from annotator.apps.runs.snap import snap_to_detections
from annotator.apps.sequences.selectors import sequence_for


class SnapView(APIView):
    @extend_schema(request=SnapSerializer, responses=SnappedSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Fit a cuboid to the detected boxes around it."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.EDIT)
        cuboid, views = snap_to_detections(sequence, **SnapSerializer.check(request.data))
        return Response({"cuboid": cuboid, "views": views})


class RunOptionsView(APIView):
    @extend_schema(responses=RunOptionsSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """List what a run can use."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        return Response(RunOptionsSerializer(run_options(sequence)).data)


class RunEstimatesView(APIView):
    @extend_schema(request=RunSerializer, responses=EstimateSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Estimate how long a run would take."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.PROPOSE)
        plan = plan_run(sequence, RunRequest(**RunSerializer.check(request.data)))
        return Response(
            {"instants": len(plan.instants), "pictures_to_detect": len(plan.to_detect), "seconds": plan.seconds}
        )


class RunsView(APIView):
    @extend_schema(request=RunSerializer, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start proposing tracks."""
        author = signed_in(request)
        sequence = sequence_for(author, sequence_id, Action.PROPOSE)
        job = services.start_run(sequence, author, RunRequest(**RunSerializer.check(request.data)))
        return Response(JobSerializer(job).data, status=202)


class FineTuningsView(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start fine-tuning the tracker on the project."""
        author = signed_in(request)
        job = services.start_fine_tuning(sequence_for(author, sequence_id, Action.PROPOSE), author, {})
        return Response(JobSerializer(job).data, status=202)
