"""Every app's routes, and the three that describe the server itself."""

from django.contrib.auth.decorators import login_required
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotator.server import failures, health

urlpatterns: list[URLPattern | URLResolver] = [
    # They are tried in order, and the editor calls these two the most.
    path("", include("annotator.apps.labels.urls")),
    path("", include("annotator.apps.sequences.urls")),
    path("", include("annotator.apps.accounts.urls")),
    path("", include("annotator.apps.appearance.urls")),
    path("", include("annotator.apps.audits.urls")),
    path("", include("annotator.apps.backups.urls")),
    path("", include("annotator.apps.calibrations.urls")),
    path("", include("annotator.apps.imports.urls")),
    path("", include("annotator.apps.jobs.urls")),
    path("", include("annotator.apps.releases.urls")),
    path("", include("annotator.apps.review.urls")),
    path("", include("annotator.apps.runs.urls")),
    path("", include("annotator.apps.team.urls")),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", login_required(SpectacularSwaggerSplitView.as_view(template_name="annotator/api.html"))),
    path("api/health/", health.HealthView.as_view()),
]

handler400 = failures.bad_request
handler403 = failures.forbidden
handler404 = failures.not_found
handler500 = failures.server_error
