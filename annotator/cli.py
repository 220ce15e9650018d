"""The `annotator` command: Django's, with the data folder made ready and bad input told in a sentence."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line, get_commands
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from calibration.errors import InputError

WITHOUT_DATABASE = {"check", "convert_calibration", "evaluate", "makemigrations", "migrate", "spectacular", "track"}


def migrate_if_needed() -> None:
    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    try:
        django.setup()
        if set(sys.argv[1:2]) & (get_commands().keys() - WITHOUT_DATABASE):
            migrate_if_needed()
        execute_from_command_line(["annotator", *sys.argv[1:]])
    except (InputError, OSError) as error:
        sys.exit(f"annotator: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
