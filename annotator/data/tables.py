"""The column tables that the vision code, the file formats and the apps pass to each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.columns import rows_by
from calibration.arrays import Bools, Floats, Ints, Names
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.ground import FLAT, Ground
from calibration.table import Table


class _InFrames(Table):
    frame: Ints

    def between(self, first: int, last: int) -> Self:
        """The rows must be in frame order."""
        return self[np.searchsorted(self.frame, first) : np.searchsorted(self.frame, last, side="right")]


@dataclass(frozen=True, eq=False)
class Instants(_InFrames):
    """Frames in rising order: their source numbers, and their times in seconds."""

    frame: Ints
    time: Floats

    def __contains__(self, frame: object) -> bool:
        return isinstance(frame, int) and 0 <= frame < 2**63 and len(self.between(frame, frame)) > 0

    def at(self, frames: Ints) -> "Instants":
        return self[np.searchsorted(self.frame, frames)]

    def times_of(self, frames: Ints) -> Floats:
        return self.time[np.searchsorted(self.frame, frames)]

    def ranges_where(self, mask: Bools) -> list[tuple[int, int]]:
        """The first and last frame of each run of neighbouring frames for which the mask is true."""
        edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
        return list(zip(self.frame[edges[::2]].tolist(), self.frame[edges[1::2] - 1].tolist(), strict=True))


class _Classified(_InFrames):
    """A table with a class on each row. Made without that column, its rows are people."""

    class_name: Names

    def __post_init__(self) -> None:
        if not np.ndim(self.class_name):
            object.__setattr__(self, "class_name", np.asarray(self.class_name, object).repeat(len(self)))

    def has_class(self, test: Callable[[str], bool]) -> Bools:
        """Which rows have a class whose name passes the test."""
        names = self.class_name.tolist()
        passes = {name: test(name) for name in set(names)}
        return np.fromiter(map(passes.__getitem__, names), bool, len(names))


@dataclass(frozen=True, eq=False)
class Detections(_Classified):
    """One row for each 2D box."""

    frame: Ints
    # An index into the list of cameras.
    camera: Ints
    # Left, top, width, height in pixels.
    box: Annotated[Floats, 4]
    # 1 throughout where the detector gives none.
    score: Floats
    class_name: Names = field(default_factory=lambda: np.array(PERSON, object))

    def of_cameras(self, kept: Sequence[int]) -> "Detections":
        """Numbered for a list of only those cameras, whose indexes are given in rising order."""
        own = self[np.isin(self.camera, kept)]
        return replace(own, camera=np.searchsorted(kept, own.camera))

    def not_ignored(self, cameras: Sequence[Camera]) -> Bools:
        """Which are not in their camera's ignored areas."""
        ignored = np.zeros(len(self), bool)
        for index, camera in enumerate(cameras):
            if camera.ignored:
                ignored[self.camera == index] = camera.ignores(self.box[self.camera == index])
        return ~ignored


@dataclass(frozen=True, eq=False)
class Tracks(_Classified):
    """One row for each object and frame."""

    frame: Ints
    id: Ints
    cuboids: Cuboids
    # The probability that the row is a real object; 1 for labels.
    score: Floats
    class_name: Names = field(default_factory=lambda: np.array(PERSON, object))

    @property
    def classes(self) -> dict[int, str]:
        """Each track's class, by rising id."""
        ids, first = np.unique(self.id, return_index=True)
        return dict(zip(ids.tolist(), self.class_name[first].tolist(), strict=True))

    def with_classes(self, by_id: Mapping[int, str], otherwise: str = PERSON) -> "Tracks":
        ids, track = np.unique(self.id, return_inverse=True)
        return replace(self, class_name=np.array([by_id.get(each, otherwise) for each in ids.tolist()], object)[track])

    def in_frame_order(self) -> "Tracks":
        return self[np.lexsort((self.id, self.frame))]

    def in_id_order(self) -> "Tracks":
        return self[np.lexsort((self.frame, self.id))]

    def by_id(self) -> Iterator[tuple[int, "Tracks"]]:
        """Each track's rows, in frame order."""
        for rows in rows_by(self.id):
            yield int(self.id[rows[0]]), self[rows].in_frame_order()

    def stretches(self, tracked: Ints) -> Iterator["Tracks"]:
        """Each track, cut wherever it misses one of the rising `tracked` frames."""
        for _, track in self.by_id():
            gaps = np.flatnonzero(np.diff(np.searchsorted(tracked, track.frame)) > 1) + 1
            for rows in np.split(np.arange(len(track)), gaps):
                yield track[rows]

    def interpolated(self, instants: Instants, wanted: Instants, ground: Ground = FLAT) -> "Tracks":
        """One track at the wanted frames, given these keyframes in frame order. Beyond them it stands still.

        `instants` has the times of the keyframes.
        """
        times, first = instants.times_of(self.frame), np.zeros(len(wanted), np.int64)
        cuboids = self.cuboids.interpolated(times, wanted.time, ground)
        score = np.interp(wanted.time, times, self.score)
        return Tracks(wanted.frame, self.id[first], cuboids, score, self.class_name[first])
