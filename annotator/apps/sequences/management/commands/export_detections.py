from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.sequences import selectors, services
from annotator.server import arguments
from annotator.wording import count_of


class Command(BaseCommand):
    help = "Write a set of 2D boxes as the CSV that import_detections reads."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument("--name", metavar="SET", help="by default, the newest imported set, or else the detector's")
        parser.add_argument("--detector", action="store_true", help="take the detector's boxes, and no imported set")

    def handle(self, *, sequence: str, project: str | None, out: Path, **options: Any) -> None:
        found = selectors.sequence_named(sequence, project)
        source = selectors.detection_set_named(found, options["name"], imported=False if options["detector"] else None)
        boxes = count_of(services.export_detections(source, out), "box", "boxes")
        self.stdout.write(f"Wrote {boxes} of the set {source.name} to {out}.")
        if others := [each.name for each in selectors.detection_sets_of(found) if each != source]:
            self.stdout.write(f"Other sets, for --name: {', '.join(others)}.")
