import shutil
import uuid
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from annotator.apps.accounts.labelling import known_classes
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import DEFAULT_PROJECT, local_user, open_project
from annotator.apps.imports.models import FILES
from annotator.apps.imports.storing import store_own_labels, store_scene
from annotator.apps.sequences.models import Sequence, folder_of
from annotator.formats import archives
from annotator.formats.answers import MAX_STRIDE, ORIENTATIONS, RECORDED, Answers
from annotator.formats.assembly import Assembly, with_own_labels
from annotator.formats.inventory import MAX_NAMED, take_inventory
from annotator.formats.sound import offsets_by_sound
from annotator.server import arguments
from annotator.wording import count_of
from calibration.camera import Camera
from calibration.doubts import INVERTED, doubts_about
from calibration.errors import InputError


def _pair(text: str) -> tuple[str, str]:
    recording, equals, camera = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not RECORDING=CAMERA")
    return recording.strip(), camera.strip()


def _offset(text: str) -> tuple[str, float]:
    camera, _, seconds = text.rpartition("=")
    try:
        return camera.strip(), float(seconds)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not CAMERA=SECONDS, such as C2=0.4") from None


def _stride(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= MAX_STRIDE):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MAX_STRIDE}")
    return int(text)


def _size(text: str) -> tuple[int, int] | str:
    return text if text == RECORDED else arguments.picture_size(text)


class Command(BaseCommand):
    help = "Import recordings and their calibration, from a folder (read where it lies) or a zip."

    def add_arguments(self, parser: CommandParser) -> None:
        many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--name", required=True, metavar="SEQ")
        parser.add_argument("--project", default=DEFAULT_PROJECT, help="made if it is new")
        calibration = parser.add_mutually_exclusive_group()
        calibration.add_argument("--calibration", type=Path, metavar="PATH", help="instead of the folder's own")
        calibration.add_argument("--uncalibrated", action="store_true", help="store the recordings alone")
        arguments.add_calibration_answers(parser)
        parser.add_argument("--image-size", type=_size, metavar="WxH|recorded", help="where the calibration has none")
        parser.add_argument("--orientation", choices=ORIENTATIONS, help="of the pictures that were calibrated")
        parser.add_argument("--pattern", help="of the files' names, such as '{camera}_{frame}'")
        parser.add_argument("--pair", type=_pair, metavar="RECORDING=CAMERA", help="where names do not tell", **many)
        parser.add_argument("--leave-out", metavar="NAME", help="a recording, or a camera that has none", **many)
        parser.add_argument("--fps", type=arguments.positive_number, help="frame numbers per second")
        parser.add_argument("--stride", type=_stride, default=1, metavar="N", help="keep every Nth frame")
        parser.add_argument("--sync", choices=["sound"], help="find the clock offsets from the sound tracks")
        parser.add_argument("--offset", type=_offset, metavar="CAMERA=SECONDS", help="how late it started", **many)
        parser.add_argument("--reference", metavar="CAMERA", help="whose pictures are the frames")
        arguments.add_complete(parser)
        arguments.add_classes(parser)
        arguments.add_region(parser)
        arguments.add_ground(parser)

    def handle(self, *, path: Path, **options: Any) -> None:
        key = uuid.uuid4()
        unpacked = folder_of(key) / FILES
        try:
            if is_zip := path.suffix.lower() == ".zip" and path.is_file():
                archives.unpack(path, unpacked, int(settings.UPLOAD_GB * 2**30))
            self.stdout.write("\n".join(self._import(unpacked if is_zip else path, key, options)))
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(path))) from error
        finally:
            if not Sequence.objects.filter(key=key).exists():
                shutil.rmtree(folder_of(key), ignore_errors=True)

    def _import(self, path: Path, key: uuid.UUID, options: dict[str, Any]) -> list[str]:
        found, lines = take_inventory(path), []
        options |= {"pair": dict(options["pair"]), "offset": dict(options["offset"])}
        answers = arguments.picked(Answers, options)
        project = Project.objects.filter(name=options["project"].strip()).first() or Project()
        assembly = Assembly(found, with_own_labels(found, answers), known=known_classes(project))
        names = [each.name for each in assembly.recording_files]
        if unknown := [name for name in answers.pair if name not in names]:
            raise InputError(f"there is no recording {unknown[0]}; the recordings are {', '.join(names)}", path)
        names += assembly.matching.cameras if assembly.matching else []
        if unknown := [name for name in answers.leave_out if name not in names]:
            raise InputError(f"there is no recording or camera {unknown[0]} to leave out", path)
        if options["sync"]:
            heard = offsets_by_sound(recorded := assembly.views.recorded)
            if unheard := [name for name in recorded if name not in heard and name not in answers.offset]:
                cause = f"the sound of {', '.join(unheard)} is missing, or matches no other camera's"
                first = min(heard, key=heard.__getitem__)
                raise InputError(f"{cause}; give --offset {unheard[0]}=SECONDS, counted from the start of {first}")
            offsets = heard | dict(answers.offset)
            lines.append("Clock offsets: " + ", ".join(f"{name} {each:.3f} s" for name, each in offsets.items()) + ".")
            assembly = assembly.with_answers(offset=offsets)
        scene = assembly.scene
        with transaction.atomic():
            sequence = store_scene(open_project(options["project"]), options["name"], local_user(), assembly, key)
        store_own_labels(sequence, local_user(), assembly)
        if scene.labels:
            lines.append(scene.labels.done_in_words())
        labels = f", with {scene.labels.summary()}" if scene.labels else ""
        cameras, frames = count_of(sequence.camera_count, "camera"), count_of(sequence.frame_count, "frame")
        heading = f"{cameras}, {frames} ({sequence.duration_s:.1f} s)"
        if unrecorded := [camera.name for camera in scene.cameras if camera.name not in scene.recorded]:
            lines.append(f"There are no pictures from {', '.join(unrecorded)}.")
        if unplaced := [camera.name for camera in scene.cameras if not isinstance(camera, Camera)]:
            lines.append(f"It cannot be labelled until there is a pose for {', '.join(unplaced)}.")
        unused = [each for each in [*found.labels, *found.detections] if each != assembly.answers.labels]
        if passed := [*unused, *found.passed_over(assembly.recording_files)]:
            listed = ", ".join(each.relative_to(found.root).as_posix() for each in passed[:MAX_NAMED])
            lines.append(f"Passed over {count_of(len(passed), 'file')}: {listed}{', ...' * (len(passed) > MAX_NAMED)}")
        doubts = [f"Check {doubt}" for doubt in doubts_about(scene.cameras, scene.region)]
        if assembly.matching and assembly.matching.seems_inverted(scene.cameras):
            doubts.append(INVERTED)
        return [f"Imported {sequence.name}: {heading}{labels}.", *lines, *scene.notes, *doubts]
