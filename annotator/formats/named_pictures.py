"""The camera and the picture that a file of labels or boxes means by a file's name."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.name_clocks import SECOND
from annotator.formats.name_columns import FRAME_WORDS
from annotator.formats.name_patterns import Named, Reading, stem
from annotator.formats.name_readings import readings_of
from annotator.formats.pairing import plain_name
from annotator.formats.recordings import Recording
from annotator.formats.scene import NO_PICTURE, nearest
from annotator.formats.target import Target
from calibration.arrays import Floats
from calibration.camera import scene_times


class NamedPicture(NamedTuple):
    camera: int | None
    # The camera's own number or, without a camera, the frame's. None if the name does not tell.
    number: int | None
    # If not, `number` is where it would be.
    imported: bool


class _Names:
    """Of one camera's pictures, read again as the import read them."""

    def __init__(self, recording: Recording | None, period: float) -> None:
        self._recording, self._period = recording, period
        self._names = recording.file_names if recording and not recording.video_timestamps else []
        self.numbers = dict(zip(map(stem, self._names), recording.numbers.tolist() if recording else (), strict=False))

    @cached_property
    def _reading(self) -> Reading | None:
        readings = [each for each in readings_of(self._names) if each.order == [tuple(self._names)]]
        numbers = tuple(self._recording.numbers.tolist()) if self._recording else ()
        fitting = [each for each in readings if next(iter(each.cameras.values())).numbers == numbers]
        return next(iter(fitting or [each for each in readings if next(iter(each.cameras.values())).times]), None)

    def read(self, name: str) -> Named | None:
        return self._reading.pattern.read(name) if self._reading else None

    @cached_property
    def _times(self) -> tuple[int, ...] | None:
        return next(iter(self._reading.cameras.values())).times if self._reading else None

    @cached_property
    def _seconds(self) -> Floats:
        times = self._times or ()
        return np.array([(time - times[0]) / SECOND for time in times])

    def own_time(self, time: int | None) -> float | None:
        """A rate that was given has replaced the times in the names."""
        if time is None or not (self._recording and self._times):
            return None
        since, named, own = (time - self._times[0]) / SECOND, self._seconds, self._recording.times
        return float(np.interp(since, named, own) + since - np.clip(since, 0, named[-1]))

    def number(self, named: Named | None) -> int | None:
        time = named and self.own_time(named.time)
        if time is None or not self._recording:
            return _counter(named)
        row = int(nearest(self._recording.times, np.array([time]), np.inf)[0])
        number = int(self._recording.numbers[row]) + round((time - self._recording.times[row]) / self._period)
        return number if 0 <= number <= MAX_WHOLE_NUMBER else None


def _counter(named: Named | None) -> int | None:
    return named.counters[0] if named and len(named.counters) == 1 and named.counters[0] <= MAX_WHOLE_NUMBER else None


def _reader(names: Sequence[str]) -> Callable[[str], Named | None]:
    """For names that are unlike those of the pictures. Where they leave the frame open, they give none."""
    readings = readings_of(sorted({name.rpartition("/")[2] for name in names}))

    def read(name: str) -> Named | None:
        found = [named for each in readings if (named := each.pattern.read(name))]
        if not found:
            return next((each.pattern.read(name) for each in readings_of([name])), None)
        counters = {each.counters for each in found if len(each.counters) == 1}
        return found[0] if len(counters) < 2 else None

    return read


def pictures_named(target: Target, names: Sequence[str], path: Path, by_camera: bool = True) -> list[NamedPicture]:
    """For all the names that the file at `path` mentions. Without `by_camera`, each is a frame of the whole scene."""
    playback, names = target.playback, [name.replace("\\", "/")[-1000:] for name in names]
    cameras = [_Names(*each) for each in zip(playback.recordings, playback.periods_s, strict=True)]
    if not by_camera:
        return [_frame(target, cameras, named) for named in map(_reader(names), names)]
    groups: dict[int, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(_camera(target, cameras, name, path), []).append(name)
    found: dict[str, NamedPicture] = {}
    for camera, group in groups.items():
        own, recording = cameras[camera], playback.recordings[camera]
        present = set((recording.numbers if recording else playback.instants.frame).tolist())
        unlike = _reader([name for name in group if stem(name) not in own.numbers and not own.read(name)])
        for name in group:
            number = own.numbers.get(stem(name))
            number = own.number(own.read(name) or unlike(name)) if number is None else number
            found[name] = NamedPicture(camera, number, number in present)
    return [found[name] for name in names]


def _frame(target: Target, cameras: Sequence[_Names], named: Named | None) -> NamedPicture:
    playback = target.playback
    for camera, own in zip(playback.cameras, cameras, strict=True):
        if named and (time := own.own_time(named.time)) is not None:
            row = nearest(playback.instants.time, scene_times(camera, np.array([time])), min(playback.periods_s))[0]
            is_there = bool(row != NO_PICTURE)
            return NamedPicture(None, int(playback.instants.frame[row]) if is_there else None, is_there)
    number = _counter(named)
    return NamedPicture(None, number, number is not None and number in (target.frames or ()))


def _camera(target: Target, cameras: Sequence[_Names], name: str, path: Path) -> int:
    if target.camera:
        return target.camera_of(path)
    key, folder = stem(name), Path(name).parent
    fitting = [index for index, own in enumerate(cameras) if own.read(name)]
    # Names such as `frame_7` say nothing of the camera, even if only one camera has them.
    is_telling = len(fitting) == 1 and not set(plain_name(re.sub("[0-9]", " ", key))) <= FRAME_WORDS
    if is_telling and key in cameras[fitting[0]].numbers:
        return fitting[0]
    for words in (re.sub(r"[0-9]+\Z", "", key), key * (not key.isdigit())):
        if (camera := target.named_in(folder / f"_{words}.jpg")) is not None:
            return camera
    having = [index for index, own in enumerate(cameras) if key in own.numbers]
    # A time that only one camera's picture has does tell.
    if len(having) == 1 and (named := cameras[having[0]].read(name)) and named.time is not None:
        return having[0]
    return fitting[0] if is_telling else target.camera_of(path)
