from django.urls import path

from annotator.apps.runs import api
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path(SEQUENCE + "snap/", api.SnapView.as_view()),
    path(SEQUENCE + "run-options/", api.RunOptionsView.as_view()),
    path(SEQUENCE + "run-estimates/", api.RunEstimatesView.as_view()),
    path(SEQUENCE + "runs/", api.RunsView.as_view()),
    path(SEQUENCE + "search-estimates/", api.SearchEstimatesView.as_view()),
    path(SEQUENCE + "searches/", api.SearchesView.as_view()),
    path(SEQUENCE + "detector-trainings/", api.DetectorTrainingsView.as_view()),
    path(PROJECT + "site-detectors/", api.SiteDetectorsView.as_view()),
    path("api/site-detectors/<int:model_id>/", api.SiteDetectorView.as_view()),
    path("api/site-detectors/<int:model_id>/weights/", api.SiteDetectorWeightsView.as_view()),
    path(SEQUENCE + "fine-tunings/", api.FineTuningsView.as_view()),
]
