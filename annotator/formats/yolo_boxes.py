"""YOLO's text files: one for each picture, with a row of `class cx cy w h` in fractions of the picture for each box.

Ultralytics adds a score, a track's id or both. A row may also be a polygon or a rotated box's four corners, and
a pose model puts keypoints after the box.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from annotator.formats.boxes import FRACTIONS, Boxes, BoxList, identity_text
from annotator.formats.class_lists import class_list_near, is_class_list, names_in
from annotator.formats.csv_rows import whole_number
from annotator.formats.pairing import plain_name
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import Mark, read_text

_FRACTION = r"[ \t]+-?(0(\.\d*)?|1(\.0\d*)?|\.\d+|\d(\.\d+)?[eE]-\d+)(?!\S)"
_mark = Mark((".txt",), rf"\A\s*\d{{1,4}}(\.0)?(?=[^\n]*0\.\d)({_FRACTION}){{4}}")
# Detectors' boxes may reach a little past the picture.
_LARGEST_FRACTION = 1.5
_SAMPLE = 50
_COCO_KEYPOINTS = 17


def recognises(path: Path) -> bool:
    return _mark(path)


def is_companion(path: Path) -> bool:
    """A list of classes, or the file of a picture without boxes."""
    return path.is_file() and (is_class_list(path) or not path.stat().st_size)


def read(path: Path, target: Target) -> Boxes:
    """One file, or all of a folder's."""
    return read_files(sorted(path.glob("[!.]*.txt")) if path.is_dir() else [path], target)


def read_files(paths: Sequence[Path], target: Target) -> Boxes:
    """They are in one folder."""
    folder = paths[0].absolute().parent
    found, listing = BoxList(folder, target), class_list_near(folder)
    names = names_in(listing) if listing else {}
    found.note(
        f"the classes are those of {listing.name}." if listing else "no data.yaml or classes.txt names its classes."
    )
    paths = [path for path in paths if not is_companion(path)]
    ours = bool(listing and (listing.parent / "done").is_dir())
    sample = _sample(paths)
    if keypoints := _keypoint_values(sample, listing):
        found.note("each row is a box with keypoints, and the keypoints were not used.")
    elif score_first := _has_score_first(sample):
        found.note("the boxes fit the picture only if the score comes before them, so it was read like that.")
    for path, picture in zip(paths, _pictures(paths, found, ours), strict=True):
        found.check(*picture, path.stem, partial(InputError, path=path))
        for line, text in enumerate(read_text(path).split("\n"), start=1):
            if words := text.split():
                error = partial(InputError, path=path, line=line)
                if (kind := whole_number(words[0].removesuffix(".0"))) is None:
                    raise error(f"the class is {words[0][:40]!r}, but must be a whole number")
                if listing and kind not in names:
                    raise error(f"{listing.name} has no class {kind}")
                if keypoints:
                    del words[5 : 5 + keypoints]
                elif score_first:
                    words = [words[0], *words[2:], words[1] + "." * words[1].isdecimal()] if words[1:] else words
                try:
                    box, score, identity = _row(words[1:])
                except ValueError:
                    raise error(
                        "a row must be a class, then cx cy w h or a polygon, in fractions of the picture"
                    ) from None
                found.add(picture, box, score, names.get(kind) or str(kind), (identity, False), FRACTIONS)
    return found.boxes()


def _sample(paths: Sequence[Path]) -> list[list[float]]:
    """The values after the class, of rows from all over the folder."""
    rows = []
    for path in paths[:: len(paths) // _SAMPLE + 1]:
        for words in islice(filter(None, map(str.split, read_text(path).split("\n"))), _SAMPLE):
            with suppress(ValueError):
                rows.append([float(word) for word in words[1:]])
    return rows


def _keypoint_values(rows: list[list[float]], listing: Path | None) -> int:
    """How many follow each box. Unlike polygons, such rows have one length, and their points lie in their box."""
    stated = listing and re.search(r"(?m)^kpt_shape:[\s\[-]*(\d{1,4})[\s,-]+([23])", read_text(listing))
    for count, step in [(int(stated[1]), int(stated[2]))] if stated else [(_COCO_KEYPOINTS, 3), (_COCO_KEYPOINTS, 2)]:
        if rows and all(0 <= len(row) - 4 - count * step <= 2 for row in rows):
            table = np.array([row[: 4 + count * step] for row in rows])
            points = table[:, 4:].reshape(len(rows), count, step)[..., :2]
            inside = (np.abs(points - table[:, None, :2]) <= 0.6 * table[:, None, 2:4]).all(axis=2)
            if stated or np.mean(inside | ~points.any(axis=2)) > 0.8:
                return count * step
    return 0


def _has_score_first(rows: list[list[float]]) -> bool:
    if {len(row) for row in rows} != {5} or (table := np.array(rows)).max() > 1:
        return False
    usual, later = (
        np.mean((np.abs(box[:, :2] - 0.5) + box[:, 2:] / 2 > 0.52).any(axis=1)) for box in (table[:, :4], table[:, 1:])
    )
    return bool(usual > 0.25 and later < usual / 10)


def _pictures(paths: Sequence[Path], found: BoxList, ours: bool) -> list[tuple[int, int]]:
    """Ultralytics names the files of a video after it, and counts its frames from 1."""
    target, first = found.target, found.target.answers.first_frame
    videos = {
        plain_name(Path(each.file_names[0]).stem): camera
        for camera, each in enumerate(target.playback.recordings)
        if each and len(each.video_timestamps) == 1
    }
    parts = [re.fullmatch(r"(.+)_(0|[1-9]\d{0,8})", path.stem) for path in paths]
    filmed = [(videos[key], int(each[2])) for each in parts if each and (key := plain_name(each[1])) in videos]
    if paths and len(filmed) == len(paths):
        first = min(1, *(number for _, number in filmed)) if first is None else first
        found.note(f"the files are named after a video, so their numbers were read as its frames, from {first}.")
    else:
        filmed = found.named(["/".join(path.absolute().parts[-3:]) for path in paths], by_frame=ours)
    if first is None:
        return filmed
    if any(number < first for _, number in filmed):
        raise InputError(f"there is a frame 0, so the frames cannot count from {first}", found.path)
    return [(camera, found.counted(camera, number - first)) for camera, number in filmed]


def _row(words: list[str]) -> tuple[tuple[float, float, float, float], float, str]:
    """The box, its score and its identity."""
    values, score, identity = [float(word) for word in words], 1.0, ""
    if not all(map(math.isfinite, values)):
        raise ValueError
    # A score has a decimal point, and an id has none. Six values are a box with both, or else a triangle.
    if words[4:] and words[-1].isdecimal() and (len(words) <= 6 or len(words) % 2 or values[-1] > 1):
        identity, values = identity_text(words[-1]), values[:-1]
    if len(values) % 2:
        score, values = values[-1], values[:-1]
    if len(values) < 4 or max(map(abs, values)) > _LARGEST_FRACTION or (len(values) == 4 and min(values[2:]) < 0):
        raise ValueError
    if len(values) == 4:
        x, y, width, height = values
        return (x - width / 2, y - height / 2, width, height), score, identity
    xs, ys = values[::2], values[1::2]
    return (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)), score, identity
