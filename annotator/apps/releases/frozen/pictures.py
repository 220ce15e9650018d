"""A release's pictures. They stay in the recordings, so the snapshot says which bytes show each frame."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotator.apps.releases.frozen import checksums
from annotator.apps.releases.frozen.snapshot import Columns, FrozenSequence
from annotator.apps.releases.frozen.trails import LONGEST_GAP_S
from annotator.data.classes import may_show_a_head
from annotator.data.detection_store import WHOLE_PICTURE, DetectionStore
from annotator.data.tables import Detections, Instants
from annotator.formats.footage import Footage
from annotator.formats.scene import NO_PICTURE, nearest
from annotator.vision.progress import Progress, portions, silent
from calibration.arrays import Floats, Ints, Picture
from calibration.camera import scene_times
from calibration.errors import InputError

# By camera index and frame.
Pictures = Callable[[int, int], Picture | None]
# Of one camera. An export of labels alone does not wait for more than this to be read.
_QUICKLY_READ_BYTES = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Recordings:
    """A sequence's recordings and boxes as they are today, on the clocks of one calibration."""

    footage: Footage
    # The folder that remembers the files' checksums.
    cache: Path
    detection_sets: Sequence[DetectionStore]
    # The index that each of the footage's cameras has in those sets.
    solved: Sequence[int]
    # The sets in which the detector has searched something. An imported set does not say what was searched.
    searches: Sequence[DetectionStore]

    def _rows(self, camera: int, frames: Ints) -> Ints:
        """Into the camera's recording, or NO_PICTURE."""
        if not (recording := self.footage.recordings[camera]):
            return np.full(len(frames), NO_PICTURE)
        numbers = self.footage.pictures_at(camera, frames)
        return np.where(numbers == NO_PICTURE, NO_PICTURE, np.searchsorted(recording.numbers, numbers))

    def located(self, camera: int, frames: Ints) -> tuple[Ints, Ints]:
        """For each frame, the index of the file that shows it, or NO_PICTURE, and its picture's place in that file."""
        rows, recording = self._rows(camera, frames), self.footage.recordings[camera]
        if not (recording and recording.video_timestamps):
            return rows, np.zeros_like(rows)
        starts = np.cumsum([0, *map(len, recording.video_timestamps)])
        files = np.searchsorted(starts, rows, side="right") - 1
        return files, np.where(rows == NO_PICTURE, 0, rows - starts[files])

    def paths(self, camera: int, files: Ints) -> list[str]:
        """As text, since there may be hundreds of thousands."""
        if not (recording := self.footage.recordings[camera]):
            return []
        return [os.path.join(recording.path, recording.file_names[index]) for index in files.tolist()]  # noqa: PTH118

    def checksums(self, camera: int, paths: Sequence[str], progress: Progress, or_stamps: bool = False) -> list[str]:
        return checksums.checksums(paths, self.cache / f"{camera}.json", progress, or_stamps)

    def described(self, camera: int, frames: Ints, progress: Progress, quickly: bool) -> Columns:
        """What a snapshot keeps: for each frame its `source` file and `place`, and for each file its `checksum`."""
        files, places = self.located(camera, frames)
        paths = self.paths(camera, used := np.unique(files[files != NO_PICTURE]))
        found = self.checksums(camera, paths, progress, quickly and checksums.total_size(paths) > _QUICKLY_READ_BYTES)
        own = np.where(files == NO_PICTURE, NO_PICTURE, np.searchsorted(used, files))
        return {"source": own, "place": places, "checksum": np.array(found, "S64")}

    def picture_times(self, camera: int, instants: Instants) -> Floats:
        """When the picture of each frame was taken, on the scene's clock."""
        rows, recording = self._rows(camera, instants.frame), self.footage.recordings[camera]
        if not recording:
            return instants.time
        taken = scene_times(self.footage.cameras[camera], recording.times[rows])
        return np.where(rows == NO_PICTURE, instants.time, taken)

    def _pictures_around(self, camera: int, instants: Instants) -> tuple[int, int]:
        return self.footage.pictures_between(camera, *instants.time[[0, -1]] + [-LONGEST_GAP_S, LONGEST_GAP_S])

    def searched_around(self, camera: int, instants: Instants) -> Columns | None:
        """The `set`, `time` and `area` of each searched picture, and the areas' places. None without a search."""
        if not self.searches:
            return None
        recording, kept, places = self.footage.recordings[camera], [], dict[str, Floats]()
        numbers, times = (recording.numbers, recording.times) if recording else (np.empty(0, np.int64), np.empty(0))
        for index, store in enumerate(self.searches):
            searched = store.searched(*self._pictures_around(camera, instants))
            own = searched[(searched.camera == self.solved[camera]) & np.isin(searched.frame, numbers)]
            time = scene_times(self.footage.cameras[camera], times[np.searchsorted(numbers, own.frame)])
            kept.append({"set": np.full(len(own), index, np.int16), "time": time, "area": own.area})
            places |= {f"places-{area}": store.places(area) for area in np.setdiff1d(own.area, WHOLE_PICTURE).tolist()}
        return {name: np.concatenate([each[name] for each in kept]) for name in kept[0]} | places

    def boxes_around(self, camera: int, instants: Instants) -> Columns:
        """What a snapshot keeps for blurring: the boxes of those frames and of the pictures near them, by time."""
        first, last = self._pictures_around(camera, instants)
        own = []
        for store in self.detection_sets:
            boxes = store.read(first, last).of_cameras(self.solved)
            # The detector gives each person a box of their own. A file may not, so all of its boxes count.
            own.append(
                boxes[(boxes.camera == camera) & (boxes.has_class(may_show_a_head) | (store not in self.searches))]
            )
        found, source = Detections.concatenate(own), np.repeat(np.arange(len(own)), [len(each) for each in own])
        time = scene_times(self.footage.cameras[camera], self.footage.own_times(found))
        near = np.flatnonzero(nearest(instants.time, time, 2 * LONGEST_GAP_S) != NO_PICTURE)
        rows = near[np.lexsort((*found.box[near].T[::-1], time[near], source[near]))]
        return {"set": source[rows].astype(np.int16), "time": time[rows], "box": found.box[rows].astype(np.float32)}


class ReleasedPictures:
    """Those of one frozen sequence. Read them inside `verified`."""

    def __init__(self, sequence: FrozenSequence, recordings: Recordings) -> None:
        self.sequence, self.recordings, shared = sequence, recordings, recordings.footage
        # With readers of its own: one that is open already may hold a file that has been replaced.
        self._footage = Footage(shared.cameras, shared.recordings, shared.instants, sequence.about.fps)
        frames, self._present = sequence.instants.frame, []
        for camera in range(len(sequence.cameras)):
            frozen = sequence.recording(camera)
            self._present.append((frozen["source"] if frozen else recordings.located(camera, frames)[0]) != NO_PICTURE)

    def absent(self, frames: Ints) -> dict[int, Ints]:
        """By camera index, those of the frames of which it has no picture."""
        rows = np.searchsorted(self.sequence.instants.frame, frames)
        return {camera: frames[~own[rows]] for camera, own in enumerate(self._present) if not own[rows].all()}

    def read(self, camera: int, frame: int, max_width: int | None = None) -> Picture | None:
        present = self._present[camera][np.searchsorted(self.sequence.instants.frame, frame)]
        return self._footage.read(camera, frame, max_width) if present else None

    def verify(self, frames: Ints, progress: Progress) -> None:
        """Refuses unless those frames' files are the ones that were frozen, where the release knows them."""
        rows = np.searchsorted(self.sequence.instants.frame, frames)
        for camera, (present, step) in enumerate(portions(progress, self._present)):
            if frozen := self.sequence.recording(camera):
                self._verify(camera, rows[present[rows]], frozen, step)

    def _verify(self, camera: int, rows: Ints, frozen: Columns, progress: Progress) -> None:
        frames, recordings = self.sequence.instants.frame[rows], self.recordings
        files, places = recordings.located(camera, frames)
        whose = f"camera {self.sequence.cameras[camera].name} of {self.sequence.about.name}"
        if (files == NO_PICTURE).any():
            lost = frames[files == NO_PICTURE][0]
            raise InputError(f"the recording of {whose} has lost frame {lost} since the release was frozen")
        # A row for each pair of today's file and the frozen one.
        pairs, pair = np.unique(np.column_stack([files, frozen["source"][rows]]), axis=0, return_inverse=True)
        moved = np.bincount(pair.ravel(), places != frozen["place"][rows], len(pairs)) > 0
        paths, wanted = recordings.paths(camera, pairs[:, 0]), frozen["checksum"][pairs[:, 1]].astype(str).tolist()
        summed = [path for path, then in zip(paths, wanted, strict=True) if not checksums.is_stamp(then)]
        found = iter(recordings.checksums(camera, summed, progress))
        for path, then, shifted in zip(paths, wanted, moved.tolist(), strict=True):
            now = checksums.stamp(path) if checksums.is_stamp(then) else next(found)
            if shifted or now != then or now == checksums.UNREADABLE:
                raise InputError(f"the file {Path(path).name} ({whose}) {_fault(then, now)}")


def _fault(then: str, now: str) -> str:
    if now == checksums.UNREADABLE:
        return "is no longer there, or cannot be read; put it back"
    if then == checksums.UNREADABLE:
        return "could not be read when the release was frozen, so it cannot be checked; freeze a new release"
    if checksums.is_stamp(then):
        return "was written to or copied after this export of labels, which did not read it; export the sequence again"
    return "has changed since the release was frozen; put the original back, or freeze a new release"


@contextmanager
def verified(wanted: Sequence[tuple[ReleasedPictures, Ints]], progress: Progress) -> Iterator[None]:
    """Around reading those frames. A file may also be overwritten meanwhile, so they are checked again at the end."""
    for (pictures, frames), step in portions(progress, wanted):
        pictures.verify(frames, step)
    yield
    for pictures, frames in wanted:
        pictures.verify(frames, silent)
