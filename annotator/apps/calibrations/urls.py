from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import api
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages
from annotator.server.rest import SEQUENCE

_CALIBRATING = SEQUENCE + "calibrating/"

urlpatterns = [
    path("sequences/<int:sequence_id>/calibrate/", pages.guarded(sequence_for, Action.CALIBRATE)),
    path("sequences/<int:sequence_id>/site/", pages.guarded(sequence_for, Action.CALIBRATE)),
    path(_CALIBRATING + "site/", api.SiteView.as_view()),
    path(_CALIBRATING + "site/ground/", api.GroundTrialView.as_view()),
    path(_CALIBRATING + "site/slide/", api.GroundSlideView.as_view()),
    path(_CALIBRATING + "marks/", api.MarksView.as_view()),
    path(_CALIBRATING + "solution/", api.SolutionView.as_view()),
    path(_CALIBRATING + "uploads/<uuid:upload>/", api.PieceView.as_view()),
    path(_CALIBRATING + "plan/", api.PlanView.as_view()),
    path(_CALIBRATING + "cloud/", api.CloudView.as_view()),
    path(_CALIBRATING + "board/", api.BoardView.as_view()),
    path(_CALIBRATING + "slide/", api.SlideView.as_view()),
    path(_CALIBRATING + "refit/", api.RefitView.as_view()),
    path(_CALIBRATING + "refit/undo/", api.UndoRefitView.as_view()),
    path(_CALIBRATING + "back/", api.GoingBackView.as_view()),
    path(_CALIBRATING + "refinement/", api.RefinementView.as_view()),
]
