"""MOTChallenge's rows: one camera's detections, tracks or ground truth. Its frames and its pixels count from 1."""

import re
from collections.abc import Iterable
from pathlib import Path

from annotator.data.classes import PERSON
from annotator.formats import detections_csv
from annotator.formats.box_columns import is_number, roles_in, table_at
from annotator.formats.boxes import Boxes, BoxList, Size
from annotator.formats.class_lists import names_in
from annotator.formats.csv_rows import CsvRows
from annotator.formats.datasets.keys import FRAMES, IDS, Counting
from annotator.formats.detections_csv import BOX_COLUMNS, checked_box
from annotator.formats.target import Target
from calibration.errors import OpenQuestion
from calibration.readers.files import Mark, read_text

_MINUS = "[-\N{MINUS SIGN}]"
_has_no_id = Mark((".txt", ".csv", ".tsv"), rf'(?m)^\s*"?\d[\d.eE+]*"?[ ,;\t|]+"?{_MINUS}1([.,]0+)?(e\+0+)?"?[ ,;\t|]')
_COLUMNS, _MOST_COLUMNS = ("frame", "id", *BOX_COLUMNS), 10
_CLASSES = (
    f"{PERSON},person on vehicle,car,bicycle,motorbike,non motorized vehicle,static person,distractor,occluder,"
    "occluder on the ground,occluder full,reflection,crowd"
).split(",")
_COUNTING = Counting("mot", first_frame=1)


def recognises(path: Path) -> bool:
    if not (head := table_at(path)):
        return False
    if head.has_header and (roles := roles_in(head.names)).keys() & {"frame", "width", "right"}:
        roles |= dict(zip(("left", "top"), head.unsure or (), strict=False))
        in_order = [roles.get(role) for role in _COLUMNS] == head.names[:6] and "camera" not in roles
        return in_order and (_has_no_id(path) or head.names[2] == "bb_left")
    row = head.first_row
    if _has_no_id(path):
        return True
    whole = all(re.fullmatch(r"\d+([.,]0*)?|\d\.\d+e\+\d+", each) for each in row[:2])
    return (
        whole and 6 <= len(row) <= _MOST_COLUMNS + 1 and all(map(is_number, filter(None, row))) and not head.has_header
    )


def read(path: Path, target: Target) -> Boxes:
    # The user has given its columns by their places.
    if re.search(r"=\s*\d+\s*(,|$)", target.answers.columns or ""):
        return detections_csv.read_boxes(path, target)
    camera, found, first = target.camera_of(path), BoxList(path, target), target.answers.first_frame
    rows = _rows(path)
    if first is None and (zero := next((line for line, count, *_ in rows if not count), None)):
        raise OpenQuestion("there is a frame 0, but MOT's frames count from 1", "first_frame", ["0"], path, zero)
    first = 1 if first is None else first
    tracked = any(identity >= 0 for _, _, identity, _, _ in rows)
    # In ground truth the seventh value says whether the row counts, and the eighth is its class.
    sevenths = {more[0] for *_, more in rows if more}
    truth = tracked and sevenths in ({1}, {0, 1})
    scored = not truth and sevenths not in ({-1}, {0})
    graded = _ends_in_grades([more for *_, more in rows])
    names, size, (key, ids) = _class_names(path, truth and not graded), _size(path), _keys(path)
    # Pictures that count from 1, as MOT's own do, keep their numbers across any gaps.
    numbered = first == 1 and not key and target.playback.picture_numbers(camera)[:1].tolist() == [1]
    for line, count, identity, (left, top, width, height), more in rows:
        if truth and more[:1] == [0]:
            found.leave_out("marked to be ignored")
            continue
        number = count if numbered else found.counted(camera, count - first, key) if count >= first else -1
        found.check(camera, number, f"{count}, counting from {first}", detections_csv.error_at(path, line))
        # Rows of ten values end in a position instead, unless its y and z are empty.
        has_class = graded or len(more) in (2, 3) or more[2:] == [-1, -1]
        kind = int(more[1]) if (tracked or graded) and has_class and more[1].is_integer() else -1
        label = PERSON if kind < 0 else names.get(kind) or str(kind)
        name = str(ids.get(identity, identity)) if identity >= 0 else ""
        score = more[0] if scored and more else 1.0
        found.add((camera, number), (left - 1, top - 1, width, height), score, label, (name, False), size)
    return found.boxes()


def _rows(path: Path) -> list[tuple[int, int, int, list[float], list[float]]]:
    """Each with its line, frame, id, box and further values."""
    rows = []
    for row in CsvRows(path, _COLUMNS, header=False):
        if len(row) > _MOST_COLUMNS + 1:
            raise row.error(f"{len(row)} values, but MOT has at most {_MOST_COLUMNS}; is a comma a decimal mark?")
        box = checked_box([row.number(name) for name in BOX_COLUMNS], row)
        rows.append((row.line, row.whole_number("frame"), int(row.number("id")), box, row.further_numbers()))
    return rows


def _ends_in_grades(further: list[list[float]]) -> bool:
    """As VisDrone's rows do: the class, and then a truncation and an occlusion from 0 to 2, which are no position."""
    graded = all(len(more) == 4 and more[1].is_integer() and {*more[2:]} <= {0, 1, 2} for more in further)
    return graded and any(more[1] > 1 for more in further)


def _class_names(path: Path, truth: bool) -> dict[int, str]:
    """CVAT lists its own. A tracker's numbers are its detector's, so the user is asked about those."""
    if (listing := path.with_name("labels.txt")).is_file():
        return {number + 1: name for number, name in names_in(listing).items()}
    return dict(enumerate(_CLASSES, start=1)) if truth else {}


def _stated(folder: Path) -> dict[str, float]:
    """The numbers in the `seqinfo.ini` beside a folder such as `img1` or `gt`."""
    text = read_text(about) if (about := folder.absolute().parent / "seqinfo.ini").is_file() else ""
    pairs = re.findall(r"(?m)^(\w+) *= *(\d{1,6}(?:\.\d{1,20})?)\s*$", text)
    return {key: float(value) for key, value in pairs if float(value) > 0.001}


def _size(path: Path) -> Size | None:
    stated = _stated(path.parent)
    return (stated["imWidth"], stated["imHeight"]) if {"imWidth", "imHeight"} <= stated.keys() else None


def rate_of(folders: Iterable[Path]) -> float | None:
    """Of these folders of pictures, if each states the same."""
    rates = {_stated(folder).get("frameRate") for folder in folders}
    return rates.pop() if len(rates) == 1 else None


def _keys(path: Path) -> tuple[dict[int, int], dict[int, int]]:
    """In our own export, the frame at each place, and our id for each of MOT's."""
    if len(above := path.absolute().parents) < 4 or path.name != "gt.txt":
        return {}, {}
    own, split, root = above[1:4]
    # An export of several sequences starts each name with the sequence's.
    prefixes = [own.name[: match.end()] for match in re.finditer("-", own.name)]
    frames = [own / FRAMES, *(split / f"{prefix}{FRAMES}" for prefix in (*prefixes, ""))]
    ids = [*(root / "sequences" / prefix[:-1] / IDS for prefix in prefixes), root / IDS]
    return next(filter(None, map(_COUNTING.frames_by_place, frames)), {}), next(
        filter(None, map(_COUNTING.ids, ids)), {}
    )
