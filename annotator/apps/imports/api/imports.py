"""The routes of an import, from its first file to the sequence."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.imports import files, roots, serializers, services
from annotator.apps.imports.indexes import reel_of
from annotator.apps.imports.inspection import inspect
from annotator.apps.imports.moments import JPEG, moment
from annotator.apps.imports.selectors import import_for, imports_of
from annotator.formats.sound import offsets_by_sound
from annotator.server import uploads
from annotator.server.rest import FileView


class ImportsView(APIView):
    @extend_schema(responses=serializers.ImportSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the unfinished imports."""
        project = project_for(signed_in(request), project_id, Action.IMPORT)
        return Response(serializers.ImportSerializer(imports_of(project), many=True).data)

    @extend_schema(request=serializers.BeginningSerializer, responses={201: serializers.ImportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Begin an import."""
        project = project_for(signed_in(request), project_id, Action.IMPORT)
        given = serializers.BeginningSerializer.check(request.data)
        draft = services.begin(project, signed_in(request), given.get("server_folder"), given.get("sequence"))
        return Response(serializers.ImportSerializer(draft).data, status=201)


class FoldersView(APIView):
    @extend_schema(parameters=[serializers.FolderQuery], responses=serializers.FoldersSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """List the server's folders that may be imported."""
        project_for(signed_in(request), project_id, Action.IMPORT)
        path = serializers.FolderQuery.check(request.query_params).get("path")
        folder = roots.allowed_folder(path) if path else None
        above = str(folder.parent) if folder and roots.may_read(folder.parent) else None
        return Response({"above": above, "folders": [str(each) for each in roots.folders_in(folder)]})


class ImportView(APIView):
    @extend_schema(responses=serializers.ImportSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        """Read an import."""
        return Response(serializers.ImportSerializer(import_for(signed_in(request), import_id)).data)

    @extend_schema(request=serializers.UploadingSerializer, responses=serializers.ImportSerializer)
    def put(self, request: Request, import_id: int) -> Response:
        """Say whether an import's files are still being uploaded."""
        draft = import_for(signed_in(request), import_id)
        services.set_uploading(draft, **serializers.UploadingSerializer.check(request.data))
        return Response(serializers.ImportSerializer(draft).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, import_id: int) -> Response:
        """Discard an import."""
        services.discard(import_for(signed_in(request), import_id))
        return Response(status=204)


class FilesView(APIView):
    @extend_schema(responses=serializers.UploadSerializer(many=True))
    def get(self, request: Request, import_id: int) -> Response:
        """List the files received so far."""
        with services.working_on(draft := import_for(signed_in(request), import_id)):
            return Response(files.received_files(draft))

    @uploads.takes_pieces(serializers.PieceQuery, {200: serializers.ReceivedSerializer})
    def put(self, request: Request, import_id: int) -> Response:
        """Upload a piece of a file."""
        draft, query = import_for(signed_in(request), import_id), serializers.PieceQuery.check(request.query_params)
        offset, piece = query.pop("offset"), uploads.piece_of(request)
        with services.working_on(draft):
            received = files.receive(draft, files.Upload(**query), offset, piece)
        return Response({"received": received}, headers={uploads.OFFSET: str(received)})


class InspectionView(APIView):
    @extend_schema(request=serializers.AnswersSerializer, responses=serializers.InspectionSerializer)
    def post(self, request: Request, import_id: int) -> Response:
        """Inspect an import's files."""
        draft = import_for(signed_in(request), import_id)
        report = inspect(draft, serializers.AnswersSerializer.check(request.data))
        return Response(serializers.InspectionSerializer(report).data)


class MomentView(FileView):
    @extend_schema(parameters=[serializers.MomentQuery], responses=JPEG)
    def get(self, request: Request, import_id: int) -> HttpResponse:
        """Read an uploaded recording's picture nearest to a time."""
        draft, query = import_for(signed_in(request), import_id), serializers.MomentQuery.check(request.query_params)
        return moment(reel_of(draft, query.pop("recording")), **query)


class SoundView(APIView):
    @extend_schema(request=serializers.AnswersSerializer, responses=serializers.OffsetsSerializer)
    def post(self, request: Request, import_id: int) -> Response:
        """Estimate an import's clock offsets from the sound."""
        draft = import_for(signed_in(request), import_id)
        given = serializers.AnswersSerializer.check(request.data)
        with services.working_on(draft):
            views = services.assemble(draft, services.look_at(draft), given).views
            return Response({"offsets": offsets_by_sound(views.recorded)})


class FinishView(APIView):
    @extend_schema(request=serializers.FinishingSerializer, responses={201: serializers.FinishedSerializer})
    def post(self, request: Request, import_id: int) -> Response:
        """Finish an import."""
        draft, given = import_for(signed_in(request), import_id), serializers.FinishingSerializer.check(request.data)
        sequence = services.finish(draft, signed_in(request), given["name"], given["answers"], given.get("base"))
        return Response({"sequence": sequence.pk}, status=201)
