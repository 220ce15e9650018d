"""Embeddings on disk, a file for each model and sequence, with a row for each box.

A row knows where in the world its person stood and not who they were, so merges, splits and swaps leave it true.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from annotator.apps.appearance.models import AppearanceModel
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.files import write_whole
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.samples import Samples


def packed(columns: dict[str, NDArray[Any]]) -> bytes:
    return save({name: np.ascontiguousarray(column) for name, column in columns.items()})


@dataclass(frozen=True)
class Store:
    path: Path
    precision: type[np.floating] = np.float16

    @property
    def version(self) -> int:
        """Changes whenever it is written."""
        return self.path.stat().st_mtime_ns if self.path.is_file() else 0

    def read(self) -> Embedded:
        if not self.path.is_file():
            return Embedded.empty()
        columns = load_file(self.path)
        vectors = columns.pop("vectors").astype(np.float32)
        return Embedded(Samples(**columns), vectors)

    def write(self, embedded: Embedded) -> None:
        columns = vars(embedded.samples) | {"vectors": embedded.vectors.astype(self.precision)}
        write_whole(self.path, packed(columns))

    def add(self, embedded: Embedded) -> None:
        """A box that is already here takes its new place in the world."""
        with FileLock(self.path.with_suffix(".lock")):
            held = self.read()
            self.write(Embedded.concatenate([held[embedded.index_of(held.samples) < 0], embedded]))


def embeddings(model: AppearanceModel, sequence: Sequence) -> Store:
    # Another calibration cuts other crops, and may show an instant by another picture.
    return Store(model.folder / f"{sequence.key}-{current_calibration(sequence).version}.safetensors")


def map_points(model: AppearanceModel, sequence: Sequence) -> Store:
    """Some of the embeddings, in two dimensions."""
    return Store(embeddings(model, sequence).path.with_suffix(".map.safetensors"))
