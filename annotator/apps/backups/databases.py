"""Moving every row between the database in use and a SQLite file."""

import errno
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from annotator.apps.jobs.models import Job, Process
from annotator.server.bulk import batched, insert_rows, one_moment
from annotator.server.home import SQLITE_NAME
from annotator.server.processes import start_command
from calibration.errors import InputError

_FILE = "file"
_NO_ROOM = re.compile(rf"disk is full|disk I/O error|Errno ({errno.ENOSPC}|{errno.EDQUOT})\b")
# Few, since a recording's index is one row of megabytes.
_ROWS_AT_ONCE = 500


class Unwritable(InputError):
    """The folder's database could not be migrated, for lack of room or a fault of its disk."""


def _models() -> list[type[Model]]:
    """No sessions, so that a backup signs nobody in."""
    own = (model for model in apps.get_models(include_auto_created=True) if model.__module__.startswith("annotator."))
    return [User, *(model for model in own if model is not Process)]


def migrate_home(home: Path) -> None:
    """In another process, since migrations use the default database and the data folder."""
    environment = {"ANNOTATOR_HOME": str(home), "DATABASE_URL": ""}
    options = ("--verbosity=0", "--skip-checks")
    process = start_command("migrate", *options, environment=environment, stderr=subprocess.PIPE)
    if (said := process.communicate()[1].decode().strip()) and process.returncode:
        cause = said.splitlines()[-1].removeprefix("annotator: ")
        raise (Unwritable if _NO_ROOM.search(cause) else InputError)(cause)
    if process.returncode:
        raise InputError(f"migrating ended with status {process.returncode}")


@contextmanager
def _opened(home: Path) -> Iterator[None]:
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / SQLITE_NAME, "OPTIONS": {}}
    connections[_FILE] = DatabaseWrapper(connection.settings_dict | options, _FILE)
    try:
        yield
    finally:
        connections[_FILE].close()
        del connections[_FILE]


def is_migrated(home: Path) -> bool:
    """To exactly this version's schema."""
    with _opened(home):
        loader = MigrationLoader(connections[_FILE])
        return set(loader.applied_migrations) == set(loader.graph.nodes)


def _copy(source: str, target: str) -> None:
    """All or none. The two have one schema, whose foreign keys are checked at the end."""
    with transaction.atomic(using=target):
        for model in _models():
            names, rows = [field.name for field in model._meta.local_fields], model._base_manager.using(source)
            # A job's pieces leave their results in scratch files; without them it deals out its work again.
            rows = rows.filter(parent=None) if model is Job else rows
            stream = rows.order_by("pk").values_list(*names).iterator(_ROWS_AT_ONCE)
            for batch in batched(stream, _ROWS_AT_ONCE):
                insert_rows(model, names, batch, alias=target)
        with connections[target].cursor() as cursor:
            for statement in connections[target].ops.sequence_reset_sql(no_style(), _models()):
                cursor.execute(statement)


def dump(home: Path) -> None:
    """Into the empty, migrated database of that data folder, as of one moment, while others go on writing."""
    with _opened(home), one_moment():
        _copy(DEFAULT_DB_ALIAS, _FILE)
    with _opened(home), connections[_FILE].cursor() as cursor:
        cursor.execute("PRAGMA journal_mode=DELETE")


def is_empty() -> bool:
    return not any(model._base_manager.exists() for model in _models())


def load(home: Path) -> None:
    """From the migrated database of that data folder."""
    with _opened(home):
        _copy(_FILE, DEFAULT_DB_ALIAS)
