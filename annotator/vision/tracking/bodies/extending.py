"""Boxes that are cut by the picture's border cannot begin a path. They can lengthen one, once that is known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.data.columns import expand_ranges, rank_within, rows_by
from annotator.vision.detection.boxes import areas, corners_of
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Sightings
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, ground_of

_REACH_S, _LONGEST_GAP_S, _LEAST_IOU = 2.0, 0.6, 0.4


def extensions(
    cameras: Sequence[Camera], times: Floats, paths: Paths, kinds: Ints, free: Sightings
) -> tuple[Paths, Ints]:
    """Bodies beyond the ends of the paths, in no order, and for each the row of the `free` box that shows it."""
    ends, outwards = np.r_[paths.first, paths.last], np.repeat([-1, 1], len(paths.first))
    end_s = times[paths.instant[ends]]
    from_s, to_s = np.sort([end_s + 1e-6 * outwards, end_s + _REACH_S * outwards], axis=0)
    end, box = expand_ranges(*np.searchsorted(times[free.instant], [from_s, to_s]))
    taken = free.taken[box, kinds[paths.number[ends[end]]]]
    end, box = end[taken], box[taken]
    ahead, seconds = replace(paths[ends[end]], instant=free.instant[box]), times[free.instant[box]] - end_s[end]
    ahead.body[:, :2] += paths.velocity(times)[ends[end]] * seconds[:, None]

    cuboids, seen, expected = ahead.cuboids(ground_of(cameras)), corners_of(free.box[box]), np.zeros((len(box), 4))
    for index, camera in enumerate(cameras):
        own, limit = free.camera[box] == index, [camera.width, camera.height] * 2
        seen[own], expected[own] = seen[own].clip(0, limit), cuboids[own].boxes_in(camera)[0].clip(0, limit)
    shared = areas(np.c_[np.maximum(seen[:, :2], expected[:, :2]), np.minimum(seen[:, 2:], expected[:, 2:])])
    iou = shared / (areas(seen) + areas(expected) - shared + 1e-9)

    picture = np.unique(np.c_[end, ahead.instant, free.camera[box]], axis=0, return_inverse=True)[1].ravel()
    best = np.flatnonzero((iou > _LEAST_IOU) & (rank_within(picture, -iou) == 0) & (rank_within(box, -iou) == 0))
    best, kept = best[np.argsort(np.abs(seconds[best]), kind="stable")], [best[:0]]
    longest_s = max(_LONGEST_GAP_S, 1.5 * float(np.median(np.diff(times)))) if len(times) > 1 else 0
    for rows in (best[own] for own in rows_by(end[best])):
        kept.append(rows[np.logical_and.accumulate(np.diff(np.abs(seconds[rows]), prepend=0) <= longest_s)])
    return ahead[np.concatenate(kept)], box[np.concatenate(kept)]
