from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts import tokens
from annotator.apps.accounts.selectors import user_named
from annotator.apps.accounts.services import local_user
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Print a new API token, for the Python client or another program. It has its user's roles."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="by default, the local user")
        parser.add_argument("--name", default="Python client", help="for the list on the user's account page")
        parser.add_argument("--days", type=int, metavar="N", help="by default it lasts until it is revoked")

    def handle(self, *, username: str | None, name: str, days: int | None, **_: Any) -> None:
        if days is not None and not 1 <= days <= tokens.MAX_DAYS:
            raise InputError(f"--days must be from 1 to {tokens.MAX_DAYS}")
        user = user_named(username) if username else local_user()
        if user is None:
            raise InputError(f"there is no user named {username}")
        self.stdout.write(tokens.make(user, name, days)[1])
