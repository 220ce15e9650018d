"""Names and files that the writers have in common."""

import json
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TextIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from annotator.data.classes import PERSON
from annotator.formats.dataset import Dataset, DatasetSequence, Part
from calibration.arrays import Floats, Picture
from calibration.cuboid import Cuboids, wrap_angle

_LONGEST_NAME = 60
# A step of more than this many usual ones is a gap.
_GAP_STEPS = 3.5
_WINDOWS_DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


def plain(name: str) -> str:
    """What is left of a typed name that any file system, INI file, shell and spreadsheet takes as text."""
    text = re.sub(r"[^A-Za-z0-9_]+", "_", name)[:_LONGEST_NAME].strip("_")
    return f"{text}_" if _WINDOWS_DEVICES.fullmatch(text) else text


def plain_names(names: Iterable[str], prefix: str) -> list[str]:
    """Where nothing is left of one, or two become alike, all are numbered after the prefix instead."""
    found = [plain(name) for name in names]
    if all(found) and len({name.lower() for name in found}) == len(found):
        return found
    return [f"{prefix}{index + 1}" for index in range(len(found))]


def sequence_name(dataset: Dataset, source: DatasetSequence) -> str:
    return plain_names((each.name for each in dataset.sources), "sequence")[dataset.sources.index(source)]


def picture_path(camera_name: str, frame: int) -> str:
    """In a scene folder."""
    return f"frames/{camera_name}/{frame:08d}.jpg"


def rate_of(part: Part) -> float:
    """Frames a second, not counting the time where the part skips frames."""
    times, steps = part.instants.time, np.diff(part.instants.time)
    if not len(steps):
        return part.source.fps
    gaps = steps[steps > _GAP_STEPS * np.quantile(steps, 0.5, method="lower")]
    return float((len(steps) - len(gaps)) / (times[-1] - times[0] - gaps.sum()))


def class_names(dataset: Dataset, instead_of_people: Sequence[str] = ()) -> list[str]:
    """People first. Those that only the answers have come last, so the others' places are the public archive's."""
    public = {name for classes in dataset.public_classes.values() for name in classes.values()}
    others = {name for source in dataset.sources for name in source.classes.values()} if dataset.answers else set()
    people = sorted(filter(dataset.sources[0].is_person, public), key=lambda name: (name != PERSON, name))
    return list(dict.fromkeys([*(people or instead_of_people), *sorted(public), *sorted(others)]))


def on_other_classes(dataset: Dataset, fate: str) -> list[str]:
    """The note of a format that is for people alone. `fate` says what became of the other tracks."""
    others = {name for own in dataset.sources for name in dataset.classes_of(own).values() if not own.is_person(name)}
    names = ", ".join(sorted(others))
    return [f"The format is for people, so the tracks of other classes ({names}) {fate}."] if names else []


def rounded(values: ArrayLike, decimals: int) -> Any:
    """As lists for JSON. Adding zero turns -0.0 into 0.0."""
    return (np.asarray(values).round(decimals) + 0.0).tolist()


def centres_of(cuboids: Cuboids) -> Floats:
    return np.asarray(cuboids.position + cuboids.size * [0, 0, 0.5])


def turns_from_y(cuboids: Cuboids) -> Floats:
    """For formats whose cuboids head along their own y."""
    return wrap_angle(cuboids.yaw - np.pi / 2)


def lines(pattern: str, *columns: ArrayLike) -> str:
    """The pattern once for each row of the columns of numbers."""
    table = np.column_stack(columns)
    return (pattern * len(table)) % tuple(table.ravel().tolist())


def create(path: Path, mode: Literal["w", "a"] = "w") -> TextIO:
    """A text file with the same bytes on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open(mode, encoding="utf-8", newline="\n")


def write_text(path: Path, text: str) -> None:
    with create(path) as file:
        file.write(text)


def append(path: Path, text: str) -> None:
    """For a file a camera, of which there may be more than can be open at once."""
    with create(path, "a") as file:
        file.write(text)


def write_picture(picture: Picture, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, quality=95, compress_level=3)


class Items:
    """A JSON list or object that is gathered on disk, an item a line."""

    def __init__(self, file: IO[str], brackets: str) -> None:
        self._file, self._brackets, self.count = file, brackets, 0

    def add(self, value: object, key: object = None) -> None:
        name = "" if key is None else f"{json.dumps(str(key))}: "
        self._file.write(f"{',' if self.count else ''}\n{name}{json.dumps(value)}")
        self.count += 1

    def copy_to(self, file: TextIO) -> None:
        file.write(self._brackets[0])
        self._file.seek(0)
        shutil.copyfileobj(self._file, file)
        file.write(f"\n{self._brackets[1]}")


@contextmanager
def gathering(folder: Path, brackets: Literal["[]", "{}"] = "[]") -> Iterator[Items]:
    """On the disk that has the folder, since the system's temporary one may be memory."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder) as file:
        yield Items(file, brackets)


def write_json(path: Path, document: object) -> None:
    """Any list or object in it may be `Items`."""
    gathered: list[Items] = []
    # No file's text can hold this, and it never reaches one.
    mark = uuid.uuid4().hex

    def placeholder(items: Items) -> str:
        gathered.append(items)
        return mark

    first, *others = json.dumps(document, indent=1, default=placeholder).split(f'"{mark}"')
    with create(path) as file:
        file.write(first)
        for items, text in zip(gathered, others, strict=True):
            items.copy_to(file)
            file.write(text)
        file.write("\n")
