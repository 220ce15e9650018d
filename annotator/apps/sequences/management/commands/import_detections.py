from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.sequences import selectors, services
from annotator.server import arguments
from annotator.wording import count_of


class Command(BaseCommand):
    help = "Import 2D boxes as one set: CSVs of frame,camera,left,top,width,height, MOT det.txt or COCO results."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
        parser.add_argument("--name", metavar="SET", help="by default, the file's")
        arguments.add_camera(parser)
        arguments.add_classes(parser)

    def handle(self, *, sequence: str, project: str | None, files: list[Path], **options: Any) -> None:
        into = selectors.sequence_named(sequence, project)
        stored, notes = services.import_detections(into, files, options["name"], options["camera"], options["classes"])
        self.stdout.write(
            "\n".join([f"Imported {count_of(stored.box_count, 'box', 'boxes')} as the set {stored.name}.", *notes])
        )
