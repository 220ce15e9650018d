"""Blurring the heads of everyone who is known to be in a picture."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from annotator.releases.frozen.snapshot import FrozenPart, FrozenSequence, Snapshot
from annotator.tables import Detections
from calibration.arrays import Floats, Picture
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.errors import InputError

# By camera index and frame.
Pictures = Callable[[int, int], Picture | None]
# Imported labels often give everyone one height, so this takes in heads from 1.25 m to 1.9 m on a cuboid of 1.75 m.
_SHOULDERS, _ABOVE_M, _LEAST_SIDE_M = 0.7, 0.15, 0.5
# Of a detector's box, in its heights.
_BOX_ABOVE, _BOX_HEAD = 0.05, 0.27
# A head keeps this many patches of colour each way, however large it is.
_PATCHES = 3
_LEAST_SEARCHED = 0.9
MISSES = (
    "Heads are blurred wherever a cuboid or a detector's box says that somebody is. This misses whoever was neither"
    " labelled nor detected, such as people outside the labelled region, far away or in reflections, and it leaves"
    " clothes and gait as they are: look through the pictures before publishing them."
)


def heads_of_cuboids(cuboids: Cuboids, camera: Camera) -> Floats:
    """(n, 4): left, top, right and bottom."""
    height = cuboids.size[:, 2:]
    position = cuboids.position + height * [0, 0, _SHOULDERS]
    size = np.hstack([np.maximum(cuboids.size[:, :2], _LEAST_SIDE_M), height * (1 - _SHOULDERS) + _ABOVE_M])
    boxes, visible = Cuboids(position, size, cuboids.yaw).boxes_in(camera)
    return boxes[visible]


def heads_of_boxes(boxes: Floats) -> Floats:
    left, top, width, height = boxes.T
    # Where the picture's edge or a table cuts the body off, the box is squat, and the head is more of it.
    reach = np.minimum(np.maximum(height * _BOX_HEAD, width * 0.8), height)
    return np.column_stack([left, top - height * _BOX_ABOVE, left + width, top + reach])


def blurred(picture: Picture, heads: Floats) -> Picture:
    result, limits = picture.copy(), picture.shape[1::-1] * 2
    corners = np.clip(np.hstack([np.floor(heads[:, :2]), np.ceil(heads[:, 2:]) + 1]), 0, limits).astype(int)
    for left, top, right, bottom in corners.tolist():
        if (patch := result[top:bottom, left:right]).size:
            coarse = cv2.resize(patch, (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA)
            patch[:] = cv2.resize(coarse, patch.shape[1::-1], interpolation=cv2.INTER_LINEAR_EXACT)
    return result


def without_heads(pictures: Pictures, sequence: FrozenSequence, unlabelled: list[FrozenPart]) -> Pictures:
    """In the `unlabelled` parts the boxes alone are used: a blur on each cuboid would publish where they are."""

    @lru_cache(1)
    def known(frame: int) -> tuple[Cuboids, Detections]:
        instant = sequence.instants.between(frame, frame)
        cuboids = sequence.everyone(instant).tracks.cuboids
        secret = any(part.sequence is sequence and frame in part.instants for part in unlabelled)
        return cuboids[:0] if secret else cuboids, sequence.detections(instant, of_every_set=True)

    def read(index: int, frame: int) -> Picture | None:
        if (picture := pictures(index, frame)) is None:
            return None
        camera, (cuboids, found) = sequence.cameras[index], known(frame)
        heads = np.vstack([heads_of_cuboids(cuboids, camera), heads_of_boxes(found.box[found.camera == index])])
        return blurred(picture, heads * picture.shape[1] / camera.width)

    return read


def _frames_with_boxes(part: FrozenPart) -> np.ndarray:
    return np.unique(part.sequence.detections(part.instants, of_every_set=True).frame)


def require_boxes(snapshot: Snapshot) -> None:
    """Or the pictures of a withheld split would go out with their faces, under the word `blurred`."""
    for part in snapshot.parts:
        if part.withheld and part.sequence.about.has_pictures:
            peopled = np.concatenate([np.unique(rows.tracks.frame) for _, rows in part.windows()])
            if (share := np.isin(peopled, _frames_with_boxes(part)).mean()) < _LEAST_SEARCHED:
                raise InputError(
                    f"heads in the withheld split {part.about.split} can be blurred only from a detector's boxes, or"
                    f" the blur would give its labels away, but this release has boxes for {share:.0%} of its frames"
                    " with people. Run the detector on every frame, and freeze again"
                )


def notes_on(parts: list[FrozenPart], unlabelled: list[FrozenPart]) -> list[str]:
    frames, boxed = sum(len(part.instants) for part in parts), sum(len(_frames_with_boxes(part)) for part in parts)
    notes = [MISSES]
    if boxed < frames:
        notes.append(
            f"{frames - boxed:,} of the {frames:,} frames have no detector's boxes to find unlabelled heads by."
        )
    if names := ", ".join(dict.fromkeys(part.about.split for part in unlabelled)):
        notes.append(f"In {names} only the boxes are used, since a blur on each cuboid would give the labels away.")
    return notes
