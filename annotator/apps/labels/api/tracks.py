"""The routes that read tracks and apply operations."""

from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic_core import to_json
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.labels import deleted, feed, selectors, services
from annotator.apps.labels.changes.restoring import restored_with
from annotator.apps.labels.serializers import tracks as serializers
from annotator.apps.labels.serializers.operations import OperationSerializer
from annotator.apps.sequences.selectors import current_calibration, sequence_for, sequences_of


class OutlineView(APIView):
    @extend_schema(parameters=[serializers.OutlineQuery], responses=serializers.OutlineSerializer)
    def get(self, request: Request, sequence_id: int) -> HttpResponse:
        """List the tracks and their segments, without keyframes."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        query = serializers.OutlineQuery.check(request.query_params)
        if (at_least := query.pop("at_least", None)) is not None and not query.get("identity"):
            return HttpResponse(feed.shared_outline(sequence, at_least), content_type="application/json")
        revision, tracks = selectors.at_one_revision(sequence, lambda: feed.outline(sequence, **query))
        return Response({"revision": revision, "tracks": tracks})


class TracksView(APIView):
    @extend_schema(parameters=[serializers.WindowQuery], responses=serializers.WindowSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the tracks in a range of frames, with their keyframes."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        query = serializers.WindowQuery.check(request.query_params)
        revision, tracks = selectors.at_one_revision(sequence, lambda: feed.window(sequence, **query))
        return Response({"revision": revision, "tracks": tracks})


class OperationsView(APIView):
    @extend_schema(parameters=[serializers.FeedQuery], responses=serializers.FeedSerializer)
    def get(self, request: Request, sequence_id: int) -> HttpResponse:
        """Read the log after a revision."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        revision = selectors.revision_of(sequence)
        query = serializers.FeedQuery.check(request.query_params)
        edits = feed.edits_between(sequence, query["after"] + 1, revision, query["brief"])
        version = current_calibration(sequence).version
        content = to_json({"revision": revision, "calibration_version": version, "edits": edits})
        return HttpResponse(content, content_type="application/json")

    @extend_schema(request=OperationSerializer, responses=serializers.EditSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Apply an operation, once however often it is sent."""
        author = signed_in(request)
        sequence = sequence_for(author, sequence_id, Action.EDIT)
        operation = services.Operation(**OperationSerializer.check(request.data))
        edit = services.apply_operation(author=author, sequence=sequence, operation=operation)
        return Response(feed.edits_between(sequence, edit.revision, edit.revision, brief=True)[0])


class HistoryView(APIView):
    @extend_schema(responses=serializers.HistoryEntrySerializer(many=True))
    def get(self, request: Request, sequence_id: int, identity: UUID) -> Response:
        """List the edits that touched a track, newest first."""
        person = selectors.person_for(sequence_for(signed_in(request), sequence_id, Action.VIEW), identity)
        return Response(serializers.HistoryEntrySerializer(selectors.history_of(person), many=True).data)


class RestorePreviewView(APIView):
    @extend_schema(parameters=[serializers.RestoreQuery], responses=serializers.RestorePreviewSerializer)
    def get(self, request: Request, sequence_id: int, identity: UUID) -> Response:
        """Say whom else restoring a track would change."""
        person = selectors.person_for(sequence_for(signed_in(request), sequence_id, Action.VIEW), identity)
        return Response({"also": restored_with(person, **serializers.RestoreQuery.check(request.query_params))})


class DeletedView(APIView):
    @extend_schema(parameters=[serializers.DeletedQuery], responses=serializers.DeletedTrackSerializer(many=True))
    def get(self, request: Request, sequence_id: int) -> Response:
        """List the deleted tracks, newest first."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        query = serializers.DeletedQuery.check(request.query_params)
        return Response(serializers.DeletedTrackSerializer(deleted.newest(sequence, **query), many=True).data)


class NotesView(APIView):
    @extend_schema(responses=serializers.NotesSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the comments, and which frames are done."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        revision, notes = selectors.at_one_revision(
            sequence, lambda: {"comments": selectors.comments_of(sequence), "done": selectors.done_ranges(sequence)}
        )
        return Response(serializers.NotesSerializer({"revision": revision, **notes}).data)


class ProgressView(APIView):
    @extend_schema(responses=serializers.ProgressSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Count the people, done frames and open comments of your sequences."""
        return Response(selectors.progress_of(sequences_of(signed_in(request))))
