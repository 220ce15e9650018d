"""Queries that are compiled once, for what every edit and every poll asks.

Django takes about ten times as long to build a small query as the database takes to answer it.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import count, islice
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import BigIntegerField, Expression, QuerySet
from django.db.models.sql.compiler import SQLCompiler

Row = TypeVar("Row")
Argument = int | str | UUID | list[int] | list[str] | list[UUID]


class _Slot(Expression):
    """Stands for the value at that place among the arguments."""

    def __init__(self, place: int) -> None:
        super().__init__(BigIntegerField())
        self.place = place

    def as_sql(self, compiler: SQLCompiler, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def _stored(value: int | str | UUID) -> int | UUID | str:
    if isinstance(value, UUID):
        return value if connection.features.has_native_uuid_field else value.hex
    return value if isinstance(value, str) else int(value)


class _Compiled:
    def __init__(self, rows: QuerySet[Any, Any]) -> None:
        self._compiler = compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self._statement, self._parameters = compiler.as_sql()
        self._converters = compiler.get_converters([column for column, *_ in compiler.select])
        self._model = None if rows.query.values_select else rows.model
        self._names = [field.attname for field in rows.model._meta.concrete_fields]

    def run(self, values: list[int | UUID | str]) -> list[Any]:
        parameters = [values[each.place] if isinstance(each, _Slot) else each for each in self._parameters]
        with connection.cursor() as cursor:
            cursor.execute(self._statement, parameters)
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        if self._model:
            return [self._model.from_db(DEFAULT_DB_ALIAS, self._names, row) for row in rows]
        return list(map(tuple, rows))


class Prepared(Generic[Row]):
    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        """`build` may only hand its arguments to lookups. It gives plain instances, or a `values_list` of tuples."""
        self._build, self._compiled = build, lru_cache(256)(self._compile)

    def _compile(self, lengths: tuple[int | None, ...]) -> _Compiled:
        slots = map(_Slot, count())
        return _Compiled(self._build(*(next(slots) if n is None else list(islice(slots, n)) for n in lengths)))

    def __call__(self, *arguments: Argument) -> list[Row]:
        lengths = tuple(len(each) if isinstance(each, list) else None for each in arguments)
        values = [_stored(value) for each in arguments for value in (each if isinstance(each, list) else [each])]
        return self._compiled(lengths).run(values)

    def first(self, *arguments: Argument) -> Row | None:
        return next(iter(self(*arguments)), None)
