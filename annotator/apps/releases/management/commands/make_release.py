from argparse import ArgumentTypeError
from collections.abc import Iterator
from typing import Any, get_args

from django.core.management.base import BaseCommand, CommandParser

from annotator.apps.accounts.services import local_user
from annotator.apps.jobs.services import run_here
from annotator.apps.releases import checks
from annotator.apps.releases.arguments import add_include_proposed
from annotator.apps.releases.frozen.contents import Actors, DatasetCard, Scene
from annotator.apps.releases.planning import PlannedRelease
from annotator.apps.releases.services import freeze_job
from annotator.apps.releases.splits import PlannedSplit, Range, ReleasePlan
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import sequence_named
from annotator.server import arguments
from annotator.server.progress_bar import progress_bar
from calibration.errors import InputError

_SHOWN = 5


def _named(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(
            f"{text!r} is not a split such as train=90%, train=0-1795, train=hall or train=hall:0-99"
        )
    return name.strip(), value.strip()


def _splits(given: list[tuple[str, str]], sequences: list[Sequence]) -> list[PlannedSplit]:
    """A split that is named again gains another range."""
    splits, ids = dict[str, PlannedSplit](), {sequence.name: sequence.pk for sequence in sequences}
    for name, value in given:
        split, (sequence, _, frames) = splits.setdefault(name, PlannedSplit(name=name)), value.rpartition(":")
        try:
            if value in ids:
                split.ranges.append(Range(sequence=ids[value]))
            elif value.endswith("%") and split.share is None:
                split.share = arguments.positive_number(value[:-1])
            elif sequence in ids or (not sequence and len(ids) == 1):
                first, last = arguments.frame_range(frames)
                split.ranges.append(Range(sequence=ids.get(sequence, sequences[0].pk), first=first, last=last))
            else:
                raise ArgumentTypeError(f"give one share, or one of {', '.join(ids)}, perhaps with :FIRST-LAST")
        except ArgumentTypeError as error:
            raise InputError(f"--split {name}={value}: {error}") from None
    if (total := sum(split.share or 0 for split in splits.values())) and abs(total - 100) > 0.5:
        raise InputError(f"the shares add up to {total:g}%, not 100%")
    return list(splits.values())


def _findings(planned: PlannedRelease) -> Iterator[str]:
    names = {standing.sequence.pk: standing.sequence.name for standing in planned.standings}
    for group in checks.check(planned):
        if group.count:
            yield f"{group.title}: {group.count:,}. {group.consequence}"
            yield from (f"  {names[each.sequence]}: {' '.join(each.text.split())}" for each in group.findings[:_SHOWN])
        yield from (f"{names[each.sequence]}: {each.text}" for each in group.notes)
    if shared := planned.shared_people():
        yield f"People in more than one split: {len(shared):,}."


class Command(BaseCommand):
    help = "Check one or several sequences, and freeze them as a named release."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="RELEASE")
        parser.add_argument("sequences", nargs="+", metavar="SEQ")
        parser.add_argument("--project", help="needed only where two projects have a sequence of that name")
        parser.add_argument(
            "--split",
            type=_named,
            nargs="+",
            action="extend",
            metavar="NAME=WHAT",
            help="a share (90%%), frames (0-1795), a sequence (hall) or both (hall:0-1795)",
        )
        parser.add_argument("--gap", type=arguments.positive_number, metavar="SECONDS", help="kept between splits")
        parser.add_argument("--withhold", nargs="+", action="extend", metavar="SPLIT", help="export its labels apart")
        add_include_proposed(parser)
        parser.add_argument("--include-undone", action="store_true", help="also the frames that are not marked done")
        parser.add_argument("--check", action="store_true", help="only list what is wrong, and freeze nothing")
        for name in ("description", "authors", "licence"):
            parser.add_argument(f"--{name}", default="", help="for the dataset card")
        parser.add_argument("--scene", choices=get_args(Scene)[1:], default="", help="for the dataset card")
        parser.add_argument("--actors", choices=get_args(Actors)[1:], default="", help="for the dataset card")

    def handle(self, **options: Any) -> None:
        sequences = [sequence_named(name, options["project"]) for name in options["sequences"]]
        project = sequences[0].project
        if any(sequence.project != project for sequence in sequences):
            raise InputError("a release's sequences must all be of one project")
        plan = ReleasePlan(
            sequences=[sequence.pk for sequence in sequences],
            splits=_splits(options["split"] or [], sequences),
            gap_s=options["gap"] or 0,
            include_proposed=options["include_proposed"],
            include_undone=options["include_undone"],
            card=DatasetCard(**{name: options[name] for name in DatasetCard.model_fields}),
        )
        plan.splits = plan.wanted
        for name in options["withhold"] or []:
            if not (split := next((each for each in plan.splits if each.name == name), None)):
                raise InputError(f"there is no split named {name} to withhold")
            split.withheld = True
        planned = PlannedRelease(project, plan)
        self.stdout.write("\n".join(_findings(planned)) or "The check found nothing wrong.")
        planned.require_labels()
        if not options["check"]:
            with progress_bar() as show:
                self.stdout.write(run_here(*freeze_job(project, local_user(), options["name"], plan), show).message)
