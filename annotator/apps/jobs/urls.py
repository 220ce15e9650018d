from django.urls import path

from annotator.apps.jobs import api
from annotator.server import pages
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path("jobs/", pages.home),
    path("api/jobs/", api.AllJobsView.as_view()),
    path("api/jobs/<int:job_id>/", api.JobView.as_view()),
    path("api/jobs/<int:job_id>/cancel/", api.CancelView.as_view()),
    path("api/jobs/<int:job_id>/download/", api.DownloadView.as_view()),
    path(SEQUENCE + "jobs/", api.JobsView.as_view()),
]
