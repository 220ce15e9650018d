import getpass
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from annotator.apps.accounts import members, services
from annotator.apps.accounts.roles import Role
from annotator.apps.accounts.selectors import names_like
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Give a user a role in a project. A new user's password is asked for, or read from standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--role", choices=Role.values, default=Role.ANNOTATOR.value)
        parser.add_argument("--project", default=services.DEFAULT_PROJECT)

    def handle(self, *, username: str, role: str, project: str, **_: Any) -> None:
        password, alike = None, names_like(username)
        if alike and username not in alike:
            raise InputError(f"there is a user named {alike[0]}; spell it so, or give the new user another name")
        if not alike:
            password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
        with transaction.atomic():
            joined = services.open_project(project)
            if password is not None:
                services.add_user(username, password)
            members.set_role(joined, username, role)
        self.stdout.write(f"{username} now has the role {role} in the project {joined.name}.")
