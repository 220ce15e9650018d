"""Detections: a CSV of `frame,camera,left,top,width,height` with an optional `score` and `class`."""

import csv
import io
from array import array
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Detections
from annotator.formats.csv_rows import CsvRows, as_text_cell, header_mark
from annotator.formats.labels import class_in
from annotator.formats.target import Target

BOX_COLUMNS = ("left", "top", "width", "height")
MAX_PIXELS = 1e6
recognises = header_mark("frame", "camera", "left")


def read(path: Path, camera_names: Sequence[str], pictures: Sequence[Container[int]] | None = None) -> Detections:
    """`pictures` holds the frame numbers that exist for each camera, where that is known."""
    cameras = {name.casefold(): index for index, name in enumerate(camera_names)}
    cameras |= {as_text_cell(name): index for name, index in cameras.items()}
    values, labels, known = array("d"), list[str](), dict[str, str]()
    scored: bool | None = None
    for row in CsvRows(path, ("frame", "camera", *BOX_COLUMNS), ("score", "class")):
        frame, name = row.whole_number("frame"), row.text("camera")
        camera = cameras.get(name.casefold())
        if camera is None:
            raise row.error(f"unknown camera {name[:100]!r}; the cameras are {', '.join(camera_names)}")
        if pictures is not None and frame not in pictures[camera]:
            raise row.error(f"camera {name} has no frame {frame}")
        box = box_in(row)
        # Scores are on every row or on none: a blank one among others would count as certain.
        scored = bool(row.text("score")) if scored is None else scored
        if row.text("score") and not scored:
            raise row.error("this row has a score, but the first has none")
        values.extend((frame, camera, *box, row.number("score") if scored else 1.0))
        if (text := row.text("class")) not in known:
            known[text] = class_in(row) or PERSON
        labels.append(known[text])
    return from_rows(values, labels)


def read_into(path: Path, target: Target) -> Detections:
    return read(path, target.names, target.pictures)


def box_in(row: CsvRows) -> list[float]:
    box = [row.number(column) for column in BOX_COLUMNS]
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
