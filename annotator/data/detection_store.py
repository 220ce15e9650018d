"""A detection set on disk. Its `frame` is always the number of a camera's own picture, not a frame of the sequence."""

import hashlib
import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.columns import find
from annotator.data.files import whole_file
from annotator.data.store import LAST_FRAME, Store
from annotator.data.tables import Detections
from calibration.arrays import Bools, Floats, Ints, Names
from calibration.table import Table

NOT_SEARCHED = -1
WHOLE_PICTURE = GENERAL_DETECTOR = 0
_SAMPLED_PARTS = 32
_NO_PLACES = np.empty((0, 4))


@dataclass(frozen=True, eq=False)
class SearchedPictures(Table):
    frame: Ints
    camera: Ints
    # The time in nanoseconds that the boxes of one call of `DetectionStore.add` share. A picture's newest counts.
    batch: Ints
    # Of its boxes. A row with NOT_SEARCHED is a tombstone for the row with the same three values above.
    count: Ints
    # Which part was searched: WHOLE_PICTURE, or a key for `DetectionStore.places`.
    area: Ints
    # GENERAL_DETECTOR, or a site detector's number. Negative where the general one took over from that one.
    detector: Ints
    # Those that were searched for beside people, one a line.
    labels: Names

    def searched_for(self, labels: Collection[str]) -> Bools:
        """Which pictures were searched for all of them."""
        enough = [each for each in set(self.labels.tolist()) if {*each.splitlines()} >= {*labels}]
        return np.isin(self.labels, np.array(enough, object))

    def rows_of(self, camera: Ints | int, frame: Ints) -> Ints:
        """The row of each of those pictures, or -1. There must be one row a picture, in order."""
        return find(_keys(self.camera, self.frame), _keys(camera, frame))

    def counts_of(self, camera: int, frame: Ints) -> Ints:
        """How many boxes each of those pictures has, or NOT_SEARCHED."""
        return np.append(self.count, NOT_SEARCHED)[self.rows_of(camera, frame)]


class DetectionStore:
    """Two stores that only grow: the boxes, and the pictures that were searched, including those with nobody in them.

    A box counts only once its picture is stored, so a writer that is killed between the two leaves no half.
    """

    def __init__(self, folder: Path) -> None:
        # A backup lists a folder before those inside it, so it never has a picture without that picture's boxes.
        self._pictures, self._boxes = Store(folder), Store(folder / "boxes")
        self._areas, self._detector_labels = folder / "areas", folder / "detector-labels.json"

    @property
    def version(self) -> int:
        """Rises with every change."""
        return len(self._pictures.parts())

    def add(
        self,
        detections: Detections,
        searched: Ints | None = None,
        areas: Sequence[int] | None = None,
        detector: int = GENERAL_DETECTOR,
        labels: Collection[str] = (),
    ) -> None:
        """`searched` has a row of camera and number for each picture. Without it, they are those that have a box.

        `areas` has one for each camera. Without it, whole pictures were searched.
        """
        boxed, batch = np.sort(_keys(detections.camera, detections.frame)), time.time_ns()
        keys = np.unique(boxed if searched is None else _keys(searched[:, 0], searched[:, 1]))
        counts = np.searchsorted(boxed, keys, side="right") - np.searchsorted(boxed, keys)
        frame, camera, same = keys >> 16, keys & 0xFFFF, np.ones(len(keys), np.int64)
        area = same * WHOLE_PICTURE if areas is None else np.array(areas, np.int64)[camera]
        self._boxes.add(detections.columns() | {"batch": np.full(len(detections), batch)})
        sought = np.array("\n".join(sorted(labels)), object).repeat(len(keys))
        self._pictures.add(
            SearchedPictures(frame, camera, same * batch, counts, area, same * detector, sought).columns()
        )

    def add_area(self, places: Floats, other_places: Floats = _NO_PLACES) -> int:
        """The key of the area that those boxes cover."""
        key = area_key(places, other_places)
        for name, corners in [(f"{key}", places)] + [(f"{key}-others", other_places)] * bool(len(other_places)):
            if not (path := self._areas / f"{name}.npy").exists():
                with whole_file(path) as draft, draft.open("wb") as file:
                    np.save(file, corners)
        return key

    def places(self, area: int) -> Floats:
        """(n, 4): the corners of a person at each place where people were looked for. They may leave the picture."""
        return np.asarray(np.load(self._areas / f"{area}.npy"))

    def other_places(self, area: int) -> Floats:
        """As `places`, of all the other objects that were looked for."""
        path = self._areas / f"{area}-others.npy"
        return np.asarray(np.load(path)) if path.exists() else _NO_PLACES

    @property
    def detector_labels(self) -> list[str] | None:
        """All that the set's general detector can give. None until a worker has loaded it."""
        return json.loads(self._detector_labels.read_bytes()) if self._detector_labels.exists() else None

    def note_detector_labels(self, labels: list[str]) -> None:
        if labels != self.detector_labels:
            with whole_file(self._detector_labels) as draft:
                draft.write_text(json.dumps(labels))

    def forget(self, camera: int, pictures: Ints) -> None:
        """So that the next run searches those pictures again."""
        rows = self._searches(pictures.min(initial=LAST_FRAME), pictures.max(initial=0))
        rows = rows[(rows.camera == camera) & np.isin(rows.frame, pictures)]
        self._pictures.add(replace(rows, count=np.full(len(rows), NOT_SEARCHED)).columns())

    def searched(self, first: int = 0, last: int = LAST_FRAME) -> SearchedPictures:
        """One row a picture, in order of number and camera."""
        rows = self._searches(first, last)
        keys = _keys(rows.camera, rows.frame)
        # A tombstone repeats its picture, so rows that are in order already have none.
        if (np.diff(keys) > 0).all():
            return rows
        rows = rows[order := np.lexsort((rows.count, -rows.batch, keys))]
        first_of_batch = (np.diff(keys[order], prepend=-1) != 0) | (np.diff(rows.batch, prepend=-1) != 0)
        rows = rows[first_of_batch & (rows.count != NOT_SEARCHED)]
        # A picture may have been searched again, or by two runs at once. Its boxes must count once.
        return rows[np.diff(_keys(rows.camera, rows.frame), prepend=-1) != 0]

    def _searches(self, first: int, last: int) -> SearchedPictures:
        return SearchedPictures.from_columns(self._pictures.read(first, last, defaults={"labels": ""}))

    def read(self, first: int = 0, last: int = LAST_FRAME) -> Detections:
        """The boxes of the pictures with those numbers, in order of number."""
        searched = self.searched(first, last)
        # Parts from before boxes had labels lack that column.
        if (columns := self._boxes.read(first, last, defaults={"class_name": PERSON})) is None:
            return Detections.empty()
        batches = np.append(searched.batch, NOT_SEARCHED)[searched.rows_of(columns["camera"], columns["frame"])]
        return Detections.from_columns(columns)[batches == columns["batch"]]

    def confident_score(self) -> float | None:
        """Boxes below it are doubtful: detectors' scores have no common scale. None if there is no box.

        A set of many parts is judged by an even sample of them, so that a run can ask after each part.
        """
        if not (parts := self._boxes.parts()):
            return None
        sample = parts[:: -(-len(parts) // _SAMPLED_PARTS)]
        scores = np.concatenate([part.read(names=["score"])["score"] for part in sample])
        return float(min(np.median(scores), scores.max() / 2))


def area_key(places: Floats, other_places: Floats) -> int:
    return int.from_bytes(hashlib.sha256(places.tobytes() + other_places.tobytes()).digest()[:7]) + 1


def _keys(camera: Ints | int, frame: Ints) -> Ints:
    """One number for each picture, which sorts by its own number and then by camera."""
    return frame.astype(np.int64) << 16 | camera
