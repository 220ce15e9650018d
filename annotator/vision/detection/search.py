"""Searching a fixed camera's pictures in order, only where they have changed."""

from dataclasses import replace

import numpy as np

from annotator.vision.detection.boxes import Found, grown, share_inside, sizes
from annotator.vision.detection.changes import LEAST_OF_BOX, Changes
from annotator.vision.detection.joining import one_box_each
from annotator.vision.detection.other_classes import OtherClasses
from annotator.vision.detection.places import PlacesByLabel
from annotator.vision.detection.tiles import PADDING, Tiles, Tiling, further_tiles, tiles_over
from calibration.arrays import Floats, Picture

# The first picture is searched everywhere, and whoever is missed there stays missed until they move.
_FIRST_PICTURE_COSTS = 2


class Search:
    """Each part of a picture is compared with how it looked when it was last searched, and keeps its boxes until it
    changes. So someone who stands still stays found, and a light that changes only costs another search.

    For each picture, call `tiles_in`, and then `joined` with what the detector found in those tiles.
    """

    def __init__(self, places: Floats, others: PlacesByLabel, size: tuple[int, ...], tiling: Tiling) -> None:
        self._tiling, self._bounds = tiling, np.array(size * 2, float)
        self._changes, self._person_px = Changes(places, self._bounds), sizes(places).max(axis=1)
        self._others = OtherClasses(others, self._bounds) if others else None
        self._found = Found.empty()
        # How many of the last picture's tiles are at the scale of people. They come first.
        self.people_tiles = 0

    def tiles_in(self, picture: Picture) -> Tiles:
        tiling = self._tiling
        if (changed := self._changes.mask_of(picture)) is None:
            wanted, person_px = self._changes.places, self._person_px
            tiling = replace(tiling, most_px=_FIRST_PICTURE_COSTS * tiling.most_px)
        else:
            moved = self._changes.share(changed, self._found.corners) > LEAST_OF_BOX
            self._changes.mark(changed, self._found.corners[moved])
            self._found = self._found[~moved]
            wanted, place = self._changes.to_search(changed)
            person_px = self._person_px[place]
        tiles = tiles_over(np.clip(grown(wanted, PADDING * person_px), 0, self._bounds), person_px, tiling)
        self.people_tiles = len(tiles)
        if self._others is None:
            return tiles
        return Tiles.concatenate([tiles, further_tiles(tiles, *self._others.wanted_in(picture), self._bounds, tiling)])

    def joined(self, tiles: Tiles, found: list[Found]) -> Found:
        """People are joined apart from the rest, so that a rider and their bicycle both keep their boxes."""
        own, people = tiles[: self.people_tiles], [each.people for each in found[: self.people_tiles]]
        searched_again = share_inside(self._found.corners, own.corners).max(axis=1, initial=0) > 0.95
        self._found = one_box_each(own, people, self._found[~searched_again], self._bounds)
        if self._others is None:
            return self._found
        return Found.concatenate([self._found, self._others.joined(tiles, found, self._tiling)])
