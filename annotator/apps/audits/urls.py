from django.urls import path

from annotator.apps.audits import api
from annotator.apps.sequences.pages import editor
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path("sequences/<int:sequence_id>/audit/", editor),
    path(SEQUENCE + "audits/", api.AuditsView.as_view()),
    path("api/audits/<int:audit_id>/", api.AuditDetailView.as_view()),
    path("api/audits/<int:audit_id>/answers/", api.AuditAnswersView.as_view()),
    path("api/audits/<int:audit_id>/done/", api.AuditDoneView.as_view()),
]
