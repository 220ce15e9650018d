"""CVAT's XML 1.1, for video or for images, of a job, a task or a project."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from annotator.data.classes import PERSON
from annotator.formats.boxes import Boxes, BoxList, Size, class_named, identity_among
from annotator.formats.csv_rows import whole_number
from annotator.formats.datasets.keys import FRAMES, Counting
from annotator.formats.target import Target
from calibration.arrays import Floats
from calibration.errors import InputError, OpenQuestion
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, read_text

recognises = Mark((".xml",), r"(?s)<annotations\b.*<(meta|track|image)\b")
# A few keyframes can stand for any number of boxes.
MAX_BOXES = 10_000_000
_SHAPES = ("box", "polygon", "ellipse")


@dataclass(frozen=True)
class _Task:
    names: list[str]
    size: Size | None
    # Its frames, as places in the camera's recording. `stop` is the last, where the file says so.
    start: int
    stop: int | None
    step: int
    # A project numbers its tasks' frames one after another.
    offset: int


def read(path: Path, target: Target) -> Boxes:
    try:
        root = ElementTree.fromstring(read_text(path, MAX_LARGE_JSON_BYTES))
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is cut off or damaged ({error})", path, error.position[0]) from error
    try:
        tasks, found = _tasks(root), BoxList(path, target)
        _read_images(root, tasks, found)
        _read_tracks(root, tasks, found)
    except ValueError as error:
        raise InputError(str(error), path) from error
    return found.boxes()


def _whole(text: str | None, name: str) -> int:
    if (number := whole_number((text or "").strip())) is None:
        raise ValueError(f"{name} is {(text or '')[:40]!r}, but must be a whole number")
    return number


def _tasks(root: Element) -> dict[str | None, _Task]:
    """By id. The only one is also under None."""
    tasks, offsets = dict[str | None, _Task](), Counter[str | None]()
    for each in root.findall("meta//task") or root.findall("meta/job") or [Element("task")]:
        start, stop = (each.findtext(name) for name in ("start_frame", "stop_frame"))
        step = re.search(r"step=([1-9]\d{0,8})", each.findtext("frame_filter") or "")
        stated = each.find("original_size") if each.findall("original_size") else root.find("meta/original_size")
        size = None if stated is None else _size(stated.findtext("width"), stated.findtext("height"))
        names = [each.findtext("name"), each.findtext("source"), root.findtext("meta/source")]
        task = tasks[each.findtext("id")] = _Task(
            [name for name in names if name],
            size,
            _whole(start or "0", "start_frame"),
            _whole(stop, "stop_frame") if stop else None,
            int(step[1]) if step else 1,
            offsets[each.findtext("subset")],
        )
        offsets[each.findtext("subset")] += task.start + task.step * _whole(each.findtext("size") or "0", "size")
    return tasks | {None: task} if len(tasks) == 1 else tasks


def _size(width: str | None, height: str | None) -> Size | None:
    return (_whole(width, "width"), _whole(height, "height")) if width and height else None


def _task_of(element: Element, tasks: dict[str | None, _Task]) -> _Task:
    if not (task := tasks.get(element.get("task_id")) or tasks.get(None)):
        raise ValueError(f"the {element.tag} {element.get('id', '')[:40]} belongs to none of the file's tasks")
    return task


def _named_by(task: _Task, target: Target) -> int | None:
    return next((index for name in task.names if (index := target.named_in(Path(name))) is not None), None)


def _camera(task: _Task, alone: bool, found: BoxList) -> int:
    target, path = found.target, found.path
    stated = _named_by(task, target)
    if not alone:
        if stated is None:
            cause = f"the task {' '.join(task.names)[:100]} is named after no camera"
            raise InputError(f"{cause}; rename it, or export each task by itself", path)
        return stated
    camera = target.camera_of(path, stated)
    if stated not in (None, camera):
        cause = f"its task is named after {target.names[stated or 0]}"
        if not target.camera:
            raise OpenQuestion(f"{cause}, but its path after {target.names[camera]}", "camera", target.names, path)
        found.note(f"{cause}, but its boxes went to {target.names[camera]}.")
    return camera


def _corners(shape: Element) -> Floats:
    """Left, top, right and bottom, around a shape that may be rotated."""
    try:
        if shape.tag == "polygon":
            points = np.array(re.split("[,;]", shape.attrib["points"]), float).reshape(-1, 2)
            return np.concatenate([points.min(axis=0), points.max(axis=0)])
        names = ("xtl", "ytl", "xbr", "ybr") if shape.tag == "box" else ("cx", "cy", "rx", "ry")
        a, b, c, d = (float(shape.attrib[name]) for name in names)
        x, y, rx, ry = ((a + c) / 2, (b + d) / 2, (c - a) / 2, (d - b) / 2) if shape.tag == "box" else (a, b, c, d)
        if turn := math.radians(float(shape.get("rotation", 0))):
            cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
            rx, ry = rx * cos + ry * sin, rx * sin + ry * cos
        return np.array([x - rx, y - ry, x + rx, y + ry])
    except (KeyError, ValueError):
        raise ValueError(f"a {shape.tag} lacks a coordinate, or has one that is no number") from None


def _box(corners: Floats) -> tuple[float, ...]:
    left, top, right, bottom = corners.tolist()
    return left, top, right - left, bottom - top


def _attributes(element: Element) -> dict[str, str]:
    return {each.get("name", ""): each.text or "" for each in element.findall("attribute")}


def _score(attributes: dict[str, str]) -> float:
    text = attributes.get("score") or attributes.get("confidence") or ""
    return float(text) if re.fullmatch(r"\d{1,9}(\.\d*)?", text) else 1.0


def _shapes(parent: Element, found: BoxList) -> list[Element]:
    for each in parent:
        if each.tag not in (*_SHAPES, "attribute", "tag"):
            found.leave_out(f"drawn as {each.tag[:20]}, which is not read")
    return [each for each in parent if each.tag in _SHAPES]


def _read_images(root: Element, tasks: dict[str | None, _Task], found: BoxList) -> None:
    by_task: dict[int, tuple[_Task, list[Element]]] = {}
    for image in filter(len, root.findall("image")):
        by_task.setdefault(id(task := _task_of(image, tasks)), (task, []))[1].append(image)
    for task, images in by_task.values():
        names, target = [image.get("name", "") for image in images], found.target
        # CVAT's own names for a video's frames.
        if all(re.fullmatch(r"frame_\d{6}", name) for name in names):
            camera = _camera(task, None in tasks, found)
            pictures = [(camera, found.counted(camera, int(name[6:]))) for name in names]
        else:
            try:
                pictures = found.named(names)
            except OpenQuestion:
                chosen = target.names[_camera(task, None in tasks, found)]
                pictures = BoxList(found.path, replace(target, camera=chosen)).named(names)
        for image, name, picture in zip(images, names, pictures, strict=True):
            found.check(*picture, name, partial(InputError, path=found.path))
            size = _size(image.get("width"), image.get("height"))
            for shape in _shapes(image, found):
                stated, label = _attributes(shape), class_named(shape.get("label", "")) or PERSON
                found.add(picture, _box(_corners(shape)), _score(stated), label, identity_among(stated), size)


def _read_tracks(root: Element, tasks: dict[str | None, _Task], found: BoxList) -> None:
    """As CVAT shows them: a box moves evenly to the next, and stays until one is `outside` or the task ends."""
    key, cameras, total = Counting("cvat", 0).frames_by_place(found.path.parent.with_name(FRAMES)), dict[int, int](), 0
    for track in root.findall("track"):
        task, label = _task_of(track, tasks), class_named(track.get("label", "")) or PERSON
        if id(task) not in cameras:
            cameras[id(task)] = _camera(task, None in tasks, found)
        camera, stated, number = cameras[id(task)], _attributes(track), track.get("id", "")[:40]
        shapes = {_whole(each.get("frame"), "a frame") - task.offset: each for each in _shapes(track, found)}
        places = sorted(shapes)
        if None not in tasks and places and not task.start <= places[0] <= (task.stop or places[0]):
            raise ValueError(f"track {number} lies outside its task's frames; export each task by itself")
        for place, following in zip_longest(places, places[1:]):
            stated |= _attributes(shape := shapes[place])
            if shape.get("outside") == "1":
                continue
            end = max(task.stop or 0, place) + 1 if following is None else following
            if (total := total + len(between := range(place, end, task.step))) > MAX_BOXES:
                raise ValueError(f"its tracks have more than {MAX_BOXES:,} boxes")
            first = _corners(shape)
            last = first if following is None or len(between) == 1 else _corners(shapes[following])
            identity = named if (named := identity_among(stated))[0] else (number, True)
            for each in between:
                picture = (camera, found.counted(camera, each, key))
                found.check(*picture, f"{each}, counting from 0", partial(InputError, path=found.path))
                corners = first + (last - first) * (each - place) / (end - place)
                found.add(picture, _box(corners), _score(stated), label, identity, task.size)
