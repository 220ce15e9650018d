from django.urls import path

from annotator.apps.accounts.roles import Action
from annotator.apps.releases import api
from annotator.apps.releases.selectors import release_for
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

_RELEASE = "api/releases/<int:release_id>/"


urlpatterns = [
    path("projects/<int:project_id>/releases/", pages.project),
    path("projects/<int:project_id>/releases/new/", pages.project),
    path("releases/<int:release_id>/", pages.guarded(release_for, Action.VIEW)),
    path("api/export-formats/", api.FormatsView.as_view()),
    path(SEQUENCE + "exports/", api.SequenceExportsView.as_view()),
    path(SEQUENCE + "work-overview/", api.OverviewView.as_view()),
    path(PROJECT + "release-counts/", api.CountsView.as_view()),
    path(PROJECT + "release-checks/", api.CheckView.as_view()),
    path(PROJECT + "releases/", api.ReleasesView.as_view()),
    path(_RELEASE, api.ReleaseDetailView.as_view()),
    path(_RELEASE + "statistics/", api.StatisticsView.as_view()),
    path(_RELEASE + "charts/<slug:chart>/", api.ChartView.as_view()),
    path(_RELEASE + "difference/<int:earlier_id>/", api.DifferenceView.as_view()),
    path(_RELEASE + "exports/", api.ExportsView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/", api.ExportView.as_view()),
    path(_RELEASE + "exports/<int:export_id>/files/<int:index>/", api.ExportFileView.as_view()),
    path(_RELEASE + "videos/", api.VideosView.as_view()),
    path(_RELEASE + "jobs/", api.ReleaseJobsView.as_view()),
    path(_RELEASE + "entries/", api.EntriesView.as_view()),
    path(_RELEASE + "entries/<int:entry_id>/", api.EntryView.as_view()),
]
