"""The routes that let people in: invitations, passwords and tokens."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts import invitations, passwords, tokens
from annotator.apps.accounts.authentication import SessionAuthentication, link_to, signed_in
from annotator.apps.accounts.roles import Action, Role
from annotator.apps.accounts.selectors import may_make_projects, project_for
from annotator.server.rest import Shape

MAX_PASSWORD_LENGTH = 1000


class InvitationSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Role.values)
    note = serializers.CharField(max_length=100, allow_blank=True, required=False, help_text="Whom it is meant for.")
    author = serializers.CharField(source="author.username", read_only=True)
    expires = serializers.DateTimeField(read_only=True)


class LinkSerializer(Shape):
    link = serializers.CharField(help_text="It works once, and is never shown again.")
    expires = serializers.DateTimeField()


class PasswordResetSerializer(Shape):
    username = serializers.CharField(max_length=150)


class AccountSerializer(Shape):
    username = serializers.CharField()
    has_password = serializers.BooleanField()
    may_make_projects = serializers.BooleanField()


class PasswordChangeSerializer(Shape):
    old = serializers.CharField(max_length=MAX_PASSWORD_LENGTH, trim_whitespace=False, allow_blank=True, default="")
    new = serializers.CharField(max_length=MAX_PASSWORD_LENGTH, trim_whitespace=False)


class TokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(
        min_value=1, max_value=3650, write_only=True, required=False, help_text="By default it lasts until revoked."
    )
    created = serializers.DateTimeField(read_only=True)
    expires = serializers.DateTimeField(read_only=True, allow_null=True)
    last_used = serializers.DateField(read_only=True, allow_null=True)


class NewTokenSerializer(Shape):
    id = serializers.IntegerField()
    token = serializers.CharField(help_text="It is never shown again.")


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
