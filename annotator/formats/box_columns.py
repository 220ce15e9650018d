"""Which column of a table of boxes means what: by the columns' common names, or as the user says."""

import csv
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from annotator.data.classes import PERSON_CLASSES, PRESETS
from annotator.formats.class_lists import COCO_NAMES
from annotator.formats.csv_rows import HEADER_WITHIN_LINES, SEPARATORS
from calibration.errors import InputError, OpenQuestion

# Without case or punctuation, and the likeliest first.
_NAMES = {
    "frame": "frame frameid frameindex frameidx framenumber framenum frameno framenr",
    "file": "filename file imagename imagepath imagefile filepath image img imgname imgpath path imageid",
    "camera": "camera cameraname cameraid cam camid camname view viewid",
    "left": "left xmin x1 xtl minx tlx xleft topleftx x0 startx xstart",
    "top": "top ymin y1 ytl miny tly ytop toplefty y0 starty ystart",
    "right": "right xmax x2 xbr maxx brx xright bottomrightx endx xend",
    "bottom": "bottom ymax y2 ybr maxy bry ybottom bottomrighty endy yend",
    "cx": "cx xc xcenter xcentre centerx centrex xmid",
    "cy": "cy yc ycenter ycentre centery centrey ymid",
    "width": "width w",
    "height": "height h",
    "score": "score confidence conf confidencescore detectionscore detectionconfidence detconf probability prob"
    " detscore confscore certainty",
    "class": "classname clsname categoryname labelname class label category objectclass objecttype classid cls"
    " categoryid",
    "id": "identity globalid personid trackid trackerid trackingid objectid objid instanceid track tid pid id",
    "image_width": "imagewidth imgwidth imgw framewidth",
    "image_height": "imageheight imgheight imgh frameheight",
}
ROLES = tuple(_NAMES)
_AXES = (("left", "right", "cx", "width"), ("top", "bottom", "cy", "height"))
_OTHER_EDGES = ("right", "bottom", "cx", "cy")
_MAY_BE_CLASS = re.compile(".*(type|kind|name|object|label|category|tag|cls)")
_SUFFIXES = (".csv", ".tsv", ".txt")
_LEAST_COLUMNS = 5
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
# A person's or a vehicle's width and height in metres are below it.
_LEAST_PIXELS = 6


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def _plain(name: str) -> str:
    words = re.sub(r"[\W_]", "", re.sub(r"\(.*\)|\[.*\]|[\W_](px|pixels|norm|pct|percent)$", "", name.casefold()))
    return re.sub(r"\A(boundingbox|bbox|box|bb)(?=.)", "", words)


def roles_in(names: Sequence[str]) -> dict[str, str]:
    """The column for each role that the names settle."""
    plain = {_plain(name): name for name in reversed(names)}
    if "x0" in plain and "x2" not in plain:
        plain |= {new: plain.pop(old) for old, new in (("x1", "x2"), ("y1", "y2")) if old in plain}
    if {"left", "top", "width", "height"} <= set(names):
        plain = {
            key: name for key, name in plain.items() if not any(key in _NAMES[each].split() for each in _OTHER_EDGES)
        }
    found = {role: [plain[each] for each in known.split() if each in plain] for role, known in _NAMES.items()}
    return {role: role if role in names else columns[0] for role, columns in found.items() if columns}


def _has_box(roles: Mapping[str, str]) -> bool:
    return all(sum(role in roles for role in axis) >= 2 for axis in _AXES)


@dataclass(frozen=True)
class Head:
    """The start of a table. Without a header, its columns are named 1, 2, 3..."""

    names: list[str]
    first_row: list[str]
    has_header: bool
    # From the file's first few thousand characters.
    rows: Sequence[list[str]] = ()

    def first(self, column: str) -> str:
        return dict(zip(self.names, self.first_row, strict=False)).get(column, "")

    def class_column(self, taken: Container[str]) -> str | None:
        """One that holds a well-known class. But `train` may be a split, and `orange` a team."""
        for place, name in enumerate(self.names):
            words = {row[place].lower() for row in self.rows if place < len(row)}
            known = {*PRESETS, *((*COCO_NAMES, *PERSON_CLASSES) if _MAY_BE_CLASS.fullmatch(_plain(name)) else ())}
            if words & known and name not in taken:
                return name
        return None

    @property
    def unsure(self) -> tuple[str, str] | None:
        """The columns x and y, where they are all that places a box. They could be its corner or its centre."""
        plain, roles = {_plain(name): name for name in reversed(self.names)}, roles_in(self.names)
        if "x" in plain and "y" in plain and not _has_box(roles) and _has_box({**roles, "left": "", "top": ""}):
            return plain["x"], plain["y"]
        return None

    @property
    def holds_boxes(self) -> bool:
        """A tracks CSV has x, y, width and height too, but in metres."""
        roles = roles_in(self.names)
        if not self.unsure:
            return _has_box(roles)
        if {"z", "length", "l", "yaw"} & set(self.names) and "bb" not in self.unsure[0]:
            return False
        texts = [self.first(each) for each in (*self.unsure, roles.get("width", ""), roles.get("height", ""))]
        values = [
            abs(float(re.sub(r"[^\d.e]", "", text.lower().replace(",", ".")))) for text in texts if is_number(text)
        ]
        return "id" not in self.names or len(values) < 4 or max(values[2:]) >= _LEAST_PIXELS or max(values) <= 1


def head_of(path: Path) -> Head | None:
    """None for a file that is no table of five columns or more, with numbers in it."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = file.read(2**14).replace("\0", "").split("\n")
    except OSError:
        return None
    above: list[dict[str, list[str]]] = []
    for text in islice(filter(str.strip, lines), HEADER_WITHIN_LINES + 1):
        split = {each: _cells(text, each) for each in SEPARATORS}
        # Commas go last among equals, since they may be decimal marks.
        separator = max(
            ";\t|, ", key=lambda each: sum(map(is_number, split[each])) + len(split[each]) * (each in ";\t|")
        )
        if len(row := split[separator]) >= _LEAST_COLUMNS and sum(map(is_number, row)) >= 4 and text[0] != "#":
            headers = [each[separator] for each in reversed(above) if len(each[separator]) >= _LEAST_COLUMNS]
            # A spreadsheet pads a title with empty cells.
            headers = [each for each in headers if sum(map(bool, each)) > 2]
            if not headers:
                return Head([str(index + 1) for index in range(len(row))], row, False)
            names = max(([name.lower() for name in each] for each in headers), key=_known)
            return Head(names, row, True, [_cells(each, separator) for each in lines[lines.index(text) :]])
        above.append(split)
    best = max(([name.lower() for name in cells] for each in above for cells in each.values()), key=_known, default=[])
    return Head(best, [], True) if _known(best) >= 4 else None


def _known(names: Sequence[str]) -> int:
    return len(roles_in(names[:200]))


def _cells(text: str, separator: str) -> list[str]:
    cells = next(csv.reader([text.strip(" ").lstrip("#")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def table_at(path: Path) -> Head | None:
    return head_of(path) if path.suffix.lower() in _SUFFIXES and path.is_file() else None


class ColumnQuestion(OpenQuestion):
    def __init__(self, cause: str, choices: Sequence[str], head: Head, roles: Mapping[str, str], path: Path) -> None:
        super().__init__(cause, "columns", choices or [f"ROLE=COLUMN,... with the roles {', '.join(ROLES)}"], path)
        self.choices, self._head, self._roles = list(choices), head, roles

    def to_json(self) -> dict[str, Any]:
        used = {column: role for role, column in self._roles.items()}
        columns = [
            {"name": name, "first": self._head.first(name)[:40], "role": used.get(name, "")}
            for name in dict.fromkeys(filter(None, self._head.names[:100]))
        ]
        return super().to_json() | {"columns": columns, "roles": ROLES}


def pairs_in(text: str) -> list[tuple[str, str]]:
    """The roles and columns of `left=x,top=y`. One answer serves several files, so a role may come twice."""
    pairs = []
    for part in filter(str.strip, text.split(",")):
        role, equals, column = (each.strip().lower() for each in part.partition("="))
        if role not in ROLES and column in ROLES:
            role, column = column, role
        if not equals or role not in ROLES:
            raise InputError(f"{part[:60]!r} is not ROLE=COLUMN; the roles are {', '.join(ROLES)}")
        pairs.append((role, column))
    return pairs


def _listed(head: Head) -> str:
    return ", ".join(name[:40] for name in head.names[:30] if name)


def columns_of(head: Head, answer: str | None, path: Path) -> dict[str, str]:
    """By role. Raises a ColumnQuestion until there is a box and a picture."""
    # A role with no column after it has none.
    given = {role: column for role, column in pairs_in(answer or "") if column in ("", *head.names)}
    roles = roles_in(head.names)
    if "name" in head.names and is_number(head.first(roles.get("class", ""))):
        # YOLOv5's tables have both the class's number and its name.
        roles["class"] = "name"
    elif "class" not in roles or is_number(head.first(roles["class"])):
        roles["class"] = head.class_column(roles.values()) or roles.get("class", "")
    roles = {role: column for role, column in roles.items() if column not in given.values()} | given
    roles = {role: column for role, column in roles.items() if column}
    if not _has_box(roles) and head.unsure:
        x, y = head.unsure
        ways = [f"{across}={x},{down}={y}" for across, down in (("left", "top"), ("cx", "cy"))]
        cause = f"{x} and {y} could be a box's top left corner, or its centre"
        raise ColumnQuestion(cause, [f"{answer},{way}" if answer else way for way in ways], head, roles, path)
    lacks = [
        *(() if _has_box(roles) else ("the box (its corners, or a corner or centre with its size)",)),
        *(() if roles.keys() & {"frame", "file"} else ("the frame or the picture's file",)),
    ]
    if lacks:
        cause = f"nothing says which of the columns {_listed(head)} hold {', or '.join(lacks)}"
        raise ColumnQuestion(cause, [], head, roles, path)
    return roles
