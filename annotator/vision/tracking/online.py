"""Tracking a stream: a frame's result depends on nothing more than a second after it, and memory stays constant."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, reporting, silent
from annotator.vision.tracking.association.cross_view import CrossViewAssociation, Observed, adapted
from annotator.vision.tracking.association.linking import ONLINE_ROUNDS, Linked, Linker
from annotator.vision.tracking.association.motion import estimate_motion
from annotator.vision.tracking.association.proposals import cuboids, propose
from annotator.vision.tracking.association.states import walk_through
from annotator.vision.tracking.graph.box_graph import GraphBuilder, Layer
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.measurement.boxes import Boxes, measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.observations import Observations
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Networks, Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError

LOOK_AHEAD_S = 1.0

# Frames are decided in batches, each frame with at least this much of its look-ahead.
_LEAST_LOOK_AHEAD_S = 0.5
# Someone lost for longer comes back under a new id.
_MEMORY_S = 5.0
_NOISE_BOXES = 4000
_NOISE_EVERY_S = 10.0
_SCORES_KEPT = 2000
_ROUNDING_S = 1e-6


@dataclass
class _Person:
    id: int
    expires_s: float = np.inf
    # Sums over the observations so far, so that the height settles and the yaw outlasts a long stand.
    height_sum_m: float = 0.0
    weight: float = 0.0
    yaw: float = 0.0


class OnlineTracker:
    """`push` each frame in turn, then `finish`. Each returns the rows that have become final."""

    def __init__(
        self, cameras: Sequence[Camera], scorer: Scorer | None = None, settings: Settings | None = None
    ) -> None:
        if not cameras:
            raise InputError("tracking needs at least one camera")
        self._rig, self._settings, self._scorer = Rig(cameras), settings or Settings(), scorer or Networks.load()
        self._builder = GraphBuilder(self._rig, self._settings)
        self._association = CrossViewAssociation(self._rig, self._scorer, self._settings)
        self._noise, self._noise_estimator = NoiseModel.unknown(len(cameras)), _NoiseEstimator(self._rig)
        self._scores: deque[float] = deque(maxlen=_SCORES_KEPT)
        # Frames are counted from the start of the stream. Those from `_decided` on are waiting.
        self._clock: deque[tuple[int, float]] = deque()
        self._pushed = self._decided = self._rows = self._ids = 0
        self._layers: deque[Layer] = deque()
        # The uncorrected boxes of each waiting frame.
        self._measured: deque[Boxes] = deque()
        # The decided observations still remembered, the tracklet of each, and the tracklets that have been given out.
        self._past: Observed | None = None
        self._tracklet: Ints = np.empty(0, np.int64)
        self._people: dict[int, _Person] = {}

    def push(self, frame: int, time: float, detections: Detections) -> Tracks:
        """`detections` are the boxes of this frame, and `time` is in seconds."""
        if self._clock and not (frame > self._clock[-1][0] and time > self._clock[-1][1]):
            raise InputError(f"frame {frame} does not come after frame {self._clock[-1][0]}")
        instant = instant_of_each(self._rig.cameras, Instants(np.array([frame]), np.array([time])), detections)
        waiting = np.array([layer.time for layer in self._layers if layer.instant >= self._decided])
        # These may not depend on the new frame, so they are decided before it is looked at.
        overdue = waiting < time - LOOK_AHEAD_S - _ROUNDING_S
        tracks = Tracks.empty()
        if overdue.any():
            tracks = self._decide(int((overdue | (waiting <= waiting[-1] - _LEAST_LOOK_AHEAD_S + _ROUNDING_S)).sum()))

        measured = measure(self._rig, detections, instant + self._pushed, self._rows)
        self._scores.extend(measured.score.tolist())
        self._noise = self._noise.with_scores(np.array(self._scores))
        measured = measured[self._noise.worth_tracking(measured)]
        self._layers.append(self._builder.add(self._pushed, time, measured, self._noise))
        self._measured.append(measured)
        self._clock.append((frame, time))
        self._pushed, self._rows = self._pushed + 1, self._rows + len(detections)
        return tracks

    def finish(self) -> Tracks:
        return self._decide(self._pushed - self._decided) if self._pushed > self._decided else Tracks.empty()

    def _decide(self, count: int) -> Tracks:
        first, stop = self._decided, self._decided + count
        fresh = self._association.observe(self._layers, first, self._pushed - 1, self._noise)
        observed = Observed.concatenate([self._past, fresh]) if self._past else fresh
        tracks, now = Tracks.empty(), self._clock[stop - 1 - self._pushed][1]
        if len(observed.observations):
            start = np.r_[self._tracklet, self._tracklet.max(initial=0) + 1 + np.arange(len(fresh.observations))]
            motion = estimate_motion(observed.observations, observed.ties)
            linker = Linker(self._rig, self._scorer, observed.ties, motion, (self._clock[0][1], self._clock[-1][1]))
            linked = linker.link(observed.observations, start, ONLINE_ROUNDS)
            tracks = self._give_out(linked, observed.boxes, first, stop)
            self._tracklet = linked.destination

        while self._clock[0][1] < now - _MEMORY_S:
            self._clock.popleft()
        while self._layers and self._layers[0].time <= now - self._settings.window_s / 2:
            self._layers.popleft()
        self._remember(observed, self._pushed - len(self._clock), stop)
        self._decided = stop
        decided = fresh.observations[fresh.observations.instant < stop]
        measured = Boxes.concatenate([self._measured.popleft() for _ in range(count)])
        if self._settings.adapt_to_site and len(measured):
            self._noise = self._noise_estimator.update(self._noise, measured, decided, now)
        return tracks

    def _give_out(self, linked: Linked, boxes: Boxes, first: int, stop: int) -> Tracks:
        # Where two people given out earlier turn out to be one, the older id lives on.
        heirs = dict(zip(self._tracklet.tolist(), linked.destination.tolist(), strict=False))
        youngest_first = sorted(self._people.items(), key=lambda item: -item[1].id)
        self._people = {heirs[tracklet]: person for tracklet, person in youngest_first if tracklet in heirs}

        frames, times = map(np.array, zip(*self._clock, strict=True))
        oldest = self._pushed - len(times)
        states = walk_through(self._rig, linked.tracklets, boxes, times, oldest)
        proposal = propose(self._scorer, self._settings, linked.tracklets, states, (times[0], times[-1])).shown
        proposal = proposal[(proposal.states.instant >= first) & (proposal.states.instant < stop)]
        states, yaw = proposal.states, proposal.yaw
        ids, height_m = np.empty(len(states), np.int64), np.empty(len(states))
        for row, tracklet in enumerate(states.tracklet.tolist()):
            if (
                tracklet not in self._people
                or self._people[tracklet].expires_s < times[states.instant[row] - oldest - 1]
            ):
                self._ids += 1
                self._people[tracklet] = _Person(self._ids)
            person, weight = self._people[tracklet], linked.tracklets.length[tracklet]
            person.height_sum_m += weight * linked.tracklets.height_m[tracklet]
            person.weight += weight
            person.expires_s = states.time[row] + self._settings.max_age_s
            person.yaw = person.yaw if np.isnan(yaw[row]) else yaw[row]
            ids[row], height_m[row], yaw[row] = person.id, person.height_sum_m / person.weight, person.yaw
        bodies = cuboids(self._rig, states.position, height_m, yaw)
        return Tracks(frames[states.instant - oldest], ids, bodies, proposal.probability).in_frame_order()

    def _remember(self, observed: Observed, first: int, stop: int) -> None:
        kept = (observed.observations.instant >= first) & (observed.observations.instant < stop)
        boxes = observed.boxes[(observed.boxes.instant >= first) & (observed.boxes.instant < stop)]
        self._past = Observed(
            observed.observations[kept], observed.ties[np.isin(observed.ties.rows[:, 1], boxes.row)], boxes
        )
        self._tracklet = self._tracklet[kept]


class _NoiseEstimator:
    """Keeps the latest decided observations, and estimates the noise from them: often at first, then now and then."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._kept: deque[tuple[Boxes, Observations]] = deque()
        self._began_s: float | None = None
        self._next_s = -np.inf

    def update(self, noise: NoiseModel, boxes: Boxes, observations: Observations, now: float) -> NoiseModel:
        self._kept.append((boxes, observations))
        while sum(len(held) for held, _ in self._kept) - len(self._kept[0][0]) > _NOISE_BOXES:
            self._kept.popleft()
        if now < self._next_s:
            return noise
        self._began_s = now if self._began_s is None else self._began_s
        self._next_s = now + min((now - self._began_s) / 2, _NOISE_EVERY_S)
        measured = Boxes.concatenate([held for held, _ in self._kept])
        return adapted(noise, self.rig, measured, Observations.concatenate([seen for _, seen in self._kept]))


def track_online(
    tracker: OnlineTracker,
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    progress: Progress = silent,
) -> Tracks:
    """A whole recording, played to the tracker as a stream."""
    instant = instant_of_each(cameras, instants, detections)
    order = np.argsort(instant, kind="stable")
    rows = np.split(order, np.searchsorted(instant[order], np.arange(1, len(instants))))
    parts = []
    for index in reporting(progress, "Tracking", range(len(instants))):
        if len(final := tracker.push(int(instants.frame[index]), float(instants.time[index]), detections[rows[index]])):
            parts.append(final)
    return Tracks.concatenate([*parts, tracker.finish()])
