"""A release on disk. Each file is checked against its checksum as it is read.

snapshot.json               see `contents`
<sequence>/frames.npz       the frames, and which are done
<sequence>/rows-<first>.npz the cuboids of a window of frames, the proposals that were left out too
<sequence>/detections-<first>.npz   the boxes of that window. Earlier releases have one detections.npz
<sequence>/recording-<camera>.npz, sightings-<camera>.npz, searched-<camera>.npz   see `pictures`
<sequence>/ground.npz, embeddings.npz
"""

import copy
import hashlib
import io
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotator.apps.releases.frozen.contents import ClassEntry, Contents, PartEntry, Recorded
from annotator.data.classes import PERSON, PRESETS, ObjectClass
from annotator.data.tables import Detections, Instants
from annotator.formats.dataset import STATES, Embeddings, Rows
from calibration.arrays import Bools, Ints
from calibration.camera import Camera, on_ground
from calibration.errors import InputError
from calibration.ground import FLAT, Ground
from calibration.readers import cameras_json
from calibration.region import Region

CONTENTS = "snapshot.json"
WINDOW = 250
PROPOSED = STATES.index("proposed")
Columns = dict[str, NDArray[Any]]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def windows_of(instants: Instants) -> Iterator[Instants]:
    return (instants[start : start + WINDOW] for start in range(0, len(instants), WINDOW))


class SnapshotWriter:
    def __init__(self, folder: Path) -> None:
        self.folder, self.sha256 = folder, dict[str, str]()

    def add(self, sequence: int, name: str, **columns: Any) -> None:
        # Rows without a class are read as people.
        if set(labels := columns.pop("class_name", ())) - {PERSON}:
            columns["class_name"] = np.array(labels, str)
        np.savez_compressed(content := io.BytesIO(), **columns)
        self.add_bytes(sequence, name, content.getvalue())

    def add_bytes(self, sequence: int, name: str, content: bytes) -> None:
        path = f"{sequence}/{name}.npz"
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)
        self.sha256[path] = hashlib.sha256(content).hexdigest()

    def add_rows(self, sequence: int, first: int, rows: Rows) -> None:
        tracks = rows.tracks
        flags = {"origin": rows.origin.astype(np.int8), "state": rows.state.astype(np.int8), "occluded": rows.occluded}
        numbers = {"frame": tracks.frame, "id": tracks.id, "score": tracks.score} | vars(tracks.cuboids)
        self.add(sequence, f"rows-{first}", **numbers, **flags)

    def close(self, contents: Contents) -> "Snapshot":
        (self.folder / CONTENTS).write_text(contents.model_dump_json(), encoding="utf-8")
        return Snapshot(self.folder, sha256(self.folder / CONTENTS))


def _checked(path: Path, checksum: str) -> bytes:
    content = path.read_bytes() if path.is_file() else b""
    if hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(f"the release's file {path.name} is missing, or has changed since it was made")
    return content


def _at(columns: Columns, instants: Instants) -> Columns:
    """Of columns in frame order."""
    start, stop = np.searchsorted(columns["frame"], [instants.frame[0], instants.frame[-1] + 1])
    wanted = start + np.flatnonzero(np.isin(columns["frame"][start:stop], instants.frame))
    return {name: column[wanted] for name, column in columns.items()}


class FrozenSequence:
    """Its methods take rising frames, and there must be some."""

    def __init__(self, folder: Path, contents: Contents, position: int, only: Ints | None = None) -> None:
        """With `only`, it has just those of its frames."""
        self._folder, self._contents, self.position, self._only = folder, contents, position, only
        self.about: Recorded = contents.sequences[position]
        # Readers go through in order, in steps that may straddle two windows of rows and two of boxes.
        self._window = lru_cache(4)(self._load)
        self._whole = lru_cache(None)(self._load)

    def _bytes(self, name: str) -> bytes:
        path = f"{self.position}/{name}.npz"
        return _checked(self._folder / path, self._contents.sha256[path])

    def _load(self, name: str) -> Columns:
        with np.load(io.BytesIO(self._bytes(name))) as stored:
            return dict(stored)

    @cached_property
    def ground(self) -> Ground:
        return Ground.from_bytes(self._bytes("ground")) if self.about.has_ground else FLAT

    @cached_property
    def cameras(self) -> list[Camera]:
        return on_ground(cameras_json.placed(cameras_json.from_records(self.about.cameras)), self.ground)

    @cached_property
    def region(self) -> Region | None:
        return Region.from_json(self.about.region) if self.about.region else None

    @property
    def site(self) -> str:
        """Equal for two sequences with the same cameras, region and ground."""
        return repr((self.about.cameras, self.about.region, self._contents.sha256.get(f"{self.position}/ground.npz")))

    @cached_property
    def _frames(self) -> Columns:
        frames = self._load("frames")
        kept = slice(None) if self._only is None else np.isin(frames["frame"], self._only)
        return {name: column[kept] for name, column in frames.items()}

    @property
    def instants(self) -> Instants:
        return Instants(self._frames["frame"], self._frames["time"])

    @cached_property
    def left_out(self) -> Ints:
        """The frames that narrowing has taken away."""
        return np.setdiff1d(self._load("frames")["frame"], self.instants.frame)

    @property
    def done_frames(self) -> Ints:
        return np.asarray(self.instants.frame[self._frames["done"]])

    @cached_property
    def _classes(self) -> dict[int, str]:
        return {each.id: each.label for each in self.about.people}

    @cached_property
    def not_people(self) -> list[int]:
        return [each.id for each in self.about.people if not self._contents.is_person(each.label)]

    def are_people(self, ids: Ints) -> Bools:
        return np.isin(ids, self.not_people, invert=True)

    def object_class(self, name: str) -> ObjectClass:
        """For matching boxes: its size is not frozen."""
        entry = self._contents.classes.get(name, ClassEntry())
        labels, person = tuple(entry.detector_labels), self._contents.is_person(name)
        return replace(PRESETS[PERSON], name=name, moves=entry.moves, detector_labels=labels, person=person)

    def _windows(self, kind: str, instants: Instants) -> list[Columns]:
        firsts = self.about.windows
        start, stop = (max(bisect_right(firsts, frame) - 1, 0) for frame in instants.frame[[0, -1]].tolist())
        return [_at(self._window(f"{kind}-{first}"), instants) for first in firsts[start : stop + 1]]

    def everyone(self, instants: Instants) -> Rows:
        """With the proposals that the release leaves out: they are no labels, but they have heads."""
        rows = Rows.concatenate([Rows.from_columns(part) for part in self._windows("rows", instants)])
        return replace(rows, tracks=rows.tracks.with_classes(self._classes))

    def rows(self, instants: Instants) -> Rows:
        rows = self.everyone(instants)
        return rows if self._contents.include_proposed else rows[rows.state != PROPOSED]

    def detections(self, instants: Instants, *, of_every_set: bool = False) -> Detections:
        if not self.about.detections:
            return Detections.empty()
        in_one_file = f"{self.position}/detections.npz" in self._contents.sha256
        parts = [_at(self._whole("detections"), instants)] if in_one_file else self._windows("detections", instants)
        return Detections.concatenate(
            [Detections.from_columns(each)[each["exported"] | of_every_set] for each in parts]
        )

    def _optional(self, name: str) -> Columns | None:
        return self._load(name) if f"{self.position}/{name}.npz" in self._contents.sha256 else None

    def recording(self, camera: int) -> Columns | None:
        """Which bytes show each frame. None for a release that was frozen without checksums."""
        return self._optional(f"recording-{camera}")

    def observations(self, camera: int) -> Columns | None:
        """The detector's boxes in and around its frames. None for a release that was frozen without them."""
        return self._optional(f"sightings-{camera}")

    def searched(self, camera: int) -> Columns | None:
        """Where the detector looked for those boxes. None if it had not run, or for a release frozen without that."""
        return self._optional(f"searched-{camera}")

    def embeddings(self, instants: Instants) -> Embeddings:
        return Embeddings.from_columns(_at(self._whole("embeddings"), instants))


@dataclass(frozen=True, eq=False)
class FrozenPart:
    about: PartEntry
    sequence: FrozenSequence
    withheld: bool

    @cached_property
    def instants(self) -> Instants:
        return self.sequence.instants.between(self.about.first, self.about.last)

    @cached_property
    def done(self) -> Instants:
        return self.instants[np.isin(self.instants.frame, self.sequence.done_frames)]

    @property
    def left_out(self) -> Ints:
        frames = self.sequence.left_out
        return np.asarray(frames[(frames > self.instants.frame[0]) & (frames < self.instants.frame[-1])])

    def windows(self) -> Iterator[tuple[Instants, Rows]]:
        return ((instants, self.sequence.rows(instants)) for instants in windows_of(self.instants))


class Snapshot:
    def __init__(self, folder: Path, checksum: str, person_classes: Sequence[str] | None = None) -> None:
        """The `person_classes` stand in where it has not recorded its own."""
        self.folder, self.checksum = folder, checksum
        contents = Contents.model_validate_json(_checked(folder / CONTENTS, checksum))
        if contents.person_classes is None and person_classes is not None:
            contents.person_classes = list(person_classes)
        self._hold(contents, [None] * len(contents.sequences))

    def _hold(self, contents: Contents, frames: Sequence[Ints | None]) -> None:
        self.contents = contents
        self.sequences = [FrozenSequence(self.folder, contents, position, only) for position, only in enumerate(frames)]
        self.parts = [
            FrozenPart(part, self.sequences[part.sequence], part.split in contents.withheld) for part in contents.parts
        ]

    def narrowed(self, name: str, contents: Contents, frames: Sequence[Ints]) -> "Snapshot":
        """With only those frames of each sequence, which `contents` counts. Its tallies go into the named folder."""
        narrow = copy.copy(self)
        narrow._hold(contents, frames)
        narrow.folder = self.folder / name
        return narrow

    def parts_of(self, split: str) -> list[FrozenPart]:
        if parts := [part for part in self.parts if part.about.split == split]:
            return parts
        names = ", ".join(each.name for each in self.contents.splits)
        raise InputError(f"the release has no split named {split} (its splits: {names})")
