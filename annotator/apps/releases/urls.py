from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.releases.api import exports, releases
from annotator.apps.releases.selectors import release_for
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

_RELEASE = "api/releases/<int:release_id>/"


urlpatterns = [
    path("projects/<int:project_id>/releases/", pages.project),
    path("projects/<int:project_id>/releases/new/", pages.project),
    path("releases/<int:release_id>/", pages.guarded(release_for, Action.VIEW)),
    path("api/export-formats/", exports.FormatsView.as_view()),
    path(SEQUENCE + "exports/", exports.SequenceExportsView.as_view()),
    path(SEQUENCE + "work-overview/", releases.OverviewView.as_view()),
    path(PROJECT + "release-counts/", releases.CountsView.as_view()),
    path(PROJECT + "release-checks/", releases.CheckView.as_view()),
    path(PROJECT + "releases/", releases.ReleasesView.as_view()),
    path(_RELEASE, releases.ReleaseView.as_view()),
    path(_RELEASE + "statistics/", releases.StatisticsView.as_view()),
    path(_RELEASE + "charts/<slug:chart>/", releases.ChartView.as_view()),
    path(_RELEASE + "difference/<int:earlier_id>/", releases.DifferenceView.as_view()),
    path(_RELEASE + "exports/", exports.ExportsView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/", exports.ExportView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/files/<int:index>/", exports.ExportFileView.as_view()),
    path(_RELEASE + "videos/", exports.VideosView.as_view()),
    path(_RELEASE + "jobs/", exports.ReleaseJobsView.as_view()),
    path(_RELEASE + "entries/", exports.EntriesView.as_view()),
    path(_RELEASE + "entries/<int:entry_id>/", exports.EntryView.as_view()),
]
