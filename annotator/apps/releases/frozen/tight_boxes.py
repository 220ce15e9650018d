"""Tight 2D boxes from a release's frozen detections. See "Tight boxes" in docs/how-it-works.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from annotator.apps.releases.frozen.snapshot import WINDOW, FrozenSequence
from annotator.data.classes import ObjectClass
from annotator.data.columns import rows_by, rows_with
from annotator.data.tables import Detections, Instants
from annotator.formats.dataset import CORRECTED, DETECTED, PROJECTED, Corrections, Part, Rows
from annotator.formats.views import View, view_of
from annotator.vision.detection.boxes import areas, corners_of, iou, sizes
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera

# A track's own match corrects its boxes this far away, and counts half at `_HALF_LIFE_S`.
_REACH_S, _HALF_LIFE_S = 5.0, 1.0
_NEIGHBOURS = 25
# With the projection, which is loose, and then with the corrected projection.
_LEAST_IOU, _LEAST_CORRECTED_IOU = 0.3, 0.4
# A detection is left alone if it fits another cuboid better by this much.
_CLEARLY_BETTER_IOU = 0.15
# Shares of a box: one that is less uncovered is partly hidden, and a detection of less shows only a part.
_IN_THE_OPEN, _WHOLE = 0.7, 0.7
_BORDER_PX = 2


class TightBoxes:
    """A part's boxes depend on its own frames alone, so a public split tells nothing of a withheld one."""

    def __init__(self, sequence: FrozenSequence) -> None:
        self._sequence, self._window = sequence, lru_cache(1)(self._solve)

    def __call__(self, part: Part, rows: Rows) -> Corrections:
        found, tracks = [], rows.tracks
        windows = part.places(tracks.frame) // WINDOW
        for own in rows_by(windows):
            places, corrections = self._window(part, int(windows[own[0]]))
            keys = zip(tracks.frame[own].tolist(), tracks.id[own].tolist(), strict=True)
            found.append(corrections[np.array([places[key] for key in keys])])
        return Corrections.concatenate(found)

    def _solve(self, part: Part, window: int) -> tuple[dict[tuple[int, int], int], Corrections]:
        sequence, times = self._sequence, part.instants.time
        first, last = times[window * WINDOW : (window + 1) * WINDOW][[0, -1]]
        around = part.instants[np.searchsorted(times, first - _REACH_S) : np.searchsorted(times, last + _REACH_S)]
        # A proposal that the release leaves out still keeps its box from going to a neighbour.
        rows = sequence.everyone(around)
        classes = [sequence.object_class(name) for name in sorted(set(rows.tracks.class_name))]
        keys = zip(rows.tracks.frame.tolist(), rows.tracks.id.tolist(), strict=True)
        found = corrections_of(rows, around, sequence.detections(around), sequence.cameras, classes)
        return {key: place for place, key in enumerate(keys)}, found


def corrections_of(
    rows: Rows, instants: Instants, detections: Detections, cameras: Sequence[Camera], classes: Sequence[ObjectClass]
) -> Corrections:
    """`classes` has those of the rows."""
    found = Corrections(np.zeros((len(rows), len(cameras), 4)), np.full((len(rows), len(cameras)), PROJECTED))
    detections = detections[detections.not_ignored(cameras)]
    for index, camera in enumerate(cameras):
        view, own = view_of(rows, index, camera), detections[detections.camera == index]
        if len(view) and len(own):
            boxes = _Matching(view, instants.times_of(view.rows.tracks.frame), own, classes)
            found.offset[view.index, index], found.source[view.index, index] = boxes.solve()
    return found


@dataclass(frozen=True, eq=False)
class _Estimate:
    offset: Floats
    # Some match has had a say in it.
    corrected: Bools


class _Matching:
    """One camera's projections and detections. A `partner` is each row's detection, or -1."""

    def __init__(self, view: View, time: Floats, detections: Detections, classes: Sequence[ObjectClass]) -> None:
        self._view, self._time, tracks = view, time, view.rows.tracks
        self._limits = np.array([view.camera.width - 1, view.camera.height - 1] * 2)
        self._boxes = np.clip(corners_of(detections.box), 0, self._limits)
        places = {each.name: place for place, each in enumerate(classes)}
        self._kind = np.array([places[name] for name in tracks.class_name])
        self._taken = np.array([detections.has_class(each.takes) for each in classes])
        self._rigid = np.array([each.moves == "along_heading" for each in classes])[self._kind]
        self._feet = view.camera.project(tracks.cuboids.position)[0]
        seen = np.flatnonzero(~view.marked_hidden)
        frames = np.intersect1d(tracks.frame[seen], detections.frame)
        pictures = zip(rows_with(tracks.frame[seen], frames), rows_with(detections.frame, frames), strict=True)
        self._pictures = [(seen[own], boxes) for own, boxes in pictures]

    def solve(self) -> tuple[Floats, Ints]:
        """Each row's offsets and source."""
        view = self._view
        first = self._match(view.clipped, _LEAST_IOU)
        in_the_open = np.where(view.uncovered >= _IN_THE_OPEN, first, -1)
        usual = self._of_neighbours(in_the_open)
        partner = self._match(self._corners(usual.offset), _LEAST_CORRECTED_IOU)
        estimate = self._along_tracks(partner, usual)
        measured, matched = self._measured(partner), partner >= 0
        # Where the picture cuts a detection off, the box goes on as far as the corrected projection does.
        outwards = np.array([-1, -1, 1, 1])
        further = self._cut_off(partner) & (estimate.offset * outwards > measured * outwards)
        offset = np.where(matched[:, None] & ~further, measured, estimate.offset)
        return offset, np.select([matched, estimate.corrected], [DETECTED, CORRECTED], PROJECTED)

    def _corners(self, offset: Floats) -> Floats:
        return np.asarray(np.clip(self._view.whole + offset * self._view.scale, 0, self._limits))

    def _measured(self, partner: Ints) -> Floats:
        return np.asarray((self._boxes[partner] - self._view.whole) / self._view.scale)

    def _cut_off(self, partner: Ints) -> Bools:
        """(n, 4): which sides of each row's detection are at the picture's border."""
        return np.asarray(np.abs(self._boxes[partner] - self._limits * [0, 0, 1, 1]) <= _BORDER_PX)

    def _match(self, expected: Floats, least_iou: float) -> Ints:
        partner = np.full(len(expected), -1)
        # Of two that stand in line, a single detection is the nearer one's.
        claim = 1 + self._view.uncovered
        for rows, boxes in self._pictures:
            shared = iou(expected[rows], self._boxes[boxes]) * self._taken[:, boxes][self._kind[rows]]
            worth = shared * (shared >= least_iou) * claim[rows, None]
            ours, theirs = linear_sum_assignment(worth, maximize=True)
            # Or a second detection of one object would go to its undetected neighbour.
            own = shared[ours, theirs] > shared.max(axis=0)[theirs] - _CLEARLY_BETTER_IOU
            kept = own & (worth[ours, theirs] > 0)
            partner[rows[ours[kept]]] = boxes[theirs[kept]]
        return np.where(self._shows_a_part(expected, self._boxes[partner]), -1, partner)

    def _shows_a_part(self, expected: Floats, boxes: Floats) -> Bools:
        """A small box is right for somebody who crouches in the open, with their feet in it."""
        height = sizes(expected)[:, 1]
        short = sizes(boxes)[:, 1] < _WHOLE * height
        without_feet = boxes[:, 3] < np.minimum(self._feet[:, 1], expected[:, 3]) - 0.2 * height
        behind = (self._view.uncovered < _IN_THE_OPEN) & (short | (areas(boxes) < _WHOLE**2 * areas(expected)))
        narrow = sizes(boxes)[:, 0] < _WHOLE * sizes(expected)[:, 0]
        return np.asarray(behind | (short & without_feet) | (self._rigid & (short | narrow)))

    def _teaching(self, partner: Ints) -> Bools:
        """The matches that show all four sides."""
        return np.asarray((partner >= 0) & ~self._cut_off(partner).any(axis=1))

    def _of_neighbours(self, partner: Ints) -> _Estimate:
        """The median offsets of the class's matches that are nearest in the picture."""
        teaching, measured, corners = self._teaching(partner), self._measured(partner), self._view.clipped
        found = _Estimate(np.zeros_like(measured), np.zeros(len(partner), bool))
        for rows in rows_by(self._kind):
            if len(known := rows[teaching[rows]]):
                _, nearest = KDTree(corners[known]).query(corners[rows], min(_NEIGHBOURS, len(known)))
                found.offset[rows] = np.median(measured[known][np.reshape(nearest, (len(rows), -1))], axis=1)
                found.corrected[rows] = True
        return found

    def _along_tracks(self, partner: Ints, usual: _Estimate) -> _Estimate:
        """The offsets of each track's matches before and after, which fade into the usual ones with time."""
        teaching, measured, time = self._teaching(partner), self._measured(partner), self._time
        found = _Estimate(usual.offset.copy(), usual.corrected.copy())
        for rows in rows_by(self._view.rows.tracks.id):
            if len(known := rows[teaching[rows]]):
                after = np.searchsorted(time[known], time[rows])
                ends = time[known][np.clip([after - 1, after], 0, len(known) - 1)]
                apart = np.abs(ends - time[rows]).min(axis=0)
                own = np.column_stack([np.interp(time[rows], time[known], side) for side in measured[known].T])
                weight = 0.5 ** (apart / _HALF_LIFE_S) * (apart <= _REACH_S)
                found.offset[rows] += weight[:, None] * (own - usual.offset[rows])
                found.corrected[rows] |= weight > 0
        return found
