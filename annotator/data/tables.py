"""The column tables that the vision code, the file formats and the apps pass to each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import Cuboids

PERSON = "person"
# What data sets call people. Where there is a project, its classes decide: see `accounts.labelling`.
PERSON_CLASSES = (PERSON, "people", "pedestrian", "human", "adult", "child", "man", "woman", "player", "referee")


def names_a_person(class_name: str) -> bool:
    return class_name.casefold() in PERSON_CLASSES


@dataclass(frozen=True, eq=False)
class Instants:
    """Frames in rising order: their source numbers, and their times in seconds."""

    frame: Ints
    time: Floats

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Instants":
        return Instants(self.frame[rows], self.time[rows])

    def __contains__(self, frame: object) -> bool:
        return isinstance(frame, int) and 0 <= frame < 2**63 and len(self.between(frame, frame)) > 0

    def between(self, first: int, last: int) -> "Instants":
        return self[np.searchsorted(self.frame, first) : np.searchsorted(self.frame, last, side="right")]

    def times_of(self, frames: Ints) -> Floats:
        return self.time[np.searchsorted(self.frame, frames)]


@dataclass(frozen=True, eq=False)
class Detections:
    """A row a 2D box."""

    frame: Ints
    # An index into the list of cameras.
    camera: Ints
    # (n, 4): left, top, width, height in pixels.
    box: Floats
    # 1 throughout where the detector gives none.
    score: Floats

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Detections":
        return Detections(self.frame[rows], self.camera[rows], self.box[rows], self.score[rows])

    def of_cameras(self, kept: Sequence[int]) -> "Detections":
        """Numbered for a list of only those cameras, whose indexes are given in rising order."""
        own = self[np.isin(self.camera, kept)]
        return Detections(own.frame, np.searchsorted(kept, own.camera), own.box, own.score)

    def not_ignored(self, cameras: Sequence[Camera]) -> Bools:
        """Which are not in their camera's ignored areas."""
        ignored = np.zeros(len(self), bool)
        for index, camera in enumerate(cameras):
            if camera.ignored:
                ignored[self.camera == index] = camera.ignores(self.box[self.camera == index])
        return ~ignored

    @classmethod
    def concatenate(cls, parts: Sequence["Detections"]) -> "Detections":
        return cls(
            np.concatenate([np.empty(0, np.int64), *(part.frame for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.camera for part in parts)]),
            np.concatenate([np.empty((0, 4)), *(part.box for part in parts)]),
            np.concatenate([np.empty(0), *(part.score for part in parts)]),
        )


@dataclass(frozen=True, eq=False)
class Tracks:
    """A row a person and frame."""

    frame: Ints
    id: Ints
    cuboids: Cuboids
    # The probability that the row is a real person; 1 for labels.
    score: Floats

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Tracks":
        return Tracks(self.frame[rows], self.id[rows], self.cuboids[rows], self.score[rows])

    @classmethod
    def concatenate(cls, parts: Sequence["Tracks"]) -> "Tracks":
        return cls(
            np.concatenate([np.empty(0, np.int64), *(part.frame for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.id for part in parts)]),
            Cuboids.concatenate([part.cuboids for part in parts]),
            np.concatenate([np.empty(0), *(part.score for part in parts)]),
        )

    def in_frame_order(self) -> "Tracks":
        return self[np.lexsort((self.id, self.frame))]

    def by_id(self) -> Iterator[tuple[int, "Tracks"]]:
        """Each person's rows, in frame order."""
        order = np.lexsort((self.frame, self.id))
        ids, starts = np.unique(self.id[order], return_index=True)
        for number, rows in zip(ids.tolist(), np.split(order, starts)[1:], strict=True):
            yield number, self[rows]
