"""A COLMAP model's `cameras` and `images`, as text or binary. Its own library, pycolmap, takes over 130 MB."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from natsort import natsorted
from scipy.spatial.transform import Rotation

from calibration.errors import InputError
from calibration.readers.files import MAX_TABLE_BYTES, read_text
from calibration.readers.stated import StatedRig, names_of_pictures, stated
from calibration.readers.values import intrinsic, unknown_model

# COLMAP's number and name; our model, and how many focal lengths and coefficients it has.
_MODELS = {
    (0, "SIMPLE_PINHOLE"): ("opencv", 1, 0),
    (1, "PINHOLE"): ("opencv", 2, 0),
    (2, "SIMPLE_RADIAL"): ("opencv", 1, 1),
    (3, "RADIAL"): ("opencv", 1, 2),
    (4, "OPENCV"): ("opencv", 2, 4),
    (5, "OPENCV_FISHEYE"): ("fisheye", 2, 4),
    (6, "FULL_OPENCV"): ("opencv", 2, 8),
    (8, "SIMPLE_RADIAL_FISHEYE"): ("fisheye", 1, 1),
    (9, "RADIAL_FISHEYE"): ("fisheye", 1, 2),
    (14, "SIMPLE_FISHEYE"): ("fisheye", 1, 0),
    (15, "FISHEYE"): ("fisheye", 2, 0),
}
_BYTES_PER_POINT = 24
_LONGEST_NAME = 4096
MAX_PICTURES = 20_000
_Lens = dict[str, Any]


class _Image(NamedTuple):
    name: str
    # qw qx qy qz tx ty tz
    pose: list[float]
    lens: int
    line: int | None = None


def recognises(path: Path) -> bool:
    return any((path / name).is_file() for name in ("cameras.bin", "cameras.txt")) and any(
        (path / name).is_file() for name in ("images.bin", "images.txt", "points3D.bin", "points3D.txt")
    )


def read(folder: Path) -> StatedRig:
    binary = (folder / "cameras.bin").is_file()
    path = folder / ("images.bin" if binary else "images.txt")
    lenses = dict(_binary_lenses(folder / "cameras.bin") if binary else _text_lenses(folder / "cameras.txt"))
    images = []
    for image in _binary_images(path) if binary else _text_images(path):
        images.append(image)
        if image.lens not in lenses:
            raise InputError(
                f"{image.name} uses camera {image.lens}, which cameras{path.suffix} does not list", path, image.line
            )
        if not abs(np.linalg.norm(np.clip(image.pose[:4], -2, 2)) - 1) < 1e-2:
            raise InputError(f"the rotation of {image.name} is not a unit quaternion", path, image.line)
        if len(images) > MAX_PICTURES:
            raise InputError(f"a reconstruction may have at most {MAX_PICTURES:,} pictures", path)
    if not images:
        raise InputError("it lists no pictures; is it cut off?", path)
    images = natsorted(images, key=lambda image: image.name)
    cameras = [
        stated(
            path,
            name,
            image.line,
            R=Rotation.from_quat(image.pose[:4], scalar_first=True).as_matrix(),
            t=image.pose[4:],
            **lenses[image.lens],
        )
        for name, image in zip(names_of_pictures([image.name for image in images]), images, strict=True)
    ]
    return StatedRig(cameras, reconstruction=True)


def _model(key: int | str, path: Path, line: int | None = None) -> tuple[str, int, int]:
    for names, model in _MODELS.items():
        if key in names:
            return model
    raise InputError(unknown_model(key, (name for _, name in _MODELS)), path, line)


def _lens(model: tuple[str, int, int], size: list[int], values: list[float], path: Path, line: int | None) -> _Lens:
    ours, focals, count = model
    if len(values) != focals + 2 + count:
        raise InputError(f"{len(values)} parameters, not {focals + 2 + count}; is the file cut off?", path, line)
    cx, cy, *dist = values[focals:]
    # COLMAP has the first pixel's centre at (0.5, 0.5).
    matrix = intrinsic(values[0], values[focals - 1], cx - 0.5, cy - 0.5)
    fields = {"width": size[0], "height": size[1], "model": ours, "K": matrix, "dist": dist + [0] * (-count % 4)}
    stated(path, "in this file", line, **fields)
    return fields


def _text_lenses(path: Path) -> Iterator[tuple[int, _Lens]]:
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        if words := text.partition("#")[0].split():
            try:
                number, name, width, height, *values = words
                model, size = _model(name.upper(), path, line), [int(width), int(height)]
                yield int(number), _lens(model, size, [*map(float, values)], path, line)
            except ValueError:
                raise InputError("this is not ID MODEL WIDTH HEIGHT PARAMS; is it cut off?", path, line) from None


def _text_images(path: Path) -> Iterator[_Image]:
    everything = read_text(path, MAX_TABLE_BYTES)
    lines, count = enumerate(io.StringIO(everything), start=1), 0
    for line, text in lines:
        if text.strip() and not text.lstrip().startswith("#"):
            try:
                _, *pose, lens, name = text.strip().split(maxsplit=9)
                image = _Image(name, np.reshape([*map(float, pose)], 7).tolist(), int(lens), line)
            except ValueError:
                raise InputError(
                    "this is not ID QW QX QY QZ TX TY TZ CAMERA NAME; is it cut off?", path, line
                ) from None
            # The points' line may be empty, but if it is missing it must not swallow the next picture.
            if len(next(lines, (0, ""))[1].split()) % 3:
                raise InputError("the line of points, which may be empty, is missing or cut off", path, line + 1)
            count += 1
            yield image
    if (promised := re.search(r"Number of images: (\d{1,9})", everything[:1000])) and count < int(promised[1]):
        raise InputError(f"its header says {promised[1]} images, but it holds {count}; is it cut off?", path)


def _unpack(file: BinaryIO, layout: str) -> list[Any]:
    data = file.read(struct.calcsize(f"<{layout}"))
    if len(data) < struct.calcsize(f"<{layout}"):
        raise InputError("the file is cut off", Path(file.name))
    return list(struct.unpack(f"<{layout}", data))


def _binary_lenses(path: Path) -> Iterator[tuple[int, _Lens]]:
    with path.open("rb") as file:
        for _ in range(min(_unpack(file, "Q")[0], MAX_PICTURES)):
            number, kind, *size = _unpack(file, "IiQQ")
            model = _model(kind, path)
            yield number, _lens(model, size, _unpack(file, f"{model[1] + 2 + model[2]}d"), path, None)


def _binary_images(path: Path) -> Iterator[_Image]:
    if not path.is_file():
        raise InputError("no such file", path)
    with path.open("rb") as file:
        for _ in range(_unpack(file, "Q")[0]):
            _, *pose, lens = _unpack(file, "I7dI")
            start, name = file.tell(), file.read(_LONGEST_NAME).partition(b"\0")[0]
            file.seek(start + len(name) + 1)
            end = _unpack(file, "Q")[0] * _BYTES_PER_POINT + file.tell()
            if end > path.stat().st_size:
                raise InputError("the file is cut off", path)
            file.seek(end)
            yield _Image(name.decode(errors="replace"), pose, lens)
