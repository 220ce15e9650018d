"""A PostgreSQL and a Redis of the tests' own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.browser.server import free_port, wait_until


def program(name):
    """Debian keeps PostgreSQL's server off the path."""
    return shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)


def required_program(*names):
    """The first that is installed. CI installs them, so there a skip would hide a test that never runs."""
    if found := next(filter(None, map(program, names)), None):
        return found
    stop = pytest.fail if os.environ.get("ANNOTATOR_TEST_SERVICES") == "required" else pytest.skip
    return stop(f"{names[0]} is not installed")


class Postgres:
    def __init__(self, port):
        self._server = f"postgresql://tests@127.0.0.1:{port}/"

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self._server + "postgres"):
            return True

    def new_database(self):
        name = f"d{uuid.uuid4().hex}"
        with psycopg.connect(self._server + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._server + name


@contextmanager
def _running(command, stop_signal, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield
        finally:
            process.send_signal(stop_signal)


@contextmanager
def running_postgres():
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options, port = {"user": user, "cwd": folder}, free_port()
        making = [program("initdb"), "data", "--username=tests", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run(making, check=True, capture_output=True, **options)
        with _running(
            [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""], signal.SIGQUIT, **options
        ):
            wait_until((postgres := Postgres(port)).answers, "PostgreSQL")
            yield postgres


@contextmanager
def running_redis(port=None):
    """Gives its URL. It keeps nothing on disk."""
    port = port or free_port()

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with _running([program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""], signal.SIGKILL):
        wait_until(answers, "Redis")
        yield f"redis://127.0.0.1:{port}/0"
