"""The values of a calibration file of any shape, each with its role and the camera that it belongs to."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypeForm

from calibration.arrays import Floats
from calibration.errors import InputError
from calibration.readers.files import PICKLE, Document, describe
from calibration.readers.keys import (
    ABSENT,
    NAMEABLE,
    ROLES,
    is_camera,
    names_nothing,
    parted,
    plain,
    role_of,
    with_camera,
)

T = TypeVar("T")
Keys = tuple[int | str, ...]
MOST_VALUES = 50_000
_DEEPEST = 12
# Enough for a stack of 4 x 4 matrices, one for each camera. Longer lists are points.
_MOST_NUMBERS = 3200
_NOT_A_CAMERA = re.compile(r"(lidar|radar|imu|gps|gnss|charuco|(checker|chess)?board|capturevolume)\d*")
_LISTS_NAMES = re.compile(r"(cam(era)?)?(names|ids)|cameras|cams")
_COMPONENTS = ("xyzw", "xyz", "xy")
_BY_NAME = {role.name: role for role in ROLES}


@dataclass(frozen=True, eq=False)
class Entry:
    document: Document
    keys: Keys
    value: Any
    # None unless the value is numbers alone.
    numbers: Floats | None
    # The key by which a user names it, which is the same for every camera.
    label: str
    role: str | None = None
    # The keys that tell its camera.
    owner: Keys = ()
    # Of a quaternion whose parts have names.
    order: str | None = None
    # Its camera is told by the end or the start of its own key.
    affixed: bool = False

    def read(self, shape: TypeForm[T], numbers: Floats | None = None) -> T:
        """Checked. `numbers` stand in for its own."""
        numbers = self.numbers if numbers is None else numbers
        try:
            value = self.value if numbers is None else numbers.ravel().tolist()
            return TypeAdapter(shape).validate_python(value)
        except ValidationError as error:
            raise self.document.error(describe(error, self.keys), *self.keys) from error

    def error(self, cause: str) -> InputError:
        return self.document.error(cause, *self.keys)

    @property
    def count(self) -> int:
        return 0 if self.numbers is None else self.numbers.size

    @property
    def is_stack(self) -> bool:
        """Of several cameras' lenses."""
        return self.role in ("K", "P") and self.numbers is not None and self.numbers.ndim == 3 and self.count > 16


def _unwrapped(value: Any) -> Any:
    """Without what only packs numbers: OpenCV's {rows, cols, data}, XML's rows, and numbers within one text."""
    if isinstance(value, dict):
        by_key = {plain(key): inner for key, inner in value.items()}
        if "data" in by_key and by_key.keys() <= {"data", "rows", "cols", "dt", "typeid", "shape", "dtype", "type"}:
            return value if isinstance(by_key["data"], dict) else _unwrapped(by_key["data"])
        if len(by_key) == 1 and by_key.keys() <= {"row", "value", "values", "item"}:
            return _unwrapped(*by_key.values())
        for letters in _COMPONENTS:
            if by_key.keys() == set(letters):
                return [by_key[letter] for letter in letters]
    if isinstance(value, str) and re.fullmatch(r"[-+\d.eE\s,;\[\]]+", value):
        words = re.findall(r"[^\s,;\[\]]+", value)
        return words if len(words) > 1 else value
    return value


class _Walk:
    def __init__(self, document: Document) -> None:
        self._document, self._left = document, MOST_VALUES

    def _spend(self, count: int, depth: int) -> None:
        # YAML's aliases let a small file hold any number of values, and itself.
        self._left -= count
        if self._left < 0 or depth > _DEEPEST:
            cause = f"a calibration may have {MOST_VALUES:,} keys and lists, nested {_DEEPEST} deep"
            raise InputError(cause, self._document.path)

    def _rows(self, value: Any, depth: int) -> Any:
        if not isinstance(value := _unwrapped(value), list):
            return value
        self._spend(1, depth)
        if len(value) > _MOST_NUMBERS:
            return None
        return [each if isinstance(each, dict) else self._rows(each, depth + 1) for each in value]

    def leaves(self, value: Any, keys: Keys = ()) -> Iterator[Entry]:
        self._spend(1, len(keys))
        order = "xyzw" if isinstance(value, dict) and len(value) == 4 and "w" in map(plain, value) else None
        value = self._rows(value, len(keys))
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            if all(each.keys() == {"name", "value"} for each in value):
                value = {str(each["name"]): each["value"] for each in value}
            else:
                value = dict(enumerate(value))
        if not isinstance(value, dict):
            label = next((key for key in reversed(keys) if isinstance(key, str)), "")
            yield Entry(self._document, keys, value, _numbers(value), label, order=order)
        elif not _NOT_A_CAMERA.fullmatch(plain(value.get("type", ""))):
            for key, inner in value.items():
                if not _NOT_A_CAMERA.fullmatch(plain(key)):
                    yield from self.leaves(inner, (*keys, key))


def _numbers(value: Any) -> Floats | None:
    if value is None or isinstance(value, bool):
        return None
    try:
        return np.array(value, float)
    except (ValueError, TypeError, OverflowError):
        return None


def _is_placeholder(entry: Entry) -> bool:
    """What tools write for a value that they do not know."""
    if entry.numbers is not None:
        return bool((entry.numbers == -1).all())
    return entry.value is None or (isinstance(entry.value, str) and entry.value.lower() in ("", "null", "none", "~"))


def _named_by_file(entry: Entry) -> Entry:
    """A file of one array has no keys, so its name or its folder's stands for one."""
    path = entry.document.path.absolute()
    label = parted(path.stem, one_array=True)[1] or path.parent.name
    return replace(entry, label=label)


def _assigned(entry: Entry, names: list[str], chosen: Mapping[str, str]) -> Entry:
    groups, label = entry.keys[:-1], entry.label
    above = str(groups[-1]) if groups else ""
    is_list = isinstance(entry.value, list) or entry.value is PICKLE
    count = entry.count if entry.numbers is not None else -1 if is_list else None
    shape = () if entry.numbers is None else entry.numbers.shape

    def role_for(key: str, *, strictly: bool = True) -> str | None:
        if named := next((role for role, own in chosen.items() if own == key != ABSENT), None):
            return named
        role = role_of(key, count, strictly=True)
        if not role and len(shape) > 1 and shape[0] > 1:
            role = role_of(key, entry.count // shape[0], strictly=True)
            role = role if role and role.counts and max(role.counts) > 1 else None
        role = role or (None if strictly else role_of(key, count))
        return role.name if role and role.name not in chosen else None

    def found(role: str | None, owner: Keys, **more: Any) -> Entry:
        return replace(entry, role=role, owner=tuple(key for key in owner if not names_nothing(str(key))), **more)

    if above == "roi":
        return found("roi", groups[:-1])
    if label not in chosen.values() and role_of(above, 2) is not None and (role := role_for(above + label)):
        return found(role, groups[:-1], label=f"{above}.{label}")
    if role := role_for(f"{above}.{label}" if f"{above}.{label}" in chosen.values() else label):
        # Parts such as `resolution: {width, height}` belong to the camera above.
        is_part = count in (1, None) and any(role_of(above, size, strictly=True) for size in (2, 3, 4))
        return found(role, groups[:-1] if is_part and len(above) > 1 else groups)
    # Under `K`, the key `C1` is a camera, and not the centre of camera 1.
    splits = [] if entry.count > 1 and is_camera(label, names) and role_for(above) else list(with_camera(label, names))
    for strictly in (True, False):
        for key, camera in splits:
            if role := role_for(key, strictly=strictly):
                return found(role, (*groups, camera), label=key, affixed=True)
        # As in `intrinsics: {cam0: [...]}`.
        if strictly and entry.count > 1 and (role := role_for(above)):
            return found(role, (*groups[:-1], label), label=above)
        if strictly and (role := role_for(label, strictly=False)):
            return found(role, groups)
    if separate := [(key, camera) for key, camera in splits if len(key) + len(camera) < len(label)]:
        key, camera = max(separate, key=lambda split: len(split[1]))
        return found(None, (*groups, camera), label=key, affixed=True)
    return found(None, groups)


def entries_of(document: Document, chosen: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    """And the cameras' names, if the file lists them. `chosen` is the user's key for each role."""
    assert chosen.keys() <= NAMEABLE.keys()
    leaves = [each if each.keys else _named_by_file(each) for each in _Walk(document).leaves(document.data)]
    lists = (each.value for each in leaves if len(each.keys) == 1 and _LISTS_NAMES.fullmatch(plain(each.label)))
    names = [str(name) for name in next((each for each in lists if isinstance(each, list)), [])]
    entries = []
    for leaf in leaves:
        if not _is_placeholder(leaf):
            entries.append(_assigned(leaf, names, chosen))
        elif (entry := _assigned(replace(leaf, value=[], numbers=np.zeros(0)), names, chosen)).role == "dist":
            entries.append(entry)
    return entries, [name for name in names if name != ABSENT]


def fits(entry: Entry, role: str) -> bool:
    """Whether it holds as many numbers as that role has, for one camera or for each of several."""
    if entry.numbers is None or not entry.count:
        return False
    each = entry.count // len(entry.numbers) if entry.numbers.ndim > 2 else entry.count
    return each in _BY_NAME[role].counts


def unstacked(entry: Entry, names: list[str]) -> list[Entry]:
    """One for each camera, if it holds the values of them all."""
    numbers, role = entry.numbers, _BY_NAME.get(entry.role or "")
    if not (role and names) or numbers is None or numbers.shape[:1] != (len(names),):
        return [entry]
    if numbers[0].size not in role.counts or (numbers.ndim == 1 and role.counts != (1,)):
        return [entry]
    return [replace(entry, numbers=own, owner=(*entry.owner, name)) for name, own in zip(names, numbers, strict=True)]
