"""Every route."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator import failures, health, pages
from annotator.accounts import api as accounts
from annotator.jobs import api as jobs
from annotator.labels import api as labels
from annotator.labels import labelling_api as labelling
from annotator.proposals import api as proposals
from annotator.scenes import api as scenes
from annotator.scenes import picture_api as pictures

sequence_routes = [
    path("", scenes.SequenceView.as_view()),
    path("calibrations/", scenes.CalibrationsView.as_view()),
    path("pictures/<int:camera>/<int:frame>/", pictures.PictureView.as_view()),
    path("previews/<int:frame>/", pictures.PreviewsView.as_view()),
    path("crops/<int:camera>/<int:frame>/", pictures.CropView.as_view()),
    path("ground/", pictures.GroundView.as_view()),
    path("grounds/<slug:key>/", pictures.ReliefView.as_view()),
    path("snap/", proposals.SnapView.as_view()),
    path("notes/", labels.NotesView.as_view()),
    path("tracks/<uuid:identity>/history/", labels.HistoryView.as_view()),
    path("tracks/<uuid:identity>/restore-preview/", labels.RestorePreviewView.as_view()),
    path("deleted-tracks/", labels.DeletedView.as_view()),
    path("outline/", labels.OutlineView.as_view()),
    path("tracks/", labels.TracksView.as_view()),
    path("operations/", labels.OperationsView.as_view()),
    path("run-options/", proposals.RunOptionsView.as_view()),
    path("run-estimates/", proposals.RunEstimatesView.as_view()),
    path("runs/", proposals.RunsView.as_view()),
    path("fine-tunings/", proposals.FineTuningsView.as_view()),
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
    path("api/sequences/", scenes.SequencesView.as_view()),
    path("api/sequences/<int:sequence_id>/", include(sequence_routes)),
    path("api/jobs/<int:job_id>/", jobs.JobView.as_view()),
    path("api/jobs/<int:job_id>/cancel/", jobs.CancelView.as_view()),
    path("api/jobs/<int:job_id>/download/", jobs.DownloadView.as_view()),
    path("", include("annotator.accounts.urls")),
    path("", include("annotator.imports.urls")),
    path("", include("annotator.appearance.urls")),
    path("", include("annotator.review.urls")),
    path("", include("annotator.calibrating.urls")),
    path("", include("annotator.releases.urls")),
    path("", include("annotator.team.urls")),
    path("", include("annotator.safekeeping.urls")),
]

handler400 = failures.bad_request
handler403 = failures.forbidden
handler404 = failures.not_found
handler500 = failures.server_error
