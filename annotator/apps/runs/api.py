from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.appearance.selectors import model_for_runs
from annotator.apps.appearance.serializers import ModelNameSerializer
from annotator.apps.jobs.api import JobSerializer
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.runs import services
from annotator.apps.runs.planning import DEFAULT_RATE, RunRequest, plan_run
from annotator.apps.runs.snap import snap_to_detections
from annotator.apps.runs.training_set import withheld_learned
from annotator.apps.sequences.selectors import imported_sets, sequence_for
from annotator.server.rest import CuboidSerializer, FrameField, NumberField, Shape
from annotator.vision.methods import METHODS, POOLINGS


class RunSerializer(Shape):
    first = FrameField(required=False, allow_null=True)
    last = FrameField(required=False, allow_null=True)
    rate = NumberField(required=False, min_value=1e-6, max_value=1e6)
    detection_set = serializers.IntegerField(required=False, allow_null=True)
    detect = serializers.BooleanField(required=False)
    appearance = serializers.BooleanField(required=False)
    adapt = serializers.BooleanField(required=False)
    method = serializers.ChoiceField(METHODS, required=False)
    pooling = serializers.ChoiceField(POOLINGS, required=False)
    tracker_model = serializers.IntegerField(required=False, allow_null=True)


class DetectionSetSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    box_count = serializers.IntegerField()


class LessonSerializer(Shape):
    sequence = serializers.CharField()
    revision = serializers.IntegerField()
    instants = serializers.IntegerField()


class TrackerModelSerializer(Shape):
    id = serializers.IntegerField()
    trained_on = LessonSerializer(many=True)
    withheld_by = serializers.CharField(allow_blank=True, help_text="The releases that withhold labels it has learned.")
    created = serializers.DateTimeField()


class RunOptionsSerializer(Shape):
    tracker_models = TrackerModelSerializer(many=True)
    detection_sets = DetectionSetSerializer(many=True)
    appearance_model = ModelNameSerializer(allow_null=True)
    detector = serializers.CharField()
    default_rate = serializers.FloatField()


class EstimateSerializer(Shape):
    instants = serializers.IntegerField()
    pictures_to_detect = serializers.IntegerField()
    seconds = serializers.FloatField()


class SnapSerializer(Shape):
    frame = FrameField()
    cuboid = CuboidSerializer()
    label = serializers.CharField(required=False, help_text="The cuboid's class. The boxes are of people.")  # type: ignore[assignment]


class SnappedSerializer(Shape):
    cuboid = CuboidSerializer()
    views = serializers.IntegerField()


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
        withheld, models = withheld_in(sequence.project), sequence.project.tracker_models.order_by("-pk")
        options = {
            "tracker_models": [vars(each) | {"withheld_by": withheld_learned(each, withheld)} for each in models],
            "detection_sets": imported_sets(sequence),
            "appearance_model": model_for_runs(sequence),
            "detector": settings.DETECTOR,
            "default_rate": DEFAULT_RATE,
        }
        return Response(RunOptionsSerializer(options).data)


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
