from django.urls import path

from annotator.apps.labels.api import labelling, tracks
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("api/progress/", tracks.ProgressView.as_view()),
    path(SEQUENCE + "notes/", tracks.NotesView.as_view()),
    path(SEQUENCE + "tracks/<uuid:identity>/history/", tracks.HistoryView.as_view()),
    path(SEQUENCE + "tracks/<uuid:identity>/restore-preview/", tracks.RestorePreviewView.as_view()),
    path(SEQUENCE + "deleted-tracks/", tracks.DeletedView.as_view()),
    path(SEQUENCE + "outline/", tracks.OutlineView.as_view()),
    path(SEQUENCE + "tracks/", tracks.TracksView.as_view()),
    path(SEQUENCE + "operations/", tracks.OperationsView.as_view()),
    path(PROJECT + "labelling/", labelling.LabellingView.as_view()),
    path(PROJECT + "labelling/usage/", labelling.LabellingUsageView.as_view()),
]
