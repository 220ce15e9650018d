"""YOLO's text files: one for each picture, with a row of `class cx cy w h` in fractions of the picture for each box.

Ultralytics adds a score, a track's id or both. A row may also be a polygon or a rotated box's four corners.
"""

import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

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
    for path, picture in zip(paths, _pictures(paths, found, ours), strict=True):
        found.check(*picture, path.stem, partial(InputError, path=path))
        for line, text in enumerate(read_text(path).split("\n"), start=1):
            if words := text.split():
                error = partial(InputError, path=path, line=line)
                if (kind := whole_number(words[0].removesuffix(".0"))) is None:
                    raise error(f"the class is {words[0][:40]!r}, but must be a whole number")
                if listing and kind not in names:
                    raise error(f"{listing.name} has no class {kind}")
                try:
                    box, score, identity = _row(words[1:])
                except ValueError:
                    raise error(
                        "a row must be a class, then cx cy w h or a polygon, in fractions of the picture"
                    ) from None
                found.add(picture, box, score, names.get(kind) or str(kind), (identity, False), FRACTIONS)
    return found.boxes()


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
