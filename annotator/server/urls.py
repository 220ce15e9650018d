"""Every route."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator.apps.accounts import api as accounts
from annotator.apps.jobs import api as jobs
from annotator.apps.labels import api as labels
from annotator.apps.labels import labelling_api as labelling
from annotator.apps.runs import api as runs
from annotator.apps.sequences import api as sequences
from annotator.apps.sequences import picture_api as pictures
from annotator.server import failures, health, pages

sequence_routes = [
    path("", sequences.SequenceView.as_view()),
    path("calibrations/", sequences.CalibrationsView.as_view()),
    path("pictures/<int:camera>/<int:frame>/", pictures.PictureView.as_view()),
    path("previews/<int:frame>/", pictures.PreviewsView.as_view()),
    path("crops/<int:camera>/<int:frame>/", pictures.CropView.as_view()),
    path("ground/", pictures.GroundView.as_view()),
    path("grounds/<slug:key>/", pictures.ReliefView.as_view()),
    path("snap/", runs.SnapView.as_view()),
    path("notes/", labels.NotesView.as_view()),
    path("tracks/<uuid:identity>/history/", labels.HistoryView.as_view()),
    path("tracks/<uuid:identity>/restore-preview/", labels.RestorePreviewView.as_view()),
    path("deleted-tracks/", labels.DeletedView.as_view()),
    path("outline/", labels.OutlineView.as_view()),
    path("tracks/", labels.TracksView.as_view()),
    path("operations/", labels.OperationsView.as_view()),
    path("run-options/", runs.RunOptionsView.as_view()),
    path("run-estimates/", runs.RunEstimatesView.as_view()),
    path("runs/", runs.RunsView.as_view()),
    path("fine-tunings/", runs.FineTuningsView.as_view()),
    path("jobs/", jobs.JobsView.as_view()),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", pages.home),
    path("jobs/", pages.home),
    path("account/", pages.home),
    path("projects/<int:project_id>/", pages.project),
    path("sequences/<int:sequence_id>/", pages.editor),
    path("sign-in/", LoginView.as_view(template_name="annotator/sign_in.html")),
    path("sign-in/<int:user_id>/<str:token>/", pages.sign_in_by_link),
    path("sign-out/", LogoutView.as_view()),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", login_required(SpectacularSwaggerSplitView.as_view(template_name="annotator/api.html"))),
    path("api/health/", health.HealthView.as_view()),
    path("api/me/", accounts.MeView.as_view()),
    path("api/projects/", accounts.ProjectsView.as_view()),
    path("api/projects/<int:project_id>/members/", accounts.MembersView.as_view()),
    path("api/projects/<int:project_id>/labelling/", labelling.LabellingView.as_view()),
    path("api/projects/<int:project_id>/labelling/usage/", labelling.LabellingUsageView.as_view()),
    path("api/progress/", labels.ProgressView.as_view()),
    path("api/jobs/", jobs.AllJobsView.as_view()),
    path("api/sequences/", sequences.SequencesView.as_view()),
    path("api/sequences/<int:sequence_id>/", include(sequence_routes)),
    path("api/jobs/<int:job_id>/", jobs.JobView.as_view()),
    path("api/jobs/<int:job_id>/cancel/", jobs.CancelView.as_view()),
    path("api/jobs/<int:job_id>/download/", jobs.DownloadView.as_view()),
    path("", include("annotator.apps.accounts.urls")),
    path("", include("annotator.apps.imports.urls")),
    path("", include("annotator.apps.appearance.urls")),
    path("", include("annotator.apps.review.urls")),
    path("", include("annotator.apps.calibrations.urls")),
    path("", include("annotator.apps.releases.urls")),
    path("", include("annotator.apps.team.urls")),
    path("", include("annotator.apps.backups.urls")),
]

handler400 = failures.bad_request
handler403 = failures.forbidden
handler404 = failures.not_found
handler500 = failures.server_error
