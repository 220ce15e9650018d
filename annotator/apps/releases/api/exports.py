"""Archives, preview videos and the leaderboard."""

import tempfile
from pathlib import Path

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import ACTIONS, Action
from annotator.apps.accounts.selectors import require
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.releases import selectors, serializers, services
from annotator.apps.releases.frozen.exporting import Options
from annotator.apps.releases.models import Release
from annotator.apps.sequences.selectors import sequence_for
from annotator.formats.registry import FORMATS
from annotator.server.downloads import download
from annotator.server.rest import FileView
from calibration.errors import InputError


class FormatsView(APIView):
    @extend_schema(responses=serializers.ExportFormatSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The formats that can be exported, and what each cannot hold."""
        return Response(serializers.ExportFormatSerializer(FORMATS.values(), many=True).data)


class SequenceExportsView(APIView):
    @extend_schema(request=serializers.ExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start exporting a sequence as it is now."""
        author = signed_in(request)
        sequence = sequence_for(author, sequence_id, Action.EXPORT)
        form = serializers.ExportSerializer.check(request.data)
        job = services.start_export(sequence, author, services.ExportRequest(**form))
        return Response(JobSerializer(job).data, status=202)


class ExportsView(APIView):
    @extend_schema(responses=serializers.FinishedExportSerializer(many=True), operation_id="release_exports_list")
    def get(self, request: Request, release_id: int) -> Response:
        """A release's finished archives and videos, newest first."""
        exports = selectors.release_for(signed_in(request), release_id, Action.VIEW).exports.order_by("-created")
        return Response(serializers.FinishedExportSerializer(exports, many=True).data)

    @extend_schema(request=serializers.ExportOptionsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, release_id: int) -> Response:
        """Start exporting a release."""
        author = signed_in(request)
        release = selectors.release_for(author, release_id, Action.EXPORT)
        options = Options(**serializers.ExportOptionsSerializer.check(request.data))
        return Response(JobSerializer(services.start_release_export(release, author, options)).data, status=202)


class VideosView(APIView):
    @extend_schema(request=serializers.PreviewVideoSerializer, responses={202: JobSerializer})
    def post(self, request: Request, release_id: int) -> Response:
        """Start making the preview video of one of a release's parts."""
        author = signed_in(request)
        release = selectors.release_for(author, release_id, Action.EXPORT)
        job = services.start_video(release, author, **serializers.PreviewVideoSerializer.check(request.data))
        return Response(JobSerializer(job).data, status=202)


class ReleaseJobsView(APIView):
    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, release_id: int) -> Response:
        """The newest jobs that export a release."""
        release = selectors.release_for(signed_in(request), release_id, Action.VIEW)
        return Response(JobSerializer(selectors.jobs_of(release), many=True).data)


class ExportView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, release_id: int, export_id: int) -> Response:
        """Delete an export's files. The release gives the same again."""
        release = selectors.release_for(signed_in(request), release_id, Action.EXPORT)
        services.remove_export(get_object_or_404(release.exports, pk=export_id))
        return Response(status=204)


class ExportFileView(FileView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY, (200, "video/mp4"): OpenApiTypes.BINARY})
    def get(self, request: Request, release_id: int, export_id: int, index: int) -> HttpResponseBase:
        """One of an export's files, counting from 0."""
        release = selectors.release_for(signed_in(request), release_id, Action.EXPORT)
        export = get_object_or_404(release.exports, pk=export_id)
        if index >= len(export.files) or not (path := export.folder / export.files[index]["name"]).is_file():
            raise Http404("There is no such file. Export the release again.")
        return download(request, path)


def _curates(user: User, release: Release) -> bool:
    return Action.EXPORT in ACTIONS[require(user, release.project_id, Action.VIEW).role]


class EntriesView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=serializers.LeaderboardEntrySerializer(many=True), operation_id="release_entries_list")
    def get(self, request: Request, release_id: int) -> Response:
        """A release's leaderboard, best first."""
        entries = selectors.leaderboard(selectors.release_for(signed_in(request), release_id, Action.VIEW))
        return Response(serializers.LeaderboardEntrySerializer(entries, many=True).data)

    @extend_schema(request=serializers.ResultFilesSerializer, responses={201: serializers.LeaderboardEntrySerializer})
    def post(self, request: Request, release_id: int) -> Response:
        """Score a tracker's result on a split, and put it on the leaderboard."""
        author = signed_in(request)
        release = selectors.release_for(author, release_id, Action.SCORE)
        form = serializers.ResultFilesSerializer.check(request.data)
        with tempfile.TemporaryDirectory() as folder:
            files = {upload.name: Path(folder, f"{index}.csv") for index, upload in enumerate(form["files"])}
            if len(files) < len(form["files"]):
                raise InputError("two of the files have one name; name each after its sequence")
            for upload in form["files"]:
                files[upload.name].write_bytes(upload.read())
            name = form.get("name") or Path(form["files"][0].name).stem[:100]
            entry = services.add_entry(release, author, form["split"], name, files, form.get("scored_class"))
        return Response(serializers.LeaderboardEntrySerializer(entry).data, status=201)


class EntryView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, release_id: int, entry_id: int) -> Response:
        """Take a result off the leaderboard: your own or, as a curator, any."""
        user = signed_in(request)
        release = selectors.release_for(user, release_id, Action.SCORE)
        entry = get_object_or_404(release.entries, pk=entry_id)
        if entry.author != user and not _curates(user, release):
            raise PermissionDenied("Only a curator can remove somebody else's result.")
        entry.delete()
        return Response(status=204)
