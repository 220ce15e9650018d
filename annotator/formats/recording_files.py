"""Which of a user's pictures and videos are one camera's recording, and what that camera is called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from natsort import natsorted

from annotator.formats.recordings import PICTURE_SUFFIXES, Recording, frame_number, index_pictures
from annotator.formats.video import VIDEO_SUFFIXES, index_video
from calibration.errors import InputError
from calibration.readers.stated import named_twice

# GOPR0123 goes on in GP010123, and GX010123 in GX020123: the chapter comes before the take.
_GOPRO = re.compile(r"(?:GOPR|G[PHX](?P<chapter>\d\d))(?P<take>\d{4})", re.IGNORECASE)
_CAMERA = r"(?:c|cam|camera|view)[ _-]?\d{1,3}"
_PART = re.compile(rf"(.+?)[ ._-]*part[ ._-]?\d+|({_CAMERA})[ ._-]0\d+", re.IGNORECASE)
_COUNTER = re.compile(r"(.*?)(?<!\d)(\d{1,4})")
_MANY = 10
# Folders that are named after what they hold, not after a camera.
_CONTAINERS = {"frames", "images", "image_subsets", "img", "img1", "imgs", "pictures", "rgb", "video", "videos"}


@dataclass(frozen=True)
class RecordingFiles:
    name: str
    folder: Path
    file_names: tuple[str, ...]
    is_video: bool

    @property
    def path(self) -> Path:
        """What to call it in a message."""
        return self.folder / self.file_names[0] if self.is_video else self.folder

    def index(self) -> Recording:
        if not self.is_video:
            return index_pictures(self.folder, self.file_names)
        for earlier, later in pairwise(self.file_names):
            if not _follows(Path(earlier).stem, Path(later).stem):
                cause = f"it does not go straight on from {earlier}: a file is missing, or it is another take"
                raise InputError(cause, self.folder / later)
        return index_video(self.folder, self.file_names)


def _follows(earlier: str, later: str) -> bool:
    """As far as their names tell."""
    if (first := _GOPRO.fullmatch(earlier)) and (second := _GOPRO.fullmatch(later)):
        return first["take"] == second["take"] and int(first["chapter"] or 0) + 1 == int(second["chapter"] or 0)
    if (first := _COUNTER.fullmatch(earlier)) and (second := _COUNTER.fullmatch(later)) and first[1] == second[1]:
        return int(first[2]) + 1 == int(second[2])
    return True


def _in_order(videos: Sequence[str]) -> tuple[str, ...]:
    def key(name: str) -> str:
        gopro = _GOPRO.fullmatch(Path(name).stem)
        return f"{gopro['take']} {gopro['chapter'] or 0}" if gopro else name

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


def find_recordings(root: Path, files: Mapping[Path, Sequence[str]]) -> list[RecordingFiles]:
    """`files` has the names in each folder under `root`."""
    videos, pictures = _having(files, VIDEO_SUFFIXES), _having(files, PICTURE_SUFFIXES)
    numbered = {folder: sum(frame_number(name) is not None for name in names) for folder, names in pictures.items()}
    # A few pictures beside videos are floor plans and the like. A video among many pictures is a preview of them.
    videos = {folder: names for folder, names in videos.items() if numbered.get(folder, 0) < _MANY * len(names)}
    neighbours = Counter(_camera_folder(root, folder).parent for folder in videos if folder != root)
    found: list[tuple[tuple[str, ...], RecordingFiles]] = []
    for folder, names in videos.items():
        own, trail = _camera_folder(root, folder), _trail(root, folder)
        is_one_cameras = own != root and (neighbours[own.parent] > 1 or is_camera_name(own.name))
        if is_one_cameras and not any(is_camera_name(Path(name).stem) for name in names):
            found.append((trail, RecordingFiles(own.name, folder, _in_order(names), True)))
        else:
            found += [((*trail, name), RecordingFiles(name, folder, parts, True)) for name, parts in _by_camera(names)]
    for folder, names in pictures.items():
        own = _camera_folder(root, folder)
        is_alone = numbered[folder] > 1 and not videos and len(pictures) == 1
        if folder not in videos and numbered[folder] and (own != root or is_alone):
            found.append((_trail(root, folder), RecordingFiles(own.resolve().name, folder, tuple(names), False)))
    return _told_apart(found)


def _having(files: Mapping[Path, Sequence[str]], suffixes: set[str]) -> dict[Path, list[str]]:
    kept = {folder: [name for name in files[folder] if name[name.rfind(".") :].lower() in suffixes] for folder in files}
    return {folder: names for folder, names in kept.items() if names}


def _camera_folder(root: Path, folder: Path) -> Path:
    # In our own layout, whatever lies in `frames` is a camera, even one named rgb.
    is_container = folder.name.lower() in _CONTAINERS and folder.parent.name != "frames"
    return _camera_folder(root, folder.parent) if is_container and folder != root else folder


def _trail(root: Path, folder: Path) -> tuple[str, ...]:
    return tuple(part for part in folder.relative_to(root).parts if part.lower() not in _CONTAINERS)


def _told_apart(found: list[tuple[tuple[str, ...], RecordingFiles]]) -> list[RecordingFiles]:
    """Where several have one name, each takes the names of its folders too."""
    counts = Counter(each.name.casefold() for _, each in found)
    named = [replace(each, name="-".join(trail)) if counts[each.name.casefold()] > 1 else each for trail, each in found]
    # macOS stores an accent apart from its letter, and the text files that name the camera do not.
    named = [replace(each, name=unicodedata.normalize("NFC", each.name)) for each in named]
    if twice := named_twice([each.name for each in named]):
        first, second, *_ = (each for each in named if each.name.casefold() == twice.casefold())
        raise InputError(f"{first.path} is also a recording of camera {twice}", second.path)
    return natsorted(named, key=lambda each: each.name.casefold())
