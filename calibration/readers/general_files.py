"""Which files hold cameras' matrices, and which of them make one calibration together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from calibration.errors import InputError
from calibration.readers.entries import Entry, Keys, entries_of
from calibration.readers.files import DOCUMENT_SUFFIXES, Mark, open_document
from calibration.readers.habits import habit_of
from calibration.readers.keys import is_about_calibration, place_of, plain, same_camera
from calibration.readers.matrices import is_intrinsic, is_rotation, three_rows

LENS_ROLES = {"K", "P", "fx", "focal"}
POSE_ROLES = {"R", "t", "centre", "pose", "tx", "ty", "tz", "qw", "qx", "qy", "qz"}
_SIZE_ROLES = {"size", "width", "height"}
# A folder with more files of one type holds a file for each frame.
MOST_FILES = 1000
# Larger ones are opened only if they start like a calibration.
_SMALL_BYTES = 2**18
_NAMES_A_LENS = Mark(
    DOCUMENT_SUFFIXES,
    r"""(?i)(intrinsic|cam(era)?[_ ]?(mat|mtx)|proj(ection)?[_ ]?mat)\w*["']?\s*[:=>]|\b(mtx|K|fx)["']?\s*[:=>]""",
)
_MAY_HOLD_A_LENS = Mark(
    DOCUMENT_SUFFIXES,
    r"""(?i)focal|\bproj|\b[PK](_\w+|\d*)["']?\s*[:=>]|(?<![\d.])(0(\.0*)?(e\+0+)?[-\s,;\[\]]+){2}1(\.0*)?(e\+0+)?(?![\d.])""",
)
_IS_OPENLABEL = Mark((".json",), r'"openlabel"\s*:')
Place = tuple[str, ...]


class Sheet:
    """One file's entries."""

    def __init__(self, path: Path, chosen: Mapping[str, str] | None = None) -> None:
        self.path, self.place, self.habit = path, place_of(path), habit_of(path)
        self.entries: list[Entry] = []
        self.names: list[str] = []
        self.damage: InputError | None = None
        try:
            self.entries, self.names = entries_of(open_document(path), chosen or {})
        except InputError as error:
            self.damage = error
        for index, entry in enumerate(self.entries):
            # `matrix` may be a pose as well as a projection.
            matrix = entry.numbers if entry.role == "P" and entry.count in (12, 16) else None
            if matrix is not None and is_rotation(three_rows(matrix)[:, :3]):
                self.entries[index] = replace(entry, role="pose")

    def owners(self, roles: set[str]) -> set[Keys]:
        return {entry.owner for entry in self.entries if entry.role in roles}

    @cached_property
    def lenses(self) -> set[Keys]:
        """The owners of values that have a lens's key."""
        middles = self.owners({"cx", "principal"})
        return self.owners({"K", "P"}) | (self.owners({"fx", "focal"}) & middles)

    @cached_property
    def unknown_lenses(self) -> set[Keys]:
        """The owners of values that look like a lens, under another key."""
        return {entry.owner for entry in self.entries if not entry.role and _looks_like_a_lens(entry)}

    @cached_property
    def has_several(self) -> bool:
        stacked = any(entry.is_stack for entry in self.entries)
        return stacked or len(self.lenses or self.unknown_lenses) > 1 or len(self.owners(POSE_ROLES)) > 1

    @property
    def is_whole(self) -> bool:
        """It needs no other file for its lenses or its poses."""
        projections = any(entry.role == "P" for entry in self.entries) and not self.owners({"K"})
        return bool(self.lenses and (projections or self.owners({"t", "tx", "centre", "pose"})))

    @property
    def key(self) -> Place:
        return tuple(map(same_camera, self.place))


def _looks_like_a_lens(entry: Entry) -> bool:
    if entry.numbers is None or not np.isfinite(entry.numbers).all():
        return False
    if entry.count == 1:
        return "focal" in plain(entry.label) and entry.numbers.item() > 100
    if entry.numbers.shape == (3, 4):
        rows = np.linalg.norm(entry.numbers[:, :3], axis=1)
        return bool(rows[2] > 0 and (rows[:2] > 100 * rows[2]).all())
    return (
        entry.numbers.shape[-2:] in ((3, 3), (9,))
        and entry.count > 0
        and is_intrinsic(entry.numbers.reshape(-1, 3, 3)[0])
    )


def _is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= _SMALL_BYTES


def with_a_lens(path: Path) -> Sheet | None:
    """Also if it is damaged, so that the user is told."""
    if path.suffix.lower() not in DOCUMENT_SUFFIXES or _IS_OPENLABEL(path):
        return None
    named = bool(habit_of(path)) or _NAMES_A_LENS(path)
    hinted = path.suffix.lower() in (".npy", ".npz") or is_about_calibration(path.stem) or _MAY_HOLD_A_LENS(path)
    if not (named or (hinted and _is_small(path))):
        return None
    sheet = Sheet(path)
    if sheet.lenses or sheet.unknown_lenses:
        return sheet
    if sheet.habit:
        return None if sheet.owners(POSE_ROLES) else sheet
    is_empty = not any(entry.count for entry in sheet.entries)
    return (
        sheet if (path.stem.startswith("intri") and is_empty) or (named and sheet.damage and _is_small(path)) else None
    )


def worth_opening(paths: Iterable[Path]) -> list[Path]:
    documents = [path for path in paths if path.suffix.lower() in DOCUMENT_SUFFIXES]
    counts = Counter((path.parent, path.suffix) for path in documents)
    return [path for path in documents if counts[path.parent, path.suffix] <= MOST_FILES]


def _adds_to(sheet: Sheet, lenses: Sequence[Sheet]) -> bool:
    """Whether a file without a lens holds what these lack."""
    if sheet.owners(_SIZE_ROLES) and not any(each.owners(_SIZE_ROLES) for each in lenses):
        return True
    if sheet.owners({"dist"}) and not any(each.owners({"dist"}) for each in lenses):
        return True
    if all(each.is_whole for each in lenses):
        return False
    is_named_so = any(word in plain(sheet.path.parent.name + sheet.path.stem) for word in ("extri", "pose"))
    return bool(sheet.owners(POSE_ROLES)) or is_named_so


def calibrations(lenses: Sequence[Sheet], others: Iterable[Path]) -> list[list[Sheet]]:
    """The files of each calibration: those with lenses, and those of `others` that complete them."""
    groups: list[list[Sheet]] = [[sheet] for sheet in lenses if sheet.has_several and sheet.is_whole]
    homes: dict[tuple[Place, str], list[Sheet]] = defaultdict(list)
    for sheet in lenses:
        if not (sheet.has_several and sheet.is_whole):
            homes[sheet.key if sheet.has_several else sheet.key[:-1], sheet.path.suffix].append(sheet)
    # A camera's file lies with the other cameras' files, or alone in that camera's folder.
    alone = [home for home, sheets in homes.items() if len(sheets) == 1 and not sheets[0].has_several]
    above = Counter((place[:-1], suffix) for place, suffix in alone)
    for place, suffix in alone:
        if place and above[place[:-1], suffix] > 1:
            homes[place[:-1], suffix] += homes.pop((place, suffix))
    groups += homes.values()
    at: dict[Place, list[list[Sheet]]] = defaultdict(list)
    for group in groups:
        for key in {sheet.key for sheet in group}:
            at[key].append(group)
    homes_of = {place: group for (place, _), group in homes.items()}
    for path in others:
        key = tuple(map(same_camera, place_of(path)))
        # It may also hold one camera of a file for all, or all cameras of a file for each.
        near = [(group, key) for group in at.get(key, ())] or [(group, key[:-1]) for group in at.get(key[:-1], ())]
        near = near or ([(homes_of[key], key)] if key in homes_of else [])
        near = near or ([(homes_of[key[:-1]], key)] if key[:-1] in homes_of else [])
        if not (near and _is_small(path)):
            continue
        sheet = Sheet(path)
        for group, shared in near:
            own = [each for each in group if each.key == shared and (each.lenses or each.unknown_lenses or each.damage)]
            if own and shared == key:
                joins = _adds_to(sheet, own)
            else:
                is_named_so = is_about_calibration(f"{path.parent.name} {path.stem}")
                joins = is_named_so and bool(sheet.owners(POSE_ROLES)) and not any(each.is_whole for each in group)
            if joins:
                group.append(sheet)
    return groups
