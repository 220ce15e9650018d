"""What the log says of a failed request, and what it must never say."""

import logging
import re

from django.http import HttpRequest

# The secret is the last part of these addresses.
_LINK = re.compile(r"(/(?:sign-in/\d+|join|reset)/)[\w-]+")
# Signed out, a mistyped address, bad input and a conflict are a user's business, and are told to them.
_EVERYDAY = {400, 401, 404, 405, 406, 409, 415}


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _LINK.sub(r"\1...", super().format(record))


class Failures(logging.Filter):
    """For Django's line about a request that failed: adds who asked for what."""

    def filter(self, record: logging.LogRecord) -> bool:
        status, request = getattr(record, "status_code", None), getattr(record, "request", None)
        if isinstance(request, HttpRequest):
            asker = f"{request.method} by {_name_of(request)} from {request.META.get('REMOTE_ADDR')}"
            record.msg, record.args = f"{record.getMessage()} ({status}, {asker})", ()
        return status not in _EVERYDAY


def _name_of(request: HttpRequest) -> str:
    """Without asking the database, which may be what failed."""
    token, user = getattr(request, "auth", None), getattr(request, "_cached_user", None)
    if token:
        return f"{token.user}'s token {token.pk}"
    return str(user) if user and user.is_authenticated else "nobody"
