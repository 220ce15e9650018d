from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.imports.api import imports, setup
from annotator.apps.imports.selectors import import_for
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("projects/<int:project_id>/import/", pages.guarded(project_for, Action.IMPORT)),
    path("imports/<int:import_id>/", pages.guarded(import_for)),
    path("sequences/<int:sequence_id>/setup/", pages.guarded(sequence_for, Action.VIEW)),
    path(PROJECT + "imports/", imports.ImportsView.as_view()),
    path(PROJECT + "server-folders/", imports.FoldersView.as_view()),
    path("api/imports/<int:import_id>/", imports.ImportView.as_view()),
    path("api/imports/<int:import_id>/files/", imports.FilesView.as_view()),
    path("api/imports/<int:import_id>/inspection/", imports.InspectionView.as_view()),
    path("api/imports/<int:import_id>/moment/", imports.MomentView.as_view()),
    path("api/imports/<int:import_id>/sound-offsets/", imports.SoundView.as_view()),
    path("api/imports/<int:import_id>/finish/", imports.FinishView.as_view()),
    path(SEQUENCE + "setup/", setup.SetupView.as_view()),
    path(SEQUENCE + "moment/", setup.SequenceMomentView.as_view()),
    path(SEQUENCE + "sound-offsets/", setup.SequenceSoundView.as_view()),
    path(SEQUENCE + "offsets/", setup.OffsetsView.as_view()),
]
