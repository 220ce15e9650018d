from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.runs import arguments
from annotator.apps.runs.planning import plan_search
from annotator.apps.sequences.selectors import sequence_named


class Command(BaseCommand):
    help = "Find the people in a sequence's pictures and store their boxes, without tracking them."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_frames(parser)
        arguments.add_detectors(parser)
        arguments.add_when(parser, estimate=True)

    def handle(self, **options: Any) -> None:
        sequence = sequence_named(options["sequence"], options["project"])
        form = arguments.frames_of(options) | {name: options[name] for name in ("site_detector", "whole_pictures")}
        plan = plan_search(sequence, form)
        self.stdout.write(arguments.estimate_of(plan, plan.detection.seconds))
        arguments.run_or_queue("detect", sequence, form, options, self.stdout)
