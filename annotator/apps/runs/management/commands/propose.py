from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.runs import services
from annotator.apps.runs.planning import DEFAULT_RATE, RunRequest, plan_run
from annotator.apps.sequences.selectors import detection_sets_of, sequence_named
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from annotator.vision.methods import add_appearance_options
from annotator.wording import count_of
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Find and track the people in a sequence. Earlier proposals are replaced; people's work never is."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument("--range", type=arguments.frame_range, metavar="FIRST-LAST")
        parser.add_argument("--rate", type=arguments.positive_number, default=DEFAULT_RATE, metavar="PER_SECOND")
        boxes = parser.add_mutually_exclusive_group()
        boxes.add_argument("--detections", metavar="SET", help="by default, the newest imported set")
        boxes.add_argument("--detect", action="store_true", help="run the detector although boxes were imported")
        parser.add_argument("--no-appearance", action="store_true", help="track by geometry alone")
        add_appearance_options(parser)
        parser.add_argument("--tracker-model", type=int, metavar="N", help="one that train_tracker has fine-tuned")
        when = parser.add_mutually_exclusive_group()
        when.add_argument("--wait", action="store_true", help="run here and now; needs no server")
        when.add_argument("--estimate", action="store_true", help="only say how long it would take")

    def handle(self, **options: Any) -> None:
        sequence = sequence_named(options["sequence"], options["project"])
        sets = dict(detection_sets_of(sequence, imported=True).values_list("name", "pk"))
        if options["detections"] and options["detections"] not in sets:
            raise InputError(f"there is no detection set {options['detections']} (the sets: {', '.join(sets)})")
        first, last = options["range"] or (None, None)
        request = RunRequest(
            first=first,
            last=last,
            rate=options["rate"],
            detection_set=sets.get(options["detections"]),
            detect=options["detect"],
            appearance=not options["no_appearance"],
            adapt=options["adapt"],
            method=options["method"],
            pooling=options["pooling"],
            tracker_model=options["tracker_model"],
        )
        plan = plan_run(sequence, request)
        boxes = (
            f"the set {plan.imported.name!r}"
            if plan.imported
            else f"{count_of(len(plan.to_detect), 'picture')} to search"
        )
        self.stdout.write(
            f"{count_of(len(plan.instants), 'frame')}, {boxes}: about {_duration(plan.seconds)} on a CPU."
        )
        self.stdout.flush()
        if options["wait"]:
            with progress_bar() as show:
                job = services.run_here(sequence, local_user(), request, show)
            self.stdout.write(job.message)
        elif not options["estimate"]:
            job = services.start_run(sequence, local_user(), request)
            self.stdout.write(f"Queued as job {job.pk}. It runs while `annotator serve` does.")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
