"""What editors ask for again and again is built in its final shape, and sent without a pass through its serializer."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpResponse, QueryDict
from pydantic_core import to_json
from rest_framework.response import Response

from annotator.apps.accounts.labelling import labelling_of, settings_of
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.labels import deleted, feed, renaming, selectors, services
from annotator.apps.labels.changes.restoring import restored_with
from annotator.apps.labels.serializers import tracks as shapes
from annotator.apps.labels.serializers.labelling import ClassSerializer, ClassUsageSerializer, LabellingSerializer
from annotator.apps.labels.serializers.operations import OperationSerializer
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration, sequences_of
from annotator.data.classes import PRESETS, usual_class
from annotator.server.pools import Pool
from annotator.server.views import ProjectView, View, endpoint

# In frame numbers, of which a sequence may have only every 25th.
_WINDOW_FRAMES = 2000


class OutlineView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.OutlineQuery, answer=shapes.OutlineSerializer)
    def get(self, sequence: Sequence, identity: list[UUID] | None = None, at_least: int | None = None) -> HttpResponse:
        """List the tracks and their segments, without keyframes."""
        if at_least is not None and not identity:
            return HttpResponse(feed.shared_outline(sequence, at_least), content_type="application/json")
        revision, tracks = selectors.at_one_revision(sequence, lambda: feed.outline(sequence, identity))
        return Response({"revision": revision, "tracks": tracks})


class TracksView(SequenceView):
    @classmethod
    def pool_for(cls, query: QueryDict) -> Pool:
        """An editor reads a few seconds, or a few tracks. Its next edit waits for the answer."""
        if query.get("background") == "true":
            return Pool.BACKGROUND
        with suppress(ValueError):
            if "identity" in query or int(query.get("last", "")) - int(query.get("first", "")) <= _WINDOW_FRAMES:
                return Pool.WEB
        return Pool.BACKGROUND

    @endpoint(Action.VIEW, query=shapes.WindowQuery, answer=shapes.WindowSerializer)
    def get(self, sequence: Sequence, background: bool, **query: Any) -> Response:
        """Read the tracks in a range of frames, with their keyframes."""
        revision, tracks = selectors.at_one_revision(sequence, lambda: feed.window(sequence, **query))
        return Response({"revision": revision, "tracks": tracks})


class OperationsView(SequenceView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.FeedQuery, answer=shapes.FeedSerializer)
    def get(self, sequence: Sequence, after: int, brief: bool) -> HttpResponse:
        """Read the log after a revision."""
        revision = selectors.revision_of(sequence)
        edits = feed.edits_between(sequence, after + 1, revision, brief)
        version = current_calibration(sequence).version
        content = to_json({"revision": revision, "calibration_version": version, "edits": edits})
        return HttpResponse(content, content_type="application/json")

    @endpoint(Action.EDIT, body=OperationSerializer, answer=shapes.EditSerializer)
    def post(self, sequence: Sequence, **form: Any) -> Response:
        """Apply an operation, once however often it is sent."""
        edit = services.apply_operation(author=self.user, sequence=sequence, operation=services.Operation(**form))
        return Response(feed.entry_of(edit))


class HistoryView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.HistoryEntrySerializer, many=True)
    def get(self, sequence: Sequence, identity: UUID) -> object:
        """List the edits that touched a track, newest first."""
        return selectors.history_of(selectors.person_for(sequence, identity))


class RestorePreviewView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.RestoreQuery, answer=shapes.RestorePreviewSerializer)
    def get(self, sequence: Sequence, identity: UUID, revision: int) -> object:
        """Say whom else restoring a track would change."""
        return {"also": restored_with(selectors.person_for(sequence, identity), revision)}


class DeletedView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.DeletedQuery, answer=shapes.DeletedTrackSerializer, many=True)
    def get(self, sequence: Sequence, **query: Any) -> object:
        """List the deleted tracks, newest first."""
        return deleted.newest(sequence, **query)


class NotesView(SequenceView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, answer=shapes.NotesSerializer)
    def get(self, sequence: Sequence) -> object:
        """Read the comments, and which frames are done."""
        revision, notes = selectors.at_one_revision(
            sequence, lambda: {"comments": selectors.comments_of(sequence), "done": selectors.done_ranges(sequence)}
        )
        return {"revision": revision, **notes}


class ProgressView(View):
    @endpoint(answer=shapes.ProgressSerializer, many=True)
    def get(self) -> object:
        """Count the people, done frames and open comments of your sequences."""
        return selectors.progress_of(sequences_of(self.user))


class LabellingView(ProjectView):
    @endpoint(Action.VIEW, answer=LabellingSerializer)
    def get(self, project: Project) -> Response:
        """Read the classes and the guidelines."""
        return Response(labelling_of(project))

    @endpoint(Action.CONFIGURE, body=LabellingSerializer, answer=LabellingSerializer)
    def put(self, project: Project, **form: Any) -> Response:
        """Replace the classes and the guidelines.

        Tracks follow what is renamed, and keep what is removed.
        """
        renaming.configure(project, self.user, **form)
        return Response(labelling_of(project))


class PresetsView(ProjectView):
    @endpoint(Action.VIEW, answer=ClassSerializer, many=True)
    def get(self, project: Project) -> object:
        """List the preset classes, each of which can be added to the project's as it is."""
        return [settings_of(usual_class(name)) for name in PRESETS]


class LabellingUsageView(ProjectView):
    @endpoint(Action.VIEW, answer=ClassUsageSerializer, many=True)
    def get(self, project: Project) -> object:
        """Count the tracks that have each class, attribute and choice."""
        return renaming.usage_in(project)
