"""A tracking problem given as loose files, with no sequence to say which frames there are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator.data.tables import Detections, Instants
from annotator.formats import detections_csv, scene_folder
from annotator.formats.answers import AS_SHOWN, Answers
from annotator.formats.assembly import Assembly
from annotator.formats.footage import Footage
from annotator.formats.inventory import take_inventory
from annotator.formats.recordings import Recording
from calibration.arrays import Ints
from calibration.camera import on_ground
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.ground import read_ground

# Nobody is carried over a longer silence, so its empty frames would change nothing.
_LONGEST_FILLED_S = 10
_NO_ANSWERS = Answers()


def read(
    calibration: Path, boxes: Path, fps: float, frames: Path | None, ground: Answers = _NO_ANSWERS
) -> tuple[Footage, Detections]:
    """The footage, and the boxes by frame. `frames` holds a folder or a video for each camera."""
    footage, detections = read_by_picture(calibration, boxes, fps, frames, ground)
    return footage, footage.at_frames(detections, footage.instants.frame)


def read_by_picture(
    calibration: Path, boxes: Path, fps: float, frames: Path | None, ground: Answers = _NO_ANSWERS
) -> tuple[Footage, Detections]:
    """With the boxes numbered as in their file. The ground is by default that of the calibration's folder."""
    cameras = scene_folder.read_cameras(calibration)
    recordings: list[Recording | None] = [None] * len(cameras)
    if frames:
        try:
            scene = Assembly(
                take_inventory(frames), Answers(calibration=calibration, fps=fps, orientation=AS_SHOWN)
            ).views
        except OpenQuestion as question:
            raise InputError(question.cause, frames) from None
        # The boxes name the cameras as the calibration does, whatever their recordings are called.
        fitted = zip(cameras_json.placed(scene.cameras), cameras, strict=True)
        cameras, recordings = [replace(new, name=old.name) for new, old in fitted], scene.recordings
        if not any(recordings):
            raise InputError("there is no folder or video named after a camera here", frames)
    path, about = scene_folder.ground_in(calibration.parent, ground)
    cameras = on_ground(cameras, read_ground(path, cameras, about))
    pictures = [range(2**31) if each is None else set(each.numbers.tolist()) for each in recordings]
    detections = detections_csv.read(boxes, [camera.name for camera in cameras], pictures)
    numbers = _with_empty_frames(np.unique(detections.frame), fps)
    instants = Instants(numbers, numbers / fps + min(camera.time_offset for camera in cameras))
    return Footage(cameras, recordings, instants, fps), detections


def _with_empty_frames(boxed: Ints, fps: float) -> Ints:
    """A frame in which nobody was found has no row, so it is put back at the spacing of the frames before it."""
    steps = np.diff(boxed)
    if len(steps) < 2:
        return boxed
    # Looking only back keeps an online run's result independent of later rows.
    recent = np.lib.stride_tricks.sliding_window_view(np.pad(steps, (9, 0), mode="edge")[:-1], 9)
    usual = np.median(recent, axis=1).astype(np.int64)
    gaps = np.flatnonzero((steps > usual) & (steps % usual == 0) & (steps <= min(_LONGEST_FILLED_S * fps, 10_000)))
    return np.sort(np.concatenate([boxed, *(np.arange(boxed[i] + usual[i], boxed[i + 1], usual[i]) for i in gaps)]))
