"""Knowing who is asking: sessions, links that start one, and API tokens."""

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotator.apps.accounts import tokens
from annotator.apps.accounts.models import ApiToken

# Sessions name the backend that finds their user, however they began.
PASSWORD_BACKEND = "annotator.apps.accounts.sessions.Users"


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate_header(self, request: Request) -> str:
        """Makes a missing sign-in a 401, which the editor tells apart from a refusal."""
        return "Session"


class _SessionScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "annotator.apps.accounts.authentication.SessionAuthentication"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        description = "A browser's session. A write also needs the `csrftoken` cookie's value in `X-CSRFToken`."
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME, "description": description}


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = tokens.use(key)
        if token is None:
            raise AuthenticationFailed("That token is wrong, has expired or has been revoked.")
        return token.user, token


class _TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "annotator.apps.accounts.authentication.TokenAuthentication"
    name = "tokenAuth"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An API token, made on your account's page."}


class _LinkTokens(PasswordResetTokenGenerator):
    key_salt = "annotator.sign-in-link"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Signing in changes last_login, so a link works once. Django's own hash drops the microseconds.
        return f"{user.pk}:{user.password}:{user.last_login and user.last_login.timestamp()}:{timestamp}"


def sign_in_path(user: User) -> str:
    return f"/sign-in/{user.pk}/{_LinkTokens().make_token(user)}/"


def link_to(request: Request, path: str) -> str:
    """An address to send to somebody else."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def user_of_link(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if _LinkTokens().check_token(user, token) else None


def signed_in(request: HttpRequest | Request) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user
