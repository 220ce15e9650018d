from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.backups.backups import restore
from annotator.server.progress_bar import progress_bar


class Command(BaseCommand):
    help = "Fill a new data folder and an empty database, SQLite or PostgreSQL, from a backup of either."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("backup", type=Path, metavar="DIR")

    def handle(self, *, backup: Path, **options: Any) -> None:
        with progress_bar() as show:
            manifest = restore(backup, show)
        self.stdout.write(f"Restored into {settings.HOME}. Everyone must sign in again.")
        if missing := [path for path in manifest.elsewhere if not Path(path).exists()]:
            self.stdout.write("These recordings were not in the backup. Put them back here:")
            self.stdout.write("\n".join(f"  {path}" for path in missing))
