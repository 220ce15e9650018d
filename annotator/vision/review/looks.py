"""What the stored crops say about whether two stretches of the labels show one person."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annotator.data.columns import sum_by, unit
from annotator.data.tables import Instants
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.score_calibration import ScoreCalibration
from calibration.arrays import Floats, Ints

COMPARED_S = 2.0
# In log odds. The model has learned from the tracker's own tracks, so that two parts of one look alike says little.
_MOST_UNLIKE, _MOST_ALIKE = -4.0, 1.5
_MOST_FITTED = 1000


@dataclass(frozen=True, eq=False)
class Crops:
    """Those of a stretch of a sequence, which no edit changes."""

    embedded: Embedded
    # None if they hardly tell people apart.
    calibration: ScoreCalibration | None = None

    @classmethod
    def of(cls, embedded: Embedded, instants: Instants) -> Self:
        """Calibrated on short parts of the tracks that they were cut from. Two at one time are different people."""
        if not len(embedded := embedded[np.isin(embedded.samples.frame, instants.frame)]):
            return cls(embedded)
        embedded, when = embedded.levelled(), instants.times_of(embedded.samples.frame) // COMPARED_S
        parts, part = np.unique(np.c_[when, embedded.samples.person], axis=0, return_inverse=True)
        vectors = unit(sum_by(part.ravel(), embedded.vectors, len(parts)))[:_MOST_FITTED]
        at_once, one = (column[:_MOST_FITTED, None] == column[:_MOST_FITTED] for column in parts.T)
        same, different = ((vectors @ vectors.T)[pairs] for pairs in (one & ~at_once, at_once & ~one))
        return cls(embedded, ScoreCalibration.fit(same, different) if len(same) and len(different) else None)


@dataclass(frozen=True, eq=False)
class Looks:
    crops: Crops
    # For each crop, the label that it shows, or a negative number.
    label: Ints
    labels: int

    @cached_property
    def _running(self) -> tuple[Ints, Floats, Floats]:
        """The crops' labels in rising order, and the sums of their vectors and cameras up to each."""
        order, embedded = np.argsort(self.label, kind="stable"), self.crops.embedded
        cameras = np.eye(embedded.samples.camera.max() + 1)[embedded.samples.camera]
        vectors, counts = (np.pad(each[order], ((1, 0), (0, 0))).cumsum(axis=0) for each in (embedded.vectors, cameras))
        return self.label[order], vectors, counts

    @cached_property
    def count(self) -> Ints:
        """Of each label's crops. Only people in clear view are cropped."""
        return np.bincount(self.label[self.label >= 0], minlength=self.labels)

    def alike(self, ours: Ints, theirs: Ints) -> Floats:
        """The log odds that this adds for one person. Both are (n, 2) first and last labels. 0 without crops."""
        odds = np.zeros(len(ours))
        if self.crops.calibration is None:
            return odds
        label, vectors, counts = self._running
        ends = np.searchsorted(label, np.stack([ours, theirs], axis=1) + np.array([0, 1]))
        known = (ends[..., 1] > ends[..., 0]).all(axis=1)
        start, stop = ends[known, :, 0], ends[known, :, 1]
        a, b = (unit(vectors[stop[:, side]] - vectors[start[:, side]]) for side in (0, 1))
        odds[known] = self.crops.calibration.log_ratio((a * b).sum(axis=1), counts[stop] - counts[start])
        return np.clip(odds, _MOST_UNLIKE, _MOST_ALIKE)
