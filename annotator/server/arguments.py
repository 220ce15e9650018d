"""Command-line options that several commands share."""

import math
import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, cast

from annotator.formats.answers import Answers
from annotator.formats.box_columns import ROLES
from annotator.formats.unknown_classes import ADD, LEAVE_OUT, OTHERS
from annotator.vision.methods import MOST_PEOPLE
from calibration.errors import InputError
from calibration.lens import LENSES
from calibration.readers.ground import MAX_LEVEL_M, UPS
from calibration.readers.keys import ABSENT, NAMEABLE
from calibration.readers.matrices import QUATERNION_ORDERS
from calibration.readers.settling import METRES_PER_UNIT, UNITS
from calibration.readers.values import MAX_SIDE_PX
from calibration.reframing import Reframing
from calibration.region import Region

T = TypeVar("T")


def picked(kind: type[T], options: Mapping[str, Any]) -> T:
    """A dataclass from those of the options that are its fields."""
    return kind(**{field.name: options[field.name] for field in fields(cast(Any, kind)) if field.name in options})


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1e-6 <= value <= 1e6:
        raise ArgumentTypeError(f"{text!r} is not a number from 0.000001 to 1000000")
    return value


def headcount(text: str) -> int:
    if not (re.fullmatch(r"\s*\d{1,9}\s*", text) and 1 <= int(text) <= MOST_PEOPLE):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MOST_PEOPLE}")
    return int(text)


def frame_range(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*", text)):
        raise ArgumentTypeError(f"{text!r} is not a range of frames such as 0-1795")
    return int(match[1]), int(match[2])


def region(text: str) -> Region:
    try:
        numbers = [float(part) for part in text.split(",")]
        return Region.from_json(numbers if len(numbers) == 4 else [*zip(numbers[::2], numbers[1::2], strict=True)])
    except (ValueError, InputError):
        rectangle = "X0,Y0,X1,Y1 in metres, with X0 < X1 and Y0 < Y1"
        raise ArgumentTypeError(f"{text!r} is not {rectangle}, nor X,Y,X,Y,X,Y... round a polygon") from None


def picture_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not (match and all(0 < int(side) <= MAX_SIDE_PX for side in match.groups())):
        raise ArgumentTypeError(f"{text!r} is not a size such as 1920x1080, of up to {MAX_SIDE_PX} pixels a side")
    return int(match[1]), int(match[2])


class _KeyAnswers(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        answers = dict(getattr(namespace, self.dest))
        for text in values:
            role, _, key = text.partition("=")
            if not (key and role in NAMEABLE):
                parser.error(f"--keys: {text!r} is not ROLE=KEY, where ROLE is one of {', '.join(NAMEABLE)}")
            answers[role] = key
        setattr(namespace, self.dest, answers)


def add_calibration_answers(parser: ArgumentParser) -> None:
    help_text = f"the calibration's own key, or {ABSENT}, for any of {', '.join(NAMEABLE)}"
    parser.add_argument("--keys", action=_KeyAnswers, nargs="+", default={}, metavar="ROLE=KEY", help=help_text)
    parser.add_argument("--quaternion", choices=QUATERNION_ORDERS, help="the order of its numbers, where that is open")
    parser.add_argument("--invert-poses", action="store_true", help="read the calibration's poses the other way round")
    parser.add_argument("--units", choices=UNITS, help="of the calibration; unknown keeps only its lenses")
    parser.add_argument("--lens", choices=list(LENSES), help="where a file has four coefficients and names no model")
    parser.add_argument(
        "--fit", type=Reframing, choices=list(Reframing), help="how the pictures came to have another shape"
    )


def add_people(parser: ArgumentParser) -> None:
    parser.add_argument("--people", type=headcount, metavar="N", help="the most who ever enter the region, if known")


def add_camera(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", help="whose boxes a file of one camera holds, if its name does not say")


def add_boxes(parser: ArgumentParser) -> None:
    parser.add_argument("--columns", metavar="ROLE=COLUMN,...", help=f"of a table of boxes: {', '.join(ROLES)}")
    parser.add_argument("--box-size", type=picture_size, metavar="WxH", help="of the pictures that boxes were drawn on")
    parser.add_argument("--first-frame", type=int, choices=(0, 1), help="what a file of boxes calls the first picture")


class _ClassAnswers(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        answers = dict(getattr(namespace, self.dest))
        for text in values:
            name, equals, answer = (part.strip() for part in text.rpartition("="))
            if not (name and answer if equals else answer in (ADD, LEAVE_OUT)):
                parser.error(
                    f"--classes: {text!r} is not {ADD}, {LEAVE_OUT}, NAME={ADD}, NAME={LEAVE_OUT} or NAME=CLASS"
                )
            answers[name or OTHERS] = answer
        setattr(namespace, self.dest, answers)


def add_classes(parser: ArgumentParser) -> None:
    help_text = (
        f"for a class that is unknown: NAME={ADD}, NAME={LEAVE_OUT} or NAME=CLASS; without NAME=, for all others"
    )
    parser.add_argument("--classes", action=_ClassAnswers, nargs="+", default={}, metavar="ANSWER", help=help_text)


def add_complete(parser: ArgumentParser) -> None:
    help_text = "everyone is labelled in the frames that have labels: mark those frames done"
    parser.add_argument("--complete", action="store_true", help=help_text)


def add_region(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--region", type=region, metavar="X0,Y0,X1,Y1", help="the labelled ground in metres, or X,Y of each corner"
    )


def height(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) <= MAX_LEVEL_M:
        raise ArgumentTypeError(f"{text!r} is not a height in metres, within {MAX_LEVEL_M:,} of 0")
    return value


def add_ground(parser: ArgumentParser) -> None:
    parser.add_argument("--ground", type=Path, metavar="FILE", help="a PLY or OBJ mesh of slopes and stairs")
    parser.add_argument("--ground-units", choices=list(METRES_PER_UNIT), help="of the mesh")
    parser.add_argument("--ground-up", choices=UPS, help="the mesh's axis that points up")
    parser.add_argument("--ground-below", type=height, metavar="Z", help="leave out what lies higher in the mesh")
    parser.add_argument("--ground-level", type=height, metavar="Z", help="the ground's height where there is no mesh")


def ground_answers(options: Mapping[str, Any]) -> Answers:
    return Answers(**{name: value for name, value in options.items() if name.startswith("ground")})


def add_sequence(parser: ArgumentParser) -> None:
    parser.add_argument("sequence", metavar="SEQ", help="the sequence's name")
    parser.add_argument("--project", help="needed only where two projects have a sequence of that name")


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one")
    parser.add_argument("--host", default="127.0.0.1", help="by default, only this machine can connect")
