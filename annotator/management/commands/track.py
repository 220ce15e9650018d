from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from annotator.data.classes import presets_for
from annotator.formats import loose_files, tracks_csv
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from annotator.vision.methods import add_appearance_options
from annotator.wording import count_by_class, count_of
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Track people and vehicles through a CSV of boxes, on files alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--cameras", type=Path, required=True, metavar="FILE")
        parser.add_argument("--detections", type=Path, required=True, metavar="FILE")
        parser.add_argument("--fps", type=arguments.positive_number, required=True, help="frame numbers per second")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument("--frames", type=Path, metavar="DIR", help="pictures, to learn and use appearance")
        parser.add_argument("--backbone", help="a timm model's name or folder, a trained model's file, or a plugin")
        add_appearance_options(parser)
        arguments.add_region(parser)
        arguments.add_people(parser)
        arguments.add_ground(parser)
        parser.add_argument("--online", action="store_true", help="look no more than 1 s ahead")
        parser.add_argument("--weights", type=Path, metavar="FILE", help="instead of the shipped ones")

    def handle(self, *, cameras: Path, detections: Path, fps: float, out: Path, **options: Any) -> None:
        if out.resolve() in (cameras.resolve(), detections.resolve()) or out.is_dir():
            raise InputError("--out must name a file of its own", out)
        footage, boxes = loose_files.read(
            cameras, detections, fps, options["frames"], arguments.ground_answers(options)
        )
        classes = presets_for(set(boxes.class_name.tolist()))
        out.parent.mkdir(parents=True, exist_ok=True)
        # Loading torch takes seconds, which --help and bad input should not wait for.
        from annotator.vision.pipeline import propose_tracks

        with progress_bar() as show:
            tracks = propose_tracks(
                footage.cameras,
                footage.instants,
                boxes,
                classes=classes,
                region=options["region"],
                pictures=footage.read if options["frames"] else None,
                backbone=options["backbone"] or settings.BACKBONE,
                adapt=options["adapt"],
                method=options["method"],
                pooling=options["pooling"],
                tracker=settings.TRACKER,
                people=options["people"],
                online=options["online"],
                weights=options["weights"],
                progress=show,
            )
        tracks_csv.write_tracks(out, tracks)
        found = f"{count_by_class(tracks.classes.values())} among {count_of(len(boxes), 'box', 'boxes')}"
        self.stdout.write(f"Found {found}. Written to {out}.")
