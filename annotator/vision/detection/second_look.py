"""Looking again where the other views or a track's path put a person for whom a camera has no box."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from annotator.data.tables import Detections
from annotator.vision.detection.boxes import Found, corners_of, grown, iou, matches, share_inside, sizes
from annotator.vision.detection.clips import Instant, Searched, TileDetector, find_in_tiles
from annotator.vision.detection.joining import is_cut
from annotator.vision.detection.places import person_boxes
from annotator.vision.detection.tiles import Tiles
from annotator.vision.tracking.association.candidates import Candidates
from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.region import Region

_LEAST_PROBABILITY = 0.5
# The crop goes this far beyond the person, as a share of their size, and shows them larger than the first search did.
_CONTEXT, _ZOOM = 0.25, 1.2
_LEAST_IN_PICTURE = 0.6
# With where the person is expected, and with a box that the picture already has.
_LEAST_IOU, _MOST_IOU = 0.4, 0.5
# A detector finds somebody in most close crops of a crowd, so a doubtful box is no evidence.
_LEAST_SCORE = 0.7


class SecondLook:
    def __init__(
        self, cameras: Sequence[Camera], region: Region | None, detections: Detections, candidates: Candidates
    ) -> None:
        self._detections, self._expected = detections, dict[tuple[int, int], Floats]()
        states = candidates.states
        likely = (states.score > _LEAST_PROBABILITY) & (region.contains(states.cuboids.position) if region else True)
        for index, camera in enumerate(cameras if len(states) else []):
            unseen = states[likely & (candidates.boxes[:, index] < 0)]
            corners = person_boxes(camera, unseen.cuboids.position)
            shown = share_inside(corners, np.array([[0.0, 0, camera.width, camera.height]]))[:, 0] > _LEAST_IN_PICTURE
            for frame in np.unique(unseen.frame[shown]).tolist():
                self._expected[index, frame] = corners[shown & (unseen.frame == frame)]

    def needs(self, camera: int, frame: int) -> bool:
        return (camera, frame) in self._expected

    def __call__(self, detector: TileDetector, instants: Iterable[Instant]) -> Iterator[Searched]:
        """All boxes of each picture in which it finds somebody new."""
        for frame, pictures in instants:
            bounds = [np.array(picture.shape[1::-1] * 2, float) for picture in pictures.values()]
            expected = [self._expected[camera, frame] for camera in pictures]
            tiles = [_tiles_around(*each, detector) for each in zip(expected, bounds, strict=True)]
            found = find_in_tiles(detector, pictures.values(), tiles)
            for index, camera in enumerate(pictures):
                known = self._detections[(self._detections.frame == frame) & (self._detections.camera == camera)]
                own = expected[index], tiles[index], found[index], bounds[index]
                everything = _with_new(Found(corners_of(known.box), known.score, known.class_name), *own)
                if len(everything) > len(known):
                    yield frame, camera, everything


def _tiles_around(expected: Floats, bounds: Floats, detector: TileDetector) -> Tiles:
    size, tiling = sizes(expected).max(axis=1), detector.tiling
    corners = np.clip(grown(expected, _CONTEXT * size), 0, bounds).round()
    person_px = min(_ZOOM * tiling.person_px, tiling.longest_side_px / 2)
    return Tiles(corners, np.minimum(person_px / size, _ZOOM * tiling.most_enlargement))


def _with_new(known: Found, expected: Floats, tiles: Tiles, found: list[Found], bounds: Floats) -> Found:
    for person, tile, each in zip(np.clip(expected, 0, bounds), tiles.corners, found, strict=True):
        repeats = (iou(each.corners, known.people.corners) > _MOST_IOU).any(axis=1)
        new = each[(each.score > _LEAST_SCORE) & ~is_cut(each, tile, bounds) & ~repeats].people
        best = matches(person[None], new.corners, _LEAST_IOU)
        known = Found.concatenate([known, new[best[best >= 0]]])
    return known
