"""Which views really show a person, as the boxes and the site's own occlusions tell."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from annotator.data.tables import Detections, Tracks
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.support import box_fits, clarity
from calibration.arrays import Floats, Ints
from calibration.camera import Camera

# What a pillar hides is narrow and long, so a camera's cells are by bearing and by the logarithm of the distance.
_CELLS, _CELLS_PER_LOG_M = (720, 25), 5
_BLUR_CELLS = (1.5, 1.5)
_MOST_STATES = 6000


class Occlusions:
    """Where each camera seldom has a box for the people whom other cameras see."""

    def __init__(self, cameras: Sequence[Camera], evidence: Evidence, detections: Detections) -> None:
        self._cameras = cameras
        sure = np.flatnonzero((evidence.states.score > 0.9) & (evidence.views > 1))
        states = evidence.states[sure[:: len(sure) // _MOST_STATES + 1]]
        fit, findable = box_fits(cameras, states, detections)
        usual = max(float(fit[findable].mean()), 0.01) if findable.any() else 1.0
        self._openness = np.ones((len(cameras), *_CELLS), np.float32)
        for index, camera in enumerate(cameras):
            cells, counts = _cells(camera, states[findable[:, index]]), np.zeros((2, *_CELLS))
            np.add.at(counts[0], cells, fit[findable[:, index], index] / usual)
            np.add.at(counts[1], cells, 1)
            boxed, passed = gaussian_filter(counts, (0, *_BLUR_CELLS), mode=("nearest", "wrap", "nearest"))
            # Where nobody has passed, the view is taken to be open. That counts as one person.
            prior = 1 / (2 * np.pi * np.prod(_BLUR_CELLS))
            self._openness[index] = np.minimum((boxed + prior) / (passed + prior), 1)

    def openness(self, rows: Tracks) -> Floats:
        """(rows, cameras): 1 where people get a box as often as is usual on this site, and near 0 where none does."""
        found = [grid[_cells(camera, rows)] for grid, camera in zip(self._openness, self._cameras, strict=True)]
        return np.column_stack(found).astype(float)


def _cells(camera: Camera, rows: Tracks) -> tuple[Ints, Ints]:
    x, y, _ = (rows.cuboids.position - camera.centre).T
    bearing = np.floor(np.arctan2(y, x) / (2 * np.pi) * _CELLS[0]).astype(np.int64) % _CELLS[0]
    return bearing, np.minimum(np.log1p(np.hypot(x, y)) * _CELLS_PER_LOG_M, _CELLS[1] - 1).astype(np.int64)


def visibility(
    cameras: Sequence[Camera], rows: Tracks, crowd: Tracks, detections: Detections, occlusions: Occlusions
) -> Floats:
    """(rows, cameras): their `clarity`, less where the person has no good box or the place is often hidden."""
    (fit, findable), openness = box_fits(cameras, rows, detections), occlusions.openness(rows)
    # If most other cameras have a box, one without is blocked. If few have, it may be the one that shows nobody there.
    expected = np.maximum((openness * findable).sum(axis=1) - 1, 1)
    present = np.minimum((fit > 0).sum(axis=1) / expected, 1)[:, None] ** 2
    shows = np.where(fit > 0, fit * np.sqrt(openness), 0.6 * openness**2 * (1 - 0.85 * present))
    return np.asarray(clarity(cameras, rows, crowd) * shows)
