from django.urls import path

from annotator.apps.backups import api
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("trash/", pages.home),
    path("api/trash/", api.TrashView.as_view()),
    path("api/trash/<int:deletion_id>/restoration/", api.RestorationView.as_view()),
    path(PROJECT + "deletion/", api.ProjectDeletionView.as_view()),
    path(SEQUENCE + "deletion/", api.SequenceDeletionView.as_view()),
    path("api/releases/<int:release_id>/deletion/", api.ReleaseDeletionView.as_view()),
]
