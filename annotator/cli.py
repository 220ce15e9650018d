"""The `annotator` command: Django's, with the data folder made ready and bad input told in a sentence."""

import os
import sys
import textwrap

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from annotator.apps.backups.upgrading import migrate_if_needed
from annotator.server.failures import is_disk_full
from calibration.errors import InputError

WITHOUT_DATABASE = {
    "check",
    "convert_calibration",
    "evaluate",
    "makemigrations",
    "migrate",
    "refine_calibration",
    "spectacular",
    "track",
}


def overview() -> str:
    """Django's own would mix in its commands for developers, and say of none what it does."""
    lines = ["usage: annotator COMMAND ...", "", "Each command has --help.", ""]
    for name, app in sorted(get_commands().items()):
        if app.startswith("annotator") or name == "changepassword":
            summary = load_command_class(app, name).help.partition(". ")[0].rstrip(".")
            lines.append(textwrap.fill(summary, 100, initial_indent=f"  {name:21}", subsequent_indent=" " * 23))
    return "\n".join(lines) + "\n"


def _execute(name: str, arguments: list[str]) -> None:
    if (app := get_commands().get(name, "")).startswith("annotator"):
        command = load_command_class(app, name)
        # Django's checks are of the code, and would import every view first.
        command.requires_system_checks = []
        command.run_from_argv(arguments)
    else:
        execute_from_command_line(arguments)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.server.settings"
    try:
        django.setup()
        if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
            sys.stdout.write(overview())
            return
        if set(sys.argv[1:2]) & (get_commands().keys() - WITHOUT_DATABASE):
            migrate_if_needed()
        _execute(sys.argv[1], ["annotator", *sys.argv[1:]])
    except (InputError, OSError) as error:
        sys.exit(f"annotator: {error}")
    except OperationalError as error:
        if is_disk_full(error):
            sys.exit("annotator: the database's disk is full")
        sys.exit(f"annotator: the database cannot be used: {str(error).strip().partition(chr(10))[0]}")
    except KeyboardInterrupt:
        sys.exit(130)
