from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.imports.replacing import replacement_of
from annotator.apps.sequences.selectors import sequence_named
from annotator.server import arguments


class Command(BaseCommand):
    help = "Replace a camera's damaged video or pictures. The new files are copied into the data folder."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("camera", metavar="CAMERA")
        parser.add_argument("files", type=Path, nargs="+", metavar="FILE")

    def handle(self, *, sequence: str, project: str | None, camera: str, files: list[Path], **_: Any) -> None:
        replacement = replacement_of(sequence_named(sequence, project), camera, files)
        with replacement.copied(uploaded=False) as names:
            replacement.put_in_use(local_user(), names)
        replacement.forget_boxes()
        self.stdout.write(f"Replaced {replacement.summary()}.")
