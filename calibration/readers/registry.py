"""Every calibration format, and finding them among a user's files."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from calibration.errors import InputError
from calibration.readers import (
    ai_city,
    anipose,
    cameras_json,
    colmap,
    easymocap,
    invision,
    kalibr,
    multicam_gt,
    opencv,
    opensfm,
    ros,
    tsai,
    wildtrack,
)
from calibration.readers.stated import StatedRig, name_of_file, named_twice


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
    CalibrationFormat("AI City 2025", ai_city.recognises_2025, ai_city.read_2025),
    CalibrationFormat("AI City 2024", ai_city.recognises_2024, ai_city.read_2024, "camera"),
    CalibrationFormat("EasyMocap", easymocap.recognises, easymocap.read, "folder"),
    CalibrationFormat("OpenCV FileStorage", opencv.recognises, opencv.read, "camera"),
    CalibrationFormat("multicam-gt or SCOUT", multicam_gt.recognises_one, multicam_gt.read_one, "camera"),
    CalibrationFormat("multicam-gt", multicam_gt.recognises_keyed, multicam_gt.read_keyed),
    CalibrationFormat("Kalibr", kalibr.recognises, kalibr.read),
    CalibrationFormat("ROS camera_info", ros.recognises, ros.read, "camera"),
    CalibrationFormat("Anipose or Pose2Sim", anipose.recognises, anipose.read),
]


@dataclass(frozen=True)
class CalibrationSource:
    """One calibration: a file or a folder, or the files of its cameras."""

    format: CalibrationFormat
    path: Path
    parts: tuple[Path, ...]

    def read(self) -> StatedRig:
        rigs = [self.format.read(part) for part in self.parts]
        cameras = [camera for rig in rigs for camera in rig.cameras]
        if not cameras:
            raise InputError("there is no camera in it", self.path)
        # Files that were made from one template often keep its name inside.
        if named_twice([camera.name for camera in cameras]) and len(cameras) == len(self.parts):
            names = map(name_of_file, self.parts)
            cameras = [camera.model_copy(update={"name": name}) for camera, name in zip(cameras, names, strict=True)]
        if twice := named_twice([camera.name for camera in cameras]):
            raise InputError(f"two cameras are named {twice}", self.path)
        return replace(rigs[0], cameras=cameras, notes=[note for rig in rigs for note in rig.notes])


def _format_of(path: Path, is_folder: bool) -> CalibrationFormat | None:
    return next((each for each in FORMATS if (each.takes == "folder") == is_folder and each.recognises(path)), None)


def _with_damaged(formats: dict[Path, CalibrationFormat | None]) -> list[tuple[Path, CalibrationFormat]]:
    """One camera's file may be too damaged to recognise. Its siblings' reader gets it, so it is not missed."""

    def likeness(path: Path) -> tuple[Path, str]:
        return path.parent.parent, re.sub("[0-9]+", "0", f"{path.parent.name}/{path.name}")

    known = {path: found for path, found in formats.items() if found and found.takes == "camera"}
    by_name = {likeness(path): found for path, found in known.items()}
    by_place = {(path.parent, path.suffix): found for path, found in known.items()}

    def siblings(path: Path) -> CalibrationFormat | None:
        beside = by_place.get((path.parent, path.suffix))
        return beside if beside and not path.stat().st_size else by_name.get(likeness(path))

    return [(path, found) for path, own in formats.items() if (found := own or siblings(path))]


def find(folders: Iterable[Path], files: Iterable[Path]) -> list[CalibrationSource]:
    """The calibrations among these paths, those nearest the top first."""
    sources = [
        CalibrationSource(found, path, (path,)) for path in folders if (found := _format_of(path, is_folder=True))
    ]
    claimed = {source.path for source in sources}
    single = _with_damaged({path: _format_of(path, is_folder=False) for path in natsorted(files)})
    counts = Counter((path.parent, found) for path, found in single)
    groups: dict[tuple[Path, CalibrationFormat], list[Path]] = {}
    for path, found in single:
        # Wildtrack's lenses are OpenCV's files too.
        if found.takes == "camera" and claimed & set(path.parents[:2]):
            continue
        # A camera's file lies with the other cameras' files, or alone in that camera's folder.
        home = path if found.takes == "file" else path.parents[counts[path.parent, found] == 1]
        groups.setdefault((home, found), []).append(path)
    sources += [
        CalibrationSource(found, home if paths[1:] else paths[0], tuple(paths))
        for (home, found), paths in groups.items()
    ]
    return sorted(sources, key=lambda source: (len(source.path.parts), source.format is not FORMATS[0], source.path))


def at(path: Path) -> CalibrationSource:
    """The calibration that a user means by a file. One file of a folder's format stands for that folder."""
    if not path.is_file():
        raise InputError("no such file or folder", path)
    if found := _format_of(path, is_folder=False):
        return CalibrationSource(found, path, (path,))
    for folder in path.absolute().parents[:2]:
        if found := _format_of(folder, is_folder=True):
            return CalibrationSource(found, folder, (folder,))
    raise InputError(not_recognised(), path)


def not_recognised() -> str:
    titles = ", ".join(each.title for each in FORMATS)
    return f"this is empty, cut off, not UTF-8 or not a calibration in a known format ({titles})"
