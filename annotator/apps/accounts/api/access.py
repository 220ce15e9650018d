"""The routes that let people in: invitations, passwords and tokens."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts import invitations, passwords, tokens
from annotator.apps.accounts.authentication import SessionAuthentication, link_to, signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import may_make_projects, project_for
from annotator.apps.accounts.serializers import (
    AccountSerializer,
    InvitationSerializer,
    LinkSerializer,
    NewTokenSerializer,
    PasswordChangeSerializer,
    PasswordResetSerializer,
    TokenSerializer,
)


class InvitationsView(APIView):
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the open invitations."""
        project = project_for(signed_in(request), project_id, Action.MANAGE)
        return Response(InvitationSerializer(invitations.open_invitations().filter(project=project), many=True).data)

    @extend_schema(request=InvitationSerializer, responses={201: LinkSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a link with which one person joins."""
        project = project_for(author := signed_in(request), project_id, Action.MANAGE)
        invitation, path = invitations.invite(project, author, **InvitationSerializer.check(request.data))
        return Response({"link": link_to(request, path), "expires": invitation.expires}, status=201)


class InvitationView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, invitation_id: int) -> Response:
        """Revoke an invitation."""
        author = signed_in(request)
        invitations.revoke(project_for(author, project_id, Action.MANAGE), author, invitation_id)
        return Response(status=204)


class PasswordResetsView(APIView):
    @extend_schema(request=PasswordResetSerializer, responses={201: LinkSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Reset a member's password.

        Their password, sessions and tokens stop working at once. With the link they choose a new password.
        """
        project = project_for(admin := signed_in(request), project_id, Action.MANAGE)
        reset, path = passwords.begin_reset(project, admin, **PasswordResetSerializer.check(request.data))
        return Response({"link": link_to(request, path), "expires": reset.expires}, status=201)


class AccountView(APIView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Read your account."""
        user = signed_in(request)
        rights = {"has_password": user.has_usable_password(), "may_make_projects": may_make_projects(user)}
        return Response({"username": user.username, **rights})


class _InPerson(APIView):
    """A token that has leaked must not be able to outlive its revocation."""

    authentication_classes = [SessionAuthentication]


class PasswordView(_InPerson):
    @extend_schema(
        request=PasswordChangeSerializer,
        responses={204: None, 429: OpenApiResponse({"$ref": "#/components/schemas/Error"}, "Too many wrong guesses.")},
    )
    def put(self, request: Request) -> Response:
        """Change your password.

        Your other sessions end, and your tokens are revoked. `old` is not needed if you have no password.
        """
        passwords.change(request._request, signed_in(request), **PasswordChangeSerializer.check(request.data))
        return Response(status=204)


class TokensView(_InPerson):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your API tokens."""
        return Response(TokenSerializer(signed_in(request).api_tokens.order_by("pk"), many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make an API token."""
        token, secret = tokens.make(signed_in(request), **TokenSerializer.check(request.data))
        return Response({"id": token.pk, "token": secret}, status=201)


class TokenView(_InPerson):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        """Revoke an API token."""
        tokens.revoke(signed_in(request), token_id)
        return Response(status=204)
