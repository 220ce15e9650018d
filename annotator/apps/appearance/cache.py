"""Embeddings on disk: a store for each model and sequence, with a row for each box.

A row knows where in the world its person stood and not who they were, so merges, splits and swaps leave it true.
Rows are only ever added. Each has the store's version at that time, and a box's newest row is the one that counts.
"""

from dataclasses import dataclass

import numpy as np
from filelock import FileLock

from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.store import LAST_FRAME, Store
from annotator.vision.reid.embedded import Embedded, box_keys
from annotator.vision.reid.samples import Samples
from calibration.arrays import Floats


@dataclass(frozen=True)
class EmbeddingStore:
    store: Store

    @property
    def version(self) -> int:
        """Rises whenever rows are added."""
        return len(self.store.parts())

    def read(self, first: int = 0, last: int = LAST_FRAME) -> Embedded:
        """In picture order."""
        if (columns := self.store.read(first, last)) is None:
            return Embedded.empty()
        samples, version = Samples.from_columns(columns), columns["version"]
        box, newest = np.unique(box_keys(samples), axis=0, return_inverse=True)[1].ravel(), np.zeros_like(version)
        np.maximum.at(newest, box, version)
        rows = np.lexsort((version, samples.camera, samples.frame))
        rows = rows[(version == newest[box])[rows]]
        return Embedded(samples[rows], columns["vectors"][rows].astype(np.float32))

    def read_around(self, samples: Samples) -> Embedded:
        """From their first frame to their last."""
        return self.read(samples.frame.min(initial=LAST_FRAME), samples.frame.max(initial=0))

    def add(self, embedded: Embedded) -> None:
        """A box that is already here takes its new place in the world. One that has not moved is not written again."""
        with FileLock(f"{self.store.folder}.lock"):
            held = self.read_around(embedded.samples)
            index = held.index_of(embedded.samples)
            same = index >= 0
            same[same] = (_place(held.samples[index[same]]) == _place(embedded.samples[same])).all(axis=1)
            # Two people may share a box, and its newest rows must then have both.
            self.append(embedded[embedded[~same].index_of(embedded.samples) >= 0])

    def append(self, embedded: Embedded) -> None:
        version = np.full(len(embedded), self.version)
        self.store.add(embedded.columns() | {"vectors": embedded.vectors.astype(np.float16), "version": version})

    def last_appended(self) -> Embedded:
        version = self.version - 1
        parts = (part for part in self.store.parts() if part.read(names=["version"])["version"][0] == version)
        return Embedded.from_columns(next((part.read() for part in parts), None))


def _place(samples: Samples) -> Floats:
    return np.column_stack([samples.box, samples.position, samples.feet, samples.height_m, samples.hidden])


def embeddings(model: TrainedModel, sequence: Sequence, suffix: str = "") -> EmbeddingStore:
    # Another calibration cuts other crops, and may show a frame by another picture.
    return EmbeddingStore(Store(model.folder / f"{sequence.key}-{current_calibration(sequence).version}{suffix}"))


def maps(model: TrainedModel, sequence: Sequence) -> EmbeddingStore:
    """Some of the embeddings, in two dimensions. Each map is appended whole."""
    return embeddings(model, sequence, ".map")
