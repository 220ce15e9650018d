"""The part of a camera's search that is for vehicles and whatever else is not a person."""

import numpy as np

from annotator.vision.detection.boxes import LEAST_SCORE, Found, grown, iou, matches, share_inside, sizes
from annotator.vision.detection.changes import LEAST_OF_BOX, LEAST_OF_PLACE, Changes
from annotator.vision.detection.joining import is_cut, one_box_each
from annotator.vision.detection.places import PlacesByLabel, of_all_labels, on_places
from annotator.vision.detection.tiles import PADDING, Tiles, Tiling
from calibration.arrays import Bools, Floats, Picture

# In pictures. A parked car that comes back into view bit by bit is never whole in what has just changed.
_WHOLE_PLACES_EVERY = 8
# With a place of the box's label. Low, since a vehicle may be half hidden, or twice as long as the usual one.
_LEAST_PLACE_IOU = 0.2
# Every place is whole in some tile, so a doubtful box that a tile's edge cuts is more often false than needed.
_LEAST_CUT_SCORE = 0.9


class OtherClasses:
    """A vehicle is far larger than most changes on it, so whatever touches its box has all of it searched again."""

    def __init__(self, places: PlacesByLabel, bounds: Floats) -> None:
        self._places, self._bounds = {label: np.clip(each, 0, bounds) for label, each in places.items()}, bounds
        self._changes = Changes(corners := of_all_labels(places), bounds)
        self._object_px = np.minimum(sizes(corners).max(axis=1), bounds.max())
        self._found, self._recent_changes = Found.empty(), list[Picture]()
        self._cut = np.empty((0, 4))

    def wanted_in(self, picture: Picture) -> tuple[Floats, Floats]:
        """The boxes to search, and how large an object is in each."""
        changes, known = self._changes, self._found.corners
        if (changed := changes.mask_of(picture)) is None:
            return changes.places, self._object_px
        was_cut = (iou(known, self._cut) > 0.99).any(axis=1)
        moved = was_cut | (changes.share(changed, known) > LEAST_OF_BOX)
        changes.mark(changed, known[moved])
        parts, place = changes.to_search(changed)
        touched = (share_inside(known, parts) > 0).any(axis=1)
        changes.mark(changed, known[touched])
        self._found, known_px = self._found[~(moved | touched)], sizes(known).max(axis=1)
        # It may be larger than any place, and has moved on.
        again = np.clip(grown(known, PADDING * known_px * moved), 0, self._bounds)[touched]
        self._recent_changes.append(changed)
        whole = np.zeros(len(changes.places), bool)
        if len(self._recent_changes) == _WHOLE_PLACES_EVERY:
            whole = changes.share(np.max(self._recent_changes, axis=0), changes.places) > 2 * LEAST_OF_PLACE
            self._recent_changes.clear()
        object_px = np.r_[self._object_px[place], known_px[touched], self._object_px[whole]]
        return np.vstack([parts, again, changes.places[whole]]), object_px

    def joined(self, tiles: Tiles, found: list[Found], tiling: Tiling) -> Found:
        found = [each[self._is_plausible(each)] for each in found]
        found = _voted(tiles, found, tiling, self._bounds)
        cut = [is_cut(each, tile, self._bounds) for each, tile in zip(found, tiles.corners, strict=True)]
        self._cut = np.vstack([self._cut[:0], *(each.corners[own] for each, own in zip(found, cut, strict=True))])
        found = [each[~own | (each.score > _LEAST_CUT_SCORE)] for each, own in zip(found, cut, strict=True)]
        inexact = [~tiles.suit(each.corners, tiling)[:, index] for index, each in enumerate(found)]
        self._found = _without_groups_and_parts(one_box_each(tiles, found, self._found, self._bounds, inexact))
        return self._found

    def _is_plausible(self, found: Found) -> Bools:
        plausible = np.zeros(len(found), bool)
        for label in self._places.keys() & {*found.label}:
            rows = found.label == label
            plausible[rows] = on_places(found.corners[rows], self._places[label], _LEAST_PLACE_IOU)
        return plausible


def _voted(tiles: Tiles, found: list[Found], tiling: Tiling, bounds: Floats) -> list[Found]:
    """Box voting: each box and score becomes the mean over the tiles that show its spot whole and at a suited scale.

    A traffic island that only one tile takes for a car would otherwise stay a parked car.
    """
    whole = [each[~is_cut(each, tile, bounds)] for each, tile in zip(found, tiles.corners, strict=True)]
    voted = []
    for index, own in enumerate(found):
        padded = np.clip(grown(own.corners, PADDING / 2 * sizes(own.corners).max(axis=1)), 0, bounds)
        votes = (share_inside(padded, tiles.corners) > 0.999) & tiles.suit(own.corners, tiling)
        votes[:, index] = False
        score, corners = own.score.copy(), own.corners * own.score[:, None]
        for tile in np.flatnonzero(votes.any(axis=0)):
            partner = matches(own.corners, whole[tile].corners)
            other = whole[tile][partner[rows := votes[:, tile] & (partner >= 0)]]
            score[rows] += other.score
            corners[rows] += other.corners * other.score[:, None]
        # A cut box stays on its tile's edge, by which it is known.
        corners = np.where(is_cut(own, tiles.corners[index], bounds)[:, None], own.corners, corners / score[:, None])
        mean = Found(corners, score / (1 + votes.sum(axis=1)), own.label)
        voted.append(mean[mean.score > LEAST_SCORE])
    return voted


def _without_groups_and_parts(found: Found) -> Found:
    """DETR often puts one more box around a row of cars, or around the front of one."""
    inside = (share_inside(found.corners, found.corners) > 0.8) & (found.label[:, None] == found.label)
    better = found.score[:, None] > found.score
    group = (inside & better).sum(axis=0) >= 2
    return found[~group & ~(inside & better.T & ~group).any(axis=1)]
