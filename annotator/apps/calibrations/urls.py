from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations.api import cameras, site
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages
from annotator.server.rest import SEQUENCE

_CALIBRATING = SEQUENCE + "calibrating/"

urlpatterns = [
    path("sequences/<int:sequence_id>/calibrate/", pages.guarded(sequence_for, Action.CALIBRATE)),
    path("sequences/<int:sequence_id>/site/", pages.guarded(sequence_for, Action.CALIBRATE)),
    path(_CALIBRATING + "site/", site.SiteView.as_view()),
    path(_CALIBRATING + "site/ground/", site.GroundTrialView.as_view()),
    path(_CALIBRATING + "site/slide/", site.GroundSlideView.as_view()),
    path(_CALIBRATING + "marks/", cameras.MarksView.as_view()),
    path(_CALIBRATING + "solution/", cameras.SolutionView.as_view()),
    path(_CALIBRATING + "uploads/<uuid:upload>/", cameras.PieceView.as_view()),
    path(_CALIBRATING + "plan/", cameras.PlanView.as_view()),
    path(_CALIBRATING + "cloud/", cameras.CloudView.as_view()),
    path(_CALIBRATING + "board/", cameras.BoardView.as_view()),
    path(_CALIBRATING + "slide/", cameras.SlideView.as_view()),
    path(_CALIBRATING + "refit/", cameras.RefitView.as_view()),
    path(_CALIBRATING + "refit/undo/", cameras.UndoRefitView.as_view()),
    path(_CALIBRATING + "back/", cameras.GoingBackView.as_view()),
    path(_CALIBRATING + "refinement/", cameras.RefinementView.as_view()),
]
