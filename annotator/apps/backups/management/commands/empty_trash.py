from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.backups.models import KEPT_FOR
from annotator.apps.backups.purging import purge


class Command(BaseCommand):
    help = f"Remove for good what has been in the trash for {KEPT_FOR.days} days, as a running server does."

    def add_arguments(self, parser: CommandParser) -> None:
        choices, usual = range(KEPT_FOR.days + 1), KEPT_FOR.days
        parser.add_argument("--days", type=int, choices=choices, default=usual, metavar="N", help="0 removes it all")

    def handle(self, *, days: int, **options: Any) -> None:
        lines = [f"Removed {each}." for each in purge(timedelta(days=days))]
        self.stdout.write("\n".join(lines) or "Nothing in the trash is that old.")
