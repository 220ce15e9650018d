from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.releases.arguments import add_export_options, add_release
from annotator.apps.releases.frozen.exporting import Options
from annotator.apps.releases.selectors import release_named
from annotator.apps.releases.services import export_release
from annotator.server.arguments import picked
from annotator.server.progress_bar import progress_bar


class Command(BaseCommand):
    help = "Write a release in a format. Withheld labels go beside it, into PATH-withheld."

    def add_arguments(self, parser: CommandParser) -> None:
        add_release(parser)
        add_export_options(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="PATH", help="a new or empty folder, or a .zip")

    def handle(self, **options: Any) -> None:
        release = release_named(options["release"], options["project"])
        with progress_bar() as show:
            summary, (public, *withheld) = export_release(release, picked(Options, options), options["out"], show)
        self.stdout.write(f"{summary}\nWritten to {public}.")
        for path in withheld:
            self.stdout.write(f"The withheld labels are in {path}: do not publish that.")
