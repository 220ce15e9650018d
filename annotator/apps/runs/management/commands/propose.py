from dataclasses import asdict
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.runs import arguments
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.sequences.selectors import detection_sets_of, sequence_named
from annotator.server.arguments import add_people
from annotator.vision.methods import add_appearance_options
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Find and track the people in a sequence. Earlier proposals are replaced; people's work never is."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_frames(parser)
        boxes = parser.add_mutually_exclusive_group()
        boxes.add_argument("--detections", metavar="SET", help="by default, the newest imported set")
        boxes.add_argument("--detect", action="store_true", help="run the detector although boxes were imported")
        arguments.add_detectors(parser)
        parser.add_argument("--no-appearance", action="store_true", help="track by geometry alone")
        add_appearance_options(parser)
        parser.add_argument("--tracker-model", type=int, metavar="N", help="one that train_tracker has fine-tuned")
        add_people(parser)
        arguments.add_when(parser, estimate=True)

    def handle(self, **options: Any) -> None:
        sequence = sequence_named(options["sequence"], options["project"])
        sets = dict(detection_sets_of(sequence, imported=True).values_list("name", "pk"))
        if options["detections"] and options["detections"] not in sets:
            raise InputError(f"there is no detection set {options['detections']} (the sets: {', '.join(sets)})")
        request = RunRequest(
            **arguments.frames_of(options),
            detection_set=sets.get(options["detections"]),
            detect=options["detect"],
            site_detector=options["site_detector"],
            whole_pictures=options["whole_pictures"],
            appearance=not options["no_appearance"],
            adapt=options["adapt"],
            method=options["method"],
            pooling=options["pooling"],
            tracker_model=options["tracker_model"],
            people=options["people"],
        )
        plan = plan_run(sequence, request)
        self.stdout.write(arguments.estimate_of(plan, plan.seconds))
        arguments.run_or_queue("propose", sequence, asdict(request), options, self.stdout)
