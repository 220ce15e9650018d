"""The one store for rows that belong to frames: a folder of Parquet files, cut by time.

A file is a part. Its name has its first and last frame, its rows are in frame order, and it is never changed. So any
number of workers can add parts at once, and reading a range opens only the parts and row groups that it overlaps.
"""

import os
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from annotator.data.files import whole_file
from calibration.arrays import Ints

# Equally long, and one is called `frame`. Each has one dimension or two. Text is an array of objects.
Arrays = dict[str, NDArray[Any]]
LAST_FRAME = 2**63 - 1
_ROWS_PER_GROUP = 4096
# File systems round a folder's time of change, the coarsest to 2 s, so a later change may leave a recent one as it is.
_SETTLED_AFTER_NS = 3 * 10**9


@dataclass(frozen=True)
class StoredPart:
    path: Path
    first: int
    last: int

    def read(self, first: int = 0, last: int = LAST_FRAME, names: Sequence[str] | None = None) -> Arrays:
        """The rows from frame `first` to `last`, with only the columns `names` and `frame` if those are given."""
        metadata, spans = _index_of(self.path)
        with pq.ParquetFile(self.path, metadata=metadata) as file:
            columns = None if names is None else list({"frame", *names})
            table = file.read_row_groups(_overlapping(spans, first, last), columns, use_threads=False)
        frames = _to_numpy(table["frame"].combine_chunks())
        table = table[np.searchsorted(frames, first) : np.searchsorted(frames, last, side="right")]
        return {name: _to_numpy(table[name].combine_chunks()) for name in table.column_names}


@dataclass(frozen=True)
class Store:
    folder: Path

    def add(self, columns: Mapping[str, NDArray[Any]]) -> None:
        """One part, which appears whole or not at all. Rows of one frame keep their order."""
        if not len(frames := columns["frame"]):
            return
        order = np.argsort(frames, kind="stable")
        table = pa.table({name: _to_arrow(columns[name][order]) for name in ("frame", *columns)})
        # Vectors repeat too few values for a dictionary, with which they take twice as long to read.
        scalars = [name for name, column in columns.items() if column.ndim == 1]
        with whole_file(self.folder / f"{frames.min()}_{frames.max()}_{uuid.uuid4().hex}.parquet") as draft:
            pq.write_table(
                table, draft, _ROWS_PER_GROUP, compression="zstd", use_dictionary=scalars, write_statistics=["frame"]
            )

    def parts(self, first: int = 0, last: int = LAST_FRAME) -> list[StoredPart]:
        """Those that overlap the range, by their first frames."""
        if not self.folder.is_dir():
            return []
        changed_ns = self.folder.stat().st_mtime_ns
        listing = _listing if time.time_ns() - changed_ns > _SETTLED_AFTER_NS else _listing.__wrapped__
        names, spans = listing(self.folder, changed_ns)
        rows = _overlapping(spans, first, last)
        return [StoredPart(self.folder / names[row], *spans[row].tolist()) for row in rows]

    def read(
        self,
        first: int = 0,
        last: int = LAST_FRAME,
        names: Sequence[str] | None = None,
        defaults: Mapping[str, str] | None = None,
    ) -> Arrays | None:
        """The rows from frame `first` to `last` in frame order, or None if no part overlaps them.

        `defaults` has the text for each column that some parts lack.
        """
        if not (found := [part.read(first, last, names) for part in self.parts(first, last)]):
            return None
        for name, text in (defaults or {}).items():
            for each in found:
                if name not in each:
                    each[name] = np.array(text, object).repeat(len(each["frame"]))
        if len(found) == 1:
            return found[0]
        order = np.argsort(np.concatenate([each["frame"] for each in found]), kind="stable")
        return {name: np.concatenate([each[name] for each in found])[order] for name in found[0]}

    def widened(self, first: int, last: int) -> tuple[int, int]:
        """The range out to the nearest frame with rows on either side, which is all that interpolating in it needs."""
        # A row group begins and ends at a frame with rows, so nothing beyond the nearest of those ends is read.
        ends = np.concatenate([np.empty((0, 2), np.int64), *(_index_of(part.path)[1] for part in self.parts())])
        if (ends <= first).any() and (before := self.read(ends[ends <= first].max(), first, [])):
            first = int(before["frame"][-1])
        if (ends >= last).any() and (after := self.read(last, ends[ends >= last].min(), [])):
            last = int(after["frame"][0])
        return first, last


def _overlapping(spans: Ints, first: int, last: int) -> list[int]:
    return np.flatnonzero((spans[:, 0] <= last) & (spans[:, 1] >= first)).tolist()


@lru_cache(maxsize=16)
def _listing(folder: Path, changed_ns: int) -> tuple[list[str], Ints]:
    """The parts' names, and their first and last frames. A detector's run over hours leaves thousands."""
    names = [name for name in os.listdir(folder) if name.endswith(".parquet")]  # noqa: PTH208 - faster than `glob`
    parts = sorted((*map(int, name.split("_")[:2]), name) for name in names)
    return [str(part[2]) for part in parts], np.array([part[:2] for part in parts], np.int64).reshape(-1, 2)


@lru_cache(maxsize=256)
def _index_of(path: Path) -> tuple[Any, Ints]:
    """A part's footer, and the first and last frame of each row group. It takes longer to parse than a group."""
    metadata = pq.read_metadata(path)
    statistics = [metadata.row_group(group).column(0).statistics for group in range(metadata.num_row_groups)]
    return metadata, np.array([(each.min, each.max) for each in statistics], np.int64)


def _to_arrow(column: NDArray[Any]) -> Any:
    if column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(pa.array(column.ravel()), column.shape[1])
    return pa.array(column, pa.string()).dictionary_encode() if column.dtype.kind in "OU" else pa.array(column)


def _to_numpy(column: Any) -> NDArray[Any]:
    if pa.types.is_fixed_size_list(column.type):
        return _to_numpy(column.flatten()).reshape(len(column), column.type.list_size)
    if pa.types.is_dictionary(column.type):
        # The rows then share a few strings.
        return np.take(np.array(column.dictionary.to_pylist(), object), _to_numpy(column.indices))
    if pa.types.is_boolean(column.type):
        return _to_numpy(column.cast(pa.uint8())).view(bool)
    # Arrow's own `to_numpy` imports pandas wherever it is installed, which takes 50 MB.
    return np.from_dlpack(column).copy()
