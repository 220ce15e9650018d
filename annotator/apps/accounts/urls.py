from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.apps.accounts import pages as links
from annotator.apps.accounts.api import access, projects
from annotator.server import pages
from annotator.server.rest import PROJECT

urlpatterns = [
    path("", pages.home),
    path("account/", pages.home),
    path("projects/<int:project_id>/", pages.project),
    path("sign-in/", LoginView.as_view(template_name="annotator/sign_in.html")),
    path("sign-in/<int:user_id>/<str:token>/", links.sign_in_by_link),
    path("sign-out/", LogoutView.as_view()),
    path("join/<slug:secret>/", links.join),
    path("reset/<slug:secret>/", links.reset),
    path("api/me/account/", access.AccountView.as_view()),
    path("api/me/password/", access.PasswordView.as_view()),
    path("api/me/tokens/", access.TokensView.as_view()),
    path("api/me/tokens/<int:token_id>/", access.TokenView.as_view()),
    path(PROJECT + "invitations/", access.InvitationsView.as_view()),
    path(PROJECT + "invitations/<int:invitation_id>/", access.InvitationView.as_view()),
    path(PROJECT + "password-resets/", access.PasswordResetsView.as_view()),
    path("api/me/", projects.MeView.as_view()),
    path("api/projects/", projects.ProjectsView.as_view()),
    path(PROJECT + "members/", projects.MembersView.as_view()),
]
