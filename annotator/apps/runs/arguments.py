"""What the commands that start a run, or a part of one, share."""

from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser, OutputWrapper

from annotator.apps.accounts.services import local_user
from annotator.apps.jobs import services as jobs
from annotator.apps.runs.planning import RunPlan
from annotator.apps.sequences.models import Sequence
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from annotator.wording import count_of


def add_frames(parser: CommandParser) -> None:
    arguments.add_sequence(parser)
    parser.add_argument("--range", type=arguments.frame_range, metavar="FIRST-LAST")
    parser.add_argument("--rate", type=arguments.positive_number, metavar="PER_SECOND")


def frames_of(options: Mapping[str, Any]) -> dict[str, Any]:
    first, last = options["range"] or (None, None)
    return {"first": first, "last": last, "rate": options["rate"]}


def add_detectors(parser: CommandParser) -> None:
    parser.add_argument(
        "--no-site-detector", dest="site_detector", action="store_false", help="use only the general detector"
    )
    parser.add_argument("--whole-pictures", action="store_true", help="find the people outside the region too; slow")


def add_when(parser: CommandParser, *, estimate: bool) -> None:
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--wait", action="store_true", help="run here and now; needs no server")
    if estimate:
        when.add_argument("--estimate", action="store_true", help="only say how long it would take")


def estimate_of(plan: RunPlan, seconds: float) -> str:
    pictures = f"{count_of(len(plan.detection.pictures), 'picture')} to search"
    boxes = f"the set {plan.imported.name!r}" if plan.imported else pictures
    learning = " A site detector is trained first." if plan.detection.learning_s else ""
    return f"{count_of(len(plan.instants), 'frame')}, {boxes}: about {_duration(seconds)} on a CPU.{learning}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def run_or_queue(
    kind: str, sequence: Sequence, form: dict[str, Any], options: Mapping[str, Any], stdout: OutputWrapper
) -> None:
    stdout.flush()
    if options["wait"]:
        with progress_bar() as show:
            job = jobs.run_here(kind, sequence, local_user(), form, show)
        stdout.write(job.message)
    elif not options.get("estimate"):
        job = jobs.start(kind, sequence, local_user(), form)
        stdout.write(f"Queued as job {job.pk}. It runs while `annotator serve` does.")
