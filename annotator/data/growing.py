"""A table that is built from parts, without ever holding both the parts and the whole."""

from typing import Generic, TypeVar

from calibration.table import Table

T = TypeVar("T", bound=Table)


class GrowingTable(Generic[T]):
    """As `Table.concatenate`, in half the memory. The table's columns must state their full shapes."""

    def __init__(self, kind: type[T]) -> None:
        self._kind = kind
        self._columns = {name: column.copy() for name, column in kind.empty().columns().items()}

    def add(self, part: T) -> None:
        for name, rows in part.columns().items():
            column, start = self._columns[name], len(self._columns[name])
            # In place, which lets the system extend a large array without copying it. Nobody else has a view yet.
            column.resize((start + len(rows), *column.shape[1:]), refcheck=False)
            column[start:] = rows

    def finish(self) -> T:
        """Nothing can be added afterwards."""
        columns, self._columns = self._columns, {}
        return self._kind.from_columns(columns)
