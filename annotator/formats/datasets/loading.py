"""What `annotator.load_release` gives: a release in our own format, read without Django, torch or a server."""

import io
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Literal, overload

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, Field, FiniteFloat

from annotator.data.attributes import AttributeSpan, attributes_at
from annotator.data.classes import PERSON
from annotator.data.tables import Instants
from annotator.formats.csv_rows import Whole
from annotator.formats.dataset import BOX_SOURCES, ORIGINS, PROJECTED, STATES, Rows
from annotator.formats.datasets import native
from annotator.formats.datasets.layout import picture_path
from annotator.formats.datasets.native_files import Files, Shapes
from annotator.formats.labels import CLASS_NAME, StatedSpan, checked_spans
from calibration.arrays import Floats, Ints, Picture
from calibration.camera import Camera, on_ground
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.ground import Ground
from calibration.readers import cameras_json
from calibration.region import Region

_BOXES: Shapes = {"frame": ("i", "n"), "camera": ("i", "n"), "box": ("f", "n", 4), "score": ("f", "n")}
_SHAPES: Mapping[str, Shapes] = {
    native.LABELS: {
        **dict.fromkeys(("frame", "id"), ("i", "n")),
        **dict.fromkeys(("position", "size"), ("f", "n", 3)),
        **dict.fromkeys(("yaw", "score"), ("f", "n")),
        **dict.fromkeys(("origin", "state"), ("u", "n")),
        "occluded": ("b", "n", "cameras"),
        **dict.fromkeys(("box_row", "box_camera"), ("i", "m")),
        "box": ("f", "m", 4),
        "box_visibility": ("f", "m"),
    },
    native.DETECTIONS: {**_BOXES, "label": ("U", "n")},
    native.EMBEDDINGS: {**_BOXES, "id": ("i", "n"), "vector": ("f", "n", "d")},
}
_SOURCES: Shapes = {native.BOX_SOURCE: ("u", "m")}
_BLOCKS_KEPT = 12
_Folder = Annotated[str, Field(pattern=r"^\w[\w-]*$")]


class _Version(BaseModel):
    format: Literal["multicam-annotator"]
    version: int


class _Sequence(BaseModel):
    name: str
    folder: _Folder
    fps: FiniteFloat
    mirrored: bool
    region: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | list[tuple[FiniteFloat, FiniteFloat]] | None
    rig: list[dict[str, Any]]
    splits: list[_Folder]


class _Index(BaseModel):
    name: str
    frames_per_block: Annotated[int, Field(gt=0)]
    # The names of the numbers in `box_source`, where boxes are tight.
    box_sources: list[str] = []
    splits: list[_Folder]
    sequences: Annotated[list[_Sequence], Field(min_length=1)]


class LoadedPerson(BaseModel, frozen=True):
    id: Whole
    class_name: str = Field(alias="class", pattern=CLASS_NAME)
    attributes: dict[str, Any]
    # In their frames they override `attributes`.
    attribute_spans: list[StatedSpan] = []


@dataclass(frozen=True, eq=False)
class PictureBoxes:
    """Those of one picture, a row each. A column is None where that kind of box has none."""

    # (n, 4): left, top, width and height in pixels.
    box: Floats
    id: Ints | None = None
    visibility: Floats | None = None
    score: Floats | None = None
    vector: NDArray[np.float32] | None = None
    # Of labels: "projected", "corrected" or "detected".
    source: list[str] | None = None
    label: NDArray[np.str_] | None = None

    def __len__(self) -> int:
        return len(self.box)


@dataclass(frozen=True, eq=False)
class LoadedSequence:
    """One of a release's sequences."""

    name: str
    fps: float
    # By name, in the rig's order.
    cameras: Mapping[str, Camera] = field(repr=False)
    region: Region | None
    ground: Ground = field(repr=False)
    mirrored: bool
    folder: str


class LoadedPart:
    """One sequence's share of one split."""

    def __init__(self, release: "LoadedRelease", sequence: LoadedSequence, split: str) -> None:
        self.release, self.sequence, self.split = release, sequence, split
        self.home, files = native.split_path(sequence.folder, split), release.files
        shapes: Shapes = {"frame": ("i", "n"), "time": ("f", "n"), "done": ("b", "n")}
        stored = files.arrays(f"{self.home}/{native.INSTANTS}", shapes)
        self.instants, self.done = Instants(stored["frame"], stored["time"]), stored["done"]
        self.labelled = files.has(f"{self.home}/{native.PEOPLE}")

    @cached_property
    def people(self) -> dict[int, LoadedPerson]:
        return {each.id: each for each in self.release.files.json(f"{self.home}/{native.PEOPLE}", list[LoadedPerson])}

    @cached_property
    def attribute_spans(self) -> dict[int, list[AttributeSpan]]:
        return {number: checked_spans(each.attribute_spans, self.release.path) for number, each in self.people.items()}

    def block(self, kind: str, place: int) -> dict[str, Any]:
        """The arrays that hold the frame at that place."""
        release, home = self.release, self.home
        name = f"{home}/{native.block_name(kind, place // release.frames_per_block)}"
        if (arrays := release.blocks.get(name)) is None:
            if not self.labelled and kind != native.DETECTIONS:
                raise InputError(
                    f"the labels of {self.split} are withheld; they are in its other archive", release.path
                )
            if kind != native.LABELS and not release.files.has(name):
                raise InputError(f"it was exported without {kind} of {self.sequence.name}", release.path)
            sources = _SOURCES if kind == native.LABELS and release.box_sources else {}
            arrays = release.blocks[name] = release.files.arrays(name, {**_SHAPES[kind], **sources}, optional=["label"])
        return arrays

    def rows(self, place: int) -> Rows:
        """Those of the whole block."""
        rows = Rows.from_columns(self.block(native.LABELS, place))
        known = (rows.origin < len(ORIGINS)) & (rows.state < len(STATES)) & np.isin(rows.tracks.id, list(self.people))
        if not known.all() or rows.occluded.shape[1] != len(self.sequence.cameras):
            raise self.release.files.error(self.home, "has labels of an unknown person, origin, state or camera")
        classes = {number: person.class_name for number, person in self.people.items()}
        return replace(rows, tracks=rows.tracks.with_classes(classes))


class LoadedFrame:
    """One frame. The labels' columns have a row a person, by rising id. A camera is its name or its index."""

    def __init__(self, clip: LoadedPart, place: int) -> None:
        self._clip, self._place = clip, place
        self.sequence, self.cameras, self.split = clip.sequence, clip.sequence.cameras, clip.split
        self.number, self.time = int(clip.instants.frame[place]), float(clip.instants.time[place])
        # Everyone in it is labelled; and its labels are in this archive.
        self.done, self.labelled = bool(clip.done[place]), clip.labelled

    def __repr__(self) -> str:
        return f"<Frame {self.number} of {self.sequence.name}>"

    @cached_property
    def _rows(self) -> Rows:
        rows = self._clip.rows(self._place)
        return rows[rows.tracks.frame == self.number]

    @property
    def ids(self) -> Ints:
        return self._rows.tracks.id

    @property
    def cuboids(self) -> Cuboids:
        return self._rows.tracks.cuboids

    @property
    def classes(self) -> list[str]:
        return list(self._rows.tracks.class_name)

    @property
    def attributes(self) -> list[dict[str, Any]]:
        people, spans = self._clip.people, self._clip.attribute_spans
        return [people[each].attributes | attributes_at(spans[each], self.number) for each in self.ids.tolist()]

    @property
    def origins(self) -> list[str]:
        return self._rows.origins

    @property
    def states(self) -> list[str]:
        return self._rows.states

    def _index(self, camera: str | int) -> int:
        names = list(self.cameras)
        if camera not in (names if isinstance(camera, str) else range(len(names))):
            raise KeyError(f"there is no camera {camera!r}; the cameras are {', '.join(names)}")
        return names.index(camera) if isinstance(camera, str) else int(camera)

    def picture(self, camera: str | int) -> Picture | None:
        """(height, width, 3) in RGB; None where the release has none."""
        name = picture_path(list(self.cameras)[self._index(camera)], self.number)
        files, name = self._clip.release.files, f"{native.sequence_path(self.sequence.folder)}/{name}"
        return np.array(Image.open(io.BytesIO(files.read(name))).convert("RGB")) if files.has(name) else None

    def boxes(self, camera: str | int) -> PictureBoxes:
        """The cuboids' projections or the tight boxes, clipped to the picture."""
        stored = self._clip.block(native.LABELS, self._place)
        own = (stored["frame"][stored["box_row"]] == self.number) & (stored["box_camera"] == self._index(camera))
        release, ids = self._clip.release, stored["id"][stored["box_row"][own]]
        names = release.box_sources or [BOX_SOURCES[PROJECTED]]
        numbers = stored[native.BOX_SOURCE][own].tolist() if release.box_sources else [0] * len(ids)
        if max(numbers, default=0) >= len(names):
            raise release.files.error(self._clip.home, "has boxes of an unknown source")
        source = [names[number] for number in numbers]
        return PictureBoxes(stored["box"][own], ids, stored["box_visibility"][own], source=source)

    def detections(self, camera: str | int) -> PictureBoxes:
        found = self._found(native.DETECTIONS, camera)
        return replace(found, label=np.full(len(found), PERSON)) if found.label is None else found

    def embeddings(self, camera: str | int) -> PictureBoxes:
        return self._found(native.EMBEDDINGS, camera)

    def _found(self, kind: str, camera: str | int) -> PictureBoxes:
        stored = self._clip.block(kind, self._place)
        own = (stored["frame"] == self.number) & (stored["camera"] == self._index(camera))
        return PictureBoxes(**{name: values[own] for name, values in stored.items() if name not in ("frame", "camera")})


class LoadedSplit(Sequence[LoadedFrame]):
    """Its frames, one sequence after the other."""

    def __init__(self, clips: list[LoadedPart]) -> None:
        self.clips, self._starts = clips, [0, *accumulate(len(clip.instants) for clip in clips)]

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> LoadedFrame: ...
    @overload
    def __getitem__(self, index: slice) -> list[LoadedFrame]: ...
    def __getitem__(self, index: int | slice) -> LoadedFrame | list[LoadedFrame]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        clip = bisect_right(self._starts, index) - 1
        return LoadedFrame(self.clips[clip], index - self._starts[clip])


class LoadedRelease:
    def __init__(self, path: Path) -> None:
        self.path, self.files = path, Files(path)
        if (version := self.files.json(native.INDEX, _Version).version) != native.VERSION:
            raise InputError(f"it is in version {version} of the format; upgrade multicam-annotator to read it", path)
        index = self.files.json(native.INDEX, _Index)
        self.name, self.frames_per_block = index.name, index.frames_per_block
        self.box_sources = index.box_sources
        self.blocks = LRUCache[str, dict[str, Any]](_BLOCKS_KEPT)
        self.sequences = [self._sequence(each) for each in index.sequences]
        clips = [
            LoadedPart(self, sequence, split)
            for sequence, each in zip(self.sequences, index.sequences, strict=True)
            for split in each.splits
            # The answers have only the withheld splits.
            if self.files.has(f"{native.split_path(sequence.folder, split)}/{native.INSTANTS}")
        ]
        found = {name: [clip for clip in clips if clip.split == name] for name in index.splits}
        self.splits = {name: LoadedSplit(own) for name, own in found.items() if own}

    def _sequence(self, stated: _Sequence) -> LoadedSequence:
        ground = self.files.unpacked(f"{native.sequence_path(stated.folder)}/{native.GROUND}", Ground.from_bytes)
        cameras = on_ground(cameras_json.placed(cameras_json.from_records(stated.rig, self.path), self.path), ground)
        region = Region.from_json(stated.region) if stated.region else None
        by_name = {camera.name: camera for camera in cameras}
        return LoadedSequence(stated.name, stated.fps, by_name, region, ground, stated.mirrored, stated.folder)

    def verify(self) -> int:
        """Reads every file that has a checksum, and returns how many those are. Raises InputError at a bad one."""
        if not self.files.checksums:
            raise InputError("it has no checksums to be verified by", self.path)
        for name in self.files.checksums:
            self.files.read(name)
        return len(self.files.checksums)
