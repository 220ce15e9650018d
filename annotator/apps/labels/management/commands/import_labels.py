from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.labels.importing import import_labels
from annotator.apps.sequences.selectors import sequence_named
from annotator.formats.registry import LABEL_READERS
from annotator.server import arguments


class Command(BaseCommand):
    help = f"Import verified tracks from a file or a folder: {', '.join(each.title for each in LABEL_READERS)}."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("file", type=Path, metavar="FILE")
        arguments.add_camera(parser)
        arguments.add_complete(parser)
        arguments.add_classes(parser)

    def handle(self, *, sequence: str, project: str | None, file: Path, camera: str | None, **options: Any) -> None:
        labels, notes = import_labels(
            sequence_named(sequence, project),
            local_user(),
            file,
            camera,
            complete=options["complete"],
            classes=options["classes"],
        )
        self.stdout.write("\n".join([f"Imported {labels.summary()}.", labels.done_in_words(), *notes]))
