"""The few keyframes that a person would have placed for a track."""

import numpy as np

from annotator.data.tables import Instants, Tracks
from calibration.cuboid import wrap_angle
from calibration.ground import FLAT, Ground

POSITION_TOLERANCE_M = 0.2
SIZE_TOLERANCE_M = 0.1
YAW_TOLERANCE = np.radians(45)


def decimated(stretch: Tracks, instants: Instants, ground: Ground = FLAT) -> Tracks:
    """Of one track's rows, in frame order and without a gap, a few that give back the rest within the tolerances.

    This is Douglas-Peucker with distances taken at equal times, so that a pause on a straight path is kept.
    """
    own, kept = instants.at(stretch.frame), np.zeros(len(stretch), bool)
    kept[[0, -1]] = True
    # The ends of a long vehicle move far when it turns a little.
    length, width, _ = stretch.cuboids.size[0]
    yaw_tolerance = YAW_TOLERANCE if length < 1.5 * width else SIZE_TOLERANCE_M / (length / 2)
    spans = [(0, len(stretch) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        true = stretch.cuboids[first + 1 : last]
        line = stretch[np.array([first, last])].interpolated(own, own[first + 1 : last], ground).cuboids
        excess = np.maximum.reduce(
            [
                np.linalg.norm(line.position - true.position, axis=1) / POSITION_TOLERANCE_M,
                np.abs(line.size - true.size).max(axis=1) / SIZE_TOLERANCE_M,
                np.abs(wrap_angle(line.yaw - true.yaw)) / yaw_tolerance,
            ]
        )
        if excess.max() > 1:
            worst = first + 1 + int(excess.argmax())
            kept[worst] = True
            spans += [(first, worst), (worst, last)]
    return stretch[kept]
