from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.apps.accounts import api
from annotator.apps.accounts import pages as links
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
    path("api/me/account/", api.AccountView.as_view()),
    path("api/me/password/", api.PasswordView.as_view()),
    path("api/me/tokens/", api.TokensView.as_view()),
    path("api/me/tokens/<int:token_id>/", api.TokenView.as_view()),
    path(PROJECT + "invitations/", api.InvitationsView.as_view()),
    path(PROJECT + "invitations/<int:invitation_id>/", api.InvitationView.as_view()),
    path(PROJECT + "password-resets/", api.PasswordResetsView.as_view()),
    path("api/me/", api.MeView.as_view()),
    path("api/projects/", api.ProjectsView.as_view()),
    path(PROJECT + "members/", api.MembersView.as_view()),
]
