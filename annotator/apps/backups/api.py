from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.selectors import project_for
from annotator.apps.backups import services
from annotator.apps.backups.selectors import NEEDS, deletion_for, restorable_by
from annotator.apps.backups.serializers import DeletionSerializer, RestoredSerializer
from annotator.apps.releases.selectors import release_for
from annotator.apps.sequences.selectors import sequence_for

_deleting = extend_schema(request=None, responses={201: DeletionSerializer})


class ProjectDeletionView(APIView):
    @_deleting
    def post(self, request: Request, project_id: int) -> Response:
        """Put a project in the trash, with all that it holds."""
        project = project_for(author := signed_in(request), project_id, NEEDS["project"])
        return Response(DeletionSerializer(services.delete(author, project)).data, status=201)


class SequenceDeletionView(APIView):
    @_deleting
    def post(self, request: Request, sequence_id: int) -> Response:
        """Put a sequence in the trash.

        It is refused while a named release has the sequence.
        """
        sequence = sequence_for(author := signed_in(request), sequence_id, NEEDS["sequence"])
        return Response(DeletionSerializer(services.delete(author, sequence)).data, status=201)


class ReleaseDeletionView(APIView):
    @_deleting
    def post(self, request: Request, release_id: int) -> Response:
        """Put a release in the trash."""
        release = release_for(author := signed_in(request), release_id, NEEDS["release"])
        return Response(DeletionSerializer(services.delete(author, release)).data, status=201)


class TrashView(APIView):
    @extend_schema(responses=DeletionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List what you can restore, newest first."""
        return Response(DeletionSerializer(restorable_by(signed_in(request)), many=True).data)


class RestorationView(APIView):
    @extend_schema(request=None, responses=RestoredSerializer)
    def post(self, request: Request, deletion_id: int) -> Response:
        """Take something out of the trash."""
        author = signed_in(request)
        return Response({"name": services.restore(author, deletion_for(author, deletion_id))})
