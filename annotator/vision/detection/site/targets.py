"""What a site detector should find: the general detector's boxes, as tracks or verified labels have cleaned them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.columns import rows_by
from annotator.data.tables import Detections, Tracks
from annotator.vision.detection.boxes import corners_of, share_inside
from annotator.vision.detection.places import PlacesByLabel, on_places
from annotator.vision.reid.samples import MOST_HIDDEN, of_labels
from calibration.arrays import Bools, Floats, Ints, Names
from calibration.camera import Camera
from calibration.table import Table

IGNORED, DETECTED = 0.0, 1.0
# A box that only the other views imply is less exact than a detected one.
_IMPLIED = 0.3
# A box that no track explains may still be a person, such as a spectator, if its score is this high.
_CLEAR_SCORE = 0.8


@dataclass(frozen=True, eq=False)
class Targets(Table):
    frame: Ints
    camera: Ints
    corners: Annotated[Floats, 4]
    # How much it counts. Where it is IGNORED, finding a person is neither right nor wrong.
    weight: Floats
    label: Names


def targets_from(cameras: Sequence[Camera], detections: Detections, tracks: Tracks, certain: Bools) -> Targets:
    """Of people. Both tables are in frame order. Any other part of their pictures is learned as empty.

    `certain` marks the boxes that lie where the tracks are known to be complete.
    """
    people = of_labels(cameras, tracks, detections)
    weight = np.where(people.row >= 0, DETECTED, np.where(people.hidden < MOST_HIDDEN, _IMPLIED, IGNORED))
    corners, explained = corners_of(detections.box), np.isin(np.arange(len(detections)), people.row)
    unsure = (detections.score > _CLEAR_SCORE) & ~explained & ~certain
    for rows in rows_by(detections.frame * len(cameras) + detections.camera):
        # A second box on a tracked person is wrong, whatever its score.
        unsure[rows] &= share_inside(corners[rows], corners[rows[explained[rows]]]).max(axis=1, initial=0) < 0.7
    others = _as_targets(detections, np.full(len(detections), IGNORED))[unsure]
    tracked = Targets(people.frame, people.camera, corners_of(people.box), weight, np.full(len(people), PERSON, object))
    return Targets.concatenate([tracked, replace(others, label=np.full(len(others), PERSON, object))])


def other_targets(detections: Detections, places: Sequence[PlacesByLabel]) -> Targets:
    """Of the labels that each camera has places for: the clear boxes of about the right size. The rest is ignored."""
    weight = np.full(len(detections), np.nan)
    for camera, own in enumerate(places):
        for label, corners in own.items():
            rows = (detections.camera == camera) & (detections.class_name == label)
            clear = (detections.score[rows] > _CLEAR_SCORE) & on_places(corners_of(detections.box[rows]), corners)
            weight[rows] = np.where(clear, DETECTED, IGNORED)
    return _as_targets(detections, weight)[~np.isnan(weight)]


def _as_targets(detections: Detections, weight: Floats) -> Targets:
    return Targets(detections.frame, detections.camera, corners_of(detections.box), weight, detections.class_name)
