"""A backup is a folder: the database as a SQLite file, the data folder's lasting files, and last a manifest."""

import hashlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Literal

from django.conf import settings
from filelock import FileLock
from pydantic import BaseModel, field_validator

from annotator.apps.backups import databases
from annotator.apps.registry.models import ModelKind
from annotator.apps.releases.frozen.snapshot import sha256
from annotator.apps.sequences.models import CameraRecording
from annotator.data.files import flush, write_whole
from annotator.server.failures import code_of, is_disk_full
from annotator.server.home import SQLITE_NAME
from annotator.vision.progress import Progress, portion, reporting
from calibration.errors import InputError
from calibration.readers.files import open_json

MANIFEST = "backup.json"
_LASTING = ("sequences", *ModelKind.values)
_FAILED_WRITES = (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_FSYNC, sqlite3.SQLITE_IOERR_SHMSIZE)
_PASSING = (".lock", ".draft")


class File(BaseModel):
    size: int
    # Of the original.
    modified_ns: int
    sha256: str


class Manifest(BaseModel):
    format: Literal[1] = 1
    # By path within the data folder.
    files: dict[str, File]
    # Folders of recordings that are read where they lie.
    elsewhere: list[str]

    @field_validator("files")
    @classmethod
    def _stay_inside(cls, files: dict[str, File]) -> dict[str, File]:
        if SQLITE_NAME not in files:
            raise ValueError(f"{SQLITE_NAME} is not among them")
        if any(Path(name).anchor or ".." in Path(name).parts for name in files):
            raise ValueError("a path leads out of the folder")
        return files


def keeping_files() -> FileLock:
    """Held while backing up, and while emptying the trash."""
    return FileLock(settings.HOME / "backup.lock")


def _manifest(backup: Path) -> Manifest:
    if not (backup / MANIFEST).is_file():
        raise InputError(f"this is no backup, or an unfinished one: it has no {MANIFEST}", backup)
    return open_json(backup / MANIFEST, 2**31).read(Manifest)


def _copy(source: Path, target: Path) -> File:
    digest = hashlib.sha256()
    with source.open("rb") as old:
        target.parent.mkdir(parents=True, exist_ok=True)
        # It may be a link into an earlier backup.
        target.unlink(missing_ok=True)
        modified_ns = os.fstat(old.fileno()).st_mtime_ns
        with target.open("wb") as new:
            while block := old.read(2**20):
                digest.update(block)
                new.write(block)
            return File(size=new.tell(), modified_ns=modified_ns, sha256=digest.hexdigest())


def _recordings() -> list[Path]:
    return sorted(map(Path, set(CameraRecording.objects.values_list("path", flat=True))))


def _lasting_files() -> list[str]:
    home, found = settings.HOME, set[str]()
    for folder in {*map(Path, _LASTING), *(path for path in _recordings() if not path.is_absolute())}:
        for parent, _, names in os.walk(home / folder):
            found.update(Path(parent, name).relative_to(home).as_posix() for name in names)
    # What lies at the top is the running installation's own.
    return sorted(name for name in found if "/" in name and not name.endswith(_PASSING))


class _Mirror:
    def __init__(self, out: Path, previous: Path | None) -> None:
        self.out, self.files = out, dict[str, File]()
        self._previous, self._earlier = previous, _manifest(previous).files if previous else {}

    def catch_up(self, progress: Progress) -> None:
        for name in reporting(progress, "Copying files", _lasting_files()):
            with suppress(FileNotFoundError):
                self._take(name)

    def _take(self, name: str) -> None:
        status, target = (settings.HOME / name).stat(), self.out / name

        def is_same(file: File | None) -> bool:
            return file is not None and (file.size, file.modified_ns) == (status.st_size, status.st_mtime_ns)

        if is_same(self.files.get(name)):
            return
        if self._previous and is_same(self._earlier.get(name)) and name not in self.files:
            target.parent.mkdir(parents=True, exist_ok=True)
            # On another disk, or lost since, it is copied instead.
            with suppress(OSError):
                target.hardlink_to(self._previous / name)
                self.files[name] = self._earlier[name]
                return
        self.files[name] = _copy(settings.HOME / name, target)


@contextmanager
def _whole_or_nothing(out: Path) -> Iterator[Path]:
    if out.is_relative_to(settings.HOME):
        raise InputError("a backup must lie outside the data folder", out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError("something is already there; back up into a new or empty folder", out)
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    # It holds the passwords' hashes and people's pictures.
    out.chmod(0o700)
    try:
        yield out
    except BaseException as error:
        shutil.rmtree(out, ignore_errors=True)
        # The database in use is only read, so whatever could not be written is the backup's.
        if is_disk_full(error) or code_of(error) in _FAILED_WRITES or isinstance(error, databases.Unwritable):
            state = "is full" if is_disk_full(error) else "is full, or cannot be written to"
            raise InputError(f"the backup's disk {state}, so no backup was made. Your data is unharmed", out) from error
        raise


def back_up(out: Path, previous: Path | None, progress: Progress) -> Manifest:
    """Files that `previous` has too become links to its own, and take no more room."""
    mirror = _Mirror(out := out.resolve(), previous)
    with _whole_or_nothing(out), keeping_files(), tempfile.TemporaryDirectory(dir=out) as scratch:
        databases.migrate_home(Path(scratch))
        # A file is whole before a row names it, and goes after its row. So copying both before and after the rows
        # gets those that are made meanwhile, and those that are deleted meanwhile.
        mirror.catch_up(portion(progress, 0, 0.7))
        progress("Copying the database", 0.7)
        databases.dump(Path(scratch))
        mirror.catch_up(portion(progress, 0.9, 1))
        database = Path(scratch, SQLITE_NAME).replace(out / SQLITE_NAME)
        mirror.files[SQLITE_NAME] = File(size=database.stat().st_size, modified_ns=0, sha256=sha256(database))
        manifest = Manifest(files=mirror.files, elsewhere=[str(path) for path in _recordings() if path.is_absolute()])
        flush(out, manifest.files)
        write_whole(out / MANIFEST, manifest.model_dump_json(indent=1).encode())
        flush(out, [MANIFEST])
    return manifest


def restore(backup: Path, progress: Progress) -> Manifest:
    """Into an installation that holds nothing. An older backup is migrated on the way, and is itself left as it is."""
    manifest, home = _manifest(backup), settings.HOME
    if not databases.is_empty():
        raise InputError("this database is in use; restore with a new ANNOTATOR_HOME or DATABASE_URL, before serving")
    # Migrating may make a folder that the backup lacks.
    folders = {*_LASTING, *(PurePosixPath(name).parts[0] for name in manifest.files if "/" in name)}
    if taken := [name for name in sorted(folders) if any((home / name).glob("*"))]:
        raise InputError(f"it already holds {taken[0]}; restore with a new ANNOTATOR_HOME", home)
    with tempfile.TemporaryDirectory(dir=home, prefix="restoring-") as scratch:
        for name, file in reporting(portion(progress, 0, 0.7), "Copying files", list(manifest.files.items())):
            if not (backup / name).is_file() or _copy(backup / name, Path(scratch, name)).sha256 != file.sha256:
                raise InputError("it is missing, or has changed since the backup was made", backup / name)
        progress("Copying the database", 0.7)
        if not databases.is_migrated(Path(scratch)):
            databases.migrate_home(Path(scratch))
        try:
            for name in folders & {path.name for path in Path(scratch).iterdir()}:
                Path(scratch, name).replace(home / name)
            databases.load(Path(scratch))
        except BaseException:
            for name in folders:
                shutil.rmtree(home / name, ignore_errors=True)
            raise
    return manifest
