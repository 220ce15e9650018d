"""Checking a site detector against the general one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from annotator.data.classes import PERSON
from annotator.vision.detection.boxes import iou, share_inside
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.detection.places import on_places
from calibration.arrays import Picture

LEAST_SHARE = 0.8
_CLEAR_SCORE = 0.9
_SAME_OBJECT_IOU = 0.4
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


# By label.
Agreements = Mapping[str, Agreement]


def compare(searches: tuple[ClipSearch, ClipSearch], camera: int, before: Picture, picture: Picture) -> Agreements:
    """On what has moved since the camera's picture before, for people and each label of the first search."""
    site, general = searches[0], searches[1].of_labels(searches[0].labels)
    (first, first_tiles), (second, second_tiles) = (each.moved(camera, before, picture) for each in (site, general))
    totals = {}
    for label, places in {PERSON: site.places[camera], **site.others_in(camera)}.items():
        ours, theirs, totals[label] = first.labelled([label]), second.labelled([label]), Agreement()
        for own, other, searched in ((ours, theirs, second_tiles), (theirs, ours, first_tiles)):
            shown = (share_inside(own.corners, searched.corners) > 0.9).any(axis=1)
            clear = own.corners[(own.score > _CLEAR_SCORE) & shown & on_places(own.corners, places)]
            totals[label] += Agreement(
                len(clear), int((iou(clear, other.corners) > _SAME_OBJECT_IOU).any(axis=1).sum())
            )
    return totals


def added(first: Agreements, second: Agreements) -> Agreements:
    return {label: first.get(label, Agreement()) + second.get(label, Agreement()) for label in {**first, **second}}


def passes(checks: Iterable[Agreements]) -> bool:
    """For every label. The checks are costly, so each further one is only made while those before leave a doubt."""
    totals: Agreements = {}
    for check in checks:
        totals = added(totals, check)
        if all(each.share >= LEAST_SHARE for each in totals.values()):
            break
    return all(each.is_good for each in totals.values())
