"""Tables of boxes. Ours has `frame,camera,left,top,width,height`, with an optional `score` and `class`."""

import csv
import io
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Detections, Instants
from annotator.formats.box_columns import Head, columns_of, head_of, is_number, pairs_in, table_at
from annotator.formats.boxes import MAX_PIXELS, Boxes, BoxList, Size, identity_text
from annotator.formats.class_lists import class_list_near, names_in
from annotator.formats.csv_rows import CsvRows, as_text_cell, whole_number
from annotator.formats.footage import Playback
from annotator.formats.labels import class_in
from annotator.formats.pairing import plain_name
from annotator.formats.target import Target
from calibration.camera import UnplacedCamera
from calibration.errors import InputError, OpenQuestion

BOX_COLUMNS = ("left", "top", "width", "height")
_OWN = ("frame", "camera", *BOX_COLUMNS)


def recognises(path: Path) -> bool:
    return bool((head := table_at(path)) and head.holds_boxes)


def read(path: Path, camera_names: Sequence[str], pictures: Sequence[Container[int]] | None = None) -> Detections:
    """Without a sequence. `pictures` holds the frame numbers that exist for each camera, where that is known."""
    cameras = [UnplacedCamera(name, 0, 0) for name in camera_names]
    try:
        return read_boxes(
            path, Target(Playback(cameras, [None] * len(cameras), Instants.empty(), 1)), pictures
        ).detections
    except OpenQuestion as question:
        raise InputError(f"{question.cause}; the header must have {','.join(_OWN)}", path) from None


def read_boxes(path: Path, target: Target, pictures: Sequence[Container[int]] | None = None) -> Boxes:
    head, found = head_of(path) or Head(list(_OWN), [], True), BoxList(path, target, pictures)
    columns = columns_of(head, target.answers.columns, path)
    _explain(head, columns, found)

    def rows() -> CsvRows:
        if not head.has_header:
            return CsvRows(path, head.names, header=False)
        # Columns that look like a misspelling of these are refused.
        return CsvRows(path, list(columns.values()), [each for each in ("score", "class") if each not in columns])

    picture_of, box_of = _picture_reader(rows, columns, found), _box_reader(columns)
    label_of, score = _label_reader(head, columns.get("class", ""), found), columns.get("score", "")
    identity, scored = columns.get("id"), bool(head.first(score))
    edges = [column for role, column in columns.items() if role in (*BOX_COLUMNS, "right", "bottom", "cx", "cy")]
    for row in rows():
        # Some logs have a row for each frame in which nothing was found.
        if not (row.text(edges[0]) or row.text(score) or any(map(row.text, edges))):
            continue
        picture, (box, size) = picture_of(row), box_of(row)
        # Scores are on every row or on none: a blank one among others would count as certain.
        if not scored and row.text(score):
            raise row.error("this row has a score, but the first has none")
        name = identity_text(row.text(identity)) if identity else ""
        found.add(picture, box, row.share(score) if scored else 1.0, label_of(row), (name, False), size)
    return found.boxes()


def _explain(head: Head, columns: Mapping[str, str], found: BoxList) -> None:
    if others := [f"{column} as {role}" for role, column in columns.items() if column != role]:
        found.note(f"read the column {', '.join(others)}.")
    if absent := [
        name[:40] for _, name in pairs_in(found.target.answers.columns or "") if name not in ("", *head.names)
    ]:
        found.note(f"it has no column {', '.join(absent[:20])}.")
    if unused := [name[:40] for name in head.names if name and name not in columns.values()]:
        found.note(f"did not use the column {', '.join(unused[:20])}.")


def error_at(path: Path, line: int) -> Callable[[str], InputError]:
    return partial(InputError, path=path, line=line)


def _camera_reader(column: str | None, found: BoxList) -> Callable[[CsvRows], int]:
    target = found.target
    if not column:
        camera = target.camera_of(found.path)
        return lambda _: camera
    cameras = {name.casefold(): index for index, name in enumerate(target.names)}
    cameras |= {as_text_cell(name): index for name, index in cameras.items()}
    plain = [plain_name(name) for name in target.names]
    # A bare number stands for the camera with that number in its name, and never for a place in a list.
    numbers = [tuple(word for word in words if word.isdecimal()) for words in plain]

    def camera_in(row: CsvRows) -> int:
        if (name := row.text(column).casefold()) not in cameras:
            names = numbers if name.isdecimal() else plain
            if names.count(plain_name(name)) != 1 or not name:
                raise row.error(f"unknown camera {row.text(column)[:100]!r}; the cameras are {', '.join(target.names)}")
            cameras[name] = names.index(plain_name(name))
            found.note(f"read the camera {name[:100]} as {target.names[cameras[name]]}.")
        return cameras[name]

    return camera_in


def _picture_reader(
    rows: Callable[[], CsvRows], columns: Mapping[str, str], found: BoxList
) -> Callable[[CsvRows], tuple[int, int]]:
    target, frame, file = found.target, columns.get("frame"), columns.get("file", "")
    camera = columns.get("camera")
    if not frame:
        camera_of = _camera_reader(camera, found) if camera else None

        def name_in(row: CsvRows) -> str:
            return f"{target.names[camera_of(row)]}/{row.text(file)}" if camera_of else row.text(file)

        names = list(dict.fromkeys(map(name_in, rows())))
        named = dict(zip(names, found.named(names), strict=True))

        def named_in(row: CsvRows) -> tuple[int, int]:
            found.check(*(picture := named[name_in(row)]), row.text(file), row.error)
            return picture

        return named_in
    if file and not camera and not target.camera and (by_file := _cameras_of_files(rows(), file, target)):
        camera_in: Callable[[CsvRows], int] = lambda row: by_file[row.text(file)]  # noqa: E731
    else:
        camera_in = _camera_reader(camera, found)
    first, known = target.answers.first_frame, dict[tuple[int, str], tuple[int, int]]()
    if first is None and tuple(columns.get(role) for role in _OWN) != _OWN:
        _ask_how_frames_count({(camera_in(row), row.whole_number(frame)) for row in rows()}, found)

    def numbered_in(row: CsvRows) -> tuple[int, int]:
        if (key := (camera_in(row), row.text(frame))) not in known:
            if (count := row.whole_number(frame)) < (first or 0):
                raise row.error(f"there is a frame {count}, so the frames cannot count from {first}")
            known[key] = (key[0], count if first is None else found.counted(key[0], count - first))
            found.check(*known[key], count, row.error)
        return known[key]

    return numbered_in


def _cameras_of_files(rows: CsvRows, column: str, target: Target) -> dict[str, int]:
    """Empty unless each row's file, such as its video, is named after a camera."""
    named = {name: target.named_in(Path(name.replace("\\", "/"))) for name in {row.text(column) for row in rows}}
    known = {name: camera for name, camera in named.items() if camera is not None}
    return known if len(known) == len(named) else {}


def _ask_how_frames_count(frames: set[tuple[int, int]], found: BoxList) -> None:
    """In other programs' tables, a frame may be a count of pictures rather than a picture's own number."""
    playback, least = found.target.playback, min((number for _, number in frames), default=0)
    if all(found.has(*each) for each in frames):
        if least == 1 and all(playback.picture_numbers(camera)[:1].tolist() == [0] for camera, _ in frames):
            found.note(
                "its first box is in frame 1, the second picture. If it counts from 1, say so (--first-frame 1)."
            )
        return
    fitting = [
        str(first)
        for first in (0, 1)
        if least >= first and all(found.has(camera, found.counted(camera, number - first)) for camera, number in frames)
    ]
    if fitting:
        camera, number = min(each for each in frames if not found.has(*each))
        cause = (
            f"camera {found.target.names[camera]} has no frame {number}, but the file fits if it counts the pictures"
        )
        raise OpenQuestion(f"{cause} from {' or '.join(fitting)}", "first_frame", fitting, found.path)


def _box_reader(columns: Mapping[str, str]) -> Callable[[CsvRows], tuple[list[float], Size | None]]:
    """It gives the box, and the size of its picture where the table has that."""
    axes = [
        [columns.get(role) for role in roles]
        for roles in (("left", "right", "cx", "width"), ("top", "bottom", "cy", "height"))
    ]
    sizes = [columns[role] for role in ("image_width", "image_height") if role in columns]

    def span(row: CsvRows, low: str | None, high: str | None, middle: str | None, size: str | None) -> list[float]:
        """Its start, its length, and a width or height that is not that length."""
        if low and high:
            start, length = (start := row.number(low)), row.number(high) - start
            return [start, length, other if size and abs((other := row.number(size)) - length) > 1.01 else 0]
        if size:
            length = row.number(size)
            end = 0 if low else length if high else length / 2
            return [row.number(low or high or middle or "") - end, length, 0]
        edge, centre = row.number(low or high or ""), row.number(middle or "")
        return [edge if low else 2 * centre - edge, 2 * (centre - edge if low else edge - centre), 0]

    def box_in(row: CsvRows) -> tuple[list[float], Size | None]:
        (left, width, across), (top, height, down) = span(row, *axes[0]), span(row, *axes[1])
        if sizes[1:]:
            across, down = row.number(sizes[0]), row.number(sizes[1])
        # Beside corners, TensorFlow's and Roboflow's width and height are the picture's.
        return checked_box([left, top, width, height], row), (across, down) if min(across, down) > 0 else None

    return box_in


def _label_reader(head: Head, column: str, found: BoxList) -> Callable[[CsvRows], str]:
    listing = class_list_near(found.path.parent) if is_number(head.first(column)) else None
    names, known = names_in(listing) if listing else {}, dict[str, str]()
    if listing:
        found.note(f"the classes are those of {listing.name}, counted from 0.")

    def label_in(row: CsvRows) -> str:
        if (text := row.text(column)) not in known:
            number = whole_number(text.removesuffix(".0"))
            known[text] = class_in(row, column) or PERSON if number is None else names.get(number) or str(number)
        return known[text]

    return label_in


def checked_box(box: list[float], row: CsvRows) -> list[float]:
    if min(box[2:]) < 0:
        raise row.error("the box has a negative width or height")
    if max(map(abs, box)) > MAX_PIXELS:
        raise row.error(f"the box lies more than {MAX_PIXELS:.0f} pixels from the picture")
    return box


def from_rows(values: Sequence[float], labels: Sequence[str] | str = PERSON) -> Detections:
    """From frame, camera, left, top, width, height and score, one box after another."""
    table = np.array(values).reshape(-1, 7)
    frame, camera = table[:, 0].astype(np.int64), table[:, 1].astype(np.int64)
    return Detections(frame, camera, table[:, 2:6], table[:, 6], np.array(labels, object))


def text_of(parts: Iterable[Detections], camera_names: Sequence[str]) -> Iterator[str]:
    """The header, and then the rows of each part. The numbers have every digit, so they are read back the same."""
    yield ",".join(("frame", "camera", *BOX_COLUMNS, "score", "class")) + "\n"
    names = np.array([as_text_cell(name) for name in camera_names], object)
    for part in parts:
        columns, text = (part.frame, names[part.camera], *part.box.T, part.score, part.class_name), io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(zip(*(each.tolist() for each in columns), strict=True))
        yield text.getvalue()


def write(path: Path, detections: Detections, camera_names: Sequence[str]) -> None:
    """To a hundredth of a pixel."""
    rounded = replace(detections, box=detections.box.round(2), score=detections.score.round(4))
    with path.open("w", newline="", encoding="utf-8") as file:
        file.writelines(text_of([rounded], camera_names))
