from django.urls import path

from annotator.apps.runs import api
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path(SEQUENCE + "snap/", api.SnapView.as_view()),
    path(SEQUENCE + "run-options/", api.RunOptionsView.as_view()),
    path(SEQUENCE + "run-estimates/", api.RunEstimatesView.as_view()),
    path(SEQUENCE + "runs/", api.RunsView.as_view()),
    path(SEQUENCE + "fine-tunings/", api.FineTuningsView.as_view()),
]
