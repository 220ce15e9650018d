"""Where a person goes from the end of their track: along the tracker's states if any, else from box to box."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.pace import pace_of
from annotator.vision.review.evidence import Evidence
from calibration.arrays import Floats
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, headings_of_walk
from calibration.snapping import snap

_REACH_M = 0.7
_LEAST_SPEED_M_S = 1.5
# Following stops when nothing has been found for this long.
MAX_AGE_S = 2.0
# Fitting a cuboid to boxes takes some milliseconds a frame, and the user is waiting.
_MOST_FITS = 120
_LEAST_PROBABILITY = 0.2


def follow(
    cameras: Sequence[Camera],
    clock: Instants,
    instants: Instants,
    evidence: Evidence,
    boxes_at: Callable[[int], Detections],
    known: Tracks,
    direction: int,
    snapped: dict[Hashable, tuple[Cuboids, int]],
) -> Tracks:
    """Rows at `instants` beyond the last of `known`. Both are in the order of travel, which `direction` -1 reverses.

    `snapped` keeps the fits to boxes, for another call that follows the same person further.
    """
    times, places = list(clock.times_of(known.frame)), list(known.cuboids.position)
    states = evidence.states[evidence.states.score > _LEAST_PROBABILITY].in_frame_order()
    fits, frames, end = 0, [], known.cuboids[-1:]
    ground, pace = ground_of(cameras), pace_of(states, instants)
    tracklet = _tracklet_at(states[states.frame == known.frame[-1]], places[-1], _REACH_M)
    ahead = instants[direction * instants.frame > direction * known.frame[-1]][::direction]
    for frame, time in zip(ahead.frame.tolist(), ahead.time.tolist(), strict=True):
        here = states.between(frame, frame)
        if tracklet is None or tracklet not in here.id:
            if abs(time - times[-1]) > MAX_AGE_S:
                break
            expected = ground.carried(places[-1], places[-1] + _velocity(times, places) * (time - times[-1]))
            # One cuboid tells no velocity, so each tracklet may have come as far as its own pace takes it.
            speeds = np.array([max(pace.own_m_s.get(each, 0), _LEAST_SPEED_M_S) for each in here.id.tolist()])
            tracklet = _tracklet_at(here, expected, _REACH_M + speeds * abs(time - times[-1]) * (len(times) == 1))
        if tracklet is not None:
            place = here.cuboids.position[here.id == tracklet][0]
        else:
            boxes = boxes_at(frame)
            if not len(boxes) or (fits := fits + 1) > _MOST_FITS:
                continue
            if (key := (frame, expected.tobytes())) not in snapped:
                views = [boxes.box[boxes.camera == camera] for camera in range(len(cameras))]
                snapped[key] = snap(replace(end, position=expected[None]), cameras, views)
            fitted, agreeing = snapped[key]
            if agreeing < min(2, len(cameras)):
                continue
            place = fitted.position[0]
        times.append(time)
        places.append(ground.carried(end.position[0], place))
        frames.append(frame)
    return _rows(known, np.array(times), np.array(places), np.array(frames, np.int64), direction)


def _tracklet_at(states: Tracks, place: np.ndarray, reach_m: float | Floats) -> int | None:
    distance = np.linalg.norm((states.cuboids.position - place)[:, :2], axis=1)
    near = distance < reach_m
    return int(states.id[near][distance[near].argmin()]) if near.any() else None


def _velocity(times: list[float], places: list[np.ndarray]) -> np.ndarray:
    """Over about the last second."""
    start = next((row for row in range(len(times) - 1, -1, -1) if abs(times[-1] - times[row]) >= 1), 0)
    return np.asarray((places[-1] - places[start]) / (times[-1] - times[start] or 1))


def _rows(known: Tracks, times: np.ndarray, places: np.ndarray, frames: np.ndarray, direction: int) -> Tracks:
    end, added = known[np.full(len(frames), -1)], slice(len(known), None)
    headings = headings_of_walk(times[::direction], places[::direction, :2])
    yaw = end.cuboids.yaw if headings is None else headings[::direction][added]
    return replace(end, frame=frames, cuboids=Cuboids(places[added], end.cuboids.size, yaw), score=np.ones(len(frames)))
