"""Each camera's clock error as a line through a few knots, so that it may drift."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.adjustment import Term
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera, scene_times
from calibration.solving.tracked_boxes import TrackedBoxes

_KNOTS_APART_S = 6.0
# How far a clock is usually off, and how far it wanders in a second, as a random walk.
_OFFSET_SIGMA_S, _WANDER_S = 0.5, 0.06
# A clock drifts if it wanders by more than the swing of a leg explains, and by this many times what two halves of the
# people leave in doubt.
_LEAST_DRIFT_S, _CLEAR_OF_NOISE = 0.4, 2.0


class Clocks:
    """The unknowns are a table of one column: for each camera and knot, seconds to add to its `given` clock."""

    def __init__(self, given: Sequence[Camera], cameras: Sequence[Camera], observations: TrackedBoxes) -> None:
        self._given = given
        self._offsets = np.array([camera.time_offset for camera in given])
        before = np.floor(self._times(observations) / _KNOTS_APART_S)
        self._knots = np.unique([before, before + 1]) * _KNOTS_APART_S
        self._rows = np.arange(len(given) * len(self._knots)).reshape(len(given), -1)
        own = self._knots - self._offsets[:, None]
        changes = [
            scene_times(new, at) - scene_times(old, at) for old, new, at in zip(given, cameras, own, strict=True)
        ]
        # As `cameras` have them, under which the observations' lags were measured.
        self.start: Floats = np.reshape(changes, (-1, 1))
        earlier, later, share = self.around(observations)
        boxes = np.bincount(np.r_[earlier, later], np.r_[1 - share[:, 0], share[:, 0]], self._rows.size)
        self._weights = boxes.reshape(self._rows.shape) + 1e-9

    def _times(self, observations: TrackedBoxes) -> Floats:
        return np.asarray(observations.taken_s + self._offsets[observations.camera])

    def around(self, observations: TrackedBoxes) -> tuple[Ints, Ints, Floats]:
        """For each box, the rows of the knots before and after it, and its share (n, 1) of the way between them."""
        place = np.interp(self._times(observations), self._knots, np.arange(len(self._knots)))
        knot = np.minimum(place.astype(int), len(self._knots) - 2)
        return self._rows[observations.camera, knot], self._rows[observations.camera, knot + 1], (place - knot)[:, None]

    def of_cameras(self, chosen: Bools) -> Bools:
        return np.repeat(chosen, len(self._knots))[:, None]

    def priors(self) -> list[Term]:
        spread = np.tile(_WANDER_S * np.sqrt(np.diff(self._knots)), len(self._given))[:, None]
        steps = [("clock", self._rows[:, :-1].ravel()), ("clock", self._rows[:, 1:].ravel())]
        return [
            Term(lambda clock: clock / _OFFSET_SIGMA_S, [("clock", self._rows.ravel())], None, 1 / len(self._knots)),
            Term(lambda earlier, later: (later - earlier) / spread, steps),
        ]

    def settled(self, table: Floats, halves: Sequence[Floats], periods_s: Floats) -> Floats:
        """A frame is shown by a whole picture, so a clock that does not drift is a whole number of them off.

        A few people's gaits can look like a drift, but a true one moves everyone alike. `halves` are the table as two
        halves of the people give it.
        """
        curves = table.reshape(self._rows.shape)
        noise = self._spread((halves[0] - halves[1]).reshape(curves.shape) / 2)
        # One camera's halves may agree by chance.
        noise = np.maximum(noise, np.sqrt((noise**2).sum() / max(np.count_nonzero(noise > 1e-9), 1)))
        drifts = np.ptp(curves, axis=1) >= np.maximum(periods_s, _LEAST_DRIFT_S)
        drifts &= self._spread(curves) > _CLEAR_OF_NOISE * noise
        return np.where(drifts[:, None], curves, self._whole(curves, periods_s)[:, None]).reshape(-1, 1)

    def applied(self, cameras: Sequence[Camera], table: Floats, periods_s: Floats) -> list[Camera]:
        """The offset takes the usual error, in whole pictures, and the drift what is left."""
        curves, retimed = table.reshape(self._rows.shape), []
        offsets = self._whole(curves, periods_s)
        for camera, old, curve, usual in zip(cameras, self._given, curves, offsets, strict=True):
            drift = old.time_drift
            if np.ptp(curve):
                knots = self._knots - old.time_offset
                own = np.union1d(knots.round(3), [time for time, _ in drift])
                added = scene_times(old, own) - own - old.time_offset + np.interp(own, knots, curve) - usual
                drift = tuple(zip(own.tolist(), added.round(4).tolist(), strict=True))
            retimed.append(replace(camera, time_offset=old.time_offset + float(usual), time_drift=drift))
        return retimed

    def _mean(self, curves: Floats) -> Floats:
        return np.asarray(np.average(curves, axis=1, weights=self._weights))

    def _spread(self, curves: Floats) -> Floats:
        return np.sqrt(self._mean((curves - self._mean(curves)[:, None]) ** 2))

    def _whole(self, curves: Floats, periods_s: Floats) -> Floats:
        return np.asarray(np.round(self._mean(curves) / periods_s) * periods_s)
