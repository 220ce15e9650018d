"""What the tracker needs of an appearance model."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from annotator.data.columns import Features
from annotator.vision.progress import Progress
from calibration.arrays import Bools, Ints, Picture


@dataclass(frozen=True, eq=False)
class TrainingCrops:
    # (n, 128, 64, 3), RGB.
    crops: Picture
    # For each crop, from 0.
    tracklet: Ints
    # (tracklets, tracklets): which exist at the same time, and so are different people. The rest may be the same.
    different: Bools


@runtime_checkable
class Embedder(Protocol):
    def fit(self, examples: TrainingCrops, progress: Progress) -> None:
        """Learn this recording's people. A fixed model does nothing here."""

    def embed(self, crops: Picture) -> Features:
        """One vector of any length per crop. They are compared by cosine."""
