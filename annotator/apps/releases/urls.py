from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.releases import api, export_api
from annotator.apps.releases.selectors import release_for
from annotator.server import pages

_PROJECT, _SEQUENCE = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/"
_RELEASE = "api/releases/<int:release_id>/"


def release_page(request: HttpRequest, release_id: int) -> HttpResponse:
    release_for(signed_in(request), release_id, Action.VIEW)
    return pages.home(request)


urlpatterns = [
    path("projects/<int:project_id>/releases/", pages.project),
    path("projects/<int:project_id>/releases/new/", pages.project),
    path("releases/<int:release_id>/", release_page),
    path("api/export-formats/", export_api.FormatsView.as_view()),
    path(_SEQUENCE + "exports/", export_api.SequenceExportsView.as_view()),
    path(_SEQUENCE + "work-overview/", api.OverviewView.as_view()),
    path(_PROJECT + "release-counts/", api.CountsView.as_view()),
    path(_PROJECT + "release-checks/", api.CheckView.as_view()),
    path(_PROJECT + "releases/", api.ReleasesView.as_view()),
    path(_RELEASE, api.ReleaseView.as_view()),
    path(_RELEASE + "statistics/", api.StatisticsView.as_view()),
    path(_RELEASE + "charts/<slug:chart>/", api.ChartView.as_view()),
    path(_RELEASE + "difference/<int:earlier_id>/", api.DifferenceView.as_view()),
    path(_RELEASE + "exports/", export_api.ExportsView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/", export_api.ExportView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/files/<int:index>/", export_api.ExportFileView.as_view()),
    path(_RELEASE + "videos/", export_api.VideosView.as_view()),
    path(_RELEASE + "jobs/", export_api.ReleaseJobsView.as_view()),
    path(_RELEASE + "entries/", export_api.EntriesView.as_view()),
    path(_RELEASE + "entries/<int:entry_id>/", export_api.EntryView.as_view()),
]
