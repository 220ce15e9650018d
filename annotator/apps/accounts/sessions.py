"""Finding a user by any spelling of their name."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotator.apps.accounts.selectors import user_named


def lockout_name(request: HttpRequest, credentials: dict[str, str] | None = None) -> str:
    """Every spelling of a name counts towards one limit, whether or not it has an account."""
    user = user_named(typed := (credentials or request.POST).get("username") or "")
    # The mark keeps a spelling that fits two accounts from counting against either.
    return user.username if user else f"?{typed.casefold()}"


class Users(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **others: Any
    ) -> User | None:
        user = user_named(username or "")
        return super().authenticate(request, user.username if user else username, password, **others)
