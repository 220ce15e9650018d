from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.imports import api
from annotator.apps.imports.selectors import import_for
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("projects/<int:project_id>/import/", pages.guarded(project_for, Action.IMPORT)),
    path("imports/<int:import_id>/", pages.guarded(import_for, Action.IMPORT)),
    path("sequences/<int:sequence_id>/setup/", pages.guarded(sequence_for, Action.VIEW)),
    path(PROJECT + "imports/", api.ImportsView.as_view()),
    path(PROJECT + "server-folders/", api.FoldersView.as_view()),
    path("api/imports/<int:import_id>/", api.ImportDetailView.as_view()),
    path("api/imports/<int:import_id>/files/", api.FilesView.as_view()),
    path("api/imports/<int:import_id>/inspection/", api.InspectionView.as_view()),
    path("api/imports/<int:import_id>/moment/", api.MomentView.as_view()),
    path("api/imports/<int:import_id>/sound-offsets/", api.SoundView.as_view()),
    path("api/imports/<int:import_id>/finish/", api.FinishView.as_view()),
    path(SEQUENCE + "setup/", api.SetupView.as_view()),
    path(SEQUENCE + "moment/", api.SequenceMomentView.as_view()),
    path(SEQUENCE + "sound-offsets/", api.SequenceSoundView.as_view()),
    path(SEQUENCE + "offsets/", api.OffsetsView.as_view()),
]
