"""Which boxes show one person at one frame, according to the tracker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.data.tables import Detections, Instants
from annotator.vision.progress import Progress
from annotator.vision.tracking.offline import OfflineTracker
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, scene_times
from calibration.region import Region
from calibration.solving.tracked_boxes import TrackedBoxes, times_in_scene

# More would take longer and say nothing new: past this, clips spread over the recording are used.
_MOST_BOXES = 20_000
_CLIP_S = 9.0
_CLOSEST_FRAMES_S = 0.12
# Every third stretch of this length is left out of the fit, to judge it.
_STRETCH_S = 3.0
_VELOCITY_OVER_S = 0.5


class TimedBoxes:
    """Boxes on their cameras' own clocks, and the frames at which they are compared."""

    def __init__(self, cameras: Sequence[Camera], detections: Detections, own_times: Floats) -> None:
        # Detectors' scores have no common scale, so the doubtful ones are told by this set's own.
        clear = detections.score >= min(np.median(detections.score), detections.score.max() / 2)
        self._detections, self._own_times = detections[clear], own_times[clear]
        self._taken = [np.unique(self._own_times[self._detections.camera == index]) for index in range(len(cameras))]
        steps = np.concatenate([np.diff(times) for times in self._taken])
        self._spacing = max(float(np.quantile(steps, 0.25)) if len(steps) else 0.0, _CLOSEST_FRAMES_S)
        every = np.concatenate([scene_times(camera, times) for camera, times in zip(cameras, self._taken, strict=True)])
        spaced: list[float] = []
        for time in np.sort(every).tolist():
            if not spaced or time - spaced[-1] > 0.9 * self._spacing:
                spaced.append(time)
        since = np.array(spaced) - spaced[0]
        boxes = len(self._detections) * len(spaced) * len(cameras) / len(every)
        share, clip = min(_MOST_BOXES / boxes, 1), since // _CLIP_S
        chosen = np.ceil((clip + 1) * share) > np.ceil(clip * share)
        self._times = np.array(spaced)[chosen]
        self._left_out = since[chosen] // min(_STRETCH_S, since[-1] / 6 + 1e-6) % 3 == 1

    def tracked(self, cameras: Sequence[Camera], region: Region | None, progress: Progress) -> TrackedBoxes:
        rows, instant = self._rows_at_frames(cameras)
        found = self._detections[rows]
        shown = replace(found, frame=instant)
        instants = Instants(np.arange(len(self._times)), self._times)
        solution = OfflineTracker().solve(cameras, instants, shown, progress=progress)
        position, velocity = np.zeros((len(rows), 2)), np.zeros((len(rows), 2))
        for number, track in solution.tracks.by_id():
            own, times = solution.identity == number, self._times[track.frame]
            at = (self._times[instant[own], None] + np.array([-0.5, 0, 0.5]) * _VELOCITY_OVER_S).clip(*times[[0, -1]])
            path = np.stack([np.interp(at, times, axis) for axis in track.cuboids.position.T[:2]], axis=-1)
            position[own] = path[:, 1]
            velocity[own] = (path[:, 2] - path[:, 0]) / np.maximum(at[:, 2:] - at[:, :1], 1e-6)
        taken_s = self._own_times[rows]
        lag_s = times_in_scene(cameras, found.camera, taken_s) - self._times[instant]
        person = solution.identity
        group = person * len(self._times) + instant
        kept = np.isin(person, solution.tracks.id) & (region.contains(position) if region else True)
        return TrackedBoxes(
            instant, found.camera, found.box, person, group, position, velocity, taken_s, lag_s, self._left_out[instant]
        )[kept]

    def _rows_at_frames(self, cameras: Sequence[Camera]) -> tuple[Ints, Ints]:
        """Of each camera's pictures that have boxes, the nearest to each frame."""
        instant = np.full(len(self._detections), -1)
        for index, (camera, taken) in enumerate(zip(cameras, self._taken, strict=True)):
            if len(taken):
                times = scene_times(camera, taken)
                nearest = np.searchsorted((times[1:] + times[:-1]) / 2, self._times)
                near = np.abs(times[nearest] - self._times) <= self._spacing / 2
                shows = np.full(len(taken), -1)
                shows[nearest[near]] = np.flatnonzero(near)
                own = self._detections.camera == index
                instant[own] = shows[np.searchsorted(taken, self._own_times[own])]
        rows = np.flatnonzero(instant >= 0)
        rows = rows[np.argsort(instant[rows], kind="stable")]
        return rows, instant[rows]
