from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.releases.frozen.statistics import tracks_in_words
from annotator.apps.releases.selectors import live_releases
from annotator.wording import count_of


class Command(BaseCommand):
    help = "List the releases, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--project", help="only this one's")

    def handle(self, **options: Any) -> None:
        releases = live_releases().filter(project__name=options["project"]) if options["project"] else live_releases()
        for release in releases:
            about = f"{release.project.name}, {release.created:%Y-%m-%d}, by {release.author.username}"
            self.stdout.write(f"{release.name} ({about}; {release.sha256[:12]})")
            for split in release.splits:
                tracks = tracks_in_words(split["people"], split.get("objects", 0))
                cuboids, frames = count_of(split["cuboids"], "cuboid"), count_of(split["frames"], "frame")
                line = f"  {split['name']}: {cuboids} of {tracks} in {frames}"
                if undone := split["frames"] - split["done_frames"]:
                    line += f" ({undone:,} not done)"
                self.stdout.write(line + ", withheld" * split["withheld"])
        if not releases:
            self.stdout.write("There are no releases yet; see make_release.")
