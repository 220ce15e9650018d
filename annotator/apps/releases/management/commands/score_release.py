import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.releases.arguments import add_release
from annotator.apps.releases.selectors import release_named
from annotator.apps.releases.services import add_entry
from annotator.server.arguments import add_classes


class Command(BaseCommand):
    help = "Score a tracker's result on a split of a release, put it on the leaderboard, and print the metrics as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        add_release(parser)
        add_classes(parser)
        parser.add_argument(
            "files", type=Path, nargs="+", metavar="TRACKS.csv", help="one for each sequence, or one zip or folder"
        )
        parser.add_argument("--split", required=True)
        parser.add_argument("--name", help="by default, the first file's")
        parser.add_argument("--class", dest="scored_class", metavar="NAME", help="score only this class")

    def handle(self, **options: Any) -> None:
        release, files = release_named(options["release"], options["project"]), options["files"]
        name = options["name"] or files[0].absolute().stem[:100]
        named = {str(path): path for path in files}
        entry = add_entry(
            release, local_user(), options["split"], name, named, options["scored_class"], options["classes"]
        )
        self.stdout.write(json.dumps(entry.metrics))
