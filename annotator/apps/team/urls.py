from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.sequences.pages import editor
from annotator.apps.sequences.selectors import sequence_for
from annotator.apps.team import api
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("work/", pages.home),
    path("projects/<int:project_id>/team/", pages.project),
    path("sequences/<int:sequence_id>/ranges/", editor),
    path("sequences/<int:sequence_id>/overview/", pages.guarded(sequence_for, Action.VIEW)),
    path(SEQUENCE + "overview/", api.SequenceOverviewView.as_view()),
    path("api/work/", api.WorkView.as_view()),
    path(PROJECT + "progress/", api.TeamProgressView.as_view()),
    path(SEQUENCE + "assignments/", api.AssignmentsView.as_view()),
    path("api/assignments/<int:assignment_id>/", api.AssignmentDetailView.as_view()),
    path("api/assignments/<int:assignment_id>/submission/", api.SubmissionView.as_view()),
    path("api/assignments/<int:assignment_id>/verdict/", api.VerdictView.as_view()),
]
