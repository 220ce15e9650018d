from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import api, site_api
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import pages

_API = "api/sequences/<int:sequence_id>/calibrating/"


def calibration_page(request: HttpRequest, sequence_id: int) -> HttpResponse:
    sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)
    return pages.home(request)


urlpatterns = [
    path("sequences/<int:sequence_id>/calibrate/", calibration_page),
    path("sequences/<int:sequence_id>/site/", calibration_page),
    path(_API + "site/", site_api.SiteView.as_view()),
    path(_API + "site/ground/", site_api.GroundTrialView.as_view()),
    path(_API + "site/slide/", site_api.GroundSlideView.as_view()),
    path(_API + "marks/", api.MarksView.as_view()),
    path(_API + "solution/", api.SolutionView.as_view()),
    path(_API + "uploads/<uuid:upload>/", api.PieceView.as_view()),
    path(_API + "plan/", api.PlanView.as_view()),
    path(_API + "cloud/", api.CloudView.as_view()),
    path(_API + "board/", api.BoardView.as_view()),
    path(_API + "slide/", api.SlideView.as_view()),
    path(_API + "refit/", api.RefitView.as_view()),
    path(_API + "refit/undo/", api.UndoRefitView.as_view()),
    path(_API + "back/", api.GoingBackView.as_view()),
    path(_API + "refinement/", api.RefinementView.as_view()),
]
