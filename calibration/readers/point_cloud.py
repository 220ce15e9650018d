"""The points of a COLMAP or OpenSfM reconstruction, subsampled and set upright for picking."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from calibration.arrays import Floats
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, MAX_TABLE_BYTES, open_json, read_text
from calibration.readers.values import Fields, Vector

MOST_POINTS = 40_000
_LEAST_POINTS = 10
# Id, position, colour, error, and the length of its track.
_COLMAP_POINT = struct.Struct("<Q3d3BdQ")


class _Point(Fields):
    coordinates: Vector
    color: Vector


class _Reconstruction(Fields):
    shots: dict[str, object]
    points: dict[str, _Point]


def read(path: Path) -> Floats:
    """Rows of x, y, z, red, green, blue. Their middle is the origin, z is a guess at up, and most lie within 1."""
    readers = {".txt": _colmap_text, ".bin": _colmap_binary, ".json": _opensfm}
    if path.suffix.lower() not in readers:
        raise InputError("a point cloud is COLMAP's points3D.txt or points3D.bin, or OpenSfM's reconstruction.json")
    table: Floats = np.fromiter(readers[path.suffix.lower()](path), np.dtype((float, 6)))
    table = table[(np.abs(table) < 1e12).all(axis=1)]
    if len(np.unique(table[:MOST_POINTS, :3], axis=0)) < _LEAST_POINTS:
        raise InputError(f"it holds fewer than {_LEAST_POINTS} points", path)
    table = table[np.random.default_rng(0).permutation(len(table))[:MOST_POINTS]]
    positions = table[:, :3]
    distances = np.linalg.norm(positions - np.median(positions, axis=0), axis=1)
    radius = np.quantile(distances, 0.95) or distances.max()
    core = positions[distances <= radius]
    middle = core.mean(axis=0)
    # A site is wider than it is high, and things stand on its floor rather than hang below it.
    along, _, up = np.linalg.eigh(np.cov(core.T))[1].T[::-1]
    up = up if (((core - middle) @ up) ** 3).sum() > 0 else -up
    return np.asarray(np.c_[(positions - middle) @ np.array([along, np.cross(up, along), up]).T / radius, table[:, 3:]])


def _colmap_text(path: Path) -> Iterator[tuple[float, ...]]:
    for line, text in enumerate(io.StringIO(read_text(path, MAX_TABLE_BYTES)), start=1):
        if words := text.partition("#")[0].split(maxsplit=8):
            try:
                x, y, z, red, green, blue, _ = map(float, words[1:8])
            except ValueError:
                raise InputError("this is not ID X Y Z R G B ERROR, as in points3D.txt", path, line) from None
            yield x, y, z, red, green, blue


def _colmap_binary(path: Path) -> Iterator[tuple[float, ...]]:
    with path.open("rb") as file:
        try:
            for _ in range(struct.unpack("<Q", file.read(8))[0]):
                _, *values, _, track = _COLMAP_POINT.unpack(file.read(_COLMAP_POINT.size))
                file.seek(8 * track, io.SEEK_CUR)
                yield tuple(values)
        except (struct.error, OverflowError, ValueError, OSError):
            raise InputError("the file is cut off, or is not COLMAP's points3D.bin", path) from None


def _opensfm(path: Path) -> Iterator[tuple[float, ...]]:
    document = open_json(path, MAX_LARGE_JSON_BYTES)
    document.read(_Reconstruction, 0)
    # Each part has a world of its own, so they cannot be merged.
    for point in max(document.read(list[_Reconstruction]), key=lambda part: len(part.shots)).points.values():
        yield (*point.coordinates, *point.color)
