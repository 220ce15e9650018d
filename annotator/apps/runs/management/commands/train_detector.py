from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.runs import arguments
from annotator.apps.runs.planning import plan_training
from annotator.apps.sequences.selectors import sequence_named


class Command(BaseCommand):
    help = "Train a fast detector for a sequence's cameras. It needs no labels. Later runs with these cameras use it."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_frames(parser)
        arguments.add_when(parser, estimate=False)

    def handle(self, **options: Any) -> None:
        sequence, form = sequence_named(options["sequence"], options["project"]), arguments.frames_of(options)
        plan_training(sequence, form)
        arguments.run_or_queue("train_detector", sequence, form, options, self.stdout)
