import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import BaseCommand, CommandParser

from annotator.data.classes import names_a_person
from annotator.formats import scene_folder, tracks_csv
from annotator.server import arguments
from annotator.vision.metrics import classes
from annotator.vision.metrics.report import coverage, evaluate, in_region
from annotator.wording import count_of
from calibration.errors import InputError

PERCENTAGES = ("MOTA", "IDF1", "HOTA", "MOTP", "IDP", "IDR", "MT", "ML")
COUNTS = ("switches", "false", "missed", "labels")


class Command(BaseCommand):
    help = "Score tracks against the truth. Both are CSVs of frame,id,x,y."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("truth", type=Path, metavar="TRUTH.csv")
        parser.add_argument("tracks", type=Path, metavar="TRACKS.csv")
        parser.add_argument("--radius", type=arguments.positive_number, default=1.0, metavar="M", help="of a match")
        parser.add_argument("--cameras", type=Path, metavar="FILE", help="also score each view, and MCTA")
        parser.add_argument("--json", action="store_true")
        arguments.add_region(parser)
        parser.add_argument("--class", dest="scored_class", metavar="NAME", help="score this class instead of people")
        parser.add_argument(
            "--person-class", action="append", default=[], metavar="NAME", help="count this class as people too"
        )
        parser.add_argument(
            "--include-undone", action="store_true", help="also score labelled frames that frames.txt does not list"
        )

    def handle(self, **options: Any) -> None:
        truth, found = tracks_csv.read(options["truth"]), tracks_csv.read(options["tracks"])
        if not len(truth.tracks):
            raise InputError("the file has a header but no labels", options["truth"])
        labelled = np.unique(truth.tracks.frame)
        listed = tracks_csv.done_beside(options["truth"], None)
        done = labelled if listed is None else listed
        frames = np.union1d(done, labelled) if options["include_undone"] else done
        if not len(labels := truth.at(frames).tracks):
            raise InputError(
                f"{tracks_csv.DONE_FRAMES} lists none of its labelled frames as done, so it is not complete truth;"
                " --include-undone scores them anyway",
                options["truth"],
            )
        people = {name.casefold() for name in options["person_class"]}
        scored = classes.ScoredClass.choose(
            options["scored_class"],
            set(labels.class_name),
            lambda name: names_a_person(name) or name.casefold() in people,
        )
        labels = scored.keep("labels", labels)
        report = evaluate(
            labels,
            scored.keep("tracked", found.tracks),
            frames,
            radius_m=options["radius"],
            region=options["region"],
            cameras=scene_folder.read_cameras(options["cameras"]) if options["cameras"] else (),
        )
        undone = len(np.setdiff1d(labelled, done))
        report |= scored.report() | coverage(np.unique(in_region(options["region"], labels).frame), found.tracks.frame)
        report |= {
            "done_frames_listed": listed is not None,
            "undone_frames_scored": undone if options["include_undone"] else 0,
            "undone_frames_left_out": 0 if options["include_undone"] else undone,
        }
        self.stdout.write(json.dumps(report) if options["json"] else "\n".join(_in_words(report)))


def _in_words(report: dict[str, Any]) -> Iterator[str]:
    rows = [("ground", report), *report.get("cameras", {}).items()]
    width = max(len(name) for name, _ in rows)
    yield " " * width + "".join(f"{key:>9}" for key in PERCENTAGES + COUNTS)
    for name, row in rows:
        cells = ["-" if row[key] is None else f"{row[key]:.1f}" for key in PERCENTAGES] + [row[key] for key in COUNTS]
        yield name.ljust(width) + "".join(f"{cell:>9}" for cell in cells)
    yield ""
    yield from _what_was_scored(report)
    yield "{0}, matched by the rule of {rule} within {radius_m:g} m.".format(
        count_of(report["frames"], "labelled frame"), **report
    )
    if report["mean_error_m"] is not None:
        yield f"Mean error {report['mean_error_m']:.3f} m; on the ground, MOTP is 100 (1 - mean error / radius)."
    if report["ignored_in_unlabelled_frames"] or report["ignored_outside_region"]:
        points = count_of(report["ignored_in_unlabelled_frames"], "point")
        yield f"Ignored {points} in unlabelled frames and {report['ignored_outside_region']:,} outside the region."
    if "MCTA" in report:
        yield "In a camera, boxes match at an IoU of 0.5, and MOTP is their mean IoU."
        yield "MCTA {MCTA:.1f}. Inference Error {IE_within:.2f} within cameras, {IE_across:.2f} across.".format(
            **report
        )


def _what_was_scored(report: dict[str, Any]) -> Iterator[str]:
    if report["frames_covered"] < report["frames_with_truth"]:
        yield (
            "Coverage {coverage:.1f}%: the result has tracks in {frames_covered:,} of the {frames_with_truth:,} frames"
            " with labels. The labels of the other frames count as missed."
        ).format(**report)
    yield from classes.in_words(report)
    if not report["done_frames_listed"]:
        yield f"The truth has no {tracks_csv.DONE_FRAMES}, so every frame with a label is taken to be complete."
    if count := report["undone_frames_left_out"]:
        frames = count_of(count, "frame that has labels but is", "frames that have labels but are")
        yield f"Left out {frames} not done; --include-undone scores them."
    if count := report["undone_frames_scored"]:
        yield f"{count:,} of the scored frames are not done, so a track of somebody unlabelled counts as false there."
