"""Putting the demo into the database, once. A build that was interrupted goes on where it stopped."""

from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from filelock import FileLock

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences import services as scenes
from annotator.apps.sequences.models import Sequence
from annotator.demo import robot
from annotator.demo.filming import film
from annotator.formats.answers import Answers
from annotator.formats.assembly import read_scene
from annotator.formats.unknown_classes import ADD
from annotator.server.processes import start_command
from annotator.server.progress_bar import progress_bar
from calibration.errors import InputError

PROJECT, SEQUENCE = "Demo", "station-hall"


def build_demo(say: Callable[[str], None]) -> Sequence:
    with FileLock(settings.HOME / "demo.lock"):
        sequence = Sequence.objects.filter(project__name=PROJECT, name=SEQUENCE).first()
        if sequence is None:
            say("Building the demo, a synthetic station hall. This happens once, and takes about a minute.")
            folder = settings.HOME / "demo"
            with progress_bar() as show:
                film(folder, show)
            scene = read_scene(folder)
            with transaction.atomic():
                sequence = scenes.create_sequence(open_project(PROJECT), SEQUENCE, scene, synthetic=True)
                scenes.import_detections(
                    sequence, [folder / "detections.csv"], "simulated boxes", Answers(classes={robot.CLASS: ADD})
                )
        if not sequence.runs.exists():
            # In a process of its own, since this one goes on to be the web server, which never loads torch.
            tracker = start_command("propose", SEQUENCE, "--project", PROJECT, "--wait", "--no-appearance")
            if tracker.wait():
                raise InputError("the demo's proposals could not be made")
        return sequence
