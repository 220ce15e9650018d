"""A sequence's pictures by frame."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np

from annotator.data.columns import expand_ranges
from annotator.data.tables import Detections, Instants
from annotator.formats.recordings import Recording, read_picture
from annotator.formats.scene import NO_PICTURE, nearest, period_s
from annotator.formats.video import VideoReader
from calibration.arrays import Floats, Ints, Picture
from calibration.camera import AnyCamera, Camera, scene_times
from calibration.errors import InputError

CameraT = TypeVar("CameraT", bound=AnyCamera, covariant=True)
logger = logging.getLogger(__name__)


class Reel:
    """One recording's pictures, by row."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._video = VideoReader(recording) if recording.video_timestamps else None
        self._has_failed = False

    def read(self, row: int, max_width: int | None = None) -> Picture:
        """Any member may see its errors, so only the log says where the server keeps the file."""
        try:
            return self._read(row, max_width)
        except InputError as error:
            if not self._has_failed:
                logger.warning("%s", error)
            self._has_failed, path = True, self.recording.file_of(row)
            name = path.name if self._video else f"{self.recording.path.name}/{path.name}"
            raise InputError(str(error).replace(str(path), name)) from error

    def _read(self, row: int, max_width: int | None) -> Picture:
        size = self.recording.size_within(max_width)
        width, full_width = size[0], self.recording.size[0]
        if self._video:
            return self._video.read(row, size)
        picture = read_picture(self.recording.file_of(row), full_width // width, lambda: self.recording.levels)
        if width == full_width:
            return picture
        # Averaging is slow at uneven ratios, and needless for less than a halving.
        method = cv2.INTER_AREA if picture.shape[1] > 2 * width else cv2.INTER_LINEAR
        return np.asarray(cv2.resize(picture, size, interpolation=method))


class Playback(Generic[CameraT]):
    """The map from frames to pictures follows from the clock offsets, so it is versioned with the calibration."""

    def __init__(
        self, cameras: Sequence[CameraT], recordings: Sequence[Recording | None], instants: Instants, fps: float
    ) -> None:
        self.cameras, self.recordings, self.instants, self._fps = cameras, recordings, instants, fps
        # A camera without a recording still has boxes, numbered like the sequence's frames on its own clock.
        origin = instants.time[0] - instants.frame[0] / fps if len(instants) else 0.0
        unrecorded = Recording(Path(), (0, 0), instants.frame, instants.time - origin, [], [])
        self._clocks = [recording or unrecorded for recording in recordings]
        self.periods_s = [period_s(clock, fps) for clock in self._clocks]
        self._rows = [
            nearest(scene_times(camera, clock.times), instants.time, period * _most_stretched(camera))
            for camera, clock, period in zip(cameras, self._clocks, self.periods_s, strict=True)
        ]
        self._lacking = [self._lacking_numbers(camera, fps) for camera in range(len(cameras))]
        self.reels = [Reel(each) if each else None for each in recordings]

    def _lacking_numbers(self, camera: int, fps: float) -> Ints | None:
        """For each frame whose own picture is not in a camera's folder, the number that it would have."""
        recording, times = self.recordings[camera], self.instants.time
        if not recording or recording.video_timestamps:
            return None
        own = times - self.cameras[camera].time_offset
        own -= scene_times(self.cameras[camera], own) - times
        near = nearest(recording.times, own, np.inf)
        steps = (own - recording.times[near]) * fps
        numbers = recording.numbers[near] + np.rint(steps).astype(np.int64)
        lacking = (np.abs(steps) > 0.5 + 1e-6) & (numbers >= 0) & ~np.isin(numbers, recording.numbers)
        return np.where(lacking, numbers, NO_PICTURE) if lacking.any() else None

    def picture_numbers(self, camera: int) -> Ints:
        """All of a camera's own picture numbers."""
        return self._clocks[camera].numbers

    def rows_at(self, camera: int, frames: Ints) -> Ints:
        """The row in the camera's recording of its picture of each frame, or NO_PICTURE."""
        return self._rows[camera][np.searchsorted(self.instants.frame, frames)]

    def pictures_at(self, camera: int, frames: Ints) -> Ints:
        """The camera's own number for its picture of each frame, or NO_PICTURE."""
        rows = self.rows_at(camera, frames)
        return np.where(rows == NO_PICTURE, NO_PICTURE, self._clocks[camera].numbers[rows])

    def numbers_at(self, camera: int, frames: Ints) -> Ints:
        """As `pictures_at`, but with the numbers of pictures that the folder lacks. Imported boxes may have those."""
        pictures, lacking = self.pictures_at(camera, frames), self._lacking[camera]
        if lacking is None:
            return pictures
        numbers = lacking[np.searchsorted(self.instants.frame, frames)]
        return np.where(numbers == NO_PICTURE, pictures, numbers)

    def picture_ranges(self, frames: Ints) -> list[tuple[int, int]]:
        """Disjoint ranges of picture numbers that hold every camera's pictures of those frames."""
        shown = [self.pictures_at(camera, frames) for camera in range(len(self.cameras))]
        shown += [self.numbers_at(camera, frames) for camera, each in enumerate(self._lacking) if each is not None]
        present = (each[each != NO_PICTURE] for each in shown)
        ranges: list[tuple[int, int]] = []
        for first, last in sorted((int(each.min()), int(each.max())) for each in present if len(each)):
            if ranges and first <= ranges[-1][1] + 1:
                first, last = ranges[-1][0], max(last, ranges.pop()[1])
            ranges.append((first, last))
        return ranges

    def pictures_between(self, camera: int, start_s: float, end_s: float) -> tuple[int, int]:
        """The numbers of the camera's last picture before a span of the scene's time, and of its first one after it."""
        clock = self._clocks[camera]
        start, stop = np.searchsorted(scene_times(self.cameras[camera], clock.times), [start_s, end_s])
        return int(clock.numbers[max(start - 1, 0)]), int(clock.numbers[min(stop + 1, len(clock.numbers) - 1)])

    def own_times(self, detections: Detections) -> Floats:
        """For boxes numbered by picture: when each was taken, on its camera's own clock."""
        times = np.empty(len(detections))
        for camera, clock in enumerate(self._clocks):
            own = detections.camera == camera
            times[own] = np.interp(detections.frame[own], clock.numbers, clock.times) if own.any() else 0
            if self._lacking[camera] is not None:
                times[own] += (detections.frame[own] - detections.frame[own].clip(*clock.numbers[[0, -1]])) / self._fps
        return times

    def at_frames(self, detections: Detections, frames: Ints) -> Detections:
        """Boxes numbered by picture, renumbered by the frames that those pictures show, in that order."""
        parts = []
        for camera in range(len(self.cameras)):
            own = detections[detections.camera == camera]
            own = own[np.argsort(own.frame, kind="stable")]
            pictures = self.pictures_at(camera, frames)
            if self._lacking[camera] is not None:
                numbers = self.numbers_at(camera, frames)
                pictures = np.where(np.isin(numbers, own.frame), numbers, pictures)
            frame, rows = expand_ranges(*np.searchsorted(own.frame, [pictures, pictures + 1]))
            parts.append(replace(own[rows], frame=frames[frame]))
        everything = Detections.concatenate(parts)
        return everything[np.argsort(everything.frame, kind="stable")]

    def read(self, camera: int, frame: int, max_width: int | None = None) -> Picture | None:
        reel, row = self.reels[camera], int(self._rows[camera][np.searchsorted(self.instants.frame, frame)])
        return None if reel is None or row == NO_PICTURE else reel.read(row, max_width)


def _most_stretched(camera: AnyCamera) -> float:
    """Where a clock runs slow its pictures lie further apart, and no frame must fall between two of them."""
    own, added = np.diff(np.reshape(camera.time_drift, (-1, 2)), axis=0).T
    return 1 + float((added / own).max(initial=0))


class Footage(Playback[Camera]):
    """The pictures of cameras that are all calibrated."""
