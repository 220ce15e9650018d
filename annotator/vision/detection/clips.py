"""Searching the pictures of several cameras, one instant after another."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice, tee
from typing import Protocol, runtime_checkable

import numpy as np

from annotator.data.checking import checked_array, checked_names, described
from annotator.vision.detection import Detector, LabelDetector
from annotator.vision.detection.boxes import Found, corners_of, iou
from annotator.vision.detection.joining import one_box_each
from annotator.vision.detection.places import PlacesByLabel
from annotator.vision.detection.search import Search
from annotator.vision.detection.tiles import Tiles, Tiling
from calibration.arrays import Floats, Picture
from calibration.errors import InputError

# A frame, and the pictures of it by camera.
Instant = tuple[int, Mapping[int, Picture]]
# A frame, a camera, and the boxes in that picture.
Searched = tuple[int, int, Found]


@runtime_checkable
class TileDetector(Protocol):
    @property
    def needs_whole_pictures(self) -> bool: ...

    @property
    def tiling(self) -> Tiling: ...

    def find(self, crops: Sequence[Picture]) -> list[Found]:
        """In each crop's own pixels."""


def find_in_tiles(detector: TileDetector, pictures: Iterable[Picture], tiles: Sequence[Tiles]) -> list[list[Found]]:
    """For each picture and each of its tiles, in the picture's pixels. The detector gets all crops at once."""
    found = iter(
        detector.find([crop for picture, own in zip(pictures, tiles, strict=True) for crop in own.crops(picture)])
    )
    return [own.in_picture([*islice(found, len(own))]) for own in tiles]


@dataclass(frozen=True)
class ClipSearch:
    """It needs one of the two detectors. With both, it also finds what is outside the places."""

    tiled: TileDetector | None
    whole: Detector | None
    # Of each camera; see `places_in`.
    places: Sequence[Floats]
    # Of each camera. Without, only people are searched for.
    others: Sequence[PlacesByLabel] = ()

    @property
    def labels(self) -> list[str]:
        """Those that it searches for beside people."""
        return sorted(self.others[0]) if self.others else []

    def others_in(self, camera: int) -> PlacesByLabel:
        return self.others[camera] if self.others else {}

    def of_labels(self, labels: Collection[str]) -> "ClipSearch":
        return replace(self, others=[{key: each[key] for key in each if key in labels} for each in self.others])

    def __call__(self, instants: Iterable[Instant]) -> Iterator[Searched]:
        searches: dict[int, Search] = {}
        for frame, pictures in instants:
            for (camera, picture), found in zip(pictures.items(), self._in_tiles(searches, pictures), strict=True):
                yield frame, camera, self._with_whole(picture, found)

    def moved(self, camera: int, before: Picture, picture: Picture) -> tuple[Found, Tiles]:
        """The boxes in the tiles that have changed since the picture before, and those tiles."""
        if self.tiled is None:
            return self._with_whole(picture, Found.empty()), _whole_tile(picture)
        search = Search(self.places[camera], self.others_in(camera), picture.shape[1::-1], self.tiled.tiling)
        search.tiles_in(before)
        tiles = search.tiles_in(picture)
        return search.joined(tiles, find_in_tiles(self.tiled, [picture], [tiles])[0]), tiles

    def _in_tiles(self, searches: dict[int, Search], pictures: Mapping[int, Picture]) -> list[Found]:
        if self.tiled is None:
            return [Found.empty()] * len(pictures)
        for camera in pictures.keys() - searches.keys():
            size = pictures[camera].shape[1::-1]
            searches[camera] = Search(self.places[camera], self.others_in(camera), size, self.tiled.tiling)
        tiles = [searches[camera].tiles_in(picture) for camera, picture in pictures.items()]
        found = find_in_tiles(self.tiled, pictures.values(), tiles)
        return [searches[camera].joined(tiles[index], found[index]) for index, camera in enumerate(pictures)]

    def _with_whole(self, picture: Picture, in_tiles: Found) -> Found:
        if self.whole is None:
            return in_tiles
        found, tile = _in_whole(self.whole, picture), _whole_tile(picture)
        bounds = np.tile(tile.corners[0, 2:], 2)
        people = one_box_each(tile, [found.people], in_tiles.people, bounds) if self.tiled else found.people
        others = one_box_each(tile, [found.labelled(self.labels)], in_tiles.labelled(self.labels), bounds)
        return Found.concatenate([people, others])


def with_other_labels(search: ClipSearch, general: ClipSearch, instants: Iterable[Instant]) -> Iterator[Searched]:
    """The general search adds the labels that the first one lacks, which may have taken a bus for a car."""
    if not (lacking := {*general.labels} - {*search.labels}):
        yield from search(instants)
        return
    rest = replace(general.of_labels(lacking), places=[np.empty((0, 4))] * len(general.places))
    first, second = tee(instants)
    for (frame, camera, found), (*_, more) in zip(search(first), rest(second), strict=True):
        more, own = more.labelled(lacking), found.labelled(search.labels)
        repeated = iou(own.corners, more.corners).max(axis=1, initial=0) > 0.5
        yield frame, camera, Found.concatenate([found.people, own[~repeated], more])


def _in_whole(detector: Detector, picture: Picture) -> Found:
    """The detector may be a plugin, so what it returns is checked."""
    found: object
    if isinstance(detector, LabelDetector):
        found, method, parts = detector.detect_all(picture), "detect_all", ["boxes", "scores", "labels"]
    else:
        found, method, parts = detector.detect(picture), "detect", ["boxes", "scores"]
    if not isinstance(found, tuple | list) or len(found) != len(parts):
        raise InputError(f"the detector's {method} must return a tuple ({', '.join(parts)}), not {described(found)}")
    boxes = checked_array(found[0], ("n", 4), "the detector's boxes")
    scores = checked_array(found[1], (len(boxes),), "the detector's scores")
    if "labels" not in parts:
        return Found(corners_of(boxes), scores)
    labels = checked_names(found[-1], len(boxes), "the detector's labels")
    return Found(corners_of(boxes), scores, np.array([each.casefold() for each in labels], object))


def _whole_tile(picture: Picture) -> Tiles:
    return Tiles(np.array([[0.0, 0, *picture.shape[1::-1]]]), np.ones(1))


def read_ahead(instants: Iterable[Instant]) -> Iterator[Instant]:
    """A thread decodes the next instant while the detector works on this one."""
    source = iter(instants)
    with ThreadPoolExecutor(1) as decoder:
        following = decoder.submit(next, source, None)
        while instant := following.result():
            following = decoder.submit(next, source, None)
            yield instant
