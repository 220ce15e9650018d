"""Django's sessions and their users, read by prepared queries, since every request reads both."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from annotator.prepared import Prepared

_session = Prepared(lambda key: Session.objects.filter(session_key=key))
_user = Prepared(lambda key: User.objects.filter(pk=key, is_active=True))


class Users(ModelBackend):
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
