"""The part of each picture in which the detector would have found whoever's face is there."""

from functools import lru_cache

import numpy as np

from annotator.apps.releases.frozen.snapshot import Columns
from annotator.apps.releases.frozen.trails import HOLD_S, LONGEST_GAP_S, SAME_MOMENT_S
from annotator.data.detection_store import WHOLE_PICTURE
from annotator.vision.detection.places import on_places, person_boxes
from calibration.arrays import Bools, Floats
from calibration.camera import Camera

_CELLS_ACROSS = 64
# Of people from 1.25 m to 1.9 m tall.
_FACE_HEIGHTS_M = (1.15, 1.35, 1.55, 1.8)


def _grid(camera: Camera) -> Floats:
    """(rows + 1, columns + 1, 2): the corners of the cells."""
    rows = max(round(_CELLS_ACROSS * camera.height / camera.width), 1)
    axes = np.linspace(0, camera.width - 1, _CELLS_ACROSS + 1), np.linspace(0, camera.height - 1, rows + 1)
    return np.stack(np.meshgrid(*axes), axis=-1)


def cells_searched(camera: Camera, places: Floats) -> Bools:
    """Lying inside a place's box is not enough: somebody far behind that place is too small to be found there."""
    grid = _grid(camera)
    pixels = grid.reshape(-1, 2)
    directions, searched = camera.rays(pixels)
    inside = (pixels[:, None] >= places[:, :2]) & (pixels[:, None] <= places[:, 2:])
    searched &= np.any(inside.all(axis=2), axis=1)
    possible = np.zeros_like(searched)
    for height in _FACE_HEIGHTS_M:
        rows = np.flatnonzero(searched)
        feet, hits = camera.ground.cast(camera.centre - [0, 0, height], directions[rows])
        searched[rows[hits]], possible[rows[hits]] = on_places(person_boxes(camera, feet[hits]), places), True
    corners = (searched & possible).reshape(grid.shape[:2])
    return np.asarray(corners[1:, 1:] & corners[1:, :-1] & corners[:-1, 1:] & corners[:-1, :-1])


class SearchedParts:
    """Of one camera, from the columns of `Recordings.searched_around`."""

    def __init__(self, camera: Camera, searched: Columns) -> None:
        self._camera, self._searched = camera, searched
        self._shape = _grid(camera)[1:, 1:].shape[:2]
        own = (searched["set"] == each for each in np.unique(searched["set"]))
        self._sets = [(searched["time"][rows], searched["area"][rows]) for rows in own]
        self._cells = lru_cache(None)(self._cells_of)

    def _cells_of(self, area: int) -> Bools:
        if area == WHOLE_PICTURE:
            return np.ones(self._shape, bool)
        return cells_searched(self._camera, self._searched[f"places-{area}"])

    def at(self, time: float) -> Bools:
        """A grid over the picture of that moment. A skipped picture counts as far as people's trails reach into it."""
        cells = np.zeros(self._shape, bool)
        for times, areas in self._sets:
            before = np.searchsorted(times, time + SAME_MOMENT_S) - 1
            after = np.searchsorted(times, time - SAME_MOMENT_S)
            rows = [row for row in (before, after) if 0 <= row < len(times)]
            if len(rows) == 1 or times[after] - times[before] > LONGEST_GAP_S:
                rows = [row for row in rows if abs(times[row] - time) <= HOLD_S]
            if rows:
                cells |= np.all([self._cells(int(areas[row])) for row in rows], axis=0)
        return cells
