"""Market-1501: crops for training, queries and a gallery, with no person on both sides."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from pathlib import Path

import numpy as np

from annotator.formats.dataset import BOX_SOURCES, Dataset, DatasetSequence
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.wording import count_of
from calibration.errors import InputError

TRAIN, QUERY, GALLERY = "bounding_box_train", "query", "bounding_box_test"
LEAST_VISIBILITY, LEAST_HEIGHT_PX, LEAST_INTERVAL_S = 0.5, 32, 1.0
# What torchreid's loader of this data set asserts.
_MOST_CAMERAS, _MOST_PEOPLE = 6, 1501
Person = tuple[DatasetSequence, int]


class Side(IntEnum):
    """Whoever is on several stays on the first: a model may have met them, and what is public tells nothing more."""

    TRAIN = 0
    TEST = 1
    WITHHELD = 2


@dataclass(frozen=True)
class Crop:
    person: Person
    camera: int
    frame: int
    # Left, top, right and bottom.
    corners: tuple[int, ...]
    # Visible pixels.
    worth: float
    # Can be told only from the labels.
    secret: int
    box_source: str


def write(folder: Path, dataset: Dataset) -> list[str]:
    if not (dataset.answers or all(source.pictures for source in dataset.sources)):
        raise InputError("Market-1501's format is made of crops, so it needs the pictures")
    sides, shared = _sides(dataset)
    best = defaultdict[Person, dict[int, Crop]](dict)
    for part in dataset.parts:
        for crop in _crops(PartExport(dataset, part), sides, counted=False):
            known = best[crop.person].setdefault(crop.camera, crop)
            best[crop.person][crop.camera] = crop if crop.worth > known.worth else known
    # A query's matches in its own camera do not count, so it needs another.
    queries = {crop for person, crops in best.items() if sides[person] and len(crops) > 1 for crop in crops.values()}
    order = sorted(best, key=lambda person: (sides[person], dataset.sources.index(person[0]), person[1]))
    # From 1, since 0 is the background.
    numbers = {person: index + 1 for index, person in enumerate(order)}
    if dataset.answers:
        layout.write_text(folder / "answers.csv", "file,market_id\n")
    else:
        for name in (TRAIN, QUERY, GALLERY):
            (folder / name).mkdir()
    for export in exports(dataset):
        _write_crops(folder, export, sides, numbers, queries)
    shown = [person for person in order if (sides[person] == Side.WITHHELD) == dataset.answers]
    rows = [f"{numbers[each]},{layout.sequence_name(dataset, each[0])},{each[1]}\n" for each in shown]
    layout.write_text(
        folder / ("answer_ids.csv" if dataset.answers else "ids.csv"), "market_id,sequence,id\n" + "".join(rows)
    )
    training = sum(sides[person] == Side.TRAIN for person in order)
    asked = count_of(len(queries), "query", "queries")
    notes = [f"{count_of(training, 'person is', 'people are')} for training; the test side has {asked}."]
    if shared:
        notes.append(
            f"{count_of(shared, 'person is', 'people are')} in splits on both sides, and kept out of the test side."
        )
    if not queries:
        notes.append("Nobody on the test side is seen well by two cameras, so there is nothing to query.")
    if len(order) > _MOST_PEOPLE or any(len(source.cameras) > _MOST_CAMERAS for source in dataset.sources):
        notes.append(
            f"torchreid's Market1501 class refuses more than {_MOST_CAMERAS} cameras or {_MOST_PEOPLE} people."
        )
    return notes + layout.on_other_classes(dataset, "are left out")


def _side_of(dataset: Dataset, split: str) -> Side | None:
    """None for a lone split that does not say which it is: its people are dealt out."""
    splits = list(dict.fromkeys(part.split for part in dataset.parts))
    if split in dataset.withheld:
        return Side.WITHHELD
    if tests := [name for name in splits if name.lower().startswith("test") or name in dataset.withheld]:
        return Side(split in tests)
    if split.lower().startswith("train"):
        return Side.TRAIN
    others = [name for name in splits if not name.lower().startswith("train")]
    return Side(split == others[-1]) if len(splits) > 1 else None


def _sides(dataset: Dataset) -> tuple[dict[Person, Side], int]:
    """And how many people are on several."""
    found = defaultdict[Person, set[Side]](set)
    for part in dataset.parts:
        ids = set[int]()
        for _, rows in dataset.scan(part):
            ids.update(rows.tracks.id[rows.tracks.has_class(part.source.is_person)].tolist())
        side = _side_of(dataset, part.split)
        for index, number in enumerate(sorted(ids)):
            found[part.source, number].add(Side(index % 2) if side is None else side)
    return {person: min(sides) for person, sides in found.items()}, sum(len(sides) > 1 for sides in found.values())


def _crops(export: PartExport, sides: dict[Person, Side], counted: bool) -> Iterator[Crop]:
    """A picture's are together. Neighbouring frames look alike, so a camera gives a person's only now and then."""
    dataset, part, source = export.dataset, export.part, export.source
    side, latest = _side_of(dataset, part.split), dict[tuple[int, int], float]()
    for instants, rows in dataset.scan(part):
        for camera, view in enumerate(export.views(rows)):
            tracks, corners = view.rows.tracks, np.rint(view.clipped).astype(int)
            large = (corners[:, 2:] - corners[:, :2] >= [2, LEAST_HEIGHT_PX]).all(axis=1)
            fit = large & (view.visibility >= LEAST_VISIBILITY) & tracks.has_class(source.is_person)
            times, worth = instants.times_of(tracks.frame), view.uncovered * view.box[:, 2:].prod(axis=1)
            for row in np.flatnonzero(fit):
                number, frame = int(tracks.id[row]), int(tracks.frame[row])
                rested = times[row] - latest.get((number, camera), -np.inf) >= LEAST_INTERVAL_S - 1e-6
                if rested and side in (None, sides[source, number]):
                    latest[number, camera] = times[row]
                    hidden = repr((frame, number, camera, layout.rounded(tracks.cuboids.position[row], 6)))
                    secret = int.from_bytes(hashlib.blake2b(hidden.encode(), digest_size=7).digest())
                    box, how = tuple(corners[row].tolist()), BOX_SOURCES[view.source[row]]
                    yield Crop((source, number), camera, frame, box, round(worth[row]), secret, how)
        dataset.advance(len(instants) * counted)


def _write_crops(
    folder: Path, export: PartExport, sides: dict[Person, Side], numbers: dict[Person, int], queries: set[Crop]
) -> None:
    dataset, sequence = export.dataset, export.dataset.sources.index(export.source) + 1
    for (camera, frame), crops in groupby(_crops(export, sides, counted=True), lambda crop: (crop.camera, crop.frame)):
        picture = None if dataset.answers else export.picture(camera, frame)
        for crop in crops:
            side, number, (left, top, right, bottom) = sides[crop.person], numbers[crop.person], crop.corners
            who, when = (0, crop.secret) if side == Side.WITHHELD else (number, frame)
            name = f"{who:04d}_c{camera + 1}s{sequence}_{when:06d}_00.jpg"
            for home in [GALLERY if side else TRAIN] + [QUERY] * (crop in queries):
                if dataset.answers:
                    layout.append(folder / "answers.csv", f"{home}/{name},{number}\n")
                elif picture is not None:
                    layout.write_picture(picture[top:bottom, left:right], folder / home / name)
                    # In a list, the order of the withheld crops would tell who they show.
                    if export.tight:
                        layout.write_text(
                            (folder / "box_sources" / home / name).with_suffix(".txt"), f"{crop.box_source}\n"
                        )
