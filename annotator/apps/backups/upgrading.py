"""Bringing a database to this version's schema, with a way back."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from annotator.data.files import whole_file
from annotator.server.home import private_file
from calibration.errors import InputError

COPIES = "before-migration"
_COPIES_KEPT = 3


def copy_sqlite(source: Path, target: Path) -> None:
    """As of one moment, while others go on writing."""
    try:
        with (
            whole_file(target) as draft,
            closing(sqlite3.connect(source, timeout=60)) as old,
            closing(sqlite3.connect(private_file(draft))) as new,
        ):
            old.backup(new)
            new.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.Error as error:
        raise InputError(f"the database could not be copied: {error}", target) from error


def _refuse_if_later(loader: MigrationLoader) -> None:
    """This version would misread the data, and might damage it."""
    if later := sorted(".".join(key) for key in loader.applied_migrations if key not in loader.graph.nodes):
        raise InputError(f"this data is from a later version (it has the migration {later[0]}); install that version")


def copy_before_migrating(*, plan: list[Any], **_: Any) -> None:
    loader = MigrationLoader(connection)
    _refuse_if_later(loader)
    if plan and loader.applied_migrations and connection.vendor == "sqlite":
        folder = settings.HOME / COPIES
        for left_by_a_kill in folder.glob("*.draft*"):
            left_by_a_kill.unlink()
        # Named after its last migration, so that failing again and again never pushes out an earlier copy.
        newest = MigrationRecorder(connection).migration_qs.latest("applied").applied
        copy_sqlite(connection.settings_dict["NAME"], folder / f"{newest:%Y-%m-%d-%H%M%S-%f}.sqlite3")
        for old in sorted(folder.glob("*.sqlite3"))[:-_COPIES_KEPT]:
            old.unlink()


def migrate_if_needed() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        _refuse_if_later(executor.loader)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
