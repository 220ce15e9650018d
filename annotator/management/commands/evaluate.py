import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import BaseCommand, CommandParser

from annotator.data.classes import names_a_person
from annotator.formats import scene_folder, tracks_csv
from annotator.server import arguments
from annotator.vision.metrics.classes import IsPerson, ScoredClass, scored_as
from annotator.vision.metrics.cuboids import SIZES
from annotator.vision.metrics.report import coverage, evaluate, in_region
from annotator.wording import count_of
from calibration.errors import InputError

PERCENTAGES = ("MOTA", "IDF1", "HOTA", "MOTP", "IDP", "IDR", "MT", "ML")
COUNTS = ("switches", "false", "missed", "labels")


class Command(BaseCommand):
    help = "Score tracks against the truth. Both are CSVs of frame,id,x,y."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("truth", type=Path, metavar="TRUTH.csv")
        parser.add_argument("tracks", type=Path, metavar="TRACKS.csv")
        rule = parser.add_mutually_exclusive_group()
        rule.add_argument("--radius", type=arguments.positive_number, default=1.0, metavar="M", help="of a match")
        rule.add_argument(
            "--iou", type=arguments.positive_number, metavar="LEAST", help="match by 3D IoU instead, such as 0.25"
        )
        parser.add_argument("--cameras", type=Path, metavar="FILE", help="also score each view, and MCTA")
        parser.add_argument("--json", action="store_true")
        arguments.add_region(parser)
        parser.add_argument("--class", dest="scored_class", metavar="NAME", help="score only this class")
        parser.add_argument(
            "--person-class", action="append", default=[], metavar="NAME", help="count this class as people too"
        )
        parser.add_argument(
            "--include-undone", action="store_true", help="also score labelled frames that frames.txt does not list"
        )

    def handle(self, **options: Any) -> None:
        if (options["iou"] or 0) > 1:
            raise InputError(f"--iou is {options['iou']:g}, but an IoU is at most 1")
        truth, found = (tracks_csv.read(options[name], defaults=False) for name in ("truth", "tracks"))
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

        def is_person(name: str) -> bool:
            return names_a_person(name) or name.casefold() in people

        cameras, reports = scene_folder.read_cameras(options["cameras"]) if options["cameras"] else (), []
        for index, scored in enumerate(ScoredClass.each(options["scored_class"], set(labels.class_name), is_person)):
            own = scored.keep("labels", labels)
            figures = evaluate(
                own,
                scored.keep("tracked", found.tracks),
                frames,
                radius_m=options["radius"],
                least_iou=options["iou"],
                region=options["region"],
                cameras=() if index else cameras,
            )
            covered = coverage(np.unique(in_region(options["region"], own).frame), found.tracks.frame)
            reports.append(figures | scored.report() | covered)
        undone = len(np.setdiff1d(labelled, done))
        report = reports[0] | {
            "by_class": reports,
            "done_frames_listed": listed is not None,
            "undone_frames_scored": undone if options["include_undone"] else 0,
            "undone_frames_left_out": 0 if options["include_undone"] else undone,
        }
        self.stdout.write(json.dumps(report) if options["json"] else "\n".join(_in_words(report, is_person)))


def _table(rows: list[list[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield name.ljust(first) + "".join(
            cell.rjust(max(9, width + 1)) for cell, width in zip(cells, widths, strict=True)
        )
    yield ""


def _tracking_table(title: str, reports: list[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    rows = [
        [
            name,
            *("-" if row[key] is None else f"{row[key]:.1f}" for key in PERCENTAGES),
            *(str(row[key]) for key in COUNTS),
        ]
        for name, row in reports
    ]
    return _table([[title, *PERCENTAGES, *COUNTS], *rows])


def _cuboid_table(reports: list[dict[str, Any]]) -> Iterator[str]:
    def cell(report: dict[str, Any], form: str, *keys: str) -> str:
        if report[keys[0]] is None:
            return " not given" if report["matched"] else "-"
        return " " + form.format(*(report[key] for key in keys))

    rows = [
        [
            each["scored_class"],
            str(each["matched"]),
            cell(each, "{:.3f}", "iou_3d"),
            *(cell(each, "{:.2f} m ({:.1f}%)", f"{name}_error_m", f"{name}_error_percent") for name in SIZES),
            cell(each, "{:.1f} deg", "yaw_error_deg"),
            cell(each, "{:.1f}%", "reversed_percent"),
        ]
        for each in reports
    ]
    return _table([["class", "matched", "3D IoU", *(f" {name} error" for name in (*SIZES, "yaw")), " reversed"], *rows])


def _in_words(report: dict[str, Any], is_person: IsPerson) -> Iterator[str]:
    # Programs read the first table, so it stays first and keeps its form.
    yield from _tracking_table("", [("ground", report), *report.get("cameras", {}).items()])
    if len(by_class := report["by_class"]) > 1:
        yield from _tracking_table("class", [(each["scored_class"], each) for each in by_class])
    yield from _cuboid_table(by_class)
    yield "The 3D IoU is the mean of the matched pairs, and the errors are medians. Reversed is over 90 degrees off."
    yield from _classes(report, is_person)
    if len(by_class) > 1:
        yield f"The first table and the lines below are for the class {report['scored_class']}; --class gives another."
    yield from _what_was_scored(report)
    rule = "at a 3D IoU of {least_iou:g}, and MOTP is the mean IoU" if report["least_iou"] else "within {radius_m:g} m"
    frames = count_of(report["frames"], "labelled frame")
    yield f"{frames}, matched by the rule of {report['rule']} {rule.format(**report)}."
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


def _classes(report: dict[str, Any], is_person: IsPerson) -> Iterator[str]:
    names = {each["scored_class"] for each in report["by_class"]}
    for title, scored in (("Classes scored", True), ("Classes left out", False)):
        if classes := [each for each in report["classes"] if (scored_as(each["name"], is_person) in names) == scored]:
            listed = ("{name} (cuboids: {labels:,} labelled, {tracked:,} tracked)".format(**each) for each in classes)
            yield f"{title}: {', '.join(listed)}."


def _what_was_scored(report: dict[str, Any]) -> Iterator[str]:
    if report["frames_covered"] < report["frames_with_truth"]:
        yield (
            "Coverage {coverage:.1f}%: the result has tracks in {frames_covered:,} of the {frames_with_truth:,} frames"
            " with labels. The labels of the other frames count as missed."
        ).format(**report)
    if not report["done_frames_listed"]:
        yield f"The truth has no {tracks_csv.DONE_FRAMES}, so every frame with a label is taken to be complete."
    if count := report["undone_frames_left_out"]:
        frames = count_of(count, "frame that has labels but is", "frames that have labels but are")
        yield f"Left out {frames} not done; --include-undone scores them."
    if count := report["undone_frames_scored"]:
        yield f"{count:,} of the scored frames are not done, so a track of something unlabelled counts as false there."
