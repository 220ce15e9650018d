"""Opening users' files, with errors that name the file and the line."""

import io
import json
import math
import os
import re
import tomllib
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar
from xml.etree import ElementTree

import cv2
import numpy as np
import yaml
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypeForm

from calibration.errors import InputError

T = TypeVar("T")
Keys = Sequence[int | str]
MAX_DOCUMENT_BYTES = 50 * 2**20
# Results and reconstructions. Parsed, JSON takes about ten times its size.
MAX_LARGE_JSON_BYTES = 250 * 2**20
MAX_TABLE_BYTES = 2**30
# The parser is pure Python, and calibrations are a few kilobytes.
MAX_YAML_BYTES = 2**20
MAX_ARRAY_BYTES = 2**20
_MOST_ARRAYS = 2000
DOCUMENT_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".xml", ".npz", ".npy")
# In place of an array of objects, since unpickling one could run any code.
PICKLE = "a pickle, which is never read"
_HEAD_BYTES = 2**14
_LONGEST_STORAGE_LIST = 1000
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def read_text(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"the file is larger than the limit of {limit // 2**20} MB", path)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(str(error.strerror).lower(), path) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text; save the file as UTF-8", path, line) from error


@dataclass(frozen=True)
class Mark:
    """How a format's files are told from others: by their start, so that a damaged one still gets its own reader."""

    suffixes: tuple[str, ...]
    pattern: str

    def __call__(self, path: Path) -> bool:
        if path.suffix.lower() not in self.suffixes or not (path.is_file() and os.access(path, os.R_OK)):
            return False
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return re.search(self.pattern, file.read(_HEAD_BYTES)) is not None


_IS_STORAGE = Mark(DOCUMENT_SUFFIXES, r"(?s)<opencv_storage|\$base64\$|\A\s*%YAML.*!!opencv-")


@dataclass(frozen=True)
class Document:
    """A parsed file, as plain lists and dictionaries."""

    path: Path
    text: str
    data: Any

    def read(self, shape: TypeForm[T] | TypeAdapter[T], *keys: int | str) -> T:
        """The value at `keys`, checked."""
        value = self.data
        for count, key in enumerate(keys):
            try:
                value = value[key]
            except (LookupError, TypeError):
                raise self.error(f"there is no {key}; is the file cut off?", *keys[:count]) from None
        try:
            return (shape if isinstance(shape, TypeAdapter) else TypeAdapter(shape)).validate_python(value)
        except ValidationError as error:
            raise self.error(describe(error, keys), *keys, *error.errors()[0]["loc"]) from error

    def error(self, cause: str, *keys: int | str) -> InputError:
        """With the line of the value at `keys`, or of its nearest parent where it is missing."""
        line = self.text.count("\n", 0, self._position(keys)) + 1
        return InputError(cause, self.path, line if self.text else None)

    def _position(self, keys: Keys) -> int:
        position = 0
        for key in keys:
            name = re.compile(rf"""(?<![\w/]){re.escape(str(key))}(?=["']?\s*[:=>\]]|\s+type_id|\s+\w+=)""")
            if isinstance(key, str) and (match := name.search(self.text, position)):
                position = match.start()
        return position


class _JsonDocument(Document):
    def _position(self, keys: Keys) -> int:
        text, decode = self.text, json.JSONDecoder().raw_decode

        def skip(position: int) -> int:
            match = _BETWEEN_VALUES.match(text, position)
            return match.end() if match else position

        def children(start: int) -> dict[Any, int]:
            found: dict[Any, int] = {}
            position = skip(start + 1)
            while text[start] in "[{" and text[position] not in "]}":
                key, position = decode(text, position) if text[start] == "{" else (len(found), position)
                found[key] = skip(position)
                position = skip(decode(text, found[key])[1])
            return found

        position = skip(0)
        for key in keys:
            inner = children(position)
            if key not in inner:
                break
            position = inner[key]
        return position


def describe(error: ValidationError, keys: Keys = ()) -> str:
    """The first fault, as `cameras[0].K[1][2]: input should be a finite number`."""
    fault = error.errors()[0]
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in (*keys, *fault["loc"])).lstrip(".")
    cause = "input should be an object" if fault["type"] == "model_type" else fault["msg"].removeprefix("Value error, ")
    if isinstance(fault["input"], str) and fault["type"] != "value_error":
        cause += f", but the file holds {fault['input'][:40] or 'nothing'}"
    return f"{place}: {cause[0].lower()}{cause[1:]}" if place else cause


def open_json(path: Path, limit: int = MAX_DOCUMENT_BYTES) -> Document:
    text = read_text(path, limit)
    try:
        return _JsonDocument(path, text, json.loads(text))
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the JSON stops in the middle: the file is cut off" if cut_off else f"not valid JSON: {error.msg}"
        raise InputError(cause, path, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError("the JSON is nested too deeply, or holds an endless number", path) from error


def open_yaml(path: Path) -> Document:
    """Every value stays text until its shape is known, since YAML would make text of 1e-05 and 8 of 010."""
    text = read_text(path, MAX_YAML_BYTES)
    try:
        # OpenCV's first line, %YAML:1.0, is not YAML.
        documents = yaml.load_all(re.sub(r"\A(\s*)%YAML", r"\1#", text), yaml.BaseLoader)
        return Document(path, text, next(documents, None))
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "it cannot be parsed")
        raise InputError(f"the YAML is cut off or damaged ({problem})", path, mark and mark.line + 1) from error


def open_toml(path: Path) -> Document:
    text = read_text(path)
    try:
        return Document(path, text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the TOML is cut off or damaged: {error}", path) from error


def open_xml(path: Path) -> Document:
    """An element is its attributes and its children by tag, or else its text. Children of one tag make a list."""

    def plain(element: ElementTree.Element) -> Any:
        by_tag: dict[str, list[Any]] = {}
        for child in element:
            by_tag.setdefault(child.tag, []).append(plain(child))
        children = {tag: values if values[1:] else values[0] for tag, values in by_tag.items()}
        own = (element.text or "").strip()
        return own if own and not children else element.attrib | children

    text = read_text(path)
    try:
        return Document(path, text, plain(ElementTree.fromstring(text)))
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is cut off or damaged ({error})", path, error.position[0]) from error
    except RecursionError as error:
        raise InputError("the XML is nested too deeply", path) from error


def _array(file: IO[bytes]) -> Any:
    """None if it is too large for a calibration."""
    version = np.lib.format.read_magic(file)
    read_header = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    shape, _, kind = read_header(file)
    if kind.hasobject:
        return PICKLE
    if math.prod(max(side, 1) for side in shape) * max(kind.itemsize, 8) > MAX_ARRAY_BYTES or kind.kind not in "biufUS":
        return None
    file.seek(0)
    array = np.lib.format.read_array(file, allow_pickle=False)
    return (array.astype(str) if kind.kind == "S" else array).tolist()


def open_arrays(path: Path) -> Document:
    """NumPy's .npy or .npz."""
    try:
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                data = _array(file)
        else:
            with zipfile.ZipFile(path) as archive:
                members = [each for each in archive.infolist() if each.file_size <= MAX_ARRAY_BYTES]
                if len(members) > _MOST_ARRAYS or sum(each.file_size for each in members) > 8 * MAX_ARRAY_BYTES:
                    raise InputError("it holds too many arrays for a calibration", path)
                data = {each.filename.removesuffix(".npy"): _array(io.BytesIO(archive.read(each))) for each in members}
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, TokenError) as error:
        raise InputError("NumPy's file is cut off or damaged", path) from error
    if all(each is PICKLE for each in (data.values() if isinstance(data, dict) else [data])):
        raise InputError(f"it holds {PICKLE}; save each matrix as an array of numbers, with numpy.savez", path)
    return Document(path, "", data)


def open_document(path: Path) -> Document:
    """Of any of the `DOCUMENT_SUFFIXES`."""
    suffix = path.suffix.lower()
    if suffix in (".npy", ".npz"):
        return open_arrays(path)
    if _IS_STORAGE(path):
        return open_storage(path)
    return {".json": open_json, ".toml": open_toml, ".xml": open_xml}.get(suffix, open_yaml)(path)


def open_storage(path: Path) -> Document:
    """OpenCV's FileStorage, in XML, YAML or JSON, as text or base64."""
    text, storage = read_text(path), cv2.FileStorage()
    try:
        storage.open(text.lstrip(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        return Document(path, text, _plain(storage.root()) or {})
    except (cv2.error, RecursionError, UnicodeError) as error:
        line, cause = match.groups() if (match := re.search(r"\((\d+)\): (.*)'", str(error))) else (1, "not OpenCV's")
        raise InputError(f"the file is cut off or damaged ({cause})", path, int(line)) from error


def _plain(node: cv2.FileNode) -> Any:
    if node.isMap():
        return {key: _plain(node.getNode(key)) for key in node.keys()}  # noqa: SIM118
    if node.isSeq():
        # Each `at` walks from the start, and a long list is corner points, which no reader wants.
        return [_plain(node.at(index)) for index in range(min(node.size(), _LONGEST_STORAGE_LIST))]
    if node.isInt():
        return int(node.real())
    return node.string() if node.isString() else node.real() if node.isReal() else None
