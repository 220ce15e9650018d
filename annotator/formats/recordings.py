"""A camera's pictures, as a folder or a video: indexed once, read where they lie."""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps

from annotator.formats.tones import Levels, levelled, levels_of
from calibration.arrays import Floats, Ints, Picture
from calibration.errors import InputError

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
# Pillow goes by a file's content, and would hand PostScript under one of those names to Ghostscript.
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
# By EXIF orientation.
_TURNS = {8: 1, 3: 2, 6: 3}
_ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")
_UNREADABLE = (OSError, SyntaxError, ValueError)
_LEVELS_FROM_PICTURES = 9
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
        return self.path / self.name_of(row)

    def name_of(self, row: int) -> str:
        if self.video_timestamps:
            row = bisect_right(list(accumulate(map(len, self.video_timestamps))), row)
        return self.file_names[row]

    def size_within(self, max_width: int | None) -> tuple[int, int]:
        width = min(max_width or self.size[0], self.size[0])
        return width, max(1, round(self.size[1] * width / self.size[0]))

    @cached_property
    def levels(self) -> Levels:
        """For pictures of more than 8 bits, from a few that are spread over the recording."""
        rows = np.unique(np.linspace(0, len(self.numbers) - 1, _LEVELS_FROM_PICTURES).astype(int))

        def readable() -> Iterator[Floats]:
            for path in map(self.file_of, rows.tolist()):
                with suppress(InputError), _opened(path) as image:
                    if (values := _deep_values(image, path)) is not None:
                        yield values

        return levels_of(readable())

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


def read_picture(path: Path, shrink: int = 1, levels: Callable[[], Levels] | None = None) -> Picture:
    """With `shrink`, a JPEG may come up to that many times smaller, which is much faster.

    `levels` is asked only for a picture of more than 8 bits.
    """
    with _opened(path) as image:
        if (values := _deep_values(image, path)) is not None:
            return levelled(values, levels() if levels else levels_of([values]))
        image.draft("RGB", (-(-image.width // shrink), -(-image.height // shrink)))
        return np.array(ImageOps.exif_transpose(image).convert("RGB"))


def _deep_values(image: ImageFile.ImageFile, path: Path) -> Floats | None:
    """None for a picture of up to 8 bits."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(ImageOps.exif_transpose(image), np.float32)
    # Of 16-bit colours Pillow keeps the upper 8 bits, which leaves 16 shades of a 12-bit picture.
    if image.format in ("PNG", "TIFF") and image.tile and ";16" in str(image.tile[0].args):
        values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
        if values is None:
            raise ValueError("OpenCV cannot decode it")
        return values[..., ::-1].astype(np.float32)
    return None


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield image
    except FileNotFoundError as error:
        raise InputError(
            "the picture is no longer there; recordings must stay where they were imported", path
        ) from error
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE, path) from error
    except _UNREADABLE as error:
        raise InputError("the picture is cut off or damaged", path) from error
