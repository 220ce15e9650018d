"""Samples with their embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from annotator.data.checking import checked_array
from annotator.data.columns import Features, mean_by, sum_by, unit
from annotator.vision.progress import Progress
from annotator.vision.reid.embedder import Embedder
from annotator.vision.reid.samples import Pictures, Samples, crops_by_picture
from calibration.arrays import Ints, Picture
from calibration.camera import Camera
from calibration.table import Table

_CROPS_AT_ONCE = 64
_CROPS_OF_A_PERSON = 10
_STAGE = "Comparing appearance"


@dataclass(frozen=True, eq=False)
class Embedded(Table):
    samples: Samples
    # A unit vector for each.
    vectors: Annotated[Features, 0]

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """In picture order."""
        whole = super().concatenate(parts)
        return whole[np.lexsort((whole.samples.camera, whole.samples.frame))]

    def levelled(self) -> "Embedded":
        """Less what all the people of a camera have in common: its light and its background. There must be some."""
        camera = self.samples.camera
        pairs, pair = np.unique(np.c_[camera, self.samples.person], axis=0, return_inverse=True)
        weight = np.minimum(np.bincount(pair.ravel()) / _CROPS_OF_A_PERSON, 1)
        means, cameras = mean_by(pair.ravel(), self.vectors, len(pairs)) * weight[:, None], camera.max() + 1
        # One more than there are, so that a camera with a single person leaves something of them.
        usual = sum_by(pairs[:, 0], means, cameras) / (1 + sum_by(pairs[:, 0], weight, cameras))[:, None]
        return Embedded(self.samples, unit(self.vectors - usual[camera]))

    def index_of(self, samples: Samples) -> Ints:
        """Where each one's box is among these; or -1."""
        rows = np.flatnonzero(np.isin(self.samples.frame, samples.frame))
        place = dict(zip(map(tuple, box_keys(self.samples[rows]).tolist()), rows.tolist(), strict=True))
        return np.array([place.get(tuple(key), -1) for key in box_keys(samples).tolist()], np.int64)

    def recall(self, samples: Samples) -> tuple["Embedded", Samples]:
        """Those of `samples` whose boxes are among these, with their vectors, and the rest."""
        index = self.index_of(samples)
        return Embedded(samples[index >= 0], self.vectors[index[index >= 0]]), samples[index < 0]


def box_keys(samples: Samples) -> Ints:
    """A row for each, which is equal where two have the same box to the nearest pixel."""
    return np.column_stack([samples.frame, samples.camera, np.rint(samples.box).astype(np.int64)])


def embed_crops(embedder: Embedder, crops: Picture, progress: Progress) -> Features:
    """There must be some."""
    parts = []
    for first in range(0, len(crops), _CROPS_AT_ONCE):
        progress(_STAGE, first / len(crops))
        parts.append(_checked(embedder, crops[first : first + _CROPS_AT_ONCE]))
    return np.concatenate(parts)


def embed_samples(
    embedder: Embedder, cameras: Sequence[Camera], samples: Samples, pictures: Pictures, progress: Progress
) -> Embedded:
    """Holds one batch of crops at a time, however many samples there are."""
    parts, waiting = [], list[tuple[Ints, Picture]]()

    def flush() -> None:
        rows, crops = map(np.concatenate, zip(*waiting, strict=True))
        parts.append(Embedded(samples[rows], _checked(embedder, crops)))
        waiting.clear()

    for rows, crops in crops_by_picture(cameras, samples, pictures, progress, _STAGE):
        if len(rows):
            waiting.append((rows, crops))
        if sum(len(rows) for rows, _ in waiting) >= _CROPS_AT_ONCE:
            flush()
    if waiting:
        flush()
    return Embedded.concatenate(parts)


def _checked(embedder: Embedder, crops: Picture) -> Features:
    return unit(checked_array(embedder.embed(crops), (len(crops), "length"), "the embedder's vectors"))
