"""The log's lines about who got in, and who gave whom which rights."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest

from annotator.apps.accounts.selectors import user_named

logger = logging.getLogger("annotator.audit")


def record(message: str, *values: object) -> None:
    """Only once it has been stored."""
    transaction.on_commit(lambda: logger.info(message, *values))


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, **_: Any) -> None:
    logger.info("%s signed in from %s", user, request.META.get("REMOTE_ADDR"))


@receiver(user_login_failed)
def _refused(request: HttpRequest, credentials: dict[str, str], **_: Any) -> None:
    # What is no user's name may be a password, typed into the wrong field.
    user = user_named(credentials.get("username", ""))
    logger.warning("A sign-in as %s from %s was refused", user or "an unknown user", request.META.get("REMOTE_ADDR"))
