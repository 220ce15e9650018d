from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.sequences import selectors, services
from annotator.formats.answers import Answers
from annotator.formats.box_files import BOX_READERS
from annotator.server import arguments
from annotator.wording import count_of


class Command(BaseCommand):
    help = f"Import 2D boxes as one set, from files or folders: {', '.join(each.title for each in BOX_READERS)}."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
        parser.add_argument("--name", metavar="SET", help="by default, the file's")
        arguments.add_camera(parser)
        arguments.add_boxes(parser)
        arguments.add_classes(parser)

    def handle(self, *, sequence: str, project: str | None, files: list[Path], **options: Any) -> None:
        into = selectors.sequence_named(sequence, project)
        stored, notes = services.import_detections(into, files, options["name"], arguments.picked(Answers, options))
        self.stdout.write(
            "\n".join([f"Imported {count_of(stored.box_count, 'box', 'boxes')} as the set {stored.name}.", *notes])
        )
