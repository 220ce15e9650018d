"""Reading and writing many rows without holding up the editors."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, FloatField, IntegerField, Model, QuerySet

T = TypeVar("T")
# Ids in one query. SQLite may be built to take no more than 999 parameters.
_IDS_AT_ONCE = 900
_LONGEST_PAUSE_S = 0.1
# COPY is quicker for many rows, but cannot be pipelined.
_FEWEST_COPIED = 20
_BEGIN_READING = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
_turn = threading.Lock()
_reading = ContextVar("reading", default=False)


def batched(items: Iterable[T], size: int = _IDS_AT_ONCE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads inside see the database as it was at the first of them, however long they take, and hold up no editor."""
    if connection.in_atomic_block or _reading.get():
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN_READING[connection.vendor])
        _reading.set(True)
        try:
            yield
        finally:
            _reading.set(False)
            cursor.execute("ROLLBACK")


def _prepared(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], alias: str = DEFAULT_DB_ALIAS
) -> tuple[list["Field[Any, Any]"], list[tuple[Any, ...]]]:
    fields = [cast("Field[Any, Any]", model._meta.get_field(name)) for name in names]
    database = connections[alias]
    columns = [
        column
        if isinstance(getattr(field, "target_field", field), FloatField | IntegerField)
        else [field.get_db_prep_save(each, database) for each in column]
        for field, column in zip(fields, zip(*rows, strict=True), strict=True)
    ]
    return fields, list(zip(*columns, strict=True))


def _for_each(cursor: CursorWrapper, statement: str, rows: list[tuple[Any, ...]]) -> None:
    """psycopg opens a pipeline for `executemany`, which for one row takes several round trips more."""
    if len(rows) == 1:
        cursor.execute(statement, rows[0])
    else:
        cursor.executemany(statement, rows)


def insert_rows(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], *, alias: str = DEFAULT_DB_ALIAS
) -> None:
    """All or none, with every column named.

    `bulk_create` would build its SQL with the write lock held, and give the rows new creation times.
    """
    database = connections[alias]
    fields, prepared = _prepared(model, names, rows, alias)
    quote = database.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    with transaction.atomic(using=alias, savepoint=False), database.cursor() as cursor:
        if database.vendor == "postgresql" and len(prepared) >= _FEWEST_COPIED:
            with database.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)
        else:
            _for_each(cursor, f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", prepared)


def set_column(model: type[Model], name: str, by_id: Mapping[int, int]) -> None:
    set_columns(model, [name], {pk: [value] for pk, value in by_id.items()})


def set_columns(model: type[Model], names: Sequence[str], by_id: Mapping[int, Sequence[Any]]) -> None:
    """`bulk_update` takes several times as long, since it builds one statement with a case for each row."""
    if not by_id:
        return
    quote, (fields, rows) = connection.ops.quote_name, _prepared(model, names, by_id.values())
    columns = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    statement = f"UPDATE {quote(model._meta.db_table)} SET {columns} WHERE {quote(str(model._meta.pk.column))} = %s"
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        _for_each(cursor, statement, [(*row, pk) for pk, row in zip(by_id, rows, strict=True)])


@contextmanager
def in_turn(*, pipelined: bool = False) -> Iterator[None]:
    """A transaction. SQLite's waiting writers sleep for longer and longer, so this process's wait for each other.

    If `pipelined`, PostgreSQL is waited for only where a result is read, since on busy cores each wait holds the locks
    for milliseconds. Raw queries and row counts do not work then.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            stack.enter_context(_turn)
        elif connection.vendor == "postgresql" and pipelined:
            stack.enter_context(connection.wrap_database_errors)
            stack.enter_context(connection.connection.pipeline())
        with transaction.atomic():
            yield


@contextmanager
def giving_way() -> Iterator[None]:
    """Around a background write. SQLite's waiting writers poll, so one that never pauses would keep them all out."""
    started = time.monotonic()
    yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - started, _LONGEST_PAUSE_S))


def delete_gently(rows: QuerySet[Any]) -> None:
    """In short transactions, so not all or none."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:_IDS_AT_ONCE]):
        with giving_way():
            rows.model._base_manager.filter(pk__in=ids).delete()
