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
        self.pixels, self.colours = 0, COLOURS

    def find(self, crops):
        self.pixels += sum(crop.shape[0] * crop.shape[1] for crop in crops)
        return [self._in(crop) for crop in crops]

    def detect(self, picture):
        found = self._in(picture)
        return boxes_of(found.corners), found.score

    def _in(self, crop):
        corners = []
        for colour in np.array(self.colours, float):
            stats = cv2.connectedComponentsWithStats(cv2.inRange(crop, colour - 45, colour + 45))[2][1:]
            corners += [[x, y, x + width, y + height] for x, y, width, height, area in stats if area > 40]
        return Found(np.array(corners, float).reshape(-1, 4), np.full(len(corners), 0.95))
