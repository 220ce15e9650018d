from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import local_user
from annotator.apps.jobs import services as jobs
from annotator.apps.runs.training_set import training_sequences
from annotator.server.progress_bar import progress_bar
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Train the tracker on simulated scenes, as the shipped weights were, or fine-tune it on a project's labels."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--out", type=Path, metavar="FILE", help="train from nothing, into a safetensors file")
        source.add_argument("--project", help="fine-tune on its done frames, as a job")
        parser.add_argument("--seed", type=int)
        parser.add_argument("--steps", type=int)
        parser.add_argument("--scenes", type=int, help="how many to simulate, with --out")
        parser.add_argument("--wait", action="store_true", help="run the job here and now; needs no server")

    def handle(self, *, out: Path | None, project: str | None, wait: bool, **options: Any) -> None:
        settings = {name: options[name] for name in ("seed", "steps", "scenes") if options[name] is not None}
        if settings.get("seed", 0) < 0 or min(settings.get("steps", 1), settings.get("scenes", 1)) < 1:
            raise InputError("--steps and --scenes must be positive, and --seed not negative")
        self.stdout.write(self._train(out, settings) if out else self._fine_tune(project, settings, wait))

    def _train(self, out: Path, settings: dict[str, Any]) -> str:
        if out.is_dir():
            raise InputError("--out must name a file", out)
        out.parent.mkdir(parents=True, exist_ok=True)
        # Loading torch takes seconds, which queueing a job should not wait for.
        from annotator.vision.tracking.training.pretraining import train_tracker

        with progress_bar() as show:
            train_tracker(out, progress=show, **settings)
        return f"Written to {out}."

    def _fine_tune(self, name: str | None, settings: dict[str, Any], wait: bool) -> str:
        project = Project.objects.filter(name=name).first()
        if project is None:
            raise InputError(f"there is no project named {name}")
        sources, left_out = training_sequences(project)
        job = ("fine_tune", sources[0].sequence, local_user(), settings)
        if not wait:
            return f"Queued as job {jobs.start(*job).pk}. It runs while `annotator serve` does.{left_out}"
        with progress_bar() as show:
            return jobs.run_here(*job, show).message
