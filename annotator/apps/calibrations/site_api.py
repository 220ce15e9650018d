from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import refitting, sites, uploads
from annotator.apps.calibrations.serializers import SlideSerializer
from annotator.apps.sequences import grounds
from annotator.apps.sequences.api import QuestionSerializer, TerrainSerializer, height_field, polygon_field
from annotator.apps.sequences.selectors import sequence_for
from annotator.server.rest import Shape
from calibration.ignoring import MOST_AREAS
from calibration.readers.ground import UPS, GroundAnswers
from calibration.readers.settling import METRES_PER_UNIT


def _key() -> serializers.RegexField:
    return serializers.RegexField(f"^({grounds.KEY})?$", allow_blank=True)


class PolygonsSerializer(Shape):
    calibration = serializers.IntegerField(min_value=1, max_value=10**9)
    region = polygon_field(allow_null=True)
    ignored = serializers.DictField(child=serializers.ListField(child=polygon_field(), max_length=MOST_AREAS))


class EarlierTerrainSerializer(TerrainSerializer):
    version = serializers.IntegerField()


class SiteSerializer(PolygonsSerializer):
    ground = TerrainSerializer()
    earlier = EarlierTerrainSerializer(many=True)
    map = serializers.ListField(child=serializers.FloatField())


class NewSiteSerializer(PolygonsSerializer):
    ground = _key()
    ground_name = serializers.CharField(max_length=200, allow_blank=True, default="")


class GroundFileSerializer(Shape):
    """Without an upload, the ground is the plane alone."""

    upload = serializers.UUIDField(required=False)
    name = serializers.CharField(max_length=200, required=False)
    units = serializers.ChoiceField(list(METRES_PER_UNIT), required=False)
    up = serializers.ChoiceField(UPS, required=False)
    below = height_field(required=False)
    level = height_field(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("upload" in attrs) != ("name" in attrs):
            raise serializers.ValidationError("A mesh needs both its upload and its name.")
        return attrs


class TriedGroundSerializer(Shape):
    ground = TerrainSerializer(allow_null=True)
    question = QuestionSerializer(allow_null=True)


class GroundKeySerializer(Shape):
    ground = _key()


class SiteView(APIView):
    @extend_schema(responses=SiteSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the ground, the labelled region and the ignored areas."""
        return Response(sites.site_of(sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)))

    @extend_schema(request=NewSiteSerializer, responses={204: None})
    def put(self, request: Request, sequence_id: int) -> Response:
        """Save the ground, the region and the ignored areas, as the next calibration."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        sites.save_site(sequence, **NewSiteSerializer.check(request.data))
        return Response(status=204)


class GroundTrialView(APIView):
    @extend_schema(request=GroundFileSerializer, responses=TriedGroundSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Make a ground from a mesh or a level, without applying it."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        form = GroundFileSerializer.check(request.data)
        upload, name = form.pop("upload", None), form.pop("name", "")
        if not upload:
            return Response(sites.try_ground(sequence, None, GroundAnswers(**form)))
        with uploads.taken(sequence, upload, name, keep=True) as path:
            return Response(sites.try_ground(sequence, path, GroundAnswers(**form)))


class GroundSlideView(APIView):
    @extend_schema(request=GroundKeySerializer, responses=SlideSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Measure how far a refit would move the labels onto another ground."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        key = GroundKeySerializer.check(request.data)["ground"]
        return Response(SlideSerializer(refitting.slide(sequence, ground=sites.known_ground(sequence, key))).data)
