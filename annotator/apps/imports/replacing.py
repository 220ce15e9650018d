"""Whole files in place of a camera's damaged ones. Frames, labels and imported boxes stay as they are."""

import os
import shutil
import uuid
from collections.abc import Iterator
from collections.abc import Sequence as Many
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from natsort import natsorted

from annotator.apps.jobs.services import start_previews
from annotator.apps.sequences import selectors, services
from annotator.apps.sequences.models import Sequence
from annotator.formats import archives
from annotator.formats.named_pictures import pictures_named
from annotator.formats.recordings import PICTURE_SUFFIXES, Recording, index_pictures
from annotator.formats.target import Target
from annotator.formats.video import VIDEO_SUFFIXES, index_video
from annotator.wording import count_of
from calibration.arrays import Ints
from calibration.errors import InputError

# In a sequence's folder.
_REPLACEMENTS = "replacements"


@dataclass(frozen=True)
class Replacement:
    sequence: Sequence
    camera: int
    # By place among the recording's files: the new files and, of videos, their timestamps.
    files: dict[int, Path]
    timestamps: dict[int, Ints]
    # The numbers of the pictures that they hold.
    pictures: Ints

    @contextmanager
    def copied(self, *, uploaded: bool) -> Iterator[dict[int, str]]:
        """The files' paths within the data folder. They are deleted again if the body fails."""
        folder = self.sequence.folder / _REPLACEMENTS / str(uuid.uuid4())
        if not uploaded:
            size = sum(path.stat().st_size for path in self.files.values())
            archives.check_room(settings.HOME, size, size)
        folder.mkdir(parents=True)
        try:
            for path in self.files.values():
                _copy(path, folder / path.name, link=uploaded)
            yield {
                place: (folder / path.name).relative_to(settings.HOME).as_posix() for place, path in self.files.items()
            }
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    @transaction.atomic
    def put_in_use(self, author: User, names: dict[int, str], *, has_new_version: bool = False) -> None:
        # Open videos, embeddings and the ground's picture are all kept by calibration version.
        if not has_new_version:
            services.add_version(self.sequence)
        row = self.sequence.recordings.get(camera=self.camera)
        for place, name in names.items():
            row.file_names[place] = name
        for place, stamps in self.timestamps.items():
            row.video_timestamps[place] = stamps.tolist()
        row.save(update_fields=["file_names", "video_timestamps"])
        start_previews(self.sequence, author)

    def forget_boxes(self) -> None:
        """Those that our detector found in the old files."""
        for boxes in self.sequence.detection_sets.filter(imported=False):
            boxes.store.forget(self.camera, self.pictures)

    def summary(self) -> str:
        name = selectors.playback_of(self.sequence).cameras[self.camera].name
        return f"{count_of(len(self.pictures), 'picture')} of {name}"


def _copy(source: Path, target: Path, link: bool) -> None:
    if link:
        # Not every file system has hard links.
        with suppress(OSError):
            os.link(source, target)
    if not target.exists():
        shutil.copyfile(source, target)


def replacement_of(sequence: Sequence, camera: str, paths: Many[Path]) -> Replacement:
    """Refuses files that would not show the same frames at the same size."""
    playback = selectors.playback_of(sequence)
    recorded = {
        each.name.casefold(): index for index, each in enumerate(playback.cameras) if playback.recordings[index]
    }
    if (index := recorded.get(camera.casefold())) is None:
        names = ", ".join(playback.cameras[each].name for each in recorded.values()) or "none"
        raise InputError(f"{sequence.name} has no recording of a camera {camera} (its recordings: {names})")
    old = playback.recordings[index]
    assert old
    kind, suffixes = ("videos", VIDEO_SUFFIXES) if old.video_timestamps else ("pictures", PICTURE_SUFFIXES)
    if not (paths := natsorted(path for path in paths if path.suffix.lower() in suffixes)):
        raise InputError(f"{camera} was recorded as {kind}, and there are none among these files")
    if len({path.parent for path in paths}) > 1:
        raise InputError(f"these {kind} lie in several folders; give only those of {camera}")
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError("no such file", missing[0])
    target = Target(playback, playback.cameras[index].name)
    return Replacement(sequence, index, *_videos(old, paths) if old.video_timestamps else _pictures(target, old, paths))


def _pictures(target: Target, old: Recording, paths: list[Path]) -> tuple[dict[int, Path], dict[int, Ints], Ints]:
    """Each replaces the picture with its name or its number."""
    folder, by_number = paths[0].parent, dict[int, str]()
    for path, (_, number, imported) in zip(
        paths, pictures_named(target, [each.name for each in paths], folder), strict=True
    ):
        if number is None or not imported:
            raise InputError(f"the recording has no picture {path.stem if number is None else number} to replace", path)
        if by_number.setdefault(number, path.name) != path.name:
            raise InputError(f"{by_number[number]} is also frame {number}", path)
    new = index_pictures(folder, [by_number[each] for each in sorted(by_number)], sorted(by_number))
    _require_size(new, old, paths[0])
    places = np.searchsorted(old.numbers, new.numbers).tolist()
    return {place: folder / name for place, name in zip(places, new.file_names, strict=True)}, {}, new.numbers


def _videos(old: Recording, paths: list[Path]) -> tuple[dict[int, Path], dict[int, Ints], Ints]:
    """Each replaces the file with its name. Where the recording has one file, the name does not matter."""
    stems = [Path(name).stem.casefold() for name in old.file_names]
    files, timestamps = dict[int, Path](), dict[int, Ints]()
    for path in paths:
        if path.stem.casefold() not in stems and len(stems) + len(paths) > 2:
            names = ", ".join(Path(name).name for name in old.file_names[:10])
            raise InputError(f"name it like the file that it replaces: {names}", path)
        place = stems.index(path.stem.casefold()) if len(stems) > 1 else 0
        if files.setdefault(place, path) != path:
            raise InputError(f"{files[place].name} replaces the same file", path)
        new = index_video(path.parent, [path.name])
        _require_size(new, old, path)
        if len(new.numbers) != (count := len(old.video_timestamps[place])):
            cause = f"it has {count_of(len(new.numbers), 'frame')}, but the video that it replaces has {count:,}"
            raise InputError(f"{cause}, so the labels would be on other pictures", path)
        (timestamps[place],) = new.video_timestamps
    parts = np.repeat(np.arange(len(stems)), list(map(len, old.video_timestamps)))
    return files, timestamps, old.numbers[np.isin(parts, list(files))]


def _require_size(new: Recording, old: Recording, path: Path) -> None:
    if new.size != old.size:
        raise InputError("it is {}x{}, but the recording is {}x{}".format(*new.size, *old.size), path)
