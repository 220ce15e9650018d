"""The `annotator` command: Django's, with the data folder made ready and bad input told in a sentence."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from annotator.safekeeping.upgrading import migrate_if_needed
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


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    try:
        django.setup()
        if set(sys.argv[1:2]) & (get_commands().keys() - WITHOUT_DATABASE):
            migrate_if_needed()
        execute_from_command_line(["annotator", *sys.argv[1:]])
    except (InputError, OSError) as error:
        sys.exit(f"annotator: {error}")
    except OperationalError as error:
        sys.exit(f"annotator: the database cannot be used: {str(error).strip().partition(chr(10))[0]}")
    except KeyboardInterrupt:
        sys.exit(130)
