"""Where a person goes from the end of their track: along the tracker's states if any, else from box to box."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from annotator.data.class_groups import PEOPLE, ClassGroup
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.pace import Pace, pace_of
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.motion import HEADING_S, motion_odds
from annotator.vision.tracking.association.flows import best_flow
from calibration.arrays import Floats
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, headings_of_walk, turned_like
from calibration.snapping import SIZE_KEPT, snap

_REACH_M = 0.7
_LEAST_SPEED_M_S = 1.5
_OVERLAP_S = 1.0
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
    group: ClassGroup = PEOPLE,
) -> Tracks:
    """Rows at `instants` beyond the last of `known`. Both are in the order of travel, which `direction` -1 reverses.

    The states and the boxes are those of the `group`.
    `snapped` keeps the fits to boxes, for another call that follows the same person further.
    """
    times, places = list(clock.times_of(known.frame)), list(known.cuboids.position)
    states = evidence.states[evidence.states.score > _LEAST_PROBABILITY].in_frame_order()
    fits, frames, end = 0, [], known.cuboids[-1:]
    scale, scaled, yaws = group.scale, group.scaled_down(states), [float(end.yaw[0])]
    ground, pace = ground_of(cameras), pace_of(scaled, instants)
    tracklet = _tracklet_at(states[states.frame == known.frame[-1]], places[-1], _REACH_M * scale)
    tracked = set() if tracklet is None else {tracklet}
    ahead = instants[direction * instants.frame > direction * known.frame[-1]][::direction]
    for frame, time in zip(ahead.frame.tolist(), ahead.time.tolist(), strict=True):
        here = states.between(frame, frame)
        if tracklet is None or tracklet not in here.id:
            if abs(time - times[-1]) > MAX_AGE_S:
                break
            expected = ground.carried(places[-1], places[-1] + _velocity(times, places) * (time - times[-1]))
            if again := tracked.intersection(here.id.tolist()):
                tracklet = min(again)
            elif tracked:
                ours = _end_of(times, np.array(places) / scale)
                tracklet = _successor(scaled, clock, pace, direction, ours, tracked, frame)
            else:
                # One cuboid tells no velocity, so each tracklet may have come as far as its own pace takes it.
                speeds = np.array([max(pace.own_m_s.get(each, 0), _LEAST_SPEED_M_S) for each in here.id.tolist()])
                reach_m = _REACH_M + speeds * abs(time - times[-1]) * (len(times) == 1)
                tracklet = _tracklet_at(here, expected, reach_m * scale)
        if tracklet is not None:
            tracked.add(tracklet)
            found = here.cuboids[here.id == tracklet]
        else:
            boxes = boxes_at(frame)
            if not len(boxes) or (fits := fits + 1) > _MOST_FITS:
                continue
            if (key := (frame, expected.tobytes())) not in snapped:
                views = [boxes.box[boxes.camera == camera] for camera in range(len(cameras))]
                start = Cuboids(expected[None], end.size, np.array(yaws[-1:]))
                snapped[key] = snap(start, cameras, views, size_spread=None if group.is_people else SIZE_KEPT)
            found, agreeing = snapped[key]
            if agreeing < min(2, len(cameras)):
                continue
        times.append(time)
        places.append(ground.carried(end.position[0], found.position[0]))
        yaws.append(float(turned_like(found.yaw[0], yaws[-1])))
        frames.append(frame)
    rows = _rows(known, np.array(times), np.array(places), np.array(frames, np.int64), direction)
    # A person faces the way that they walk. Anything else has the heading that its boxes give, also in reverse.
    return rows if group.is_people else replace(rows, cuboids=replace(rows.cuboids, yaw=np.array(yaws[1:])))


def _tracklet_at(states: Tracks, place: np.ndarray, reach_m: float | Floats) -> int | None:
    distance = np.linalg.norm((states.cuboids.position - place)[:, :2], axis=1)
    near = distance < reach_m
    return int(states.id[near][distance[near].argmin()]) if near.any() else None


def _successor(
    states: Tracks, clock: Instants, pace: Pace, direction: int, end: Floats, own: set[int], frame: int
) -> int | None:
    """The tracklet at this frame that re-solving would link to our `end`, among all that end and begin around it."""
    near = clock.frame[np.abs(clock.time - end[0]) <= 2 * MAX_AGE_S]
    states = states.between(near[0], near[-1])
    ends, starts, numbers = [end], [], []
    for number, rows in states[~np.isin(states.id, list(own))].by_id():
        times, places = clock.times_of(rows.frame)[::direction], rows.cuboids.position[::direction]
        if abs(times[-1] - end[0]) <= MAX_AGE_S:
            ends.append(_end_of(times, places))
        # One that was there long before has its own past. Two tracklets of one person overlap only a little.
        if direction * (times[0] - end[0]) > -_OVERLAP_S and (later := direction * (times - end[0]) > 0).any():
            starts.append(_end_of(times[later][::-1], places[later][::-1]))
            numbers.append(number)
    if not starts:
        return None
    a, b = np.indices((len(ends), len(starts))).reshape(2, -1)
    leaving, arriving = np.array(ends)[a], np.array(starts)[b]
    gap_s, hurry = direction * (arriving[:, 0] - leaving[:, 0]), np.full(len(a), pace.hurry_of())
    offset, before, after = arriving[:, 1:3] - leaving[:, 1:3], direction * leaving[:, 3:], direction * arriving[:, 3:]
    odds = np.where(gap_s > 0, motion_odds(offset, before, after, np.abs(gap_s), hurry), -1)
    links, count = np.c_[a, b + len(ends)][odds > 0], len(ends) + len(starts)
    if not (links[:, 0] == 0).any():
        return None
    flow = best_flow(np.zeros((count, 2)), links, odds[odds > 0], np.empty((count, 0)), np.empty((0, 2), np.int64))
    taken = [numbers[start - len(ends)] for last, start in (links[flow.linked] if flow else []) if last == 0]
    return taken[0] if taken and taken[0] in states.between(frame, frame).id else None


def _end_of(times: Sequence[float] | Floats, places: Sequence[Floats] | Floats) -> Floats:
    """Of a path in the order of travel: the time, x and y, and the velocity."""
    return np.asarray(np.r_[times[-1], places[-1][:2], _velocity(times, places)[:2]])


def _velocity(times: Sequence[float] | Floats, places: Sequence[Floats] | Floats) -> Floats:
    start = next((row for row in range(len(times) - 1, -1, -1) if abs(times[-1] - times[row]) >= HEADING_S), 0)
    return np.asarray((places[-1] - places[start]) / (times[-1] - times[start] or 1))


def _rows(known: Tracks, times: np.ndarray, places: np.ndarray, frames: np.ndarray, direction: int) -> Tracks:
    end, added = known[np.full(len(frames), -1)], slice(len(known), None)
    headings = headings_of_walk(times[::direction], places[::direction, :2])
    yaw = end.cuboids.yaw if headings is None else headings[::direction][added]
    return replace(end, frame=frames, cuboids=Cuboids(places[added], end.cuboids.size, yaw), score=np.ones(len(frames)))
