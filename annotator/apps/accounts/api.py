from typing import Any

from drf_spectacular.utils import OpenApiResponse

from annotator.apps.accounts import invitations, members, passwords, selectors, services, tokens
from annotator.apps.accounts import serializers as shapes
from annotator.apps.accounts.authentication import SessionAuthentication, link_to
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.server.pools import Pool
from annotator.server.views import ProjectView, View, endpoint


class MeView(View):
    pool = Pool.WEB

    @endpoint(answer=shapes.MeSerializer)
    def get(self) -> object:
        """Say who is asking."""
        return self.user


class ProjectsView(View):
    @endpoint(answer=shapes.ProjectSerializer, many=True)
    def get(self) -> object:
        """List your projects."""
        return selectors.memberships_of(self.user)

    @endpoint(body=shapes.ProjectNameSerializer, answer=shapes.ProjectSerializer, status=201)
    def post(self, name: str) -> object:
        """Make a project.

        You must be an admin of some project already, and become this one's.
        """
        return services.make_project(self.user, name)


def _members(project: Project) -> list[dict[str, object]]:
    return [
        {"username": each.user.username, "role": each.role, "version": members.version_of_member(each)}
        for each in selectors.members_of(project)
    ]


class MembersView(ProjectView):
    @endpoint(Action.VIEW, answer=shapes.MemberSerializer, many=True)
    def get(self, project: Project) -> object:
        """List the members."""
        return _members(project)

    @endpoint(Action.MANAGE, body=shapes.MemberSerializer, answer=shapes.MemberSerializer, many=True)
    def put(self, project: Project, **form: Any) -> object:
        """Set a user's role, or remove a member with a null role."""
        members.set_role(project, author=self.user, **form)
        return _members(project)


class InvitationsView(ProjectView):
    @endpoint(Action.MANAGE, answer=shapes.InvitationSerializer, many=True)
    def get(self, project: Project) -> object:
        """List the open invitations."""
        return invitations.open_invitations().filter(project=project)

    @endpoint(Action.MANAGE, body=shapes.InvitationSerializer, answer=shapes.LinkSerializer, status=201)
    def post(self, project: Project, **form: Any) -> object:
        """Make a link with which one person joins."""
        invitation, path = invitations.invite(project, self.user, **form)
        return {"link": link_to(self.request, path), "expires": invitation.expires}


class InvitationView(ProjectView):
    @endpoint(Action.MANAGE)
    def delete(self, project: Project, invitation_id: int) -> None:
        """Revoke an invitation."""
        invitations.revoke(project, self.user, invitation_id)


class PasswordResetsView(ProjectView):
    @endpoint(Action.MANAGE, body=shapes.PasswordResetSerializer, answer=shapes.LinkSerializer, status=201)
    def post(self, project: Project, username: str) -> object:
        """Reset a member's password.

        Their password, sessions and tokens stop working at once. With the link they choose a new password.
        """
        reset, path = passwords.begin_reset(project, self.user, username)
        return {"link": link_to(self.request, path), "expires": reset.expires}


class AccountView(View):
    @endpoint(answer=shapes.AccountSerializer)
    def get(self) -> object:
        """Read your account."""
        user = self.user
        rights = {"has_password": user.has_usable_password(), "may_make_projects": selectors.may_make_projects(user)}
        return {"username": user.username, **rights}


class _InPerson(View):
    """A token that has leaked must not be able to outlive its revocation."""

    authentication_classes = [SessionAuthentication]


class PasswordView(_InPerson):
    @endpoint(
        body=shapes.PasswordChangeSerializer,
        responses={204: None, 429: OpenApiResponse({"$ref": "#/components/schemas/Error"}, "Too many wrong guesses.")},
    )
    def put(self, old: str, new: str) -> None:
        """Change your password.

        Your other sessions end, and your tokens are revoked. `old` is not needed if you have no password.
        """
        passwords.change(self.request._request, self.user, old, new)


class TokensView(_InPerson):
    @endpoint(answer=shapes.TokenSerializer, many=True)
    def get(self) -> object:
        """List your API tokens."""
        return self.user.api_tokens.order_by("pk")

    @endpoint(body=shapes.TokenSerializer, answer=shapes.NewTokenSerializer, status=201)
    def post(self, **form: Any) -> object:
        """Make an API token."""
        token, secret = tokens.make(self.user, **form)
        return {"id": token.pk, "token": secret}


class TokenView(_InPerson):
    @endpoint()
    def delete(self, token_id: int) -> None:
        """Revoke an API token."""
        tokens.revoke(self.user, token_id)
