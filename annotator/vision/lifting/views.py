"""The boxes of 2D tracks, and what they say of each object's size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from annotator.data.columns import find, rows_by
from annotator.data.tables import Detections, Instants
from annotator.vision.lifting.centres import GATE, Centres
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.ground import Ground
from calibration.table import Table
from calibration.tangents import Tangents


@dataclass(frozen=True, eq=False)
class Views(Table):
    """One row for each box."""

    track: Ints
    instant: Ints
    camera: Ints
    box: Annotated[Floats, 4]
    tangents: Tangents

    @classmethod
    def of(cls, cameras: Sequence[Camera], instants: Instants, boxes: Detections, track: Ints) -> Self:
        tangents = Tangents.of(cameras, boxes.camera, boxes.box)
        return cls(track, find(instants.frame, boxes.frame), boxes.camera, boxes.box, tangents)

    def in_track_order(self) -> Self:
        return self[np.lexsort((self.camera, self.instant, self.track))]

    @property
    def state(self) -> Ints:
        """In track order: numbers each track's frames, from 0 on through all the tracks."""
        new = (np.diff(self.track, prepend=-1) != 0) | (np.diff(self.instant, prepend=-1) != 0)
        return np.asarray(np.cumsum(new) - 1)


def measured(views: Views, ground: Ground, count: int) -> tuple[Floats, Bools]:
    """Whatever its class: each track's length, width and height, or NaN, and whether it leaves the ground.

    The views must be in track order. They are triangulated or, where no two meet, taken to be on the ground.
    """
    size, airborne = np.full((count, 3), np.nan), np.zeros(count, bool)
    views = views[views.tangents.cut.sum(axis=1) == 0]
    for rows in rows_by(views.track):
        own = views[rows]
        boxes, track = own.tangents, own.track[0]
        a = np.flatnonzero((np.diff(own.instant) == 0) & (np.diff(own.camera) != 0))
        a = a[np.linalg.norm(np.cross(boxes.ray[a], boxes.ray[a + 1]), axis=1) > 0.1]
        # With so wide a spread, the size that is assumed says nothing.
        free = Centres.of(boxes, np.ones((len(own), 3)), ground, np.zeros(len(own), bool), spread=30)
        lift = np.zeros(1)
        if len(a := a[free.distances(a, a + 1) < GATE]):
            centre = free[np.r_[a, a + 1]].fused(np.tile(np.arange(len(a)), 2))
            range_m = ((centre - boxes.eye[a]) * boxes.ray[a]).sum(axis=1)
            lift = centre[:, 2] - ground.heights(centre[:, :2])
        else:
            a = np.flatnonzero(boxes.ray[:, 2] < -0.02)
            range_m = (ground.level - boxes.eye[a, 2]) / boxes.ray[a, 2]
        if (range_m > 0).any():
            width, height = np.median((boxes.extent[a, :2] * range_m[:, None])[range_m > 0], axis=0)
            size[track], airborne[track] = (width, width, height), np.quantile(lift, 0.98) > 1.5 * height + 0.3
    return size, airborne
