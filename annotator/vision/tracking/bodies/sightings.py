"""The boxes to track, and what their labels say of the object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from annotator.data.classes import PRESETS, ObjectClass
from annotator.data.tables import Detections
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera
from calibration.table import Table
from calibration.tangents import Tangents

# Relative to the detector's high scores.
_LEAST_SCORE = 0.2
# A large vehicle is usually large every way.
_SIZE_CORRELATION = 0.5 + 0.5 * np.eye(3)


@dataclass(frozen=True, eq=False)
class Sightings(Table):
    """In order of time."""

    # Of the detections.
    row: Ints
    instant: Ints
    camera: Ints
    box: Annotated[Floats, 4]
    # From 0 to 1.
    score: Floats
    # Which of the classes take its label, and the one that the label stands for best.
    taken: Annotated[Bools, 0]
    usual: Ints
    tangents: Tangents

    @classmethod
    def of(
        cls, cameras: Sequence[Camera], detections: Detections, instant: Ints, classes: Sequence[ObjectClass]
    ) -> Self:
        taken = np.column_stack([detections.has_class(each.takes) for each in classes])
        # A class that takes fewer labels is the more particular reading of each.
        named = [detections.has_class(replace(each, detector_labels=()).takes) for each in classes]
        fit = np.array([1 / (1 + len(each.detector_labels)) for each in classes]) + np.column_stack(named)
        high = float(np.quantile(detections.score, 0.9)) if len(detections) else 0
        score = np.clip(detections.score / high, 0, 1) if high > 0 else np.ones(len(detections))
        tangents = Tangents.of(cameras, detections.camera, detections.box)
        usable = taken.any(axis=1) & tangents.exists & detections.not_ignored(cameras) & (score >= _LEAST_SCORE)
        usual, rows = (taken * fit).argmax(axis=1), np.flatnonzero(usable)
        everything = cls(
            np.arange(len(score)), instant, detections.camera, detections.box, score, taken, usual, tangents
        )
        return everything[rows[np.lexsort((-score[rows], instant[rows]))]]


@dataclass(frozen=True, eq=False)
class Priors(Table):
    """One row for each class."""

    size: Annotated[Floats, 3]
    size_covariance: Annotated[Floats, 3, 3]
    steers: Bools
    # The spread of the speed.
    speed_m_s: Floats
    # How many times as sharply as a car it turns.
    nimbleness: Floats

    @classmethod
    def of(cls, classes: Sequence[ObjectClass]) -> Self:
        size, steers = np.array([each.size for each in classes]), np.array([each.moves != "freely" for each in classes])
        sigma = size * np.array([[each.spread] for each in classes])
        # Lanes limit the width.
        sigma[steers, 1] /= 2
        speed_m_s = np.where(steers, 2 + 2 * np.minimum(size[:, 0], 4.5), 3.0)
        nimbleness = np.maximum(steers * PRESETS["bicycle"].size[0] / size[:, 0], 1) ** 2
        return cls(size, sigma[:, None] * _SIZE_CORRELATION * sigma[..., None], steers, speed_m_s, nimbleness)


def lift_sigma_m(range_m: Floats) -> Floats:
    """How far the real ground is from the calibration's."""
    return 0.03 + 0.003 * range_m
