"""Objects' bodies over time."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from annotator.data.columns import expand_ranges, find
from calibration.arrays import Bools, Floats, Ints
from calibration.cuboid import Cuboids, wrap_angle
from calibration.ground import Ground
from calibration.table import Table
from calibration.tangents import LIFT, SIZE, YAW


@dataclass(frozen=True, eq=False)
class Paths(Table):
    """In order of object, then time."""

    number: Ints
    instant: Ints
    # See `calibration.tangents`.
    body: Annotated[Floats, 7]

    @property
    def first(self) -> Ints:
        return np.flatnonzero(np.diff(self.number, prepend=-1))

    @property
    def last(self) -> Ints:
        return np.flatnonzero(np.diff(self.number, append=-1))

    @property
    def goes_on(self) -> Bools:
        """For each row but the last, whether the next is of the same object."""
        return np.asarray(np.diff(self.number) == 0)

    @property
    def travel_m(self) -> Floats:
        """For each object, from its first place to its last."""
        return np.asarray(np.linalg.norm(self.body[self.last, :2] - self.body[self.first, :2], axis=1))

    def rows_of(self, number: Ints, instant: Ints) -> Ints:
        """-1 where there is none."""
        return find((self.number << 32) + self.instant, (number << 32) + instant)

    def filled(self, times: Floats) -> "Paths":
        """With a row at every instant of each object's life, and with yaws that never jump. Boxes tell no front."""
        body = self.body.copy()
        body[:, YAW] = np.unwrap(body[:, YAW], period=np.pi)
        path, instant = expand_ranges(self.instant[self.first], self.instant[self.last] + 1)
        number, period_s = self.number[self.first][path], np.ptp(times) + 1
        known, wanted = self.number * period_s + times[self.instant], number * period_s + times[instant]
        return Paths(number, instant, np.column_stack([np.interp(wanted, known, column) for column in body.T]))

    def velocity(self, times: Floats, around_s: float = 0.5) -> Floats:
        """Of filled paths."""
        rows, lengths = np.arange(len(self)), self.last - self.first + 1
        reach = max(round(around_s / float(np.median(np.diff(times)))), 1) if len(times) > 1 else 0
        a = np.maximum(rows - reach, np.repeat(self.first, lengths))
        b = np.minimum(rows + reach, np.repeat(self.last, lengths))
        seconds = np.maximum(times[self.instant[b]] - times[self.instant[a]], 1e-6)
        return np.asarray((self.body[b, :2] - self.body[a, :2]) / seconds[:, None])

    def facing_forwards(self, times: Floats) -> "Paths":
        """Each is turned round if it would mostly go backwards."""
        yaw, body = self.body[:, YAW], self.body.copy()
        forwards = (self.velocity(times) * np.c_[np.cos(yaw), np.sin(yaw)]).sum(axis=1)
        body[:, YAW] += np.pi * (np.bincount(self.number, forwards) < 0)[self.number]
        return replace(self, body=body)

    def cuboids(self, ground: Ground) -> Cuboids:
        position = ground.under(self.body[:, :2]) + self.body[:, LIFT, None] * [0, 0, 1]
        return Cuboids(position, self.body[:, SIZE], wrap_angle(self.body[:, YAW]))
