"""Django's sessions and their users, read by prepared queries, since every request reads both."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

from annotator.apps.accounts.selectors import user_named
from annotator.server.prepared import Prepared

_session = Prepared(lambda key: Session.objects.filter(session_key=key))
_user = Prepared(lambda key: User.objects.filter(pk=key, is_active=True))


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

    def get_user(self, user_id: int) -> User | None:
        return _user.first(user_id)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        session = _session.first(key) if key.isalnum() else None
        if session is None or session.expire_date <= timezone.now():
            self._session_key = None
            return None
        return session
