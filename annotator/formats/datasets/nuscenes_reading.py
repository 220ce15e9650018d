"""The cuboids of one scene in nuScenes's tables."""

from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from annotator.data.classes import PERSON
from annotator.formats.datasets.collecting import Collection, Triple, Whole, numbered, rotation_of
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from calibration.errors import InputError
from calibration.readers.files import MAX_LARGE_JSON_BYTES, open_json

_ANNOTATIONS = "sample_annotation.json"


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


class _Annotation(_Row):
    sample_token: str
    instance_token: str
    translation: Triple
    size: Triple
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


RowT = TypeVar("RowT", bound=_Row)


def recognises(path: Path) -> bool:
    """The folder of tables, or the one with the annotations."""
    return (path if path.name == _ANNOTATIONS else path / _ANNOTATIONS).is_file()


def _table(path: Path, shape: TypeAdapter[list[RowT]]) -> dict[str, RowT]:
    return {row.token: row for row in open_json(path, MAX_LARGE_JSON_BYTES).read(shape)}


def _linked(table: dict[str, RowT], token: str, path: Path) -> RowT:
    if token not in table:
        raise InputError(f"there is no row with the token {token[:40]!r}, which another table names", path)
    return table[token]


def read(path: Path, target: Target) -> Labels:
    folder = path if path.is_dir() else path.parent
    scenes = list(_table(folder / "scene.json", TypeAdapter(list[_Scene])).values())
    scene = scenes[target.among([each.name for each in scenes], folder)]
    every_sample = _table(folder / "sample.json", TypeAdapter(list[_Sample]))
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
    categories = _table(folder / "category.json", TypeAdapter(list[_Named]))
    instances = _table(folder / "instance.json", TypeAdapter(list[_Instance]))
    annotations = [
        each
        for each in _table(folder / _ANNOTATIONS, TypeAdapter(list[_Annotation])).values()
        if _linked(every_sample, each.sample_token, folder / "sample.json").token in frames
    ]
    people = {
        each.instance_token: _linked(instances, each.instance_token, folder / "instance.json") for each in annotations
    }
    ids = numbered(list(people), [each.id for each in people.values()], target.notes)
    found = Collection(folder / _ANNOTATIONS)
    for each in annotations:
        name = _linked(categories, people[each.instance_token].category_token, folder / "category.json").name
        (width, length, height), (w, x, y, z) = each.size, each.rotation
        found.add_centred(
            frames[each.sample_token],
            ids[each.instance_token],
            np.array(each.translation),
            (length, width, height),
            rotation_of(x, y, z, w, folder / _ANNOTATIONS),
            people[each.instance_token].own_class or (PERSON if name.startswith("human.pedestrian") else name),
        )
    return found.labels_in(
        dict.fromkeys(scene.frames_left_out, False) | {frames[each.token]: each.done for each in samples}
    )
