"""Every calibration format, and finding them among a user's files."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from natsort import natsorted

from calibration.errors import InputError
from calibration.readers import cameras_json, colmap, general_files, invision, openlabel, opensfm, tsai, wildtrack
from calibration.readers.files import DOCUMENT_SUFFIXES
from calibration.readers.general import Reading
from calibration.readers.general_files import Sheet
from calibration.readers.keys import place_of
from calibration.readers.stated import CalibrationAnswers, StatedRig, name_of_file, named_twice

T = TypeVar("T")
# Among several calibrations, only those of the first of these ranks are asked about.
OF_A_KNOWN_TOOL, _AMONG_LABELS, _BY_USUAL_KEYS, _BY_UNKNOWN_KEYS = range(4)


@dataclass(frozen=True)
class CalibrationFormat:
    title: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path], StatedRig]
    # What the two functions take: a whole rig's "file" or "folder", or the file of one "camera".
    takes: str = "file"


# The first that recognises a path gets it.
FORMATS = [
    CalibrationFormat("cameras.json", cameras_json.recognises, cameras_json.read_rig),
    CalibrationFormat("Wildtrack or MultiviewX", wildtrack.recognises, wildtrack.read, "folder"),
    CalibrationFormat("Wildtrack's raw videos", wildtrack.recognises_raw, wildtrack.read_raw, "folder"),
    CalibrationFormat("Tsai XML", tsai.recognises, tsai.read, "camera"),
    CalibrationFormat("COLMAP", colmap.recognises, colmap.read, "folder"),
    CalibrationFormat("OpenSfM", opensfm.recognises, opensfm.read),
    CalibrationFormat("Invision", invision.recognises, invision.read, "camera"),
]
_OPENLABEL = CalibrationFormat("OpenLABEL", openlabel.recognises, openlabel.read)


@dataclass(frozen=True)
class CalibrationSource:
    """One calibration: a file or a folder, or the files of its cameras."""

    title: str
    path: Path
    parts: tuple[Path, ...]
    # None for the general reader's.
    format: CalibrationFormat | None = None
    rank: int = OF_A_KNOWN_TOOL

    def key_choices(self, answers: CalibrationAnswers) -> list[dict[str, Any]]:
        return [] if self.format else Reading(self.parts, answers).key_choices()

    def read(self, answers: CalibrationAnswers | None = None) -> StatedRig:
        answers = answers or CalibrationAnswers()
        if self.format and answers.keys:
            raise InputError(f"the keys of {self.title} are fixed, so --keys cannot be used", self.path)
        rig = self._joined(self.format) if self.format else Reading(self.parts, answers).rig()
        if not rig.cameras:
            raise InputError("there is no camera in it", self.path)
        if twice := named_twice([camera.name for camera in rig.cameras]):
            raise InputError(f"two cameras are named {twice}", self.path)
        if rig.unsure_of_direction and rig.seems_inverted():
            note = "The poses are inverted, since only then are the cameras upright above the ground."
            rig = replace(rig.inverted(), notes=[*rig.notes, *([] if answers.invert_poses else [note])])
        return rig.inverted() if answers.invert_poses else rig

    def _joined(self, format: CalibrationFormat) -> StatedRig:
        rigs = [format.read(part) for part in self.parts]
        cameras = [camera for rig in rigs for camera in rig.cameras]
        # Files that were made from one template often keep its name inside.
        if named_twice([camera.name for camera in cameras]) and len(cameras) == len(self.parts):
            names = map(name_of_file, self.parts)
            cameras = [camera.model_copy(update={"name": name}) for camera, name in zip(cameras, names, strict=True)]
        return replace(rigs[0], cameras=cameras, notes=[note for rig in rigs for note in rig.notes])


def _source(found: CalibrationFormat, path: Path, parts: Sequence[Path] = ()) -> CalibrationSource:
    rank = _AMONG_LABELS if found is _OPENLABEL else OF_A_KNOWN_TOOL
    return CalibrationSource(found.title, path, tuple(parts) or (path,), found, rank)


def _general(sheets: Sequence[Sheet]) -> CalibrationSource:
    parts, habit = tuple(sheet.path for sheet in sheets), next((each.habit for each in sheets if each.habit), None)
    path = Path(os.path.commonpath(parts))
    if habit:
        return CalibrationSource(habit.title, path, parts)
    if any(sheet.lenses or sheet.damage for sheet in sheets):
        return CalibrationSource("Camera matrices", path, parts, rank=_BY_USUAL_KEYS)
    return CalibrationSource("Matrices under unknown keys", path, parts, rank=_BY_UNKNOWN_KEYS)


def _format_of(path: Path, is_folder: bool) -> CalibrationFormat | None:
    return next((each for each in FORMATS if (each.takes == "folder") == is_folder and each.recognises(path)), None)


def _damaged(known: Mapping[Path, T], others: Iterable[Path]) -> dict[Path, T]:
    """One camera's file may be too damaged to recognise. It goes with its siblings, so it is not missed."""

    def likeness(path: Path) -> tuple[Path, str]:
        return path.parent.parent, re.sub("[0-9]+", "0", f"{path.parent.name}/{path.name}")

    by_name = {likeness(path): found for path, found in known.items()}
    by_place = {(path.parent, path.suffix): found for path, found in known.items()}

    def siblings(path: Path) -> T | None:
        beside = by_place.get((path.parent, path.suffix))
        return beside if beside and not path.stat().st_size else by_name.get(likeness(path))

    return {path: found for path in others if (found := siblings(path))} if known else {}


def _general_sources(files: Sequence[Path]) -> list[CalibrationSource]:
    files = general_files.worth_opening(files)
    sheets = {path: sheet for path in files if (sheet := general_files.with_a_lens(path))}
    single = {path: sheet for path, sheet in sheets.items() if not sheet.has_several}
    sheets |= {path: Sheet(path) for path in _damaged(single, [path for path in files if path not in sheets])}
    lenses = [sheets[path] for path in files if path in sheets]
    return list(map(_general, general_files.calibrations(lenses, [path for path in files if path not in sheets])))


def find(folders: Mapping[Path, Sequence[str]], files: Iterable[Path]) -> list[CalibrationSource]:
    """The calibrations among these folders, with their files' names, and these files. Those nearest the top first."""
    sources = [_source(found, path) for path in folders if (found := _format_of(path, is_folder=True))]
    claimed, files = {source.path for source in sources}, natsorted(files)
    single = {path: found for path in files if (found := _format_of(path, is_folder=False))}
    of_one_camera = {path: found for path, found in single.items() if found.takes == "camera"}
    single |= _damaged(of_one_camera, [path for path in files if path not in single])
    counts = Counter((path.parent, found) for path, found in single.items())
    groups: dict[tuple[Path, CalibrationFormat], list[Path]] = {}
    for path in natsorted(single):
        found = single[path]
        if found.takes == "file" or not claimed & set(path.parents[:2]):
            # A camera's file lies with the other cameras' files, or alone in that camera's folder.
            home = path if found.takes == "file" else path.parents[counts[path.parent, found] == 1]
            groups.setdefault((home, found), []).append(path)
    sources += [_source(found, home if paths[1:] else paths[0], paths) for (home, found), paths in groups.items()]
    sources += [_source(_OPENLABEL, path) for path in openlabel.one_for_each_rig(folders)]
    # Wildtrack's lenses are OpenCV's files too.
    rest = [
        path for path in files if path not in single and not (path.suffix == ".xml" and claimed & set(path.parents[:2]))
    ]
    for source in _general_sources(rest):
        is_taken = any(source.path == other.path for other in sources)
        sources.append(replace(source, path=source.parts[0]) if is_taken else source)
    return sorted(sources, key=lambda each: (each.rank, len(each.path.parts), each.format is not FORMATS[0], each.path))


def at(path: Path) -> CalibrationSource:
    """The calibration that a user means by a file. One file of a folder's format stands for that folder."""
    if not path.is_file():
        raise InputError("no such file or folder", path)
    if found := _format_of(path, is_folder=False) or (_OPENLABEL if openlabel.recognises(path) else None):
        return _source(found, path)
    is_document = path.suffix.lower() in DOCUMENT_SUFFIXES
    # Lenses and poses may be in two files of one folder.
    beside = [each for each in path.parent.iterdir() if each.suffix == path.suffix] if is_document else []
    beside = [each for each in general_files.worth_opening(beside) if place_of(each) == place_of(path)]
    for source in _general_sources(natsorted(beside)):
        if path in source.parts:
            return source
    for folder in path.absolute().parents[:2]:
        if found := _format_of(folder, is_folder=True):
            return _source(found, folder)
    if is_document:
        return _general([Sheet(path)])
    raise InputError(not_recognised(), path)


def not_recognised() -> str:
    titles = ", ".join(each.title for each in (*FORMATS, _OPENLABEL))
    kinds = "camera matrices in JSON, YAML, TOML, XML or NumPy's files"
    return f"this is empty, cut off, not UTF-8 or not a calibration in a known format ({titles}, or {kinds})"
