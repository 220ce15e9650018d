from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.review.runs import frames_spanned, import_run
from annotator.apps.sequences.selectors import sequence_named
from annotator.server.arguments import add_classes, add_sequence


class Command(BaseCommand):
    help = "Take an outside tracker's CSV in as a run: its tracks replace the proposals in its range."

    def add_arguments(self, parser: CommandParser) -> None:
        add_sequence(parser)
        parser.add_argument("file", type=Path, metavar="FILE", help="frame,id,x,y and optionally more")
        parser.add_argument("--name", help="by default, the file's")
        add_classes(parser)

    def handle(self, *, sequence: str, project: str | None, file: Path, name: str | None, **options: Any) -> None:
        name = file.stem[:100] if name is None else name
        run = import_run(sequence_named(sequence, project), local_user(), file, name, options["classes"])
        self.stdout.write(f"Imported as run {run.pk}, over frames {run.first}-{run.last}.")
        self.stdout.write(f"It has tracks in {run.about['Has tracks in']}.")
        if notes := run.about.get("Classes"):
            self.stdout.write(notes)
        if frames_spanned(run) < run.sequence.frame_count:
            self.stdout.write(f"It is scored on frames {run.first}-{run.last} alone.")
