"""The cuboids of OpenLABEL files: one file for a sequence, or one for each frame.

They are read into the world in which `calibration.readers.openlabel` puts the file's cameras.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from statistics import mode
from typing import Annotated, Any, NamedTuple

import numpy as np
from natsort import natsorted
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat
from scipy.spatial.transform import Rotation

from annotator.data.attributes import spans_from
from annotator.data.classes import PERSON
from annotator.formats.csv_rows import Whole, whole_number
from annotator.formats.datasets.collecting import Collection, numbered, rotation_of
from annotator.formats.datasets.openlabel import ANNOTATOR
from annotator.formats.labels import Labels, checked_attributes, is_attribute, state_named
from annotator.formats.named_pictures import pictures_named
from annotator.formats.recordings import PICTURE_SUFFIXES
from annotator.formats.target import Target
from annotator.wording import count_of
from calibration.arrays import Floats
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, Document, Mark, open_json
from calibration.readers.openlabel import world_from

TITLE = "OpenLABEL"
recognises = Mark((".json",), r'\A\s*\{\s*"openlabel"\s*:')
MAX_FILES, _DEPTH = 100_000, 3
_PEOPLE = {"pedestrian", "human"}
_TIME_IN_NAME = re.compile(r"\d{8}")
# Some tools write a list of one without its brackets.
_Listed = BeforeValidator(lambda value: [value] if isinstance(value, dict) else value)


class _Value(BaseModel):
    name: str | None = None
    val: str | bool


class _Number(BaseModel):
    name: str | None = None
    val: Any = None


class _Attributes(BaseModel):
    text: list[_Value] = []
    boolean: list[_Value] = []
    num: list[_Number] = []

    def values(self) -> dict[str, Any]:
        listed: list[_Value | _Number] = [*self.text, *self.boolean, *self.num]
        return {each.name: each.val for each in listed if each.name}


class _Cuboid(BaseModel):
    val: Annotated[list[FiniteFloat], Field(min_length=9, max_length=10)] | None
    coordinate_system: str | None = None
    attributes: _Attributes = _Attributes()


class _Data(_Attributes):
    cuboid: Annotated[list[_Cuboid], _Listed] = []
    # TUMTraf has no list of objects, and names the class here.
    type: str | None = None


class _Object(BaseModel):
    object_data: _Data = _Data()
    type: str | None = None
    coordinate_system: str | None = None


class _Transform(BaseModel):
    src: str
    dst: str
    transform_src_to_dst: dict[str, Any] = {}


class _Stream(BaseModel):
    uri: str = ""


class _Properties(BaseModel):
    source_frame: Whole | None = None
    done: bool | None = None
    transforms: dict[str, _Transform] = {}
    streams: dict[str, _Stream] = {}
    image_file_names: list[str] = []

    @property
    def pictures(self) -> list[str]:
        names = [*self.image_file_names, *(each.uri for each in self.streams.values())]
        return [name for name in names if Path(name).suffix.lower() in PICTURE_SUFFIXES]


class _Frame(BaseModel):
    frame_properties: _Properties = _Properties()
    objects: dict[str, _Object] = {}


class _System(BaseModel):
    parent: str | None = None


class _File(BaseModel):
    metadata: dict[str, Any] = {}
    coordinate_systems: dict[str, _System] = {}
    objects: dict[str, _Object] = {}
    frames: dict[Whole, _Frame] = {}


class _Row(NamedTuple):
    key: str
    class_name: str
    centre: Floats
    size: Sequence[float]
    rotation: Floats
    state: int
    attributes: dict[str, Any]


@dataclass(frozen=True)
class _StatedFrame:
    path: Path
    key: int
    properties: _Properties
    rows: list[_Row]


def frame_files(folder: Path) -> list[Path]:
    """Those in a folder and just below it, if the first has only one frame."""
    found = (path for depth in range(_DEPTH) for path in folder.glob("*/" * depth + "*.json"))
    files = natsorted(path for path in found if not path.name.startswith(".") and recognises(path))
    return files if files[1:] and _is_one_frame(files[0]) else []


def _is_one_frame(path: Path) -> bool:
    with suppress(InputError):
        file = open_json(path).read(_File, "openlabel")
        return len(file.frames) == 1 and file.metadata.get("annotator") != ANNOTATOR
    return False


def _has_cuboids(path: Path) -> bool:
    """Some files hold only cameras."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        return content.find(b'"cuboid"') >= 0


def label_sets(files: Sequence[Path]) -> list[Path]:
    """What stands for these OpenLABEL files in a list: a folder for those that have a frame each."""
    if len(files) < 2 or not _is_one_frame(files[0]):
        return [*filter(_has_cuboids, files)]
    by_folder = defaultdict[Path, list[Path]](list)
    for path in files:
        by_folder[path.parent].append(path)
    common = Path(os.path.commonpath(list(by_folder)))
    if len(by_folder) == len(files) and all(len(path.relative_to(common).parts) <= _DEPTH for path in files):
        return [common]
    return [folder if own[1:] else own[0] for folder, own in by_folder.items()]


def read(path: Path, target: Target) -> Labels:
    paths = frame_files(path) if path.is_dir() else [path]
    if len(paths) > MAX_FILES:
        raise InputError(f"there are {len(paths):,} OpenLABEL files, and the limit is {MAX_FILES:,}", path)
    frames, constant, left_out = list[_StatedFrame](), dict[str, dict[str, Any]](), set[str]()

    def usable(values: dict[str, Any], *, numbers: bool) -> dict[str, Any]:
        kept = {name: value for name, value in values.items() if is_attribute(name, value)}
        kept = {name: value for name, value in kept.items() if numbers or isinstance(value, str | bool)}
        left_out.update(values.keys() - kept.keys())
        return dict(checked_attributes(kept, path))

    ours = False
    for each in paths:
        document = open_json(each, MAX_LARGE_JSON_BYTES)
        file = document.read(_File, "openlabel")
        ours = file.metadata.get("annotator") == ANNOTATOR
        for key, data in ((key, described.object_data) for key, described in file.objects.items()):
            checked_attributes({value.name: value.val for value in (*data.text, *data.boolean) if value.name}, each)
            constant[key] = usable(data.values(), numbers=True)
        frames += _frames_in(document, file, ours, target)
    placed = _placed(frames, target, path)
    classes = defaultdict[str, list[str]](list)
    for row in (row for frame in placed.values() for row in frame.rows):
        classes[row.key].append(row.class_name)
    keys = [*{**constant, **classes}]
    ids, usual = numbered(keys, list(map(whole_number, keys)), target.notes), {k: mode(v) for k, v in classes.items()}
    if changing := sum(len({name.casefold() for name in names}) > 1 for names in classes.values()):
        target.notes.append(f"The class of {count_of(changing, 'object')} changes, so each has its most frequent one.")

    found, states, by_frame = Collection(path), [], defaultdict[int, dict[int, dict[str, Any]]](dict)
    for number, frame in placed.items():
        for row in frame.rows:
            found.add_centred(number, ids[row.key], row.centre, row.size, row.rotation, usual[row.key])
            # Other tools' numbers in a frame are measurements, such as a speed, which the first edit would make wrong.
            by_frame[ids[row.key]][number] = usable(row.attributes, numbers=ours)
            states.append(row.state)
    if left_out:
        target.notes.append(
            f"Left out values of the attributes {', '.join(repr(each[:50]) for each in sorted(left_out)[:10])}."
        )
    return replace(
        found.labels_in({number: frame.properties.done for number, frame in placed.items()}),
        attributes={ids[key]: values for key, values in constant.items()},
        attribute_spans={number: spans_from(own) for number, own in by_frame.items()},
        state=np.array(states, np.int64),
    )


def _frames_in(document: Document, file: _File, ours: bool, target: Target) -> Iterator[_StatedFrame]:
    path, moving = document.path, _moving(document, file)

    @cache
    def to_world(system: str | None) -> Floats:
        matrix, name, seen = world_from(document, system, target.playback.cameras), system, set()
        while name in file.coordinate_systems and name not in seen:
            seen.add(name)
            if {name, parent := file.coordinate_systems[name].parent} <= moving:
                raise InputError(f"its cuboids are in {name[:60]}, which moves; they must be in a fixed system", path)
            name = parent
        return matrix

    for place, frame in file.frames.items():
        rows = []
        for key, seen in frame.objects.items():
            described, data = file.objects.get(key, seen), seen.object_data
            if not (name := described.type or described.object_data.type or data.type):
                keys = ("openlabel", "frames", str(place), "objects", key)
                raise document.error(f"there is no object {key[:40]} with a type", *keys)
            # An object that never moves may have its cuboid once, outside the frames.
            if not (cuboid := next((each for each in data.cuboid or described.object_data.cuboid if each.val), None)):
                continue
            values, matrix = cuboid.val or [], to_world(cuboid.coordinate_system or described.coordinate_system)
            turn = rotation_of(values[3:7], path) if values[9:] else Rotation.from_euler("xyz", values[3:6]).as_matrix()
            about, centre = cuboid.attributes.values(), matrix[:3] @ [*values[:3], 1]
            attributes = {name: about[name] for name in about if name not in ("origin", "state")} | data.values()
            name = PERSON if name.casefold() in _PEOPLE and not ours else name
            state = state_named(about.get("state"))
            rows.append(_Row(key, name, centre, values[-3:], matrix[:3, :3] @ turn, state, attributes))
        yield _StatedFrame(path, place, frame.frame_properties, rows)


def _moving(document: Document, file: _File) -> set[str]:
    """The systems of the frames' transforms, but for those that only repeat a fixed pose, in either direction."""
    pose = cache(lambda src, dst: np.linalg.solve(world_from(document, dst), world_from(document, src)))

    def repeats(move: _Transform) -> bool:
        with suppress(InputError, ValueError, TypeError):
            stated = np.array(move.transform_src_to_dst.get("matrix4x4"), float).reshape(4, 4)
            both = pose(move.src, move.dst), pose(move.dst, move.src)
            return any(np.allclose(stated, each, rtol=0, atol=1e-3) for each in both)
        return False

    moves = (move for each in file.frames.values() for move in each.frame_properties.transforms.values())
    return {name for move in moves if not repeats(move) for name in (move.src, move.dst)}


def _placed(frames: list[_StatedFrame], target: Target, path: Path) -> dict[int, _StatedFrame]:
    """By the sequence's frame: the one that each states, or that of its pictures, of its file's name, or its key."""
    numbers = _frames_named((each.properties.pictures for each in frames), target, path)
    # Those of a video are no files, and some tools name one picture throughout.
    hits = [number for number in numbers if number is not None]
    if len({*hits}) < len(hits) or any(each and each.video_timestamps for each in target.playback.recordings):
        numbers = []
    a_file_each = len({each.path for each in frames}) == len(frames)
    if not numbers and a_file_each and (frames[1:] or _TIME_IN_NAME.search(path.name)):
        numbers = _frames_named(([each.path.name] for each in frames), target, path)
    placed, lacking = dict[int, _StatedFrame](), []
    for frame, number in zip(frames, numbers or [each.key for each in frames], strict=True):
        stated = frame.properties.source_frame
        if (number := number if stated is None else stated) is None:
            lacking.append(frame)
        elif (other := placed.setdefault(number, frame)) is not frame:
            names = (f"{each.path.parent.name}/{each.path.name}" for each in (other, frame))
            raise InputError(f"frame {number} is labelled twice, in {' and in '.join(names)}; keep one", path)
    if lacking:
        target.notes.append(
            f"Left out the labels of {count_of(len(lacking), 'frame')} whose pictures the sequence lacks,"
            f" from frame {lacking[0].key} of {lacking[0].path.name}."
        )
    return placed


def _frames_named(names: Iterable[list[str]], target: Target, path: Path) -> list[int | None]:
    """For each list of names, the first frame that the sequence has. Empty if it has none at all."""
    lists = list(names)
    found = iter(pictures_named(target, [name for own in lists for name in own], path, by_camera=False))
    known = [[each.number for each in [next(found) for _ in own] if each.imported] for own in lists]
    return [own[0] if own else None for own in known] if any(known) and all(lists) else []
