from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.backups.backups import back_up
from annotator.server.progress_bar import progress_bar
from annotator.wording import count_of


class Command(BaseCommand):
    help = "Copy the database and the data folder's files, as of one moment. The server may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("out", type=Path, metavar="DIR", help="a new or empty folder")
        parser.add_argument("--previous", type=Path, metavar="DIR", help="a backup to share unchanged files with")

    def handle(self, *, out: Path, previous: Path | None, **options: Any) -> None:
        with progress_bar() as show:
            manifest = back_up(out, previous, show)
        size = sum(file.size for file in manifest.files.values())
        self.stdout.write(f"Backed up {count_of(len(manifest.files), 'file')} ({size / 2**20:,.1f} MB) to {out}.")
        if manifest.elsewhere:
            self.stdout.write("These recordings are read where they lie, and are not in it:")
            self.stdout.write("\n".join(f"  {path}" for path in manifest.elsewhere))
