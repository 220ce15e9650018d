"""Sampling a training set from tracks: who has enough crops, and who is known to be somebody else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from annotator.data.columns import find, rows_by
from annotator.data.tables import Tracks
from annotator.vision.reid.embedder import TrainingCrops
from annotator.vision.reid.samples import Samples
from calibration.arrays import Bools, Ints, Picture

FEWEST_CROPS = 6
TOO_FEW = (
    f"too few people or crops to learn from: it takes two people who are there at the same time, with {FEWEST_CROPS}"
    " crops each in which they are not hidden"
)
# Closer than this, two tracks may be one person who has been tracked twice.
_APART_M = 0.7


@dataclass(frozen=True, eq=False)
class Selection:
    # Rows of the samples, and the tracklet of each, from 0.
    rows: Ints
    tracklet: Ints
    # (tracklets, tracklets): which are different people. The rest may be the same.
    different: Bools

    def examples(self, crops: Picture) -> TrainingCrops:
        return TrainingCrops(crops[self.rows], self.tracklet, self.different)


def select_for_training(samples: Samples, tracks: Tracks) -> Selection | None:
    """None where there is nothing to learn."""
    ids, counts = np.unique(samples.person, return_counts=True)
    ids = ids[counts >= FEWEST_CROPS]
    different, tracklet = coexisting(tracks, ids), find(ids, samples.person)
    return Selection(np.flatnonzero(tracklet >= 0), tracklet[tracklet >= 0], different) if different.any() else None


def coexisting(tracks: Tracks, ids: Ints) -> Bools:
    """Which of the rising `ids` are, at some time, both present and apart."""
    different, number = np.zeros((len(ids), len(ids)), bool), find(ids, tracks.id)
    rows = np.flatnonzero(number >= 0)
    for part in rows_by(tracks.frame[rows]):
        position, present = tracks.cuboids.position[rows[part]], number[rows[part]]
        different[np.ix_(present, present)] |= np.linalg.norm(position[:, None] - position, axis=2) > _APART_M
    return different


def side_by_side(recordings: Sequence[TrainingCrops]) -> TrainingCrops:
    """Anyone in one recording may also be in another, so none of them count as different."""
    offsets = np.cumsum([0, *(len(each.different) for each in recordings[:-1])])
    return TrainingCrops(
        np.concatenate([each.crops for each in recordings]),
        np.concatenate([each.tracklet + offset for each, offset in zip(recordings, offsets, strict=True)]),
        np.asarray(block_diag(*(each.different for each in recordings)), bool),
    )
