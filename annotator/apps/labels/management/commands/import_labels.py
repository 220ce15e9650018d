from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.labels.importing import import_labels
from annotator.apps.sequences.selectors import sequence_named
from annotator.formats.answers import IDENTITIES, Answers
from annotator.formats.registry import LABEL_READERS
from annotator.server import arguments


class Command(BaseCommand):
    help = (
        f"Import tracks from a file or a folder: {', '.join(each.title for each in LABEL_READERS)}."
        " Or fit cuboids to the cameras' 2D boxes with identities."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
        parser.add_argument("--identity", choices=IDENTITIES, help="what tells which 2D boxes show one object")
        arguments.add_camera(parser)
        arguments.add_boxes(parser)
        arguments.add_complete(parser)
        arguments.add_classes(parser)

    def handle(self, *, sequence: str, project: str | None, files: list[Path], **options: Any) -> None:
        answers = arguments.picked(Answers, options | {"more_labels": files[1:]})
        labels, notes = import_labels(sequence_named(sequence, project), local_user(), files[0], answers)
        self.stdout.write("\n".join([f"Imported {labels.summary()}.", labels.done_in_words(), *notes]))
