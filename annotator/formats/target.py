"""What a reader of labels or boxes knows of the sequence that they go into."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from annotator.formats.answers import Answers
from annotator.formats.footage import Playback
from annotator.formats.pairing import folded, plain_name
from annotator.formats.scene import NO_PICTURE
from calibration.arrays import Ints
from calibration.camera import AnyCamera
from calibration.errors import InputError, OpenQuestion

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Target:
    playback: Playback[AnyCamera]
    # The user's word on which camera a file of one camera's boxes belongs to.
    camera: str | None = None
    # Readers add what the user should know.
    notes: list[str] = field(default_factory=list)
    # The sequence has only every so many of the recordings' frames.
    stride: int = 1
    # Says which part is meant of a file that holds several sequences.
    sequence_name: str | None = None
    # Readers of boxes take `columns`, `box_size` and `first_frame` from these.
    answers: Answers = field(default_factory=Answers)
    # Readers add the group of each class for which the file names one.
    supercategories: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [camera.name for camera in self.playback.cameras]

    @cached_property
    def frames(self) -> Container[int] | None:
        """The frames that a label may name; None where the sequence takes its frames from the file."""
        frames: list[int] = self.playback.instants.frame.tolist()
        if self.stride > 1 and frames:
            # The skipped ones too, up to where the next would have been.
            return range(frames[-1] + max([self.stride, *np.diff(frames).tolist()]))
        return set(frames) or None

    @cached_property
    def pictures(self) -> list[Container[int]] | None:
        """The same for boxes, by camera. A folder of pictures also takes boxes for the frames that it lacks."""
        if self.frames is None:
            return None
        playback, frames = self.playback, self.playback.instants.frame
        return [
            {*each.numbers.tolist(), *playback.numbers_at(camera, frames).tolist()} - {NO_PICTURE}
            if each
            else self.frames
            for camera, each in enumerate(playback.recordings)
        ]

    def frames_at(self, places: Ints, path: Path) -> Ints:
        """For formats that count the pictures of a video from 0."""
        playback = self.playback
        recorded = [each.numbers for each in playback.recordings if each]
        frames = recorded[0] if self.stride > 1 and recorded else playback.instants.frame
        if not len(frames):
            return places
        if len(places) and places.max() >= len(frames):
            raise InputError(
                f"it has a frame {places.max()}, counting from 0, but the sequence has {len(frames):,}", path
            )
        return frames[places]

    def among(self, names: Sequence[str], path: Path) -> int:
        """Which of a file's sequences goes into this one."""
        keys = [name.casefold() for name in names]
        if len(names) == 1:
            return 0
        if keys.count(wanted := (self.sequence_name or "").casefold()) != 1:
            listed = ", ".join(name[:60] for name in names[:20]) or "none"
            raise InputError(f"it holds several sequences, so import it into one with the name of one: {listed}", path)
        return keys.index(wanted)

    def named_in(self, path: Path) -> int | None:
        """The camera that a file's name starts or ends with, or one of its two folders is named after."""
        keys = [plain_name(name) for name in self.names]
        for words in map(plain_name, [path.stem, *(folder.name for folder in path.parents[:2])]):
            if found := [key for key in keys if key and key in (words[: len(key)], words[-len(key) :])]:
                return keys.index(max(found, key=len))
        return None

    def camera_of(self, path: Path, usual: int | None = None) -> int:
        """For a file that holds one camera's boxes, and does not say whose."""
        if self.camera:
            names = [*map(folded, self.names)]
            if folded(self.camera) not in names:
                raise InputError(f"unknown camera {self.camera}; the cameras are {', '.join(self.names)}")
            return names.index(folded(self.camera))
        for index in (self.named_in(path.absolute()), usual, 0 if len(self.names) == 1 else None):
            if index is not None:
                return index
        raise OpenQuestion(f"nothing says which camera {path.name} belongs to", "camera", self.names, path)


@dataclass(frozen=True)
class Reader(Generic[T]):
    title: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, Target], T]
