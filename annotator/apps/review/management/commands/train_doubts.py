from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.server.progress_bar import progress_bar
from annotator.vision.review.training import train_doubts
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Fit the review queue's probabilities on simulated sites, as the shipped vision/weights/doubts.json was."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, metavar="FILE", required=True)

    def handle(self, *, out: Path, **options: Any) -> None:
        if out.is_dir() or not out.parent.is_dir():
            raise InputError("--out must name a file in a folder that exists", out)
        with progress_bar() as show:
            train_doubts(out, progress=show)
        self.stdout.write(f"Written to {out}.")
