"""The routes of sequences and their calibrations."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import ACTIONS, Action
from annotator.apps.accounts.selectors import require
from annotator.apps.sequences import grounds, selectors, services
from annotator.apps.sequences.ground import ground_bounds
from annotator.apps.sequences.serializers import (
    AnyCalibrationSerializer,
    NewCalibrationSerializer,
    SequenceDetailSerializer,
    SequenceSerializer,
    VersionSerializer,
)
from calibration.readers import cameras_json


class SequencesView(APIView):
    @extend_schema(responses=SequenceSerializer(many=True), operation_id="sequences_list")
    def get(self, request: Request) -> Response:
        """List the sequences of all your projects."""
        return Response(SequenceSerializer(selectors.sequences_of(signed_in(request)), many=True).data)


class SequenceView(APIView):
    @extend_schema(responses=SequenceDetailSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read a sequence, with its cameras and frames."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.VIEW)
        calibration = selectors.current_calibration(sequence)
        footage = selectors.footage_of(sequence, calibration)
        return Response(
            {
                **SequenceSerializer(sequence).data,
                "can": ACTIONS[require(signed_in(request), sequence.project_id, Action.VIEW).role],
                "region": sequence.region and sequence.region.bounds,
                "region_polygon": sequence.region and sequence.region.corners,
                "terrain": grounds.described(sequence, calibration.ground, calibration.ground_name),
                "calibration": AnyCalibrationSerializer(calibration).data,
                "frames": {"numbers": footage.instants.frame.tolist(), "times": footage.instants.time.tolist()},
                "ground": ground_bounds(sequence).bounds,
                "has_pictures": any(footage.recordings),
            }
        )


class CalibrationsView(APIView):
    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request, sequence_id: int) -> Response:
        """List every version of the calibration."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.VIEW)
        return Response(VersionSerializer(sequence.calibrations.order_by("version"), many=True).data)

    @extend_schema(request=NewCalibrationSerializer, responses={201: AnyCalibrationSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Store cameras as the next calibration."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        form = NewCalibrationSerializer.check(request.data)
        cameras = cameras_json.from_records(form["cameras"])
        calibration = services.add_calibration(sequence, cameras, base=form.get("base"))
        return Response(AnyCalibrationSerializer(calibration).data, status=201)
