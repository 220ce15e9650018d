import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.data.classes import names_a_person
from annotator.formats import loose_files
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from calibration.errors import InputError
from calibration.readers import cameras_json


class Command(BaseCommand):
    help = "Refine poses and clocks from the people in a CSV of boxes. The last line printed is a JSON report."

    def add_arguments(self, parser: CommandParser) -> None:
        for name, what in {"cameras": "a cameras.json", "detections": "a CSV", "out": "the new cameras.json"}.items():
            parser.add_argument(f"--{name}", type=Path, required=True, metavar="FILE", help=what)
        parser.add_argument("--fps", type=arguments.positive_number, required=True, help="frame numbers per second")
        parser.add_argument("--keep-clock", metavar="CAMERA", help="the camera whose clock stays; by default the first")
        arguments.add_region(parser)
        arguments.add_ground(parser)

    def handle(self, *, cameras: Path, detections: Path, fps: float, out: Path, **options: Any) -> None:
        if out.is_dir() or out.resolve() in (cameras.resolve(), detections.resolve()):
            raise InputError("--out must name a file of its own", out)
        footage, boxes = loose_files.read_by_picture(cameras, detections, fps, None, arguments.ground_answers(options))
        boxes = boxes[boxes.has_class(names_a_person)]
        names, kept = [camera.name for camera in footage.cameras], options["keep_clock"]
        if kept is not None and kept not in names:
            raise InputError(f"there is no camera {kept}; the cameras are {', '.join(names)}", cameras)
        out.parent.mkdir(parents=True, exist_ok=True)
        # Loading torch takes seconds, which --help and bad input should not wait for.
        from annotator.vision.refining.refinement import in_words, refine

        with progress_bar() as show:
            times, held = footage.own_times(boxes), 0 if kept is None else names.index(kept)
            result = refine(
                footage.cameras,
                boxes,
                times,
                footage.periods_s,
                region=options["region"],
                held_clock=held,
                progress=show,
            )
        cameras_json.write(out, result.cameras)
        written = "The refined cameras are" if result.report["helps"] else "The cameras are, unchanged,"
        self.stdout.write(f"{in_words(result.report)} {written} in {out}.")
        self.stdout.write(json.dumps(result.report))
