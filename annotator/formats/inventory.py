"""What a folder holds: calibrations, recordings, labels and boxes, however they are arranged."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from natsort import natsorted

from annotator.formats import wildtrack
from annotator.formats.box_columns import table_at
from annotator.formats.box_files import box_files
from annotator.formats.class_lists import is_class_list
from annotator.formats.datasets import openlabel_labels
from annotator.formats.name_patterns import DATED
from annotator.formats.recording_files import Media, RecordingFiles, is_camera_name
from annotator.formats.recordings import PICTURE_SUFFIXES
from annotator.formats.registry import LABEL_READERS, reader_of
from annotator.formats.scene_folder import GROUND_FILES
from annotator.formats.target import Reader
from annotator.formats.video import VIDEO_SUFFIXES
from calibration.errors import InputError, OpenQuestion
from calibration.readers import registry as calibrations
from calibration.readers.registry import CalibrationSource
from calibration.readers.wildtrack import RAW

MAX_FILES = 2_000_000
# Of the files that are passed over.
MAX_NAMED = 1000
_MAX_DEPTH = 32
# The import page offers these as boxes, but does not tick them.
OTHER_TABLE, _MOST_TABLES = "a table with other columns", 200
_INNER_FOLDERS = {"frames", "Image_subsets", "calibrations", wildtrack.LABELS}
_COMPANIONS = {"case.json", "grid.json", wildtrack.CONFIG, "frames.txt"}


@dataclass(frozen=True)
class Inventory:
    root: Path
    # Where the scene's own files are, such as `case.json`. That may be one folder among several that were uploaded.
    home: Path
    calibrations: list[CalibrationSource]
    media: Media
    # By the likeliest reading of their names.
    recordings: list[RecordingFiles]
    # The title of each one's format.
    labels: dict[Path, str]
    detections: dict[Path, str]
    unrecognised: list[Path]

    @property
    def recording_files(self) -> list[Path]:
        """Every video and picture, also one that makes no recording by itself."""
        single = [path for path in self.unrecognised if path.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES]
        return [each.folder / name for each in self.recordings for name in each.file_names] + single

    def passed_over(self, recordings: Iterable[RecordingFiles]) -> list[Path]:
        """The files that nothing recognises, if the names are read as these recordings."""
        taken, likely = _by_folder(recordings), _by_folder(self.recordings)
        dropped = [
            folder / name for folder, names in likely.items() for name in sorted(names - taken.get(folder, set()))
        ]
        return [path for path in self.unrecognised if path.name not in taken.get(path.parent, ())] + dropped


def _by_folder(recordings: Iterable[RecordingFiles]) -> dict[Path, set[str]]:
    found: dict[Path, set[str]] = {}
    for each in recordings:
        for inner, names in groupby(each.file_names, lambda name: name.rpartition("/")[0]):
            found.setdefault(each.folder / inner, set()).update(name.rpartition("/")[2] for name in names)
    return found


def is_litter(name: str) -> bool:
    """What operating systems leave in folders and archives."""
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def walk(root: Path, may_read: Callable[[Path], bool] = lambda _: True) -> dict[Path, list[str]]:
    """The names of the files in each folder. Data sets are often put together from links, so those are followed."""
    found: dict[Path, list[str]] = {}
    # Each with the real folders that lead to it, so that a link back to one of those is not followed for ever.
    waiting: list[tuple[Path, tuple[Path, ...]]] = [(root, ())]
    count = 0
    while waiting:
        folder, above = waiting.pop()
        if folder.resolve() in above or not os.access(folder, os.R_OK | os.X_OK):
            continue
        if len(above) > _MAX_DEPTH:
            raise InputError(f"the folders are nested more than {_MAX_DEPTH} deep", root)
        found[folder] = []
        with os.scandir(folder) as entries:
            for entry in entries:
                if (count := count + 1) > MAX_FILES:
                    raise InputError(f"there are more than {MAX_FILES:,} files here; choose one scene's folder", root)
                if is_litter(entry.name):
                    continue
                if (entry.is_symlink() or entry.is_dir(follow_symlinks=False)) and not may_read(Path(entry)):
                    raise InputError("this leads outside the folders that may be imported", Path(entry))
                if entry.is_symlink() and not Path(entry).exists():
                    if Path(entry).suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
                        raise InputError("this link leads nowhere", Path(entry))
                elif entry.is_dir():
                    waiting.append((Path(entry), (*above, folder.resolve())))
                elif entry.is_file():
                    found[folder].append(entry.name)
        found[folder].sort()
    return found


def take_inventory(root: Path, may_read: Callable[[Path], bool] = lambda _: True) -> Inventory:
    if not root.is_dir():
        raise InputError("this is a file, but a scene is a folder" if root.exists() else "no such folder", root)
    files = walk(root := root.absolute(), may_read)
    # An archive, or a folder dropped on the page, wraps the scene in one more.
    while not files.get(root, [""]) and len(inner := [each for each in files if each.parent == root != each]) == 1:
        is_a_day = DATED.fullmatch(inner[0].name) and any(inner[0] / f"{hour:02d}" in files for hour in range(24))
        if inner[0].name in _INNER_FOLDERS or is_camera_name(inner[0].name) or is_a_day:
            break
        del files[root]
        root = inner[0]
    media = Media(root, files)
    recordings = media.recordings()
    label_folders = _titles(files, LABEL_READERS)
    recorded = _by_folder(recordings)
    others: list[Path] = natsorted(
        folder / name
        for folder, names in files.items()
        if folder not in label_folders
        for name in names
        if name not in recorded.get(folder, ()) and name not in _COMPANIONS and name.lower() not in GROUND_FILES
    )
    sources = calibrations.find(files, others)
    parts = {part for source in sources for part in source.parts}
    loose = [path for path in others if path not in parts and not (parts - {root}) & set(path.parents[:2])]
    # COLMAP's rows look like YOLO's.
    own = parts | {part / name for part in parts for name in ("images.txt", "points3D.txt")}
    boxes = {path: reader.title for path, reader in box_files(path for path in others if path not in own).items()}
    others = [path for path in others if not (path.suffix == ".txt" and path.parent in boxes)]
    labels = _titles([path for path in others if path not in boxes], LABEL_READERS)
    tables = (path for path in loose if path.suffix.lower() != ".txt" and path not in boxes and path not in labels)
    boxes |= dict.fromkeys(islice(filter(table_at, tables), _MOST_TABLES), OTHER_TABLE)
    known = parts | boxes.keys() | labels.keys() | {path for path in others if boxes and is_class_list(path)}
    open_labels = [path for path, title in labels.items() if title == openlabel_labels.TITLE]
    labels = {path: title for path, title in labels.items() if title != openlabel_labels.TITLE}
    labels |= dict.fromkeys(openlabel_labels.label_sets(open_labels), openlabel_labels.TITLE)
    unrecognised = [path for path in others if path not in known and not (parts - {root}) & set(path.parents[:2])]
    return Inventory(
        root, _home(root, files, recordings), sources, media, recordings, label_folders | labels, boxes, unrecognised
    )


def _titles(paths: Iterable[Path], readers: Sequence[Reader[Any]]) -> dict[Path, str]:
    return {path: reader.title for path in paths if (reader := reader_of(path, readers))}


def _home(root: Path, files: dict[Path, list[str]], recordings: list[RecordingFiles]) -> Path:
    scenes = [folder for folder in files if "case.json" in files[folder] or folder / "calibrations" in files]
    scenes = scenes or [folder for folder in files if any(name.lower() in GROUND_FILES for name in files[folder])]
    if len(scenes) == 1 and all(each.folder.is_relative_to(scenes[0]) for each in recordings):
        return scenes[0]
    return root


def calibration_at(path: Path) -> CalibrationSource:
    """The calibration that a user means by a file or a folder."""
    if not path.is_dir():
        return calibrations.at(path)
    if source := the_calibration(take_inventory(path)):
        return source
    raise InputError(calibrations.not_recognised(), path)


def the_calibration(found: Inventory) -> CalibrationSource | None:
    """The only one, or the one that a known layout puts first."""
    usual = [found.home / "cameras.json", found.home / "calibrations", found.root]
    if any(each.is_video for each in found.recordings):
        usual.insert(1, found.home / "calibrations" / RAW)
    best = [source for source in found.calibrations if source.rank == found.calibrations[0].rank]
    by_path = {source.path: source for source in best}
    for path in usual:
        if path in by_path and (path != found.root or by_path[path].parts == (path,)):
            return by_path[path]
    if len(best) > 1:
        paths = [str(source.path.relative_to(found.root)) for source in best]
        raise OpenQuestion("there are several calibrations here", "calibration", paths[:10], found.root)
    return next(iter(found.calibrations), None)
