from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.formats.inventory import calibration_at
from annotator.server import arguments
from calibration.camera import Camera
from calibration.doubts import INVERTED, doubts_about
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.settling import Settling, unused_lenses
from calibration.readers.stated import CalibrationAnswers
from calibration.reframing import fitted


class Command(BaseCommand):
    help = "Write any calibration that can be read as a cameras.json, on files alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, metavar="PATH", help="a file, or the folder of a calibration's files")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE")
        parser.add_argument(
            "--image-size",
            type=arguments.picture_size,
            metavar="WxH",
            help="of the pictures. A calibration that states another size is scaled to it",
        )
        arguments.add_calibration_answers(parser)

    def handle(self, *, path: Path, out: Path, image_size: tuple[int, int] | None, **options: Any) -> None:
        try:
            source = calibration_at(path)
        except OpenQuestion as question:
            raise InputError(f"{question.cause}; name one of them: {', '.join(question.choices)}", path) from None
        if out.is_dir() or out.resolve() in {each.resolve() for each in (path, *source.parts)}:
            raise InputError("--out must name a file of its own", out)
        rig = source.read(arguments.picked(CalibrationAnswers, options))
        settling, notes = Settling(rig, source.path, options["units"], options["lens"]), list(rig.notes)
        unused = dict.fromkeys(each.name for each in unused_lenses(rig))
        cameras = [settling.camera(each, image_size) for each in rig.cameras if each.name not in unused]
        for index, camera in enumerate(cameras):
            cameras[index], note = fitted(camera, image_size or (camera.width, camera.height), options["fit"])
            notes += [note] if note else []
        cameras = cameras_json.checked(cameras, path)
        out.parent.mkdir(parents=True, exist_ok=True)
        cameras_json.write(out, cameras)
        if unused:
            notes.append(f"Left out the lenses that have no pose: {', '.join(unused)}.")
        if not any(isinstance(camera, Camera) for camera in cameras):
            notes.append("There are no poses in a world, so these are lenses alone, to be placed later.")
        elif rig.seems_inverted():
            notes.append(INVERTED)
        if rig.plane:
            notes.append("The objects in the file do not stand on z = 0, and a cameras.json holds no ground.")
        heading = f"Read {len(cameras)} camera{'s' * (len(cameras) > 1)} ({source.title}). Written to {out}."
        self.stdout.write("\n".join([heading, *notes, *(f"Check {doubt}" for doubt in doubts_about(cameras))]))
