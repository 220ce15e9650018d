"""The files of a release in our own format, in a folder or a zip, each checked as it is read."""

import codecs
import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Container, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError
from typing_extensions import TypeForm

from annotator.formats.datasets.native import INDEX
from calibration.errors import InputError
from calibration.readers.files import describe

T = TypeVar("T")
MANIFEST = "release.json"
MAX_FILE_BYTES = 2**30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
    RuntimeError,
    MemoryError,
)
# For each array: its kind of number, then its shape. A letter is a length that is the same wherever it stands.
Shapes = Mapping[str, tuple[str | int, ...]]


class _Manifest(BaseModel):
    sha256: dict[str, str] = {}


class Files:
    """It can be pickled and forked, as the workers of a data loader are."""

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == INDEX else path
        self._opened: tuple[int, zipfile.ZipFile] | None = None
        self._prefix, self.checksums = "", dict[str, str]()
        if not self.path.exists():
            raise InputError("no such file or folder", path)
        self._zipped = not self.path.is_dir()
        if self._zipped:
            # Zipping a folder by hand wraps it in one more.
            found = [name for name in self._zip.namelist() if name.rpartition("/")[2] == INDEX]
            self._prefix = min(found, key=len, default="").removesuffix(INDEX)
        if not self.has(INDEX):
            raise InputError(f"it has no {INDEX}; export the release in the format native", path)
        if self.has(MANIFEST):
            self.checksums = self.json(MANIFEST, _Manifest).sha256

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_opened": None}

    @property
    def _zip(self) -> zipfile.ZipFile:
        # Forked processes would share one position in the file.
        if not self._opened or self._opened[0] != os.getpid():
            try:
                self._opened = os.getpid(), zipfile.ZipFile(self.path)
            except _DAMAGE as error:
                raise InputError(f"it is no zip, or is cut off or damaged ({error})", self.path) from error
        return self._opened[1]

    def has(self, name: str) -> bool:
        """Also one that should be there and is not, so that reading it says so."""
        return name in self.checksums or self._size(name) is not None

    def _size(self, name: str) -> int | None:
        try:
            return (
                self._zip.getinfo(self._prefix + name).file_size if self._zipped else (self.path / name).stat().st_size
            )
        except (KeyError, OSError, ValueError):
            return None

    def error(self, name: str, cause: str) -> InputError:
        return InputError(f"{name[:200]} {cause}", self.path)

    def read(self, name: str) -> bytes:
        if not (self.path / name).absolute().is_relative_to(self.path.absolute()) or ".." in Path(name).parts:
            raise self.error(name, "is outside the release")
        if (size := self._size(name)) is None:
            raise self.error(name, "is missing")
        if size > MAX_FILE_BYTES:
            raise self.error(name, f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        try:
            content = self._zip.read(self._prefix + name) if self._zipped else (self.path / name).read_bytes()
        except _DAMAGE as error:
            raise self.error(name, f"cannot be read ({error})") from error
        if name in self.checksums and hashlib.sha256(content).hexdigest() != self.checksums[name]:
            raise self.error(name, f"has changed since the release was exported: its checksum is not {MANIFEST}'s")
        return content

    def json(self, name: str, shape: TypeForm[T]) -> T:
        try:
            return TypeAdapter[T](shape).validate_json(self.read(name).removeprefix(codecs.BOM_UTF8))
        except ValidationError as error:
            raise self.error(name, f"is damaged: {describe(error)[:300]}") from error

    def unpacked(self, name: str, unpack: Callable[[bytes], T]) -> T:
        """An .npz file, once it is known not to unpack to more than the limit."""
        content = self.read(name)
        try:
            if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_FILE_BYTES:
                raise self.error(name, f"unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB")
            return unpack(content)
        except (*_DAMAGE, KeyError, TypeError) as error:
            raise self.error(name, f"is damaged ({error})") from error

    def arrays(self, name: str, shapes: Shapes, optional: Container[str] = ()) -> dict[str, Any]:
        def unpack(content: bytes) -> dict[str, Any]:
            with np.load(io.BytesIO(content)) as stored:
                return {key: np.asarray(stored[key]) for key in shapes if key in stored or key not in optional}

        arrays, lengths = self.unpacked(name, unpack), dict[str | int, int]()
        for key, found in arrays.items():
            kind, *shape = shapes[key]
            wanted = [
                each if isinstance(each, int) else lengths.setdefault(each, length)
                for each, length in zip(shape, found.shape, strict=False)
            ]
            if found.dtype.kind != kind or found.ndim != len(shape) or list(found.shape) != wanted:
                raise self.error(name, f"is damaged: {key} has the wrong type or shape")
            # They are shared by all who ask.
            found.flags.writeable = False
        return arrays
