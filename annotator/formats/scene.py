"""What a scene reader gives, and which picture of each camera shows a frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from annotator.data.classes import ObjectClass
from annotator.data.tables import Detections, Instants
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.labels import Labels
from annotator.formats.recordings import Recording, usual_step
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
    if recording.video_timestamps:
        return usual_step(steps)
    numbers = np.diff(recording.numbers)
    # Times from names jitter too.
    return float(steps.min() if np.ptp(steps / numbers) < 1e-9 else usual_step(steps / numbers) * numbers.min())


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
            continue
        alone = own[nearest(times, own, period_s(recording, scene.fps)) == NO_PICTURE]
        if recording.video_timestamps:
            alone = own[(own > times[0]) & (nearest(times, own, 1 / scene.fps - 2e-6) == NO_PICTURE)]
        # Counted on from the frame before, up to the frame after.
        before = np.maximum(np.searchsorted(times, alone) - 1, 0)
        steps = np.rint((alone - times[before]) * scene.fps).astype(np.int64)
        numbers = frames[before] + steps
        free = (numbers >= 0) & (numbers < np.append(frames, MAX_WHOLE_NUMBER + 1)[before + 1])
        add(numbers[free], (times[before] + steps / scene.fps)[free])
    if scene.detections and not clocks:
        add(scene.detections.frame, scene.detections.frame / scene.fps + origin)
    kept = frames[:: scene.stride]
    if scene.labels:
        labelled = np.union1d(scene.labels.labelled_frames, scene.labels.tracks.frame)
        add(labelled, labelled / scene.fps + origin)
        kept = np.union1d(kept, labelled)
    return Instants(kept, times[np.searchsorted(frames, kept)])
