"""Options that the releases' commands share."""

from argparse import ArgumentParser

from annotator.formats.registry import FORMATS


def add_release(parser: ArgumentParser) -> None:
    parser.add_argument("release", metavar="RELEASE", help="the release's name")
    parser.add_argument("--project", help="needed only where two projects have a release of that name")


def add_export_options(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=list(FORMATS), required=True)
    parser.add_argument("--pictures", action="store_true", help="write every camera's pictures too")
    parser.add_argument(
        "--blur-heads",
        action="store_true",
        help="of whoever is labelled or detected, and all that the detector did not search; it misses others",
    )
    parser.add_argument(
        "--tight-boxes",
        action="store_true",
        help="2D boxes from the matched detections, in place of projected cuboids",
    )
    parser.add_argument("--detections", action="store_true", help="write the detector's boxes too")
    parser.add_argument("--embeddings", action="store_true", help="write the appearance model's vectors too")
    parser.add_argument(
        "--include-undone",
        action="store_true",
        help="keep the frames that are not done where a format cannot mark them",
    )


def add_include_proposed(parser: ArgumentParser) -> None:
    parser.add_argument("--include-proposed", action="store_true", help="also what nobody has reviewed")
