"""What has changed in a fixed camera's picture since it was last searched."""

import cv2
import numpy as np

from annotator.vision.detection.boxes import areas, intersections, sizes
from calibration.arrays import Floats, Ints, Picture

# Change is judged on a small copy, in which a small object has about this size.
_OBJECT_CELLS = 20
# Grey levels, in any colour. Above the noise of a video codec.
_CHANGED = 14
# How much of a place, and of an earlier box, must change before it is searched.
LEAST_OF_PLACE, LEAST_OF_BOX = 0.08, 0.06


class Changes:
    """For each picture, call `mask_of`, and then `to_search` unless it is the first."""

    def __init__(self, places: Floats, bounds: Floats) -> None:
        self.places, self._bounds = np.clip(places, 0, bounds), bounds
        self._cell = max(int(np.quantile(sizes(places).max(axis=1), 0.1) / _OBJECT_CELLS), 1) if len(places) else 1
        self._small = self._searched = np.empty(0, np.uint8)

    def mask_of(self, picture: Picture) -> Picture | None:
        """The cells that have changed. None for the first picture."""
        height, width = (side // self._cell for side in picture.shape[:2])
        whole_cells = picture[: height * self._cell, : width * self._cell]
        self._small = np.asarray(cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
        if not self._searched.size:
            self._searched = self._small
            return None
        red, green, blue = cv2.split(cv2.absdiff(self._small, self._searched))
        return (cv2.max(cv2.max(red, green), blue) > _CHANGED).astype(np.uint8)

    def to_search(self, changed: Picture) -> tuple[Floats, Ints]:
        """Boxes around what changed, and the place of each. From now on they count as searched."""
        active = np.flatnonzero(self.share(changed, self.places) > LEAST_OF_PLACE)
        places = self.places[active]
        closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        stats = cv2.connectedComponentsWithStats(closed)[2][1:]
        stats = stats[stats[:, cv2.CC_STAT_AREA] > _OBJECT_CELLS]
        blobs = np.c_[stats[:, :2], stats[:, :2] + stats[:, 2:4]] * float(self._cell)
        parts, own = intersections(places, blobs), areas(places)[:, None]
        # A place that only grazes a blob adds nothing to it.
        place, blob = np.nonzero(areas(parts) > np.maximum(LEAST_OF_PLACE * own, np.minimum(own, areas(blobs)) / 2))
        for left, top, right, bottom in self._cells(blobs[np.unique(blob)]):
            part = np.s_[top:bottom, left:right]
            cv2.copyTo(self._small[part], closed[part], self._searched[part])
        return parts[place, blob], active[place]

    def mark(self, mask: Picture, corners: Floats) -> None:
        for left, top, right, bottom in self._cells(corners):
            mask[top:bottom, left:right] = 1

    def share(self, mask: Picture, corners: Floats) -> Floats:
        """Of each box, how much the mask covers."""
        sums, cells = cv2.integral(mask), self._cells(corners)
        left, top, right, bottom = cells.T
        count = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(count / (areas(cells.astype(float)) + 1e-9))

    def _cells(self, corners: Floats) -> Ints:
        return np.asarray(np.clip(np.rint(corners / self._cell), 0, self._bounds // self._cell), np.int64)
