"""Starting another `annotator` process on the same code and data, and being a background one."""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from django.conf import settings


def let_editors_go_first() -> None:
    """For a process that may share its cores with the web server."""
    if sys.platform != "win32":
        os.nice(10)


def start_command(*arguments: str, environment: Mapping[str, str] = {}, **options: Any) -> subprocess.Popen[bytes]:
    # -P keeps the current folder out of the import path, which is then the same as this process's.
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(sys.path),
        "ANNOTATOR_HOME": str(settings.HOME),
        **environment,
    }
    return subprocess.Popen([sys.executable, "-P", "-m", "annotator", *arguments], env=variables, **options)
