"""Samples: a person in one picture, with all that is needed to cut their crop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.optimize import linear_sum_assignment

from annotator.data.columns import find, rank_within, rows_by
from annotator.data.tables import Detections, Tracks
from annotator.vision.crops import CROP_HEIGHT, CROP_WIDTH, hidden_shares, rectified_crops
from annotator.vision.detection.boxes import boxes_of, corners_of, iou
from annotator.vision.progress import Progress
from calibration.arrays import Floats, Ints, Picture
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.table import Table

# Given a camera's index and a frame. Each camera's frames are asked for in rising order.
Pictures = Callable[[int, int], Picture | None]

MOST_HIDDEN = 0.4
_LEAST_OVERLAP = 0.3
# A cuboid's corners stick out beyond the body that a detector draws its box around.
_SLIM_M = 0.4
_MOST_TALLER_M = 0.3
_FAVOURED_PEOPLE = 100
_BOXES_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Samples(Table):
    """In order of frame, then camera."""

    frame: Ints
    camera: Ints
    # The id of the track.
    person: Ints
    # The row of the detections, or -1 for a labelled person on whom there is no box.
    row: Ints
    # Left, top, width and height of that box, or else of the body as the camera sees it.
    box: Annotated[Floats, 4]
    # Where the track puts them, and where their crop is cut.
    position: Annotated[Floats, 3]
    feet: Annotated[Floats, 3]
    height_m: Floats
    # The share of them that is behind nearer people.
    hidden: Floats

    def clear(self) -> "Samples":
        return self[self.hidden < MOST_HIDDEN]

    def shared_out(self, most: int) -> "Samples":
        """At most that many, drawn evenly from the people. The same input gives the same draw."""
        person = np.unique(self.person, return_inverse=True)[1]
        # In a long recording an even share would leave nobody enough to learn from, so the longest tracks get more.
        favoured = np.isin(person, np.argsort(-np.bincount(person), kind="stable")[:_FAVOURED_PEOPLE])
        turn = rank_within(person, np.random.default_rng(0).random(len(self))) / np.where(favoured, 10, 1)
        return self[np.sort(np.argsort(turn, kind="stable")[:most])]

    def topping_up(self, known_people: Ints, each: int) -> "Samples":
        """Enough to give everyone `each`, the clear ones first. `known_people` has an entry for each that they have."""
        people, person = np.unique(self.person, return_inverse=True)
        known = find(people, known_people)
        lacking = each - np.bincount(known[known >= 0], minlength=len(people))
        cost = np.where(self.hidden < MOST_HIDDEN, np.random.default_rng(0).random(len(self)), 1 + self.hidden)
        # Somebody who is always half hidden still gets a few.
        return self[rank_within(person, cost) < np.where(cost < 1, lacking[person], lacking[person] - each * 3 // 4)]


def of_boxes(cameras: Sequence[Camera], detections: Detections, identity: Ints, tracks: Tracks) -> Samples:
    """The boxes that a tracker has put on its `tracks`, which are in frame order."""
    rows = np.flatnonzero(identity >= 0)
    stride = tracks.id.max(initial=0) + 1
    state = find(tracks.frame * stride + tracks.id, detections.frame[rows] * stride + identity[rows])
    return _samples(cameras, tracks, state, detections.camera[rows], rows, detections.box[rows])


def of_boxes_in_parts(
    cameras: Sequence[Camera], detections: Detections, identity: Ints, tracks: Tracks
) -> Iterator[Samples]:
    """`of_boxes` for some whole tracks at a time, since the samples of a long run outweigh its boxes many times."""
    boxes = np.bincount(identity[identity >= 0], minlength=1)
    part_of_id = (np.cumsum(boxes) - boxes) // _BOXES_AT_ONCE
    for part in np.unique(part_of_id):
        yield of_boxes(cameras, detections, np.where((part_of_id == part)[identity], identity, -1), tracks)


def of_labels(cameras: Sequence[Camera], tracks: Tracks, detections: Detections) -> Samples:
    """Everyone, in every camera that has them in view. Both tables are in frame order.

    Where a detected box fits a person the crop is centred on it, since labels may be coarser than a crop is wide.
    """
    slim = replace(tracks.cuboids, size=np.minimum(tracks.cuboids.size, [_SLIM_M, _SLIM_M, np.inf]))
    parts = []
    for index, camera in enumerate(cameras):
        bounds, visible = slim.boxes_in(camera)
        state, own = np.flatnonzero(visible), np.flatnonzero(detections.camera == index)
        corners = np.clip(bounds[state], 0, [camera.width - 1, camera.height - 1] * 2)
        box, row = boxes_of(corners), np.full(len(state), -1)
        own_frames = detections.frame[own]
        for part in rows_by(tracks.frame[state]):
            found = own[_span(own_frames, tracks.frame[state[part[0]]])]
            shared = iou(corners[part], corners_of(detections.box[found]))
            ours, theirs = linear_sum_assignment(shared, maximize=True)
            fits = shared[ours, theirs] > _LEAST_OVERLAP
            row[part[ours[fits]]] = found[theirs[fits]]
        box[row >= 0] = detections.box[row[row >= 0]]
        parts.append((state, np.full(len(state), index), row, box))
    return _samples(cameras, tracks, *map(np.concatenate, zip(*parts, strict=True)))


def _samples(cameras: Sequence[Camera], tracks: Tracks, state: Ints, camera: Ints, row: Ints, box: Floats) -> Samples:
    order = np.lexsort((camera, tracks.frame[state]))
    states, camera, row, box = tracks[state[order]], camera[order], row[order], box[order]
    bodies = states.cuboids
    feet, height_m, hidden = bodies.position.copy(), bodies.size[:, 2].copy(), np.zeros(len(states))
    for index, lens in enumerate(cameras):
        boxed = (camera == index) & (row >= 0)
        feet[boxed], height_m[boxed] = _fitted_to_boxes(lens, bodies[boxed], box[boxed])
    for part in rows_by(states.frame * len(cameras) + camera):
        crowd = tracks.cuboids[_span(tracks.frame, states.frame[part[0]])]
        hidden[part] = hidden_shares(cameras[camera[part[0]]], bodies[part], crowd)
    return Samples(states.frame, camera, states.id, row, box, bodies.position, feet, height_m, hidden)


def _span(frames: Ints, frame: int) -> slice:
    return slice(*np.searchsorted(frames, [frame, frame + 1]))


def _fitted_to_boxes(camera: Camera, bodies: Cuboids, boxes: Floats) -> tuple[Floats, Floats]:
    """Feet and heights that put people on their boxes. A calibration error of 30 cm would put them outside their crops,
    and a label of the usual height would cut off a tall person's head.
    """
    rays, exists = camera.rays(boxes[:, None, :2] + boxes[:, None, 2:] * [[0.5, 0.5], [0.5, 0]])
    (middle, top), height_m = rays.transpose(1, 0, 2), bodies.size[:, 2]
    offset = bodies.position + height_m[:, None] * [0, 0, 0.5] - camera.centre
    on_ray = camera.centre + middle * (offset * middle).sum(axis=1, keepdims=True)
    feet = np.where(exists[:, :1] & [True, True, False], on_ray, bodies.position)
    level = np.linalg.norm(top[:, :2], axis=1)
    head = camera.centre[2] + top[:, 2] * np.linalg.norm((feet - camera.centre)[:, :2], axis=1) / np.maximum(level, 0.1)
    # From steeply above, the top of a box is not the top of a head.
    taller_m = np.clip(head - feet[:, 2] - height_m, 0, _MOST_TALLER_M) * (exists[:, 1] & (level > 0.8))
    return feet, height_m + taller_m


def crops_by_picture(
    cameras: Sequence[Camera], samples: Samples, pictures: Pictures, progress: Progress, stage: str
) -> Iterator[tuple[Ints, Picture]]:
    """Rows of `samples` and their crops. Those without a picture, or mostly outside it, are left out."""
    for part in rows_by(samples.frame * len(cameras) + samples.camera):
        progress(stage, part[0] / len(samples))
        index = int(samples.camera[part[0]])
        if (picture := pictures(index, int(samples.frame[part[0]]))) is not None:
            crops, usable = rectified_crops(cameras[index], picture, samples.feet[part], samples.height_m[part])
            yield part[usable], crops[usable]


def cut(cameras: Sequence[Camera], samples: Samples, pictures: Pictures, progress: Progress) -> tuple[Samples, Picture]:
    """The samples that have a crop, and their crops, all in memory."""
    crops, kept = np.empty((len(samples), CROP_HEIGHT, CROP_WIDTH, 3), np.uint8), list[int]()
    for rows, found in crops_by_picture(cameras, samples, pictures, progress, "Cutting crops"):
        crops[len(kept) : len(kept) + len(rows)] = found
        kept += rows.tolist()
    return samples[np.array(kept, np.int64)], crops[: len(kept)]
