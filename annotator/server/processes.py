"""Starting another `annotator` process on the same code and data, and being one."""

import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

_PRELOADED = "annotator.server.preloaded"


def let_editors_go_first(niceness: int = 10) -> None:
    """For a process that may share its cores with the web server."""
    if sys.platform != "win32":
        os.nice(niceness)


def _same_code_and_data() -> dict[str, str]:
    # The current folder stays out of the import path, which is then the same as this process's.
    return {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(sys.path), "ANNOTATOR_HOME": str(settings.HOME)}


def start_command(*arguments: str, environment: Mapping[str, str] = {}, **options: Any) -> subprocess.Popen[bytes]:
    variables = {**os.environ, **_same_code_and_data(), **environment}
    return subprocess.Popen([sys.executable, "-m", "annotator", *arguments], env=variables, **options)


def start_child(name: str, function: str, *arguments: object) -> BaseProcess:
    """Calls the function of that dotted path. The child ends with this process, however that ends."""
    os.environ.update(_same_code_and_data())
    # Forks share the memory and the time of one import. macOS's libraries do not survive a fork, and Windows has none.
    context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    if sys.platform == "linux":
        context.set_forkserver_preload([_PRELOADED])
    child: BaseProcess = context.Process(target=_be_a_child, args=(function, *arguments), name=name)
    child.start()
    return child


def _be_a_child(function: str, *arguments: object) -> None:
    if sys.platform != "win32":
        # So that Ctrl+C does not reach it and fail a job. In a session of its own, Linux would ignore its nice.
        os.setpgrp()
    # Not by reading a pipe: on Windows, a thread that waits on standard input makes the import of NumPy or torch hang.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    import_module(_PRELOADED)
    import_string(function)(*arguments)


def _exit_with_parent() -> None:
    """An unfinished job is revived by the next server."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
