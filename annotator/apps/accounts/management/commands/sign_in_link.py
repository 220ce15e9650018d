from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.authentication import sign_in_path
from annotator.apps.accounts.selectors import user_named
from annotator.apps.accounts.services import local_user
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Print a link that signs a user in. It works once, within a day."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="by default, the local user")
        parser.add_argument(
            "--url", default=settings.PUBLIC_URL or "http://127.0.0.1:8000", help="where the server is reached"
        )

    def handle(self, *, username: str | None, url: str, **_: Any) -> None:
        user = user_named(username) if username else local_user()
        if user is None:
            raise InputError(f"there is no user named {username}")
        self.stdout.write(url.rstrip("/") + sign_in_path(user))
