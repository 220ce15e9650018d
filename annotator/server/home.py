"""The data folder: the secret key and the id that are made for it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

SQLITE_NAME = "annotator.sqlite3"


def open_home() -> Path:
    home = Path(os.environ.get("ANNOTATOR_HOME") or user_data_path("multicam-annotator")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def _made_once(path: Path) -> str:
    with FileLock(f"{path}.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def secret_key(home: Path) -> str:
    return _made_once(home / "secret-key")


def folder_id(home: Path) -> str:
    """The same on every machine that shares the folder, wherever it is mounted."""
    return _made_once(home / "folder-id")


def private_file(path: Path) -> Path:
    """Create it for the owner alone: the data folder may be one that already existed, open to others."""
    if not path.exists():
        path.touch(mode=0o600)
    return path
