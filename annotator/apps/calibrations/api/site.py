"""The routes of the ground, the labelled region and the ignored areas."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import references, refitting, sites
from annotator.apps.calibrations.serializers import (
    GroundFileSerializer,
    GroundKeySerializer,
    NewSiteSerializer,
    SiteSerializer,
    SlideSerializer,
    TriedGroundSerializer,
)
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import uploads
from calibration.readers.ground import GroundAnswers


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
        with uploads.taken(references.upload_path(sequence, upload), name, keep=True) as path:
            return Response(sites.try_ground(sequence, path, GroundAnswers(**form)))


class GroundSlideView(APIView):
    @extend_schema(request=GroundKeySerializer, responses=SlideSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Measure how far a refit would move the labels onto another ground."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
        key = GroundKeySerializer.check(request.data)["ground"]
        return Response(SlideSerializer(refitting.slide(sequence, ground=sites.known_ground(sequence, key))).data)
