"""Observations strung into tracklets, with their smoothed paths."""

from functools import cached_property

import numpy as np

from annotator.data.columns import mean_by, sum_by
from annotator.vision.tracking.measurement.observations import Observations
from annotator.vision.tracking.measurement.smoother import Motion, Paths
from calibration.arrays import Floats, Ints


class Tracklets:
    def __init__(self, observations: Observations, number: Ints, motion: Motion) -> None:
        """Observations are in order of `number`, which runs from 0, then of frame, with one for each pair."""
        self.observations, self.number, self.motion = observations, number, motion
        self.length = np.bincount(number)
        self.last: Ints = np.cumsum(self.length) - 1
        self.first: Ints = self.last + 1 - self.length
        self._stride = int(observations.instant.max(initial=0)) + 2
        self._keys = number * self._stride + observations.instant

    def __len__(self) -> int:
        return len(self.length)

    @cached_property
    def paths(self) -> Paths:
        observations = self.observations
        return Paths(self.number, observations.time, observations.position, observations.covariance, self.motion)

    @cached_property
    def height_m(self) -> Floats:
        weight = self.observations.seen.sum(axis=1) ** 2.0
        return sum_by(self.number, weight * self.observations.height_m, len(self)) / sum_by(
            self.number, weight, len(self)
        )

    @property
    def step_s(self) -> float:
        """The mean time between frames. A lone one counts as a slow camera's, which is judged on its own too."""
        steps = int(np.ptp(self.observations.instant))
        return float(np.ptp(self.observations.time)) / steps if steps else 1.0

    def mean(self, values: np.ndarray) -> Floats:
        """Of a value per observation."""
        return mean_by(self.number, values, len(self))

    def nearby_sum(self, values: np.ndarray, before_s: float, after_s: float) -> Floats:
        """Of a value per observation, over each observation's neighbours in time within its tracklet."""
        time = self.observations.time - self.observations.time.min()
        clock = time + self.number * (time.max() + before_s + after_s + 1)
        start, stop = np.searchsorted(clock, [clock - before_s - 1e-4, clock + after_s + 1e-4])
        totals = np.insert(np.cumsum(values, axis=0, dtype=float), 0, 0, axis=0)
        return np.asarray(totals[stop] - totals[start])

    def nearby_mean(self, values: np.ndarray, before_s: float, after_s: float) -> Floats:
        counts = self.nearby_sum(np.ones(len(values)), before_s, after_s)
        return np.asarray((self.nearby_sum(values, before_s, after_s).T / counts).T)

    def latest(self, tracklet: Ints, instant: Ints) -> Ints:
        """Each tracklet's last observation at or before a frame, which must not precede its first."""
        return np.searchsorted(self._keys, tracklet * self._stride + np.minimum(instant, self._stride - 1), "right") - 1

    def position_at(self, before: Ints, time: Floats) -> Floats:
        """On the path, at a time between the observation `before` and the next of its tracklet."""
        after = np.minimum(before + 1, self.last[self.number[before]])
        times, position = self.observations.time, self.paths.state[:, :2]
        span = times[after] - times[before]
        share = (time - times[before]) / np.where(span > 0, span, np.inf)
        return np.asarray(position[before] + share[:, None] * (position[after] - position[before]))
