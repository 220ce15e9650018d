from django.urls import path

from annotator.apps.labels import api
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("api/progress/", api.ProgressView.as_view()),
    path(SEQUENCE + "notes/", api.NotesView.as_view()),
    path(SEQUENCE + "tracks/<uuid:identity>/history/", api.HistoryView.as_view()),
    path(SEQUENCE + "tracks/<uuid:identity>/restore-preview/", api.RestorePreviewView.as_view()),
    path(SEQUENCE + "deleted-tracks/", api.DeletedView.as_view()),
    path(SEQUENCE + "outline/", api.OutlineView.as_view()),
    path(SEQUENCE + "tracks/", api.TracksView.as_view()),
    path(SEQUENCE + "operations/", api.OperationsView.as_view()),
    path(PROJECT + "labelling/", api.LabellingView.as_view()),
    path(PROJECT + "labelling/presets/", api.PresetsView.as_view()),
    path(PROJECT + "labelling/usage/", api.LabellingUsageView.as_view()),
]
