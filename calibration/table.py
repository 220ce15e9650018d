"""The one kind of table: a frozen dataclass whose fields are equally long arrays, or other tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, Self, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from calibration.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Table:
    """A column whose rows are arrays states their shape, with 0 for a size that varies: `Annotated[Floats, 4]`."""

    def __len__(self) -> int:
        return len(getattr(self, next(iter(_empty_columns(type(self))))))

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        columns = [getattr(self, name) for name in _empty_columns(type(self))]
        if not isinstance(rows, np.ndarray) or rows.ndim != 1 or rows.dtype.kind not in "bi":
            return type(self)(*[column[rows] for column in columns])
        # For columns whose rows are arrays, `take` is several times faster than indexing.
        rows = np.arange(len(self))[rows] if rows.dtype == bool else rows
        return type(self)(*[each[rows] if isinstance(each, Table) else each.take(rows, axis=0) for each in columns])

    @classmethod
    def empty(cls) -> Self:
        return cls(*_empty_columns(cls).values())

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """There may be no parts. A column is at least as precise as its declared type."""
        # An empty part may not know the width of its columns.
        parts = [part for part in parts if len(part)] or parts[:1] or [cls.empty()]

        def joined(name: str, empty: Any) -> Any:
            columns = [getattr(part, name) for part in parts]
            if isinstance(empty, Table):
                return empty.concatenate(columns)
            whole = np.concatenate(columns)
            return whole.astype(np.promote_types(whole.dtype, empty.dtype), copy=False)

        return cls(*[joined(name, empty) for name, empty in _empty_columns(cls).items()])

    def columns(self) -> dict[str, NDArray[Any]]:
        """Every array by its name, with those of nested tables, whose names must differ from all the others."""
        found: dict[str, NDArray[Any]] = {}
        for field in fields(self):
            column = getattr(self, field.name)
            found |= column.columns() if isinstance(column, Table) else {field.name: column}
        return found

    @classmethod
    def from_columns(cls, columns: Mapping[str, NDArray[Any]] | None) -> Self:
        """The reverse of `columns`, in the declared types. Other arrays are ignored, and None is an empty table."""
        if columns is None:
            return cls.empty()
        found: dict[str, Any] = {}
        for name, empty in _empty_columns(cls).items():
            if isinstance(empty, Table):
                found[name] = empty.from_columns(columns)
            elif name in columns:
                found[name] = np.asarray(columns[name], empty.dtype)
        return cls(**found)


def _describe(table: type) -> dict[str, Any]:
    """Each field with no rows, as its annotation describes it."""
    hints, found = get_type_hints(table, include_extras=True), {}
    for field in fields(table):
        kind, *shape = get_args(hint) if get_origin(hint := hints[field.name]) is Annotated else (hint,)
        while arguments := get_args(kind):
            kind = arguments[-1]
        found[field.name] = kind.empty() if issubclass(kind, Table) else np.empty((0, *shape), kind)
    return found


# As a decorator, `cache` makes mypy doubt that a class is hashable.
_empty_columns: Callable[[type], dict[str, Any]] = cache(_describe)
