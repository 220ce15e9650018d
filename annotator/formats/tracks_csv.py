"""Tracks: a CSV of `frame,id,x,y`, then optional `z,length,width,height,yaw,class,score`.

A `frames.txt` beside it lists the frames in which everyone is labelled; without one, no frame is known to be done.
"""

import csv
import math
import re
from array import array
from collections.abc import Container, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON, PERSON_SIZE, preset_for
from annotator.data.tables import Tracks
from annotator.formats.attribute_files import with_those_beside
from annotator.formats.box_columns import Head, head_of, table_at
from annotator.formats.csv_rows import CsvRows, header_mark, whole_number
from annotator.formats.labels import MAX_COORDINATE_M, MAX_SIZE_M, MIN_SIZE_M, Labels, class_in, state_named
from annotator.formats.target import Target
from calibration.arrays import Ints
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, wrap_angle
from calibration.errors import InputError
from calibration.ground import FLAT, Ground
from calibration.readers.files import read_text

REQUIRED = ("frame", "id", "x", "y")
SIZES = ("length", "width", "height")
OPTIONAL = ("z", *SIZES, "yaw", "class", "score")
_EXPORTED = ("state",)
DONE_FRAMES, LEFT_OUT, INSTANTS = "frames.txt", "left-out.txt", "instants.csv"
_SAMPLE, _NEAR_M, _LEAST_SEEN_PX, _LEAST_PLAUSIBLE = 2000, 60.0, 12, 0.25
# Other programs' names for the columns.
_OTHER_NAMES = {
    "frame": "frame(?:[ _]?(?:id|idx|index|number|num|no))?",
    "id": "(?:(?:track|tracker|person|object|global|ped)[ _]?)?id",
    **{axis: rf"(?:(?:world|pos|position)[ _.]?)?{axis}(?:_world|_m| ?[(\[]m[)\]])?" for axis in "xyz"},
    "yaw": "yaw_rad",
    "class": "(?:class|category)[ _]?name",
}
recognises = header_mark(*(_OTHER_NAMES[name] for name in REQUIRED))


def _renamed(names: list[str], head: Head | None) -> list[str]:
    """Our own name comes first, and a name that several columns could have goes to none of them."""
    others = _OTHER_NAMES | (dict(zip(SIZES, "lwh", strict=True)) if set("lwh") <= set(names) else {})
    # Without sizes, a heading is more often a compass's than a cuboid's.
    others |= {"yaw": "heading|yaw_rad"} if {"l", "length"} & set(names) else {}
    ours = {}
    for own, pattern in others.items():
        if own not in names and len(found := [name for name in names if re.fullmatch(pattern, name)]) == 1:
            ours[found[0]] = own
    if head and "class" not in (*names, *ours.values()) and (column := head.class_column(ours)):
        ours[column] = "class"
    return [ours.get(name, name) for name in names]


def read(
    path: Path,
    frames: Container[int] | None = None,
    ground: Ground = FLAT,
    usual_class: str = PERSON,
    defaults: bool = True,
) -> Labels:
    """`frames` holds the frame numbers that exist, where that is known. Who has no z stands on the ground.

    Without `defaults`, a size or a yaw that the file does not give is NaN.
    """
    values, states = array("d"), array("q")
    classes: dict[int, str] = {}
    lines: dict[tuple[int, int], int] = {}
    for row in CsvRows(path, REQUIRED, OPTIONAL, exported=_EXPORTED, renamed=partial(_renamed, head=head_of(path))):
        frame, number = row.whole_number("frame"), row.whole_number("id")
        if frames is not None and frame not in frames:
            raise row.error(f"the sequence has no frame {frame}")
        if lines.setdefault((frame, number), row.line) != row.line:
            raise row.error(f"id {number} is already in frame {frame}, on line {lines[frame, number]}")
        if (name := class_in(row)) and classes.setdefault(number, name).casefold() != name.casefold():
            raise row.error(f"id {number} is a {name!r} here but a {classes[number]!r} earlier")
        values.extend((frame, number, *_cuboid(row), row.number("score", 1.0)))
        states.append(state_named(row.text("state")))
    table = np.array(values).reshape(-1, 10)
    table[:, 4] = np.where(np.isnan(table[:, 4]), ground.heights(table[:, 2:4]), table[:, 4])
    if defaults:
        presets = {name: preset_for(name) for name in {usual_class, *classes.values()}}
        usual = {name: (*(preset.size if preset else PERSON_SIZE), 0) for name, preset in presets.items()}
        numbers, rows = np.unique(table[:, 1].astype(np.int64), return_inverse=True)
        sizes = np.reshape([usual[classes.get(number, usual_class)] for number in numbers.tolist()], (-1, 4))
        table[:, 5:9] = np.where(np.isnan(table[:, 5:9]), sizes[rows], table[:, 5:9])
    cuboids = Cuboids(table[:, 2:5], table[:, 5:8], wrap_angle(table[:, 8]))
    tracks = Tracks(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), cuboids, table[:, 9])
    listing = path.with_name(INSTANTS)
    covered = [row.whole_number("frame") for row in CsvRows(listing, ["frame"])] if listing.exists() else []
    done, none = done_beside(path, frames), np.empty(0, np.int64)
    return Labels(
        tracks.with_classes(classes, usual_class),
        none if done is None else done,
        covered_frames=np.unique(np.array(covered, np.int64)),
        state=np.array(states),
        unstated_frames=np.unique(tracks.frame) if done is None else none,
    )


def read_into(path: Path, target: Target) -> Labels:
    head = table_at(path)
    columns = dict(zip(head.names, _renamed(head.names, head), strict=True)) if head else {}
    if head and head.holds_boxes and set(REQUIRED) <= set(columns.values()):
        raise InputError("these are boxes in pixels, not positions in metres; import them as boxes", path)
    labels = read(path, target.frames, ground := ground_of(target.playback.cameras))
    _check_on_site(labels.tracks, [each for each in target.playback.cameras if isinstance(each, Camera)], path)
    if others := [f"{name} as {own}" for name, own in columns.items() if name != own]:
        target.notes.append(f"{path.name}: read the column {', '.join(others)}.")
    if unused := [name[:40] for name, own in columns.items() if own not in ("", *REQUIRED, *OPTIONAL, *_EXPORTED)]:
        target.notes.append(f"{path.name}: did not use the column {', '.join(unused[:20])}.")
    cuboids = labels.tracks.cuboids
    above = (cuboids.position[:, 2] - ground.heights(cuboids.position[:, :2])) / cuboids.size[:, 2]
    if 2 * np.sum(np.abs(above - 0.5) < 0.1) > len(above):
        target.notes.append("Check z: most cuboids float at half their height. z must be the bottom, not the centre.")
    return with_those_beside(labels, path)


def _check_on_site(tracks: Tracks, cameras: Sequence[Camera], path: Path) -> None:
    """A CSV names no unit. Pixels or centimetres, read as metres, lie far off, where no camera shows an object."""
    if not (len(tracks) and cameras):
        return
    cuboids, centres = tracks.cuboids[:: -(-len(tracks) // _SAMPLE)], np.array([each.centre for each in cameras])
    distances = np.linalg.norm(cuboids.position[:, None] - centres, axis=2).min(axis=1)
    plausible = distances < max(_NEAR_M, 2 * np.linalg.norm(np.ptp(centres, axis=0)))
    for camera in cameras:
        corners, visible = cuboids.boxes_in(camera)
        plausible |= visible & ((corners[:, 2:] - corners[:, :2]).max(axis=1) >= _LEAST_SEEN_PX)
    if plausible.mean() < _LEAST_PLAUSIBLE:
        (x, y, _), distance = cuboids.position[row := np.argmin(plausible)], distances[row]
        cause = (
            f"most positions lie where no camera could show them: ({x:g}, {y:g}) is {distance:,.0f} m from the nearest"
        )
        raise InputError(f"{cause}. x and y must be metres in the calibration's world; are they pixels?", path)


def _cuboid(row: CsvRows) -> tuple[float, ...]:
    position = (row.number("x"), row.number("y"), row.number("z", math.nan))
    if any(abs(value) > MAX_COORDINATE_M for value in position):
        raise row.error(f"the position is more than {MAX_COORDINATE_M:.0f} m from the origin")
    size = [row.number(name, math.nan) for name in SIZES]
    for name, value in zip(SIZES, size, strict=True):
        if value < MIN_SIZE_M or value > MAX_SIZE_M:
            raise row.error(f"{name} is {value:g}, but sizes are in metres, from {MIN_SIZE_M:g} to {MAX_SIZE_M:g}")
    yaw = row.number("yaw", math.nan)
    if abs(yaw) > 2 * math.pi + 0.01:
        raise row.error(f"yaw is {yaw:g}, but it is in radians, within one turn")
    return (*position, *size, yaw)


def done_beside(labels: Path, frames: Container[int] | None) -> Ints | None:
    """The frames that a listing beside the labels calls done, if there is one."""
    return _listed(path, frames) if (path := labels.with_name(DONE_FRAMES)).exists() else None


def left_out_beside(labels: Path) -> Ints:
    """The frames that our export left out, since they were not done. Nobody is interpolated across them."""
    return _listed(path, None) if (path := labels.with_name(LEFT_OUT)).exists() else np.empty(0, np.int64)


def _listed(path: Path, frames: Container[int] | None) -> Ints:
    listed = []
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        for word in text.partition("#")[0].split():
            if (frame := whole_number(word)) is None:
                raise InputError(f"{word[:40]!r} is not a frame number; list one a line", path, line)
            if frames is not None and frame not in frames:
                raise InputError(f"the sequence has no frame {word}", path, line)
            listed.append(frame)
    return np.unique(np.array(listed, np.int64))


def cells_of(tracks: Tracks) -> list[tuple[object, ...]]:
    """The rows under REQUIRED and OPTIONAL."""
    cuboids = tracks.cuboids
    # To a micrometre; adding zero turns -0.0 into 0.0.
    geometry = np.column_stack([cuboids.position, cuboids.size, cuboids.yaw]).round(6) + 0.0
    columns = (tracks.frame, tracks.id, *geometry.T, tracks.class_name, tracks.score.round(4))
    return list(zip(*(column.tolist() for column in columns), strict=True))


def write_tracks(path: Path, tracks: Tracks) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([(*REQUIRED, *OPTIONAL), *cells_of(tracks)])
