"""API tokens. One acts as its user, with the roles that they have at the time."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import ApiToken
from annotator.apps.accounts.secrets import digest_of, new_secret
from annotator.apps.accounts.services import clean_name
from calibration.errors import InputError

MAX_TOKENS = 50
MAX_DAYS = 3650
# So that one which has leaked into a file can be recognised.
PREFIX = "mca_"


def make(user: User, name: str, days: int | None = None) -> tuple[ApiToken, str]:
    if user.api_tokens.count() >= MAX_TOKENS:
        raise InputError(f"you have {MAX_TOKENS} tokens; revoke one first")
    secret, expires = new_secret(PREFIX), timezone.now() + timedelta(days) if days else None
    token = user.api_tokens.create(name=clean_name(name, "token"), digest=digest_of(secret), expires=expires)
    audit.record("%s made the token %s, named %s", user, token.pk, token.name)
    return token, secret


def revoke(user: User, token_id: int) -> None:
    get_object_or_404(user.api_tokens, pk=token_id).delete()
    audit.record("%s revoked the token %s", user, token_id)


def use(secret: str) -> ApiToken | None:
    now = timezone.now()
    matches = ApiToken.objects.filter(digest=digest_of(secret), user__is_active=True).exclude(expires__lte=now)
    token = matches.select_related("user").first()
    if token and token.last_used != now.date():
        # Work can still be read, and so rescued, when the disk is full.
        with suppress(OperationalError):
            ApiToken.objects.filter(pk=token.pk).update(last_used=now.date())
    return token
