"""The routes of a project's classes and guidelines."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.labelling import labelling_of
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.labels import renaming
from annotator.apps.labels.serializers.labelling import (
    ClassUsageSerializer,
    LabellingSerializer,
)


class LabellingView(APIView):
    @extend_schema(responses=LabellingSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Read the classes and the guidelines."""
        return Response(labelling_of(project_for(signed_in(request), project_id, Action.VIEW)))

    @extend_schema(request=LabellingSerializer, responses=LabellingSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        """Replace the classes and the guidelines.

        Tracks follow what is renamed, and keep what is removed.
        """
        project = project_for(author := signed_in(request), project_id, Action.CONFIGURE)
        renaming.configure(project, author, **LabellingSerializer.check(request.data))
        return Response(labelling_of(project))


class LabellingUsageView(APIView):
    @extend_schema(responses=ClassUsageSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Count the tracks that have each class, attribute and choice."""
        return Response(renaming.usage_in(project_for(signed_in(request), project_id, Action.VIEW)))
