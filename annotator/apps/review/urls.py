from django.urls import include, path

from annotator.apps.review import api
from annotator.server import pages

sequence_routes = [
    path("cards/", api.CardsView.as_view()),
    path("answers/", api.AnswersView.as_view()),
    path("contact-sheet/", api.SheetView.as_view()),
    path("follow/", api.FollowView.as_view()),
    path("past-runs/", api.PastRunsView.as_view()),
    path("past-runs/<int:run_id>/", api.ReportView.as_view()),
    path("past-runs/<int:run_id>/tracks/", api.RunTracksView.as_view()),
]

urlpatterns = [
    path("sequences/<int:sequence_id>/review/", pages.editor),
    path("sequences/<int:sequence_id>/tracks/", pages.editor),
    path("sequences/<int:sequence_id>/runs/", pages.editor),
    path("api/sequences/<int:sequence_id>/", include(sequence_routes)),
]
