from django.urls import path

from annotator.apps.review import api
from annotator.apps.sequences.pages import editor
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path("sequences/<int:sequence_id>/review/", editor),
    path("sequences/<int:sequence_id>/tracks/", editor),
    path("sequences/<int:sequence_id>/runs/", editor),
    path(SEQUENCE + "cards/", api.CardsView.as_view()),
    path(SEQUENCE + "answers/", api.AnswersView.as_view()),
    path(SEQUENCE + "places-to-fix/", api.PlacesToFixView.as_view()),
    path(SEQUENCE + "pins/", api.PinsView.as_view()),
    path(SEQUENCE + "contact-sheet/", api.SheetView.as_view()),
    path(SEQUENCE + "sweep/", api.SweepView.as_view()),
    path(SEQUENCE + "follow/", api.FollowView.as_view()),
    path(SEQUENCE + "candidates/", api.CandidatesView.as_view()),
    path(SEQUENCE + "past-runs/", api.PastRunsView.as_view()),
    path(SEQUENCE + "past-runs/<int:run_id>/", api.ReportView.as_view()),
    path(SEQUENCE + "past-runs/<int:run_id>/tracks/", api.RunTracksView.as_view()),
]
