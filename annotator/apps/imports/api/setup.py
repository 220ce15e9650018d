"""A stored sequence's views and clocks. Unlike the editor's routes, these work before it is calibrated."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.imports import serializers
from annotator.apps.imports.inspection import preview
from annotator.apps.imports.moments import JPEG, moment
from annotator.apps.sequences import selectors, services
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.serializers import AnyCalibrationSerializer
from annotator.formats.scene import Scene
from annotator.formats.sound import offsets_by_sound
from annotator.server.rest import FileView


def _views(sequence: Sequence) -> Scene:
    playback = selectors.playback_of(sequence)
    return Scene([*playback.cameras], [*playback.recordings], sequence.fps, sequence.region)


class SetupView(APIView):
    @extend_schema(responses=serializers.SetupSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read a sequence's views and clocks."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.VIEW)
        # The version is read first: one that is older than the clocks can only make a needless conflict.
        version = selectors.newest_calibration(sequence).version
        setup = {"version": version, "sequence": sequence, "preview": preview(_views(sequence))}
        return Response(serializers.SetupSerializer(setup | {"reference": selectors.reference_camera(sequence)}).data)


class SequenceMomentView(FileView):
    @extend_schema(parameters=[serializers.MomentQuery], responses=JPEG)
    def get(self, request: Request, sequence_id: int) -> HttpResponse:
        """Read a recording's picture nearest to a time."""
        playback = selectors.playback_of(selectors.sequence_for(signed_in(request), sequence_id, Action.VIEW))
        query = serializers.MomentQuery.check(request.query_params)
        reels = {camera.name: reel for camera, reel in zip(playback.cameras, playback.reels, strict=True)}
        return moment(reels.get(query.pop("recording")), **query)


class SequenceSoundView(APIView):
    @extend_schema(request=None, responses=serializers.OffsetsSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Estimate the clocks' offsets from the sound."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        return Response({"offsets": offsets_by_sound(_views(sequence).recorded)})


class OffsetsView(APIView):
    @extend_schema(request=serializers.NewOffsetsSerializer, responses={201: AnyCalibrationSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Store the clocks' offsets as the next calibration."""
        sequence = selectors.sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        calibration = services.set_offsets(sequence, **serializers.NewOffsetsSerializer.check(request.data))
        return Response(AnyCalibrationSerializer(calibration).data, status=201)
