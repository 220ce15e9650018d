"""A camera's pictures, as a folder or a video: indexed once, read where they lie."""

import io
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from calibration.arrays import Floats, Ints, Picture
from calibration.errors import InputError

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
# Pillow goes by a file's content, and would hand PostScript under one of those names to Ghostscript.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
# By EXIF orientation.
_TURNS = {8: 1, 3: 2, 6: 3}
_ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")
_UNREADABLE = (OSError, SyntaxError, ValueError)
_TOO_LARGE = "the picture is too large: it may have at most 178 million pixels"


@dataclass(frozen=True, eq=False)
class Recording:
    # The folder that holds the files.
    path: Path
    # Width and height, as displayed.
    size: tuple[int, int]
    # A row a picture, rising: its number, and its time in seconds on the camera's own clock.
    numbers: Ints
    times: Floats
    # A name for each picture, or for each of a video's consecutive files. A file that has replaced another lies
    # elsewhere, and has its whole path here.
    file_names: list[str]
    # The timestamps of each of a video's files; empty for pictures.
    video_timestamps: list[Ints]
    # Quarter turns counter-clockwise from the pictures as they are stored to the pictures as they are displayed.
    turns: int = 0

    def file_of(self, row: int) -> Path:
        """The file that holds that picture."""
        if self.video_timestamps:
            row = bisect_right(list(accumulate(map(len, self.video_timestamps))), row)
        return self.path / self.file_names[row]

    def at_rate(self, fps: float) -> "Recording":
        """With that many frame numbers a second, whatever its files say."""
        return replace(self, times=self.numbers / fps)


def usual_step(steps: Floats) -> float:
    """Matroska rounds times to milliseconds, so the median alone would make 30.3 of 30 frames a second."""
    median = np.quantile(steps, 0.5, method="lower")
    return float(steps[np.abs(steps - median) <= median / 4].mean())


def index_pictures(folder: Path, names: Sequence[str], rising: Sequence[int]) -> Recording:
    """Pictures carry no times, so these run at one frame number a second."""
    numbers = np.array(rising, np.int64)
    first, *others = ordered = [*names]
    size, turns = _checked_shape(folder / first)
    for name in others:
        if (other := _checked_shape(folder / name)[0]) != size:
            raise InputError(f"it is {other[0]}x{other[1]}, but {first} is {size[0]}x{size[1]}", folder / name)
    return Recording(folder.resolve(), size, numbers, numbers.astype(float), ordered, [], turns)


def _checked_shape(path: Path) -> tuple[tuple[int, int], int]:
    """Decoding every picture would take minutes, so only one without its format's closing bytes is decoded."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, io.SEEK_END) - 8))
            complete = file.read().endswith(_ENDINGS)
            with Image.open(file, formats=_FORMATS) as image:
                if not complete:
                    image.load()
                # The base class's method, since PNG's own decodes the whole picture to look for a late EXIF chunk.
                orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
                sideways = orientation in (5, 6, 7, 8)
                return (image.height, image.width) if sideways else image.size, _TURNS.get(orientation, 0)
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE, path) from error
    except _UNREADABLE as error:
        raise InputError("the picture is cut off, damaged or not a picture", path) from error


def read_picture(path: Path, shrink: int = 1) -> Picture:
    """With `shrink`, a JPEG may come up to that many times smaller, which is much faster."""
    try:
        with Image.open(path, formats=_FORMATS) as image:
            image.draft("RGB", (-(-image.width // shrink), -(-image.height // shrink)))
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    except FileNotFoundError as error:
        raise InputError(
            "the picture is no longer there; recordings must stay where they were imported", path
        ) from error
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE, path) from error
    except _UNREADABLE as error:
        raise InputError("the picture is cut off or damaged", path) from error
