"""Somebody who rides on a two-wheeler or in a vehicle is not also a pedestrian."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.classes import PRESETS
from annotator.data.columns import rows_by
from annotator.data.tables import Detections, Tracks
from annotator.vision.detection.boxes import areas, boxes_of, corners_of, intersections, sizes
from calibration.arrays import Bools, Ints
from calibration.camera import Camera

_LEAST_SHARED = 0.3
# Nobody sits inside a smaller object, and of a larger one only this part is solid enough to hide somebody.
_CABIN_M, _SOLID = (2.5, 1.3, 1.2), np.array([0.9, 0.9, 1.0])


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


def passengers(cameras: Sequence[Camera], detections: Detections, people: Bools, vehicles: Tracks) -> Ints:
    """The people's boxes that a vehicle hides from head to foot, so that they can only be seen through its windows."""
    vehicles, found = vehicles[np.asarray((vehicles.cuboids.size > _CABIN_M).all(axis=1))], [np.empty(0, np.int64)]
    for index, camera in enumerate(cameras):
        rows = np.flatnonzero(people & (detections.camera == index) & np.isin(detections.frame, vehicles.frame))
        box = detections.box[rows, None]
        rays, _ = camera.rays(box[..., :2] + box[..., 2:] * [[0.5, 0], [0.5, 1]])
        for own in rows_by(detections.frame[rows]):
            cuboids = vehicles.between(*detections.frame[rows[own[[0, 0]]]]).cuboids
            turns, half = cuboids.world_from_cuboid[:, :3, :3], cuboids.size * _SOLID / 2
            eye = np.einsum("vk,vkj->vj", camera.centre - cuboids.position, turns) - half * [0, 0, 1]
            # Axes: the two walls, the person, head or foot, the vehicle, and the vehicle's axis.
            walls = (np.array([-half, half]) - eye)[:, None, None] / (
                np.einsum("pek,vkj->pevj", rays[own], turns) + 1e-12
            )
            enters, leaves = walls.min(axis=0).max(axis=-1), walls.max(axis=0).min(axis=-1)
            found.append(rows[own[((enters > 0) & (leaves - enters > 0.3)).all(axis=1).any(axis=1)]])
    return np.concatenate(found)
