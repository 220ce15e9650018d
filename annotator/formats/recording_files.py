"""Which of a user's pictures and videos are one camera's recording, and what that camera is called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
from natsort import natsorted

from annotator.formats.name_choice import Choice
from annotator.formats.name_clocks import SECOND
from annotator.formats.name_columns import without_hashes
from annotator.formats.name_patterns import DATED, Pattern, Reading, Series, reading_of, stem
from annotator.formats.name_readings import readings_of
from annotator.formats.name_times import timed_clips, timed_pictures
from annotator.formats.recordings import PICTURE_SUFFIXES, Recording, index_pictures
from annotator.formats.video import index_video, open_video, videos_among
from calibration.errors import InputError
from calibration.readers.stated import named_twice

# GOPR0123 goes on in GP010123, and GX010123 in GX020123: the chapter comes before the take.
_GOPRO = re.compile(r"(?:GOPR|G[PHX](?P<chapter>\d\d))(?P<take>\d{4})", re.IGNORECASE)
_CAMERA = r"(?:c|cam|camera|view)[ _-]?\d{1,3}"
_PART = re.compile(rf"(.+?)[ ._-]*part[ ._-]?\d+|({_CAMERA})[ ._-]0\d+", re.IGNORECASE)
_COUNTER = re.compile(r"(.*?)(?<!\d)(\d{1,4})")
_DIGIT = re.compile("[0-9]")
_MANY = 10
# Folders that are named after what they hold, not after a camera.
_CONTAINERS = {"frames", "images", "image_subsets", "img", "img1", "imgs", "pictures", "rgb", "video", "videos"}
# A data set's splits share its cameras' pictures out among them.
_SPLIT = re.compile(r"(?:train|training|val|valid|validation|test|testing)[ _-]?\d*", re.IGNORECASE)
# Folders of a checkerboard's photos.
_BOARDS = {"intrinsics", "extrinsics", "checkerboard", "chessboard", "charuco"}


@dataclass(frozen=True)
class RecordingFiles:
    name: str
    folder: Path
    # A name in one of the folder's splits or days starts with `./`.
    series: Series
    is_video: bool
    # The pattern of its names, where they say more than a frame number.
    pattern: str = ""

    @property
    def file_names(self) -> tuple[str, ...]:
        return self.series.names

    @property
    def path(self) -> Path:
        """What to call it in a message."""
        return self.folder / self.file_names[0] if self.is_video else self.folder

    def index(self) -> Recording:
        numbers, times = self.series.numbers, self.series.times
        if not self.is_video:
            recording = index_pictures(self.folder, self.file_names, numbers or range(len(self.file_names)))
            return timed_pictures(recording, times, are_numbered=bool(numbers)) if times else recording
        if times:
            return timed_clips(index_video(self.folder, self.file_names), times)
        for earlier, later in pairwise(() if self.pattern else self.file_names):
            if not _follows(Path(earlier).stem, Path(later).stem):
                cause = f"it does not go straight on from {earlier}: a file is missing, or it is another take"
                raise InputError(cause, self.folder / later)
        return index_video(self.folder, self.file_names)


# Each with the names of the folders that lead to it.
_Found = list[tuple[tuple[str, ...], RecordingFiles]]


def _follows(earlier: str, later: str) -> bool:
    """As far as their names tell."""
    if (first := _GOPRO.fullmatch(earlier)) and (second := _GOPRO.fullmatch(later)):
        return first["take"] == second["take"] and int(first["chapter"] or 0) + 1 == int(second["chapter"] or 0)
    if (first := _COUNTER.fullmatch(earlier)) and (second := _COUNTER.fullmatch(later)) and first[1] == second[1]:
        return int(first[2]) + 1 == int(second[2])
    return True


def _in_order(videos: Sequence[str]) -> tuple[str, ...]:
    stems = [*map(stem, videos)]
    masked = without_hashes(stems)
    unhashed = dict(zip(videos, videos if masked == stems else masked, strict=True))

    def key(name: str) -> str:
        gopro = _GOPRO.fullmatch(Path(name).stem)
        return f"{gopro['take']} {gopro['chapter'] or 0}" if gopro else unhashed[name]

    return tuple(natsorted(videos, key))


def is_camera_name(name: str) -> bool:
    return re.fullmatch(_CAMERA, name, re.IGNORECASE) is not None


def _by_camera(videos: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """In a folder that all cameras share, only its name can make a file the next part of another."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in videos:
        gopro, part = _GOPRO.fullmatch(Path(name).stem), _PART.fullmatch(Path(name).stem)
        key = ("take", gopro["take"]) if gopro else ("parts", part[1] or part[2]) if part else ("file", name)
        groups.setdefault(key, []).append(name)
    for (kind, common), names in groups.items():
        yield common if kind == "parts" and names[1:] else Path(_in_order(names)[0]).stem, _in_order(names)


class _Days(NamedTuple):
    above: Path
    names: list[str]
    readings: list[Reading]
    folders: list[Path]


def _timed_readings(videos: Sequence[str]) -> list[Reading]:
    readings = [each for each in readings_of(videos, are_videos=True) if each.count == len(videos)]
    return [each for each in readings if all(series.times for series in each.cameras.values())]


class Media:
    """The videos and pictures under `root`, and the ways in which their names can be read."""

    def __init__(self, root: Path, files: Mapping[Path, Sequence[str]]) -> None:
        self._root = root
        videos = {folder: kept for folder, names in files.items() if (kept := videos_among(folder, names))}
        pictures = _having(files, PICTURE_SUFFIXES)
        numbered = {folder: sum(map(_is_numbered, names)) for folder, names in pictures.items()}
        boards = {each for each in [*videos, *pictures] if _BOARDS & set(map(str.lower, each.relative_to(root).parts))}
        boards = boards if (videos.keys() | filter(numbered.get, pictures)) - boards else set()
        # A few pictures beside videos are floor plans and the like. A video among many pictures is a preview of them.
        self._videos = {
            folder: names
            for folder, names in videos.items()
            if numbered.get(folder, 0) < _MANY * len(names) and folder not in boards
        }
        self._pictures = {
            folder: names
            for folder, names in pictures.items()
            if numbered[folder]
            and folder not in self._videos
            and folder not in boards
            and (
                _camera_folder(root, folder) != root
                or (numbered[folder] > 1 and not self._videos and len(pictures) == 1)
            )
        }

    @cached_property
    def _picture_readings(self) -> dict[Path, tuple[list[str], list[Reading]]]:
        """Splits are read as one folder, unless they number their pictures apart."""
        splits: dict[Path, list[Path]] = {}
        for folder in self._pictures:
            own = _camera_folder(self._root, folder)
            if own != self._root and _SPLIT.fullmatch(own.name):
                splits.setdefault(own.parent, []).append(folder)
        found, single = {}, dict(self._pictures)
        for above, folders in splits.items():
            names = [f"./{each.relative_to(above).as_posix()}/{name}" for each in folders for name in single[each]]
            readings = readings_of(names) if folders[1:] and above not in single else []
            if readings and not readings[0].fault and readings[0].count == len(names):
                found[above] = names, readings
                single = {folder: each for folder, each in single.items() if folder not in folders}
        return found | {folder: (names, readings_of(names)) for folder, names in single.items()}

    @cached_property
    def _dated_videos(self) -> dict[Path, _Days]:
        """A recorder's folders for each day and hour, by the path that they share without those."""
        days: dict[tuple[Path, Path], list[Path]] = {}
        for folder in self._videos:
            path = f"/{folder.relative_to(self._root).as_posix()}"
            if dated := re.search(f"/{DATED.pattern}", path):
                above = self._root / path[1 : dated.start()]
                days.setdefault((above, above / path[dated.end() :]), []).append(folder)
        found = {}
        for (above, shared), folders in days.items():
            names = [
                f"./{each.relative_to(above).as_posix()}/{name}" for each in folders for name in self._videos[each]
            ]
            readings = _timed_readings(names) if folders[1:] else []
            if readings and all(len(each.cameras) < len(names) for each in readings):
                found[shared] = _Days(above, names, readings, folders)
        return found

    def recordings(self, choice: Choice | None = None) -> list[RecordingFiles]:
        """Without a `choice`, each folder is read in its likeliest way, and nothing is asked."""
        found: _Found = []
        video_folders = Counter(_camera_folder(self._root, each).parent for each in self._videos if each != self._root)
        dated = self._dated_videos
        if choice:
            pictures = [names for names, _ in self._picture_readings.values()]
            choice.require_fit([*self._videos.values(), *(each.names for each in dated.values()), *pictures])
        for folder, (above, names, readings, _) in dated.items():
            is_own = folder != self._root and (len(dated) > 1 or is_camera_name(folder.name))
            chosen = self._chosen(folder, names, readings, choice, is_own=is_own, is_video=True)
            found += [(trail, replace(each, folder=above)) for trail, each in chosen]
        joined = {folder for each in dated.values() for folder in each.folders}
        for folder, names in self._videos.items():
            own = _camera_folder(self._root, folder)
            is_own = own != self._root and (video_folders[own.parent] > 1 or is_camera_name(own.name))
            is_own = is_own and not any(is_camera_name(Path(each).stem) for each in names)
            found += [] if folder in joined else self._of_videos(folder, names, is_own, choice)
        for folder, (names, readings) in self._picture_readings.items():
            name = _camera_folder(self._root, folder).name
            is_own = (len(self._picture_readings) > 1 and not _SPLIT.fullmatch(name)) or is_camera_name(name)
            found += self._chosen(folder, names, readings, choice, is_own=is_own, is_video=False)
        return _told_apart(found)

    def _of_videos(self, folder: Path, names: list[str], is_own: bool, choice: Choice | None) -> _Found:
        trail = _trail(self._root, folder)
        readings = _timed_readings(names)
        if choice and choice.typed(names, readings):
            return self._chosen(folder, names, readings, choice, is_own=is_own, is_video=True)
        apart = [each for each in readings if len(each.cameras) == len(names)]
        joined = [each for each in readings if len(each.cameras) < len(names) and not _are_simultaneous(folder, each)]
        if is_own and readings:
            return self._chosen(folder, names, readings, choice, is_own=True, is_video=True)
        if joined and not apart:
            # Names that differ only in their times may be a recorder's clips, or those of cameras of one make.
            each_its_own = [reading_of(Pattern("{camera}"), names)] * (len(joined[0].cameras) == 1)
            return self._chosen(folder, names, [*each_its_own, *joined], choice, is_own=False, is_video=True)
        if is_own:
            name = _camera_folder(self._root, folder).name
            return [(trail, RecordingFiles(name, folder, Series(_in_order(names)), True))]
        starts = {name: named.time for each in readings[:1] for name in names if (named := each.pattern.read(name))}
        return [
            ((*trail, name), RecordingFiles(name, folder, Series(parts, None, _start(starts, parts)), True))
            for name, parts in _by_camera(names)
        ]

    def _chosen(
        self,
        folder: Path,
        names: list[str],
        readings: list[Reading],
        choice: Choice | None,
        is_own: bool,
        is_video: bool,
    ) -> _Found:
        trail, own = _trail(self._root, folder), _camera_folder(self._root, folder)

        def recordings(reading: Reading) -> _Found:
            pattern = "" if reading.pattern.fields == ["frame"] and not is_video else reading.pattern.text
            named = {
                "" if is_own and len(reading.cameras) == 1 and not is_camera_name(name) else name: each
                for name, each in reading.cameras.items()
            }
            return [
                (
                    (*trail, name) if name else trail,
                    RecordingFiles(name or own.resolve().name, folder, series, is_video, pattern),
                )
                for name, series in named.items()
            ]

        def names_under(reading: Reading) -> list[str]:
            return [each.name for _, each in recordings(reading)]

        if choice:
            return recordings(choice.among(readings, names, folder, names_under, is_own))
        return recordings(readings[0]) if readings else []


def _is_numbered(name: str) -> bool:
    return _DIGIT.search(name, 0, name.rfind(".")) is not None


def _start(starts: Mapping[str, int | None], parts: Sequence[str]) -> tuple[int, ...] | None:
    return (start,) if len(parts) == 1 and (start := starts.get(parts[0])) is not None else None


def _are_simultaneous(folder: Path, reading: Reading) -> bool:
    """A camera's second video would start in the first half of its first."""
    series = max(reading.cameras.values(), key=lambda each: len(each.names))
    try:
        with open_video(folder / series.names[0]) as container:
            length_s = (container.duration or 0) / av.time_base
    except av.FFmpegError:
        return False
    return bool(series.times and (series.times[1] - series.times[0]) / SECOND <= length_s / 2)


def _having(files: Mapping[Path, Sequence[str]], suffixes: set[str]) -> dict[Path, list[str]]:
    kept = {folder: [name for name in files[folder] if name[name.rfind(".") :].lower() in suffixes] for folder in files}
    return {folder: names for folder, names in kept.items() if names}


def _camera_folder(root: Path, folder: Path) -> Path:
    # In our own layout, whatever lies in `frames` is a camera, even one named rgb.
    is_container = folder.name.lower() in _CONTAINERS and folder.parent.name != "frames"
    return _camera_folder(root, folder.parent) if is_container and folder != root else folder


def _trail(root: Path, folder: Path) -> tuple[str, ...]:
    return tuple(part for part in folder.relative_to(root).parts if part.lower() not in _CONTAINERS)


def _told_apart(found: _Found) -> list[RecordingFiles]:
    """Where several have one name, each takes the names of its folders too."""
    counts = Counter(each.name.casefold() for _, each in found)
    named = [
        replace(each, name="-".join(trail)) if trail and counts[each.name.casefold()] > 1 else each
        for trail, each in found
    ]
    # macOS stores an accent apart from its letter, and the text files that name the camera do not.
    named = [replace(each, name=unicodedata.normalize("NFC", each.name)) for each in named]
    if twice := named_twice([each.name for each in named]):
        first, second, *_ = (each for each in named if each.name.casefold() == twice.casefold())
        raise InputError(f"{first.path} is also a recording of camera {twice}", second.path)
    return natsorted(named, key=lambda each: each.name.casefold())
