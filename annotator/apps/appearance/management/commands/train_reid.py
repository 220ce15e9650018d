from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.appearance import services
from annotator.apps.jobs import services as jobs
from annotator.apps.labels.models import END
from annotator.apps.sequences.selectors import sequence_named
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from annotator.vision.costs import MOST_REID_STEPS, REID_STEPS
from annotator.vision.reid.model_card import BACKBONES, MOST_SEED, SOURCES
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Train an appearance model on a sequence's tracks. The same command goes on from where one was interrupted."

    def add_arguments(self, parser: CommandParser) -> None:
        arguments.add_sequence(parser)
        parser.add_argument(
            "--source", choices=SOURCES, help="whose tracks; by default verified ones, if there are any"
        )
        frames = parser.add_mutually_exclusive_group()
        frames.add_argument("--range", type=arguments.frame_range, metavar="FIRST-LAST")
        frames.add_argument("--whole-project", action="store_true", help="also learn from its other sequences")
        start = parser.add_mutually_exclusive_group()
        start.add_argument("--backbone", help=f"{', '.join(BACKBONES)}, or a timm model's name or folder")
        start.add_argument("--start-from", type=int, metavar="N", help="train on from this model of the project")
        parser.add_argument("--steps", type=int, help=f"batches of 32 crops; by default {REID_STEPS}")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--no-circle-loss", dest="circle_loss", action="store_false")
        parser.add_argument("--no-erasing", dest="erasing", action="store_false")
        parser.add_argument("--wait", action="store_true", help="run here and now; needs no server")

    def handle(self, *, backbone: str | None, steps: int | None, seed: int, **options: Any) -> None:
        if not (0 <= seed <= MOST_SEED and (steps is None or 1 <= steps <= MOST_REID_STEPS)):
            raise InputError(f"--steps must be from 1 to {MOST_REID_STEPS:,}, and --seed from 0 to {MOST_SEED:,}")
        sequence, (first, last) = sequence_named(options["sequence"], options["project"]), options["range"] or (0, END)
        chosen = {"first": first, "last": last, "steps": steps or 0, "seed": seed}
        if backbone and backbone not in BACKBONES and Path(backbone).is_dir():
            # A worker has another working directory.
            backbone = str(Path(backbone).resolve())
        request = arguments.picked(services.TrainingRequest, options | chosen | {"backbone": backbone})
        _, left_out = services.plan_training(sequence, request)
        if not options["wait"]:
            job = services.start_training(sequence, local_user(), request)
            self.stdout.write(f"Queued as job {job.pk}. It runs while `annotator serve` does.{left_out}")
            return
        with progress_bar() as show:
            job = jobs.run_here("train_reid", sequence, local_user(), asdict(request), show)
        self.stdout.write(job.message)
