from django.urls import path

from annotator.apps.accounts import access_api as api
from annotator.apps.accounts import link_pages

urlpatterns = [
    path("join/<slug:secret>/", link_pages.join),
    path("reset/<slug:secret>/", link_pages.reset),
    path("api/me/account/", api.AccountView.as_view()),
    path("api/me/password/", api.PasswordView.as_view()),
    path("api/me/tokens/", api.TokensView.as_view()),
    path("api/me/tokens/<int:token_id>/", api.TokenView.as_view()),
    path("api/projects/<int:project_id>/invitations/", api.InvitationsView.as_view()),
    path("api/projects/<int:project_id>/invitations/<int:invitation_id>/", api.InvitationView.as_view()),
    path("api/projects/<int:project_id>/password-resets/", api.PasswordResetsView.as_view()),
]
