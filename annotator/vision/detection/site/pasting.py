"""Making pictures more crowded. A fixed camera's people can be cut out of one picture and pasted into another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from annotator.data.classes import PERSON
from annotator.vision.detection.boxes import share_inside, sizes
from annotator.vision.detection.site.targets import DETECTED, IGNORED, Targets
from annotator.vision.detection.tiles import resized
from calibration.arrays import Bools, Floats, Picture

# Grey levels between a person and the background, in any colour.
_DIFFERENT = 25
_MOST_KEPT, _KEPT_A_PICTURE = 150, 3
_MOST_PASTED = 5
# Of a box, the share that a cleanly cut person fills.
_FILLED = (0.25, 0.8)
# Of a person's pixels. Whoever shows less is ignored.
_LEAST_VISIBLE = 0.2
# A pasted person's height, as a share of their place's.
_OF_PLACE = (0.82, 1.02)


@dataclass(frozen=True)
class _Cutout:
    target: Targets
    pixels: Picture
    mask: Bools


class Crowd:
    """The people of one camera's pictures so far."""

    def __init__(self, pictures: Sequence[Picture], places: Floats, rng: np.random.Generator) -> None:
        """The pictures should be far apart in time. Their median is the background."""
        self._background, self._rng = np.median(pictures, axis=0).astype(np.uint8), rng
        self._places = places[share_inside(places, np.array([[0.0, 0, *pictures[0].shape[1::-1]]]))[:, 0] > 0.9]
        self._cutouts: list[_Cutout] = []

    def learn(self, picture: Picture, targets: Targets) -> None:
        alone = (share_inside(targets.corners, targets.corners) > 0.05).sum(axis=1) == 1
        whole = ((targets.corners[:, :2] > 2) & (targets.corners[:, 2:] < np.subtract(picture.shape[1::-1], 2))).all(1)
        clean = alone & whole & (targets.weight == DETECTED) & (targets.label == PERSON)
        for row in self._rng.permutation(np.flatnonzero(clean))[:_KEPT_A_PICTURE]:
            mask = self._foreground(picture, window := _window(targets.corners[row]))
            if mask.size and _FILLED[0] < mask.mean() < _FILLED[1]:
                cutout = _Cutout(targets[row : row + 1], picture[window].copy(), mask)
                self._cutouts.insert(self._rng.integers(len(self._cutouts) + 1), cutout)
        del self._cutouts[_MOST_KEPT:]

    def pasted_into(self, picture: Picture, targets: Targets) -> tuple[Picture, Targets]:
        """Each pasted person is put before or behind somebody."""
        if not (self._cutouts and len(self._places) and (targets.weight > IGNORED).any()):
            return picture, targets
        # Which target each pixel shows, from the farthest to the nearest.
        picture, owner = picture.copy(), np.full(picture.shape[:2], -1, np.int16)
        masks = [self._foreground(picture, _window(each)) for each in targets.corners]
        for row in np.argsort(targets.corners[:, 3]):
            owner[_window(targets.corners[row])][masks[row]] = row
        shown = np.bincount(owner[owner >= 0], minlength=len(targets)).tolist()
        for beside in self._rng.choice(targets.corners[targets.weight > IGNORED], self._rng.integers(_MOST_PASTED) + 1):
            cutout = self._placed_near(beside)
            corners = cutout.target.corners[0]
            window, nearer = _window(corners), np.append(targets.corners[:, 3] > corners[3], False)
            visible = cutout.mask & ~nearer[owner[window]]
            picture[window][visible], owner[window][visible] = cutout.pixels[visible], len(targets)
            targets = Targets.concatenate([targets, cutout.target])
            shown.append(cutout.mask.sum())
        hidden = np.bincount(owner[owner >= 0], minlength=len(targets)) < _LEAST_VISIBLE * np.array(shown)
        return picture, replace(targets, weight=np.where(hidden, IGNORED, targets.weight))

    def _placed_near(self, beside: Floats) -> _Cutout:
        """At a place that overlaps that box, also where nobody has stood yet, and scaled to a person's size there."""
        chance = share_inside(self._places, beside[None])[:, 0].clip(0.003, 0.3)
        place = self._rng.choice(self._places, p=chance / chance.sum())
        heights, wanted = np.array([len(each.mask) for each in self._cutouts]), sizes(place)[1]
        # Shrinking a larger person keeps them sharp.
        cutout = self._cutouts[np.abs(np.log(heights / wanted) - self._rng.normal(0.2, 0.3)).argmin()]
        scale, bounds = wanted * self._rng.uniform(*_OF_PLACE) / len(cutout.mask), self._background.shape[1::-1]
        size = np.clip(scale * np.array(cutout.mask.shape[::-1]), 1, bounds).astype(np.int64)
        middle = (place[:2] + place[2:]) / 2 + self._rng.uniform(-1, 1, 2) * [0.12, 0.04] * wanted
        origin = np.clip(middle - size / 2, 0, bounds - size).round()
        target = replace(cutout.target, corners=np.r_[origin, origin + size][None])
        return _Cutout(target, resized(cutout.pixels, size), resized(255 * cutout.mask.astype(np.uint8), size) > 127)

    def _foreground(self, picture: Picture, window: tuple[slice, slice]) -> Bools:
        if not picture[window].size:
            return np.zeros(picture[window].shape[:2], bool)
        different = (cv2.absdiff(picture[window], self._background[window]).max(axis=2) > _DIFFERENT).astype(np.uint8)
        kernel = np.ones((len(different) // 60 * 2 + 3,) * 2, np.uint8)
        return np.asarray(cv2.morphologyEx(cv2.medianBlur(different, 3), cv2.MORPH_CLOSE, kernel), bool)


def _window(corners: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = np.maximum(corners, 0).round().astype(int)
    return slice(top, bottom), slice(left, right)
