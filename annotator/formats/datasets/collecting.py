"""What the readers of other people's 3D labels share: gathering rows, and refusing those that cannot be right."""

import math
import unicodedata
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import FiniteFloat
from scipy.spatial.transform import Rotation

from annotator.data.classes import PERSON
from annotator.data.tables import Tracks
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.labels import CLASS_NAME, MAX_COORDINATE_M, MAX_SIZE_M, MIN_SIZE_M, Labels
from calibration.arrays import Bools, Floats
from calibration.cuboid import Cuboids, wrap_angle
from calibration.errors import InputError

Triple = tuple[FiniteFloat, FiniteFloat, FiniteFloat]
# A lean of the ground or of a sensor. Beyond it, the file's z is probably not up.
_MOST_TILT_DEGREES = 15


class Collection:
    """Faults are named by the file's own frame and id."""

    def __init__(self, path: Path) -> None:
        self._path, self._values = path, array("d")
        self._classes: dict[int, str] = {}

    def add(
        self, frame: int, number: int, foot: Sequence[float], size: Sequence[float], yaw: float, name: str = PERSON
    ) -> None:
        """The size is length, width and height."""
        name = unicodedata.normalize("NFC", name.strip())
        if number not in self._classes and not CLASS_NAME.match(name):
            raise InputError(f"class {name[:60]!r} must be up to 50 letters, digits, spaces and . / - _", self._path)
        if self._classes.setdefault(number, name).casefold() != name.casefold():
            cause = f"id {number} is a {name[:60]!r} in frame {frame} but a {self._classes[number]!r} earlier"
            raise InputError(cause, self._path)
        self._values.extend((frame, number, *foot, *size, yaw))

    def add_facing_y(
        self, frame: int, number: int, foot: Sequence[float], extents: Sequence[float], turn: float, name: str = PERSON
    ) -> None:
        """For formats whose cuboids head along their own y. The extents are along x, y and z."""
        if abs(turn) > 1000:
            raise InputError(f"id {number} in frame {frame} is turned by {turn:g}, but that is in radians", self._path)
        self.add(frame, number, foot, (extents[1], extents[0], extents[2]), turn + math.pi / 2, name)

    def add_centred(
        self, frame: int, number: int, centre: Floats, size: Sequence[float], rotation: Floats, name: str
    ) -> None:
        """For formats whose cuboids head along their own x, and may be turned any way."""
        if rotation[2, 2] < math.cos(math.radians(_MOST_TILT_DEGREES)):
            cause = f"id {number} in frame {frame} leans by over {_MOST_TILT_DEGREES} degrees, but cuboids are upright"
            raise InputError(f"{cause}; is z up?", self._path)
        foot = (centre[0], centre[1], centre[2] - size[2] / 2)
        self.add(frame, number, foot, size, math.atan2(rotation[1, 0], rotation[0, 0]), name)

    def labels(self, covered: Iterable[int] = ()) -> Labels:
        """Of a data set that labels everyone: the frames that have a row or are covered are done."""
        table = np.array(self._values).reshape(-1, 9)
        cuboids = Cuboids(table[:, 2:5], table[:, 5:8], table[:, 8])
        frame, ids = table[:, :2].T.astype(np.int64)
        tracks = checked(Tracks(frame, ids, cuboids, np.ones(len(table))), self._path)
        frames = np.union1d(tracks.frame, np.fromiter(covered, np.int64))
        return Labels(tracks.with_classes(self._classes), frames, covered_frames=frames)

    def labels_in(self, done: Mapping[int, bool | None]) -> Labels:
        """`done` has every frame of the file, with None where the file does not say whether everyone is labelled."""
        finished, unstated = (
            np.array(sorted(frame for frame in done if done[frame] is stated), np.int64) for stated in (True, None)
        )
        return replace(self.labels(done), done_frames=finished, unstated_frames=unstated)


def checked(tracks: Tracks, path: Path) -> Tracks:
    """With each yaw within half a turn."""

    def refuse(right: Bools | np.bool_, cause: str) -> None:
        if not right.all():
            row = right.argmin()
            raise InputError(f"id {tracks.id[row]} in frame {tracks.frame[row]} {cause}", path)

    cuboids, keys = tracks.cuboids, np.column_stack([tracks.frame, tracks.id])
    refuse(((keys >= 0) & (keys <= MAX_WHOLE_NUMBER)).all(axis=1), f"is not numbered from 0 to {MAX_WHOLE_NUMBER}")
    refuse(np.isin(np.arange(len(keys)), np.unique(keys, axis=0, return_index=True)[1]), "appears twice")
    near = (np.abs(cuboids.position) <= MAX_COORDINATE_M).all(axis=1)
    refuse(near, f"is not within {MAX_COORDINATE_M:.0f} m of the origin")
    sized = ((cuboids.size >= MIN_SIZE_M) & (cuboids.size <= MAX_SIZE_M)).all(axis=1)
    refuse(sized, f"has a side that is not from {MIN_SIZE_M:g} to {MAX_SIZE_M:g}; sizes are in metres")
    refuse(np.isfinite(cuboids.yaw) & np.isfinite(tracks.score), "has a yaw or a score that is not a number")
    return replace(tracks, cuboids=replace(cuboids, yaw=wrap_angle(cuboids.yaw)))


def rotation_of(quaternion: Sequence[float], path: Path) -> Floats:
    x, y, z, w = quaternion
    if not 0.9 < math.hypot(x, y, z, w) < 1.1:
        raise InputError(f"{x:g}, {y:g}, {z:g} and {w:g} are no unit quaternion's x, y, z and w", path)
    return np.asarray(Rotation.from_quat([x, y, z, w]).as_matrix())


def numbered(keys: Sequence[str], stated: Sequence[int | None], notes: list[str]) -> dict[str, int]:
    """Ids for a file's people: their own where all have one, and otherwise from 1 in the file's order."""
    own = [number for number in stated if number is not None]
    if len(set(own)) == len(keys):
        return dict(zip(keys, own, strict=True))
    notes.append("The file's ids are not whole numbers, so its objects are numbered from 1, in its order.")
    return {key: index + 1 for index, key in enumerate(keys)}
