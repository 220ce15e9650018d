"""Checking a site detector against the general one."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotator.vision.detection.boxes import iou, share_inside
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.detection.places import on_places
from calibration.arrays import Picture

LEAST_SHARE = 0.8
_CLEAR_SCORE = 0.9
_SAME_PERSON_IOU = 0.4
# In a crowd, even two good detectors differ over a person or two.
_FORGIVEN = 2


@dataclass(frozen=True)
class Agreement:
    # Of the boxes that either detector is sure of, and of those that the other one finds too.
    clear: int = 0
    confirmed: int = 0

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(self.clear + other.clear, self.confirmed + other.confirmed)

    @property
    def share(self) -> float:
        return self.confirmed / self.clear if self.clear else 1.0

    @property
    def is_good(self) -> bool:
        return self.share >= LEAST_SHARE or self.clear - self.confirmed <= _FORGIVEN


def compare(searches: tuple[ClipSearch, ClipSearch], camera: int, before: Picture, picture: Picture) -> Agreement:
    """On the people who have moved since the camera's picture before."""
    (first, first_tiles), (second, second_tiles) = (each.moved(camera, before, picture) for each in searches)
    places = searches[0].places[camera]
    total = Agreement()
    for own, other, searched in ((first, second, second_tiles), (second, first, first_tiles)):
        comparable = (share_inside(own.corners, searched.corners) > 0.9).any(axis=1) & on_places(own.corners, places)
        clear = own.corners[(own.score > _CLEAR_SCORE) & comparable]
        total += Agreement(len(clear), int((iou(clear, other.corners) > _SAME_PERSON_IOU).any(axis=1).sum()))
    return total


def passes(checks: Iterable[Agreement]) -> bool:
    """The checks are costly, so each further one is only made while those before leave a doubt."""
    total = Agreement()
    for check in checks:
        total += check
        if total.share >= LEAST_SHARE:
            break
    return total.is_good
