"""What a scene reader gives, and which picture of each camera shows a frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from annotator.data.classes import ObjectClass
from annotator.data.tables import Detections, Instants
from annotator.formats.labels import Labels
from annotator.formats.recordings import Recording
from annotator.formats.unknown_classes import KnownClasses, SettledClasses
from calibration.arrays import Floats, Ints
from calibration.camera import AnyCamera
from calibration.region import Region

NO_PICTURE = -1


@dataclass(frozen=True)
class Scene:
    cameras: list[AnyCamera]
    # A camera may have none.
    recordings: list[Recording | None]
    # Frame numbers a second.
    fps: float
    region: Region | None = None
    labels: Labels | None = None
    detections: Detections | None = None
    # Only every so many of the pictures become frames.
    stride: int = 1
    # The source's world is left-handed, and ours is its mirror image in y.
    mirrored: bool = False
    # The recordings' times are their files' own, and `fps` only describes them.
    own_times: bool = False
    notes: list[str] = field(default_factory=list)
    # The name of the file that the cameras' ground came from.
    ground_name: str = ""
    # The camera whose pictures are the frames, where that is not the one that starts first.
    reference: str | None = None
    classes: SettledClasses | None = None

    def with_classes(self, known: KnownClasses, answers: Mapping[str, str]) -> "Scene":
        """With its labels and boxes as the project is to have them."""
        labels, boxes = self.labels, self.detections
        classes = SettledClasses(known, answers, labels.tracks if labels else None, boxes)
        labels, boxes = labels and classes.labels(labels), boxes and classes.boxes(boxes)
        return replace(self, labels=labels, detections=boxes, classes=classes, notes=[*self.notes, *classes.notes])

    @property
    def new_classes(self) -> list[ObjectClass]:
        return self.classes.added if self.classes else []

    @property
    def recorded(self) -> dict[str, Recording]:
        """By camera."""
        return {camera.name: each for camera, each in zip(self.cameras, self.recordings, strict=True) if each}


def period_s(recording: Recording, fps: float) -> float:
    """A folder may have gaps, so its pictures' closest spacing; a video's timing jitters, so its usual one."""
    steps = np.diff(recording.times)
    if not len(steps):
        return 1 / fps
    if not recording.video_timestamps:
        return float(steps.min())
    # Matroska rounds times to milliseconds, so the median alone would make 30.3 of 30 frames a second.
    median = np.quantile(steps, 0.5, method="lower")
    return float(steps[np.abs(steps - median) <= median / 4].mean())


def nearest(times: Floats, wanted: Floats, period: float) -> Ints:
    """For each wanted time, the index of the nearest of `times` within half a period, or NO_PICTURE."""
    if not len(times):
        return np.full(len(wanted), NO_PICTURE)
    after = np.minimum(np.searchsorted(times, wanted), len(times) - 1)
    before = np.maximum(after - 1, 0)
    index = np.where(np.abs(times[before] - wanted) <= np.abs(times[after] - wanted) + 1e-9, before, after)
    return np.where(np.abs(times[index] - wanted) <= period / 2 + 1e-6, index, NO_PICTURE)


def instants_of(scene: Scene) -> Instants:
    """The pictures of the reference or else the camera that starts first, and those of the others wherever it has none.

    The stride thins these out, but never drops a labelled frame.
    """
    ranked = sorted(scene.cameras, key=lambda camera: (camera.name != scene.reference, camera.time_offset))
    clocks = [(camera.time_offset, scene.recorded[camera.name]) for camera in ranked if camera.name in scene.recorded]
    frames, times = np.empty(0, np.int64), np.empty(0)

    def add(more_frames: Ints, more_times: Floats) -> None:
        nonlocal frames, times
        frames, first = np.unique(np.concatenate([frames, more_frames]), return_index=True)
        times = np.concatenate([times, more_times])[first]

    origin = clocks[0][0] if clocks else min(camera.time_offset for camera in scene.cameras)
    for offset, recording in clocks:
        own = recording.times + offset
        if not len(frames):
            add(recording.numbers, own)
        elif recording.video_timestamps:
            # A video's pictures count from 0 without gaps, so the only new frames are those past the end.
            later = own[own > times[-1] + 0.5 / scene.fps]
            steps = np.unique(np.rint((later - times[-1]) * scene.fps).astype(np.int64))
            add(frames[-1] + steps, times[-1] + steps / scene.fps)
        else:
            alone = own[nearest(times, own, period_s(recording, scene.fps)) == NO_PICTURE]
            numbers = np.rint((alone - origin) * scene.fps).astype(np.int64)
            numbers = numbers[numbers >= 0]
            add(numbers, numbers / scene.fps + origin)
    if scene.detections and not clocks:
        add(scene.detections.frame, scene.detections.frame / scene.fps + origin)
    kept = frames[:: scene.stride]
    if scene.labels:
        labelled = np.union1d(scene.labels.labelled_frames, scene.labels.tracks.frame)
        add(labelled, labelled / scene.fps + origin)
        kept = np.union1d(kept, labelled)
    return Instants(kept, times[np.searchsorted(frames, kept)])
