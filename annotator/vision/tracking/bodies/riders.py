"""A rider belongs to their bicycle or motorcycle, and is not also a pedestrian."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.classes import PRESETS
from annotator.data.columns import rows_by
from annotator.data.tables import Detections
from annotator.vision.detection.boxes import areas, boxes_of, corners_of, intersections, sizes
from calibration.arrays import Bools, Ints

_LEAST_SHARED = 0.3


def is_ridden(label: str) -> bool:
    return PRESETS["bicycle"].takes(label) or PRESETS["motorcycle"].takes(label)


def riders_of(detections: Detections, people: Bools) -> Ints:
    """For each box of a two-wheeler, the box of the person who seems to sit on it. Otherwise -1."""
    ridden, corners = detections.has_class(is_ridden), corners_of(detections.box)
    picture, rider = detections.frame * (detections.camera.max() + 1) + detections.camera, np.full(len(ridden), -1)
    wanted = np.flatnonzero((ridden | people) & np.isin(picture, picture[ridden]))
    for rows in (wanted[own] for own in rows_by(picture[wanted])):
        wheels, persons = rows[ridden[rows]], rows[~ridden[rows]]
        below, above = corners[wheels, None], corners[persons]
        shared = areas(intersections(corners[wheels], above)) / np.minimum(areas(below), areas(above)).clip(1e-9)
        height = sizes(below)[..., 1]
        # Their feet are not below the wheels, and their head is not below the top of the machine.
        sits = (above[:, 3] < below[..., 3] + 0.1 * height) & (above[:, 1] < below[..., 1] + 0.15 * height)
        sits &= (above[:, 3] > below[..., 1] + 0.3 * height) & (shared > _LEAST_SHARED)
        aside = np.abs((above[:, 0] + above[:, 2] - below[..., 0] - below[..., 2]) / 2) / sizes(below)[..., 0].clip(1)
        worth = np.where(sits & (aside < 0.4), shared + 0.5 - aside, 0)
        a, b = linear_sum_assignment(worth, maximize=True)
        rider[wheels[a]] = np.where(worth[a, b] > 0, persons[b], -1)
    return rider


def with_riders(detections: Detections, rider: Ints) -> Detections:
    """Each two-wheeler's box reaches up to its rider's head."""
    corners = corners_of(detections.box)
    corners[rider >= 0, 1] = np.minimum(corners[rider >= 0, 1], corners[rider[rider >= 0], 1])
    return replace(detections, box=np.where(rider[:, None] >= 0, boxes_of(corners), detections.box))


def riding(rider: Ints, identity: Ints) -> Ints:
    """The riders' boxes on the two-wheelers that were tracked. Somebody who only passes a parked one is not a rider."""
    tracked = identity >= 0
    share = np.bincount(identity[tracked], rider[tracked] >= 0) / np.maximum(np.bincount(identity[tracked]), 1)
    return np.asarray(rider[(rider >= 0) & np.isin(identity, np.flatnonzero(share > _LEAST_SHARED))])
