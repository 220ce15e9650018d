"""nuScenes: the thirteen tables for each split, with a scene for each sequence and an ego vehicle that stands still."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from scipy.spatial.transform import Rotation
from typing_extensions import TypeForm

from annotator.data.attributes import spans_from
from annotator.data.classes import PERSON
from annotator.data.tables import Instants
from annotator.formats.csv_rows import Whole
from annotator.formats.dataset import ORIGINS, Dataset, Rows
from annotator.formats.datasets import layout
from annotator.formats.datasets.collecting import Collection, Triple, numbered, rotation_of
from annotator.formats.datasets.export import PartExport, exports
from annotator.formats.datasets.layout import Items, rounded
from annotator.formats.datasets.optics import pinhole
from annotator.formats.labels import Labels, checked_attributes
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, open_json

ADULT = "human.pedestrian.adult"
TABLES = (
    *("attribute", "calibrated_sensor", "category", "ego_pose", "instance", "log", "map"),
    *("sample", "sample_annotation", "sample_data", "scene", "sensor", "visibility"),
)
_LEVELS = (0, 40, 60, 80, 100)
# The loader wants a map that exists.
_MAP = "maps/none.png"
# With 0, the devkit and the converters throw a box away as unseen.
_NO_LIDAR = -1
Record = dict[str, Any]
_ANNOTATIONS = "sample_annotation.json"


def _token(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


class _Chains:
    """Records that point to their neighbours. Each waits until its successor is known."""

    def __init__(self, table: Items) -> None:
        self._table, self._waiting = table, dict[int, Record]()
        self.first, self.last, self.counts = dict[int, str](), dict[int, str](), Counter[int]()

    def add(self, chain: int, record: Record) -> None:
        if before := self._waiting.get(chain):
            self._table.add(before | {"next": record["token"]})
        self._waiting[chain] = record | {"prev": self.last.get(chain, ""), "next": ""}
        self.first.setdefault(chain, record["token"])
        self.last[chain] = record["token"]
        self.counts[chain] += 1

    def finish(self) -> None:
        for record in self._waiting.values():
            self._table.add(record)


def write(folder: Path, dataset: Dataset) -> list[str]:
    notes = []
    layout.write_picture(np.zeros((8, 8), np.uint8), folder / _MAP)
    for split in dict.fromkeys(part.split for part in dataset.written):
        with ExitStack() as stack:
            tables = {name: stack.enter_context(layout.gathering(folder)) for name in TABLES}
            scenes = [_SceneWriter(folder, export, tables) for export in exports(dataset, pinhole, split)]
            for scene in scenes:
                notes += scene.write()
            _write_shared(tables, scenes)
            for name, table in tables.items():
                layout.write_json(folder / f"v1.0-{split}" / f"{name}.json", table)
    return notes


def _write_shared(tables: dict[str, Items], scenes: list["_SceneWriter"]) -> None:
    for name in sorted({ADULT}.union(*(scene.categories for scene in scenes))):
        tables["category"].add({"token": _token("category", name), "name": name, "description": ""})
    for channel in dict.fromkeys(channel for scene in scenes for channel in scene.channels):
        tables["sensor"].add({"token": _token("sensor", channel), "channel": channel, "modality": "camera"})
    for origin in ORIGINS:
        description = "Where the cuboid came from."
        tables["attribute"].add(
            {"token": _token("origin", origin), "name": f"origin.{origin}", "description": description}
        )
    for token, row in {token: row for scene in scenes for token, row in scene.attributes.items()}.items():
        tables["attribute"].add({"token": token, **row})
    for level, (low, high) in enumerate(pairwise(_LEVELS), start=1):
        description = f"From {low} to {high} % of the box is visible in the camera that sees the most of it."
        tables["visibility"].add({"token": str(level), "level": f"v{low}-{high}", "description": description})
    logs = [scene.token("log") for scene in scenes]
    tables["map"].add({"token": _token("map"), "log_tokens": logs, "category": "semantic_prior", "filename": _MAP})


class _SceneWriter:
    def __init__(self, folder: Path, export: PartExport, tables: dict[str, Items]) -> None:
        self._folder, self._export, self._tables = folder, export, tables
        self._part, self._name = export.part, export.sequence_name
        self.channels, self.categories = [f"CAM_{name}" for name in export.camera_names], set[str]()
        self.attributes = dict[str, Record]()
        # Among the cameras: models work in the ego's frame in single precision, and score only what is near it.
        self._ego = np.append(np.mean([camera.centre[:2] for camera in export.cameras], axis=0).round(), 0.0) + 0.0
        self._samples, self._pictures, self._people = (
            _Chains(tables[name]) for name in ("sample", "sample_data", "sample_annotation")
        )

    def token(self, *parts: object) -> str:
        return _token(self._part.split, self._name, *parts)

    def write(self) -> list[str]:
        for instants, rows in self._export.chunks():
            self._add_samples(instants, rows)
            self._add_annotations(rows)
        for chains in (self._samples, self._pictures, self._people):
            chains.finish()
        self._add_cameras()
        self._add_instances()
        name, samples = self._part.source.name, self._samples
        log = {"logfile": self._name, "vehicle": "none", "date_captured": "", "location": self._name}
        self._tables["log"].add({"token": self.token("log"), **log})
        ends = {"first_sample_token": samples.first[0], "last_sample_token": samples.last[0]}
        about = {"name": name, "description": "", "log_token": self.token("log"), "nbr_samples": samples.counts[0]}
        holes = {"frames_left_out": self._part.left_out.tolist()} if len(self._part.left_out) else {}
        self._tables["scene"].add({"token": self.token("scene"), **about, **ends, **holes})
        return self._export.explain_lenses(self._folder / "lenses" / self._name)

    def _file_name(self, camera: int, frame: int) -> str:
        return f"samples/{self.channels[camera]}/{self._name}__{self.channels[camera]}__{frame:08d}.jpg"

    def _add_samples(self, instants: Instants, rows: Rows) -> None:
        missing = self._export.write_pictures(self._folder, instants, self._file_name)
        for frame, _, time, done, _ in self._export.frames(instants, rows):
            sample, ego, stamp = self.token("sample", frame), self.token("ego", frame), round(time * 1e6)
            about = {"timestamp": stamp, "scene_token": self.token("scene"), "frame": frame, "done": done}
            self._samples.add(0, {"token": sample, **about})
            pose = {"translation": self._ego.tolist(), "rotation": [1.0, 0.0, 0.0, 0.0]}
            self._tables["ego_pose"].add({"token": ego, "timestamp": stamp, **pose})
            for index, camera in enumerate(self._export.cameras):
                if (index, frame) not in missing:
                    links = {
                        "sample_token": sample,
                        "ego_pose_token": ego,
                        "calibrated_sensor_token": self.token("camera", index),
                    }
                    file = {"filename": self._file_name(index, frame), "fileformat": "jpg"}
                    size = {"width": camera.width, "height": camera.height, "timestamp": stamp, "is_key_frame": True}
                    self._pictures.add(index, {"token": self.token("picture", index, frame), **links, **file, **size})

    def _add_annotations(self, rows: Rows) -> None:
        tracks, best = rows.tracks, np.zeros(len(rows))
        for view in self._export.views(rows):
            best[view.index] = np.maximum(best[view.index], view.visibility)
        half, zero = tracks.cuboids.yaw / 2, np.zeros(len(rows))
        columns = (
            rounded(layout.centres_of(tracks.cuboids), 6),
            rounded(tracks.cuboids.size[:, [1, 0, 2]], 6),
            rounded(np.column_stack([np.cos(half), zero, zero, np.sin(half)]), 9),
            (np.digitize(100 * best, _LEVELS[1:-1]) + 1).tolist(),
            rows.origins,
        )
        for frame, number, centre, size, turn, level, origin in zip(
            tracks.frame.tolist(), tracks.id.tolist(), *columns, strict=True
        ):
            record = {
                "token": self.token("annotation", frame, number),
                "sample_token": self.token("sample", frame),
                "instance_token": self.token("instance", number),
                "attribute_tokens": [_token("origin", origin), *self._attribute_tokens(number, frame)],
                "visibility_token": str(level),
                "translation": centre,
                "size": size,
                "rotation": turn,
                "num_lidar_pts": _NO_LIDAR,
                "num_radar_pts": 0,
            }
            self._people.add(number, record)

    def _attribute_tokens(self, number: int, frame: int) -> Iterator[str]:
        """nuScenes has a row for each value, named like `pedestrian.moving`. The other fields are ours."""
        for name, value in self._part.source.attributes_at(number, frame).items():
            mutable = name in self._part.changing.get(number, ())
            words = value if isinstance(value, str) else json.dumps(value)
            row = {"name": f"{name}.{words}", "description": "", "attribute": name, "value": value, "mutable": mutable}
            self.attributes[token := _token("attribute", name, value, mutable)] = row
            yield token

    def _add_cameras(self) -> None:
        for index, (channel, camera) in enumerate(zip(self.channels, self._export.cameras, strict=True)):
            record = {
                "token": self.token("camera", index),
                "sensor_token": _token("sensor", channel),
                "translation": (camera.centre - self._ego).tolist(),
                "rotation": Rotation.from_matrix(camera.R.T).as_quat(canonical=True, scalar_first=True).tolist(),
                "camera_intrinsic": camera.K.tolist(),
            }
            self._tables["calibrated_sensor"].add(record)

    def _add_instances(self) -> None:
        people = self._people
        for number in sorted(people.counts):
            name = self._part.source.classes[number]
            self.categories.add(category := ADULT if self._part.source.is_person(name) else name)
            record = {
                "token": self.token("instance", number),
                "category_token": _token("category", category),
                "nbr_annotations": people.counts[number],
                "first_annotation_token": people.first[number],
                "last_annotation_token": people.last[number],
                "id": number,
                "class": name,
            }
            self._tables["instance"].add(record)


class _Row(BaseModel):
    token: str


class _Named(_Row):
    name: str


class _Scene(_Named):
    # In our own files. Nobody is interpolated across them.
    frames_left_out: list[Whole] = []


class _Sample(_Row):
    scene_token: str
    timestamp: FiniteFloat
    frame: Whole | None = None
    # The data set labels everyone, so only our own exports have this.
    done: bool = True


class _Instance(_Row):
    category_token: str
    id: Whole | None = None
    # In our own files: what the project called it.
    own_class: str | None = Field(None, alias="class")


class _Attribute(_Named):
    # In our own files.
    attribute: str | None = None
    value: Any = None
    mutable: bool = True

    def stated(self) -> dict[str, Any]:
        if self.attribute is not None:
            return {self.attribute: self.value}
        name, dot, value = self.name.partition(".")
        return {} if name == "origin" and value in ORIGINS else {name: value if dot else True}


class _Annotation(_Row):
    attribute_tokens: list[str] = []
    sample_token: str
    instance_token: str
    translation: Triple
    size: Triple
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


RowT = TypeVar("RowT", bound=_Row)


def recognises(path: Path) -> bool:
    """The folder of tables, or the one with the annotations."""
    return (path if path.name == _ANNOTATIONS else path / _ANNOTATIONS).is_file()


class _Table(dict[str, RowT]):
    """Rows by their tokens."""

    def __init__(self, path: Path, shape: TypeForm[list[RowT]]) -> None:
        super().__init__((row.token, row) for row in open_json(path, MAX_LARGE_JSON_BYTES).read(shape))
        self._path = path

    def __missing__(self, token: str) -> NoReturn:
        raise InputError(f"there is no row with the token {token[:40]!r}, which another table names", self._path)


def read(path: Path, target: Target) -> Labels:
    folder = path if path.is_dir() else path.parent
    scenes = list(_Table(folder / "scene.json", list[_Scene]).values())
    scene = scenes[target.among([each.name for each in scenes], folder)]
    every_sample = _Table(folder / "sample.json", list[_Sample])
    samples = sorted(
        (each for each in every_sample.values() if each.scene_token == scene.token), key=lambda each: each.timestamp
    )
    numbers = [each.frame for each in samples if each.frame is not None]
    if len(numbers) < len(samples):
        if (count := len(target.playback.instants)) not in (0, len(samples)) and target.stride == 1:
            raise InputError(
                f"its {len(samples):,} samples must be the sequence's frames, of which there are {count:,}", folder
            )
        numbers = target.frames_at(np.arange(len(samples)), folder).tolist()
    frames = {each.token: number for each, number in zip(samples, numbers, strict=True)}
    categories = _Table(folder / "category.json", list[_Named])
    instances = _Table(folder / "instance.json", list[_Instance])
    every_annotation = _Table(folder / _ANNOTATIONS, list[_Annotation]).values()
    annotations = [each for each in every_annotation if every_sample[each.sample_token].token in frames]
    people = {each.instance_token: instances[each.instance_token] for each in annotations}
    ids = numbered(list(people), [each.id for each in people.values()], target.notes)
    found = Collection(folder / _ANNOTATIONS)
    for each in annotations:
        person, (width, length, height), (w, x, y, z) = people[each.instance_token], each.size, each.rotation
        category = categories[person.category_token].name
        name = person.own_class or (PERSON if category == ADULT else category)
        centre, turn = np.array(each.translation), rotation_of((x, y, z, w), folder / _ANNOTATIONS)
        found.add_centred(frames[each.sample_token], ids[person.token], centre, (length, width, height), turn, name)
    done = {frames[each.token]: each.done for each in samples}
    labels = found.labels_in(dict.fromkeys(scene.frames_left_out, False) | done)
    if not (listing := folder / "attribute.json").exists():
        return labels
    rows, whole = _Table(listing, list[_Attribute]), defaultdict[int, dict[str, Any]](dict)
    by_frame = defaultdict[int, dict[int, dict[str, Any]]](dict)
    for each in annotations:
        number = ids[each.instance_token]
        changing = by_frame[number].setdefault(frames[each.sample_token], {})
        for row in (rows[token] for token in each.attribute_tokens):
            (changing if row.mutable else whole[number]).update(row.stated())
        checked_attributes(changing, listing)
    return replace(
        labels,
        attributes={number: checked_attributes(own, listing) for number, own in whole.items()},
        attribute_spans={number: spans_from(own) for number, own in by_frame.items()},
    )
