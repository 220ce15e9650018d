"""Blurring the heads of everyone who is known to be in a picture, and all of it where nobody was looked for."""

import shlex
from functools import lru_cache

import cv2
import numpy as np

from annotator.apps.releases.frozen.pictures import Pictures, ReleasedPictures
from annotator.apps.releases.frozen.searched import SearchedParts
from annotator.apps.releases.frozen.snapshot import FrozenPart, Snapshot
from annotator.apps.releases.frozen.trails import (
    LONGEST_GAP_S,
    SAME_MOMENT_S,
    statures,
    trails_of_boxes,
    trails_of_tracks,
)
from annotator.data.classes import PERSON_SIZE
from annotator.data.tables import Instants, Tracks
from annotator.formats.scene import NO_PICTURE, nearest
from calibration.arrays import Bools, Floats, Picture
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.errors import InputError

# Imported labels often give everyone one height, so this takes in heads from 1.25 m to 1.9 m on a cuboid of 1.75 m.
_SHOULDERS, _ABOVE_M, _LEAST_SIDE_M = 0.7, 0.15, 0.5
# Of a detector's box, in its heights.
_BOX_ABOVE, _BOX_HEAD = 0.05, 0.27
# How far somebody who is not seen may stray from their trail, and the share of that which shows as up or down.
_STRAY_M_PER_S, _MOST_STRAY_M, _UPWARDS = 1.2, 0.6, 0.5
# In a picture that has boxes, most trails are those of a second box on somebody who is blurred already.
_IF_SEARCHED = 0.4
# A head keeps this many patches of colour each way, however large it is.
_PATCHES = 3
_LEAST_SEARCHED = 0.9
MISSES = (
    "Heads are blurred wherever a cuboid or a detector's box says that somebody is, and between and around"
    " those moments. This misses whoever was neither"
    " labelled nor detected, such as people who are half hidden, far away or in reflections, and it leaves"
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


def _smeared(patch: Picture) -> Picture:
    coarse = cv2.resize(patch, (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(coarse, patch.shape[1::-1], interpolation=cv2.INTER_LINEAR_EXACT))


def blurred(picture: Picture, heads: Floats, searched: Bools) -> Picture:
    """`searched` is a grid over the picture. A face outside it may fill the picture, so that is blurred as one head."""
    result, limits = picture.copy(), picture.shape[1::-1] * 2
    corners = np.clip(np.hstack([np.floor(heads[:, :2]), np.ceil(heads[:, 2:]) + 1]), 0, limits).astype(int)
    for left, top, right, bottom in corners.tolist():
        if (patch := result[top:bottom, left:right]).size:
            patch[:] = _smeared(patch)
    if not searched.all():
        outside = cv2.resize((~searched).astype(np.uint8), picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        cv2.copyTo(_smeared(picture), outside, result)
    return result


class _Detected:
    """One camera's boxes."""

    def __init__(self, pictures: ReleasedPictures, camera: int) -> None:
        sequence, recordings = pictures.sequence, pictures.recordings
        # When the picture of each frame was taken.
        self.taken = recordings.picture_times(camera, sequence.instants)
        searched = sequence.searched(camera)
        if (found := sequence.observations(camera)) is None:
            # The release has at most the boxes of its own frames, and a face matters more than the same bytes.
            searched = recordings.searched_around(camera, sequence.instants)
            found = recordings.boxes_around(camera, sequence.instants)
            own = (frozen := sequence.detections(sequence.instants, of_every_set=True))[frozen.camera == camera]
            times = self.taken[np.searchsorted(sequence.instants.frame, own.frame)]
            more = {"set": np.full(len(own), -1), "time": times, "box": own.box}
            found = {name: np.concatenate([found[name], more[name]]) for name in more}
        self._parts = SearchedParts(sequence.cameras[camera], searched) if searched else None
        order = np.argsort(found["time"], kind="stable")
        self.time, self._box, source = found["time"][order], found["box"][order], found["set"][order]
        # Each detector's apart, or two boxes of one person would make two people.
        self._trails = [
            trails_of_boxes(self.time[source == each], self._box[source == each]) for each in np.unique(source)
        ]

    def searched(self, place: int) -> Bools:
        """Without the detector, the user relies on their own labels and boxes."""
        return self._parts.at(self.taken[place]) if self._parts else np.ones((1, 1), bool)

    def heads(self, place: int) -> Floats:
        time = self.taken[place]
        start, stop = np.searchsorted(self.time, [time - SAME_MOMENT_S, time + SAME_MOMENT_S])
        heads = [heads_of_boxes(self._box[start:stop])]
        share = _IF_SEARCHED if stop > start else 1
        for boxes, unseen_s in (trails.at(time) for trails in self._trails):
            stray = share * _stray_m(unseen_s) * statures(boxes) / PERSON_SIZE[2]
            heads.append(heads_of_boxes(boxes) + stray[:, None] * [-1, -_UPWARDS, 1, _UPWARDS])
        return np.vstack(heads)


def _stray_m(unseen_s: Floats) -> Floats:
    return np.minimum(_STRAY_M_PER_S * unseen_s, _MOST_STRAY_M)


class Heads:
    """Those of one sequence, followed through the pictures in which nobody drew or detected them."""

    def __init__(self, pictures: ReleasedPictures, unlabelled: list[FrozenPart]) -> None:
        """In the `unlabelled` parts the boxes alone are used: a blur on each cuboid would publish where they are."""
        self._sequence = sequence = pictures.sequence
        self._absent = pictures.absent
        hidden = [part.instants.frame for part in unlabelled if part.sequence is sequence]
        self._secret = np.concatenate([np.empty(0, np.int64), *hidden])
        self._detected = [_Detected(pictures, camera) for camera in range(len(sequence.cameras))]
        self._labelled = trails_of_tracks(sequence.instants, self._tracks)

    def _tracks(self, instants: Instants) -> Tracks:
        tracks = self._sequence.everyone(instants).tracks
        return tracks[np.isin(tracks.frame, self._secret, invert=True)]

    def _cuboids(self, place: int) -> Cuboids:
        frame = self._sequence.instants[place : place + 1]
        values, unseen_s = self._labelled.at(frame.time[0])
        sizes = values[:, 3:] + 2 * _stray_m(unseen_s)[:, None] * [1, 1, 0]
        return Cuboids.concatenate([self._tracks(frame).cuboids, Cuboids(values[:, :3], sizes, 0 * unseen_s)])

    def blurring(self, pictures: Pictures) -> Pictures:
        cuboids = lru_cache(1)(self._cuboids)

        def read(index: int, frame: int) -> Picture | None:
            if (picture := pictures(index, frame)) is None:
                return None
            camera, place = self._sequence.cameras[index], int(np.searchsorted(self._sequence.instants.frame, frame))
            heads = np.vstack([heads_of_cuboids(cuboids(place), camera), self._detected[index].heads(place)])
            return blurred(picture, heads * picture.shape[1] / camera.width, self._detected[index].searched(place))

        return read

    def count_boxed(self, instants: Instants) -> int:
        """How many of the frames have a detector's box in some camera."""
        places = np.searchsorted(self._sequence.instants.frame, instants.frame)
        boxed = [nearest(each.time, each.taken[places], 0) != NO_PICTURE for each in self._detected]
        return int(np.any(boxed, axis=0).sum())

    def note_on_unsearched(self, instants: Instants) -> str:
        sequence, shares = self._sequence, []
        places = np.searchsorted(sequence.instants.frame, instants.frame)
        for index, (camera, detected) in enumerate(zip(sequence.cameras, self._detected, strict=True)):
            shown = places[np.isin(instants.frame, self._absent(instants.frame).get(index, []), invert=True)]
            if unsearched := sum(1 - detected.searched(place).mean() for place in shown):
                shares.append(f"{max(unsearched / len(shown), 0.01):.0%} of {camera.name}")
        if not shares:
            return ""
        return (
            f"In {sequence.about.name}, the parts of the pictures that the detector did not search are blurred whole:"
            f" {', '.join(shares)}. To keep them sharp, run “annotator detect {shlex.quote(sequence.about.name)}"
            " --whole-pictures”. Then export the sequence again, or freeze a new release."
        )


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


def notes_on(shown: list[tuple[Heads, Instants]], unlabelled: list[FrozenPart]) -> list[str]:
    frames, boxed = sum(len(own) for _, own in shown), sum(heads.count_boxed(own) for heads, own in shown)
    notes = [MISSES, *filter(None, (heads.note_on_unsearched(own) for heads, own in shown))]
    if boxed < frames:
        notes.append(
            f"{frames - boxed:,} of the {frames:,} frames have no detector's boxes. There, an unlabelled head is"
            f" blurred only if it was detected within {LONGEST_GAP_S:g} s."
        )
    if names := ", ".join(dict.fromkeys(part.about.split for part in unlabelled)):
        notes.append(f"In {names} only the boxes are used, since a blur on each cuboid would give the labels away.")
    return notes
