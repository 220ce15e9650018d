"""How far apart two views put the same person's feet. It shares nothing with the model that is fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Bools, Floats
from calibration.camera import Camera
from calibration.snapping import FOOT_M
from calibration.solving.tracked_boxes import TrackedBoxes, times_in_scene

_EDGE_MIDDLES = np.array([[0.5, 1], [0, 0.5], [0.5, 0], [1, 0.5]])
_BORDER_PX = 2
_PADDINGS = [step / 400 for step in sorted(range(-8, 21), key=abs)]


class Pairs:
    """One fixed set of pairs of boxes, chosen under `cameras`, on which any calibration can then be measured."""

    def __init__(self, cameras: Sequence[Camera], observations: TrackedBoxes) -> None:
        self._cameras = cameras
        whole = _clear_edges(cameras, observations).all(axis=1)
        usable = observations[whole & _feet(cameras, observations)[1]]
        self._boxes = usable[np.lexsort((usable.camera, usable.group))]
        group, rows = self._boxes.group, np.arange(len(usable))
        pairs = [np.c_[rows[:-gap], rows[gap:]][group[:-gap] == group[gap:]] for gap in range(1, len(cameras))]
        self._rows = np.concatenate(pairs)
        # (pairs, 2), the lower index first.
        self.camera = self._boxes.camera[self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def distances_m(self, cameras: Sequence[Camera], periods_s: Floats | None = None) -> Floats:
        """Where a clock changes, a box belongs to another time, and is moved back along its person's walk.

        Given each camera's time between pictures, only whole pictures count, since only those can be shown.
        """
        boxes = self._boxes
        old, new = (times_in_scene(each, boxes.camera, boxes.taken_s) for each in (self._cameras, cameras))
        later = new - old
        if periods_s is not None:
            later = np.round(later / periods_s[boxes.camera]) * periods_s[boxes.camera]
        feet, on_ground = _feet(cameras, boxes)
        feet -= boxes.velocity * (boxes.lag_s + later)[:, None]
        distances = np.linalg.norm(feet[self._rows[:, 0]] - feet[self._rows[:, 1]], axis=1)
        return np.where(on_ground[self._rows].all(axis=1), distances, np.inf)


def padding_of(cameras: Sequence[Camera], observations: TrackedBoxes) -> float:
    """The share of a box that the detector adds on each side, taken as that which makes these cameras agree best.

    It looks just like all cameras being tilted alike. That is far less likely, so the fit must not get to explain it.
    """

    def disagreement(padding: float) -> float:
        pairs = Pairs(cameras, trimmed(cameras, observations, padding))
        return float(np.median(pairs.distances_m(cameras))) if len(pairs) else 0.0

    return min(_PADDINGS, key=disagreement)


def trimmed(cameras: Sequence[Camera], observations: TrackedBoxes, padding: float) -> TrackedBoxes:
    cut = padding * np.tile(observations.box[:, 2:], 2) * _clear_edges(cameras, observations)
    return replace(observations, box=observations.box + np.c_[cut[:, :2], -cut[:, :2] - cut[:, 2:]])


def _clear_edges(cameras: Sequence[Camera], observations: TrackedBoxes) -> Bools:
    """(n, 4): which of the left, top, right and bottom edges are the person's, rather than the picture's."""
    size = np.array([[camera.width, camera.height] for camera in cameras])[observations.camera]
    start, end = observations.box[:, :2], observations.box[:, :2] + observations.box[:, 2:]
    return np.asarray(np.c_[start > _BORDER_PX, end < size - 1 - _BORDER_PX])


def _feet(cameras: Sequence[Camera], observations: TrackedBoxes) -> tuple[Floats, Bools]:
    feet, on_ground = np.zeros((len(observations), 3)), np.zeros(len(observations), bool)
    for index, camera in enumerate(cameras):
        own = observations.camera == index
        middles = observations.box[own, None, :2] + observations.box[own, None, 2:] * _EDGE_MIDDLES
        # The lowest edge, so that a camera may be mounted on its side.
        lowest = camera.rays(middles)[0][..., 2].argmin(axis=1)
        feet[own], on_ground[own] = camera.cast_to_ground(middles[np.arange(len(middles)), lowest])
        # A box ends at the nearer shoe, so opposite views would disagree even if they were perfect.
        away = (feet[own] - camera.centre) * [1, 1, 0]
        feet[own] += FOOT_M * away / (np.linalg.norm(away, axis=1, keepdims=True) + 1e-9)
    return feet[:, :2], on_ground
