"""Any calibration of the usual matrices and vectors: a file for all cameras, or files for each camera or each part."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from natsort import natsorted

from calibration.errors import InputError, OpenQuestion
from calibration.readers.entries import Entry, Keys, fits, unstacked
from calibration.readers.general_files import LENS_ROLES, POSE_ROLES, Sheet
from calibration.readers.habits import STORAGE
from calibration.readers.keys import ABSENT, NAMEABLE, plain, same_camera
from calibration.readers.matrices import Matrices, Posed, is_rectified, is_rotation, three_rows
from calibration.readers.stated import CalibrationAnswers, StatedCamera, StatedRig, name_of_file, named_twice, stated

_UNITS = {"m": "m|met(er|re)s?", "cm": "cm|centimet(er|re)s?", "mm": "mm|millimet(er|re)s?"}
# ROS's calibrator gives every camera one of these.
_NO_NAMES = ("camera", "narrow_stereo")
_NOT_SHARED = POSE_ROLES | {"name", "id"}
_MOST_CHOICES = 100


def _listed(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(name[:60] for name in names[:12]) + (", ..." if names[12:] else "")


class KeysQuestion(OpenQuestion):
    def __init__(self, cause: str, roles: Sequence[str], unused: Iterable[Entry], path: Path) -> None:
        if keys := _listed(entry.label for entry in unused):
            cause += f". These keys are not used: {keys}"
        super().__init__(cause, "keys", [each if "=" in each else f"{each}=KEY" for each in roles], path)


def _looks_like_a_pose(entry: Entry) -> bool:
    if entry.numbers is None or entry.count not in (9, 12, 16):
        return entry.count == 3
    return is_rotation(entry.numbers.reshape(3, 3) if entry.count == 9 else three_rows(entry.numbers)[:, :3])


def _looks_like_distortion(entry: Entry) -> bool:
    return entry.numbers is not None and entry.numbers.squeeze().ndim == 1 and fits(entry, "dist")


def _likeness(keys: Keys) -> Keys:
    return (*keys[:-1], re.sub(r"\d+", "0", str(keys[-1]))) if keys else ()


def _require_whole(sheet: Sheet) -> None:
    """YAML that is cut off may still parse."""
    if sheet.damage:
        raise sheet.damage
    if not any(entry.count for entry in sheet.entries):
        raise InputError("it holds no numbers; is the file cut off?", sheet.path)
    alike, affixes = set(map(_likeness, sheet.lenses)), {entry.owner[-1:] for entry in sheet.entries if entry.affixed}
    empty = [each.label for each in sheet.entries if each.keys and not each.count and _likeness(each.keys) in alike]
    empty += [name for name in sheet.names if affixes and (name,) not in affixes]
    if empty:
        raise InputError(f"camera {empty[0][:60]} has no values; is the file cut off?", sheet.path)


class Reading:
    def __init__(self, paths: Sequence[Path], answers: CalibrationAnswers) -> None:
        self._answers, self._notes = answers, list[str]()
        self._sheets = [Sheet(path, answers.keys) for path in paths]
        self._habit = next((sheet.habit for sheet in self._sheets if sheet.habit), None)
        # The entries of each camera and of each group of cameras, and where the files have each.
        self._owned: dict[Keys, list[Entry]] = defaultdict(list)
        self._addresses: dict[Keys, Keys] = {}
        self._names: dict[Keys, str] = {}

    def key_choices(self) -> list[dict[str, Any]]:
        """For each role that a user can name a key for: the key in use, and those that could be."""
        entries = [entry for sheet in self._sheets for entry in sheet.entries]
        return [
            {
                "role": name,
                "meaning": role.meaning,
                "key": next((entry.label for entry in entries if entry.role == name), None),
                "choices": list(dict.fromkeys(entry.label for entry in entries if fits(entry, name)))[:_MOST_CHOICES],
            }
            for name, role in NAMEABLE.items()
        ]

    def rig(self) -> StatedRig:
        for sheet in self._sheets:
            _require_whole(sheet)
        entries = [entry for sheet in self._sheets for entry in sheet.entries]
        for role, key in self._answers.keys.items():
            if key != ABSENT and not any(entry.role == role for entry in entries):
                raise KeysQuestion(f"there is no key {key[:60]}", [role], self._unused(entries), self._sheets[0].path)
        self._sort_out()
        owners = self._cameras()
        names = self._named(owners)
        found = [
            Matrices(name, self._by_role(owner), self._answers.quaternion)
            for name, owner in zip(names, owners, strict=True)
        ]
        poses = [self._pose(each, owner) for each, owner in zip(found, owners, strict=True)]
        # Some tools write zeros for every pose after calibrating the lenses alone.
        if not any(pose and pose.pose[1].any() for pose in poses):
            poses = [None] * len(poses)
        any_bent = any(each.distortion() is not None for each in found)
        cameras = [self._camera(*each, any_bent) for each in zip(found, owners, poses, strict=True)]
        if any(each.is_transposed for each in found):
            self._notes.append("The camera matrices are transposed, so any rotation matrices are read transposed too.")
        return StatedRig(
            cameras,
            self._units(entries),
            notes=list(dict.fromkeys(self._notes)),
            other_way={name: pose.other_way for name, pose in zip(names, poses, strict=True) if pose},
            unsure_of_direction=any(pose and pose.unsure for pose in poses),
        )

    @staticmethod
    def _unused(entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if not entry.role and entry.count]

    def _stack_names(self) -> list[str]:
        """Of the cameras whose values lie in one array."""
        listed = next((sheet.names for sheet in self._sheets if sheet.names), [])
        stacks = [
            len(entry.numbers)
            for sheet in self._sheets
            for entry in sheet.entries
            if entry.is_stack and entry.numbers is not None
        ]
        return listed if not stacks or stacks[0] == len(listed) else list(map(str, range(stacks[0])))

    def _sort_out(self) -> None:
        names = self._stack_names()
        for sheet in self._sheets:
            entries = [part for each in sheet.entries for part in ([each] if each.owner else unstacked(each, names))]
            cameras = {each.owner for each in entries if each.role in LENS_ROLES | POSE_ROLES}
            alone = (
                not sheet.has_several and len(entries) == len(sheet.entries) and not self._lists_cameras(sheet, cameras)
            )
            naming = self._naming(entries)
            for entry in entries:
                inner = entry.owner
                if alone and (inner in cameras or any(inner == each[: len(inner)] for each in cameras)):
                    inner = ()
                    is_named = cameras == {entry.owner} and entry.owner and not entry.affixed
                    if is_named and isinstance(key := self._spelled(entry.owner, naming)[-1], str):
                        self._names[sheet.key] = key
                elif entry.affixed and sheet.habit is STORAGE and not sheet.names and str(inner[-1]).isdigit():
                    inner = (f"{name_of_file(sheet.path)}_{inner[-1]}",)
                spelled = list(map(str, self._spelled(inner, naming)))
                owner = (*sheet.key, *map(same_camera, spelled))
                self._owned[owner].append(entry)
                self._addresses.setdefault(owner, (*sheet.place, *inner))
                if inner and entry.role in LENS_ROLES | POSE_ROLES:
                    self._names.setdefault(owner, spelled[-1])

    def _lists_cameras(self, sheet: Sheet, cameras: set[Keys]) -> bool:
        """Whether a file with one camera has the form of a file for several."""
        beside = any(other.has_several and other.key == sheet.key for other in self._sheets)
        return beside or (
            len(cameras) == 1 and any(each.affixed and each.role == "K" for each in sheet.entries) and bool(sheet.names)
        )

    @staticmethod
    def _naming(entries: Sequence[Entry]) -> dict[Keys, str]:
        """The name or else the id at each place in a list, where those differ."""
        found: dict[Keys, str] = {}
        for role in ("id", "name"):
            lists: dict[Keys, dict[Keys, str]] = defaultdict(dict)
            for entry in entries:
                if entry.role == role and entry.owner and isinstance(entry.owner[-1], int):
                    lists[entry.owner[:-1]][entry.owner] = str(entry.value)
            for names in lists.values():
                found |= {} if named_twice(list(map(same_camera, names.values()))) else names
        return found

    @staticmethod
    def _spelled(owner: Keys, naming: Mapping[Keys, str]) -> Keys:
        """A place in a list gives way to the name that stands there, by which other files know the camera."""
        return tuple(naming.get(owner[: index + 1], key) for index, key in enumerate(owner))

    def _cameras(self) -> list[Keys]:
        def has(owner: Keys, roles: set[str]) -> bool:
            return any(entry.role in roles for entry in self._owned[owner])

        lenses = {owner for owner in self._owned if has(owner, LENS_ROLES)}
        posed = {owner for owner in self._owned if has(owner, POSE_ROLES)}
        # In a stereo pair's file R and T lead from one camera to the other, and there is no world.
        for pair in [owner for owner in posed - lenses if sum(each[:-1] == owner for each in lenses) > 1]:
            for owner in [each for each in self._owned if pair in (each, each[:-1])]:
                self._owned[owner] = [each for each in self._owned[owner] if each.role not in POSE_ROLES | {"P"}]
                posed.discard(owner)
            self._notes.append("The rotation and translation lead from one camera to another, so only lenses are read.")
        # A lens may be stated once, above the poses of all cameras.
        shared = {owner[:length] for owner in posed - lenses for length in range(len(owner))} - posed
        cameras = (lenses - shared) | posed

        alike = set(map(_likeness, cameras))
        cameras |= {
            each for each in self._owned if _likeness(each) in alike and has(each, {"dist", "model", "kind", "size"})
        } - shared
        if not cameras:
            entries = [entry for sheet in self._sheets for entry in sheet.entries]
            raise KeysQuestion("no usual key holds a camera matrix", ["K"], self._unused(entries), self._sheets[0].path)
        paths = [sheet.path for sheet in self._sheets]
        return natsorted(
            cameras,
            key=lambda owner: (paths.index(self._owned[owner][0].document.path), *map(str, self._addresses[owner])),
        )

    def _entries(self, owner: Keys) -> list[list[Entry]]:
        """Its own, and then those that it shares with ever more cameras."""
        above = (self._owned.get(owner[:length], []) for length in reversed(range(len(owner))))
        return [self._owned[owner], *([each for each in level if each.role not in _NOT_SHARED] for level in above)]

    def _by_role(self, owner: Keys) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for level in self._entries(owner):
            own: dict[str, Entry] = {}
            for entry in level:
                if entry.role and entry.role not in found:
                    self._require_agreement(own.setdefault(entry.role, entry), entry)
            found |= own
        return found

    def _require_agreement(self, first: Entry, second: Entry) -> None:
        if first.numbers is None or second.numbers is None or first.count != second.count or first.role not in NAMEABLE:
            return
        if np.allclose(first.numbers.ravel(), second.numbers.ravel(), rtol=1e-3, atol=1e-4, equal_nan=True):
            return
        meaning = NAMEABLE[first.role].meaning
        if first.document is not second.document:
            raise second.error(
                f"{first.document.path.name} has another {meaning} for this camera; keep one of the files"
            )
        if not (self._habit or Matrices.direction(first) is not Matrices.direction(second)):
            cause = f"both {first.label} and {second.label} could be the {meaning}"
            raise KeysQuestion(cause, [first.role], [], first.document.path)

    def _named(self, owners: Sequence[Keys]) -> list[str]:
        def inside(owner: Keys) -> str | None:
            entry = next((each for each in self._owned[owner] if each.role == "name"), None)
            if not entry or entry.label != "camera_name":
                return str(entry.value) if entry else None
            return None if entry.value in _NO_NAMES else str(entry.value).strip("/").replace("/", "_")

        def by_file(owner: Keys) -> str:
            paths = {entry.document.path for entry in self._owned[owner] if entry.role in LENS_ROLES | POSE_ROLES}
            return name_of_file(paths.pop()) if self._habit and len(paths) == 1 else str(self._addresses[owner][-1])

        stated_names = [inside(owner) or self._names.get(owner) or by_file(owner) for owner in owners]
        if not named_twice(stated_names) or len(self._sheets) == 1:
            return stated_names
        # Files that were made from one template often keep its name inside.
        if not named_twice(names := [by_file(owner) for owner in owners]):
            return names
        addresses = [list(map(str, self._addresses[owner])) for owner in owners]
        common = set.intersection(*map(set, addresses))
        return ["_".join(part for part in each if part not in common) or each[-1] for each in addresses]

    def _pose(self, camera: Matrices, owner: Keys) -> Posed | None:
        own, path = camera.own, self._owned[owner][0].document.path
        if (views := own.get("t")) and views.count > 3 and views.count % 3 == 0 and views.label.endswith("s"):
            self._notes.append(
                f"{views.label} holds the poses of a board in several pictures, so only lenses are read."
            )
            return None
        if pose := camera.pose():
            return pose
        # ROS's R turns a picture to rectify it.
        is_rectifying = "P" in own and is_rectified(own["P"])
        if ABSENT in map(self._answers.keys.get, ("R", "t", "pose")):
            return None
        unused = self._unused(self._owned[owner])
        has_rotation, has_shift = bool({"R", "qw"} & own.keys()), bool({"t", "tx", "centre"} & own.keys())
        if has_shift or (has_rotation and not is_rectifying and not (self._habit and "model" in own)):
            role, lacks = ("t", "translation") if has_rotation else ("R", "rotation")
            cause = f"camera {camera.name} has half a pose, with no {lacks} under a usual key"
            raise KeysQuestion(cause, [role, f"{role}={ABSENT}"], unused, path)
        any_posed = any(sheet.owners(POSE_ROLES) for sheet in self._sheets)
        if not (self._habit or any_posed) and any(map(_looks_like_a_pose, unused)):
            cause = f"no usual key holds the pose of camera {camera.name}"
            raise KeysQuestion(cause, ["R=KEY t=KEY", "pose=KEY", f"pose={ABSENT}"], unused, path)
        return None

    def _camera(self, camera: Matrices, owner: Keys, pose: Posed | None, any_bent: bool) -> StatedCamera:
        own, entries = camera.own, [entry for level in self._entries(owner) for entry in level]
        path = next((own[role] for role in own if role in LENS_ROLES), entries[0]).document.path
        if (matrix := camera.camera_matrix()) is None:
            if any(sheet.lenses for sheet in self._sheets):
                raise InputError(f"camera {camera.name} has no camera matrix; is a file missing or cut off?", path)
            raise KeysQuestion("no usual key holds a camera matrix", ["K"], self._unused(entries), path)
        model, dist = camera.model(), camera.distortion()
        if dist is None and self._answers.keys.get("dist") != ABSENT:
            unused = [each for each in self._unused(entries) if _looks_like_distortion(each)]
            is_expected = self._habit.has_distortion if self._habit else any_bent or unused
            if is_expected:
                cause = f"no usual key holds the distortion of camera {camera.name}"
                raise KeysQuestion(cause, ["dist", f"dist={ABSENT}"], unused, path)
            if not self._habit and "P" not in own:
                self._notes.append("The calibration has no distortion under a usual key, so the lenses have none.")
        if not model:
            is_open = dist and len(dist) == 4 and any(dist)
            usual = self._habit.lens if self._habit else None
            model = usual if is_open else "opencv"
        width, height = camera.size(matrix)
        if (size := own.get("size") or own.get("width")) and size.document.path != path:
            self._notes.append(f"The picture size of the calibration is taken from {size.document.path.name}.")
        fields = {"width": width, "height": height, "model": model, "K": matrix, "dist": dist or []}
        fields |= camera.windowed(matrix, {each.label: each for each in entries if each.role == "roi"})
        return stated(path, camera.name, None, **fields, **(dict(zip("Rt", pose.pose, strict=True)) if pose else {}))

    def _units(self, entries: Iterable[Entry]) -> str | None:
        texts = {plain(entry.value) for entry in entries if entry.role == "units"}
        if len(texts) == 1:
            return next((unit for unit, words in _UNITS.items() if re.fullmatch(words, min(texts))), None)
        return self._habit.units if self._habit else None
