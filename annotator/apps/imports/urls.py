from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.imports import api, setup_api
from annotator.apps.imports.selectors import import_for
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages


def start_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project_for(signed_in(request), project_id, Action.IMPORT)
    return pages.home(request)


def import_page(request: HttpRequest, import_id: int) -> HttpResponse:
    import_for(signed_in(request), import_id)
    return pages.home(request)


def setup_page(request: HttpRequest, sequence_id: int) -> HttpResponse:
    sequence_for(signed_in(request), sequence_id, Action.VIEW)
    return pages.home(request)


urlpatterns = [
    path("projects/<int:project_id>/import/", start_page),
    path("imports/<int:import_id>/", import_page),
    path("sequences/<int:sequence_id>/setup/", setup_page),
    path("api/projects/<int:project_id>/imports/", api.ImportsView.as_view()),
    path("api/projects/<int:project_id>/server-folders/", api.FoldersView.as_view()),
    path("api/imports/<int:import_id>/", api.ImportView.as_view()),
    path("api/imports/<int:import_id>/files/", api.FilesView.as_view()),
    path("api/imports/<int:import_id>/inspection/", api.InspectionView.as_view()),
    path("api/imports/<int:import_id>/moment/", api.MomentView.as_view()),
    path("api/imports/<int:import_id>/sound-offsets/", api.SoundView.as_view()),
    path("api/imports/<int:import_id>/finish/", api.FinishView.as_view()),
    path("api/sequences/<int:sequence_id>/setup/", setup_api.SetupView.as_view()),
    path("api/sequences/<int:sequence_id>/moment/", setup_api.SequenceMomentView.as_view()),
    path("api/sequences/<int:sequence_id>/sound-offsets/", setup_api.SequenceSoundView.as_view()),
    path("api/sequences/<int:sequence_id>/offsets/", setup_api.OffsetsView.as_view()),
]
