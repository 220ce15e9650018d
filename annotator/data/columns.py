"""Grouping, searching and scaling the columns of tables."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibration.arrays import Floats, Ints

Features = NDArray[np.float32]


def sum_by(group: Ints, values: NDArray[Any], count: int) -> Floats:
    """The sum of the rows of `values` in each of `count` groups."""
    if values.ndim == 1:
        return np.bincount(group, values, count).astype(float)
    width = int(np.prod(values.shape[1:]))
    cells = (group[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, values.ravel(), count * width).astype(float).reshape(count, *values.shape[1:])


def mean_by(group: Ints, values: NDArray[Any], count: int) -> Floats:
    """Zero for an empty group."""
    return np.asarray((sum_by(group, values, count).T / np.maximum(np.bincount(group, minlength=count), 1)).T)


def rank_within(group: Ints, cost: Floats) -> Ints:
    """0 for the cheapest row of each group, 1 for the next, and so on."""
    # One sort on a combined key is several times faster than `lexsort`.
    order = np.argsort(group + np.arctan(cost / 10) / 4)
    sizes, rank = np.bincount(group), np.empty(len(group), np.int64)
    rank[order] = np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group[order]]
    return rank


def rows_by(group: Ints) -> list[Ints]:
    """The rows of each value of `group`, in rising order of value."""
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(group) else []


def rows_with(group: Ints, values: Ints) -> list[Ints]:
    """For each of `values`, the rows of `group` that have it. There may be none."""
    order = np.argsort(group, kind="stable")
    starts, stops = np.searchsorted(group[order], [values, values + 1])
    return [order[start:stop] for start, stop in zip(starts, stops, strict=True)]


def expand_ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every integer of every range, after the index of the range that it is from."""
    counts = np.maximum(stops - starts, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]


def find(keys: Ints, wanted: Ints) -> Ints:
    """Where each of `wanted` is among the rising `keys`, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    place = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[place] == wanted, place, -1)


def stack_features(*columns: ArrayLike) -> Features:
    """Columns side by side, bounded so that one wild box cannot swamp a network."""
    return np.clip(np.column_stack(columns).astype(np.float32), -8, 8)


def squash(values: Floats) -> Floats:
    """Linear near zero and logarithmic far from it, for quantities with long tails."""
    return np.asarray(np.copysign(np.log1p(np.abs(values)), values))


def unit(vectors: NDArray[Any]) -> Features:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12), np.float32)
