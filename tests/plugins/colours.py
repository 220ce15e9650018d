"""A detector for invented scenes, in which each person is a patch of a strong colour of their own."""

import cv2
import numpy as np

from annotator.vision.detection.boxes import Found, boxes_of
from annotator.vision.detection.tiles import Tiling
from tests.scenes import COLOURS


class ColourDetector:
    needs_whole_pictures = False

    def __init__(self, tiling=None):
        self.tiling = tiling or Tiling(
            person_px=64, overhead_px=500, longest_side_px=400, most_enlargement=2, most_px=1e6
        )
        # By colour, for those that are not people.
        self.pixels, self.colours, self.label_of = 0, COLOURS, {}

    @property
    def labels(self):
        return ["person", *self.label_of.values()]

    def find(self, crops):
        self.pixels += sum(crop.shape[0] * crop.shape[1] for crop in crops)
        return [self._in(crop) for crop in crops]

    def detect(self, picture):
        found = self._in(picture).people
        return boxes_of(found.corners), found.score

    def detect_all(self, picture):
        found = self._in(picture)
        return boxes_of(found.corners), found.score, found.label

    def _in(self, crop):
        corners, labels = [], []
        for colour in self.colours:
            mask = cv2.inRange(crop, np.subtract(colour, 45.0), np.add(colour, 45.0))
            stats = cv2.connectedComponentsWithStats(mask)[2][1:]
            corners += [[x, y, x + width, y + height] for x, y, width, height, area in stats if area > 40]
            labels += [self.label_of.get(colour, "person")] * (len(corners) - len(labels))
        return Found(np.array(corners, float).reshape(-1, 4), np.full(len(corners), 0.95), np.array(labels, object))
