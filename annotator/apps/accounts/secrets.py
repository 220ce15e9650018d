"""The random texts of links and tokens."""

import hashlib
from secrets import token_urlsafe


def digest_of(secret: str) -> str:
    """A fast hash will do, since 256 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret(prefix: str = "") -> str:
    return prefix + token_urlsafe(32)
