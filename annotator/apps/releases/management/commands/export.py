from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.releases.arguments import add_export_options, add_include_proposed
from annotator.apps.releases.services import ExportRequest, SplitRange, export_to_folder
from annotator.apps.sequences.selectors import sequence_named
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar


def _split(text: str) -> SplitRange:
    name, equals, frames = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not a split such as train=0-1795")
    first, last = arguments.frame_range(frames)
    return SplitRange(name=name, first=first, last=last)


class Command(BaseCommand):
    help = "Freeze the accepted and verified labels as a release, and write it in a format."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        add_export_options(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
        parser.add_argument("--split", type=_split, nargs="+", action="extend", metavar="NAME=FIRST-LAST")
        add_include_proposed(parser)
        parser.add_argument("--only-done", action="store_true", help="leave out the frames that are not done")

    def handle(self, **options: Any) -> None:
        sequence = sequence_named(options["sequence"], options["project"])
        request = arguments.picked(ExportRequest, options | {"splits": options["split"] or []})
        with progress_bar() as show:
            summary = export_to_folder(sequence, local_user(), request, options["out"], show)
        self.stdout.write(f"{summary}\nWritten to {options['out']}.")
