"""From the boxes of some classes to tracks of whole cuboids."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from annotator.data.classes import ObjectClass
from annotator.data.columns import rows_by
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion, portions, silent
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.bodies.filtering import Filtering
from annotator.vision.tracking.bodies.fit import BodyFit
from annotator.vision.tracking.bodies.linking import continuations
from annotator.vision.tracking.bodies.sightings import Priors, Sightings
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.joining import joined
from annotator.vision.tracking.offline import Solution
from annotator.vision.tracking.windows import spans_of
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, wrap_angle

_FEWEST_BOXES = 2


@dataclass(frozen=True)
class BodyTracker:
    classes: Sequence[ObjectClass]

    def solve(
        self, cameras: Sequence[Camera], instants: Instants, detections: Detections, progress: Progress = silent
    ) -> Solution:
        """It passes over the boxes whose labels none of its classes takes. A long recording is cut into windows."""
        if len(spans := spans_of(cameras, instants, detections)) < 2:
            return self._solve_window(cameras, instants, detections, progress)
        solutions = (
            self._solve_window(cameras, instants.between(*span.seen), detections[span.rows_of(detections)], own)
            for span, own in portions(progress, spans)
        )
        whole = joined(instants, detections, spans, solutions, None)
        return replace(whole, tracks=_alike_throughout(whole.tracks))

    def _solve_window(
        self, cameras: Sequence[Camera], instants: Instants, detections: Detections, progress: Progress
    ) -> Solution:
        sightings = Sightings.of(cameras, detections, instant_of_each(cameras, instants, detections), self.classes)
        priors = Priors.of(self.classes)
        if not len(sightings):
            return Solution.bare(Tracks.empty(), detections)
        paths, owner = Filtering(cameras, priors, sightings).run(instants.time, portion(progress, 0, 0.7))
        kept = np.bincount(owner + 1)[1:] >= _FEWEST_BOXES
        if not kept.any():
            return Solution.bare(Tracks.empty(), detections)
        fit = BodyFit(cameras, instants.time, priors, sightings, owner, paths).renumbered(
            np.where(kept, np.arange(len(kept)), -1)
        )
        progress("Fitting cuboids", 0.7)
        fit = fit.adapted().without_doubles()
        progress("Fitting cuboids", 0.85)
        fit = fit.extended(sightings).continued().without_doubles().parked()
        return _solution(fit, instants, self.classes, len(detections))


def _solution(fit: BodyFit, instants: Instants, classes: Sequence[ObjectClass], detections: int) -> Solution:
    paths, boxes, sightings, coverage = (
        fit.paths.facing_forwards(fit.times),
        fit.boxes(),
        fit.sightings,
        fit.coverage(),
    )
    probability = fit.probability(coverage)
    names = np.array([each.name for each in classes], object)[fit.kinds][paths.number]
    cuboids = paths.cuboids(ground_of(fit.cameras))
    states = Tracks(instants.frame[paths.instant], paths.number, cuboids, probability[paths.number], names)
    shown = np.flatnonzero(probability > 0.5)
    ids, identity = np.full(fit.count, -1), np.full(detections, -1)
    ids[shown[np.argsort(paths.instant[paths.first][shown], kind="stable")]] = np.arange(len(shown)) + 1
    identity[sightings.row] = ids[fit.owner]
    tracks = replace(states, id=ids[paths.number])[ids[paths.number] > 0].in_frame_order()

    pairs, chances = continuations(paths, fit.times)
    rows = np.c_[boxes[paths.last[pairs[:, 0]]].max(axis=1), boxes[paths.first[pairs[:, 1]]].max(axis=1)]
    links = Links(rows, chances, np.zeros(len(rows), bool))[(rows >= 0).all(axis=1)]
    return Solution(tracks, identity, links, Candidates(states, boxes, coverage))


def _alike_throughout(tracks: Tracks) -> Tracks:
    """Each window has fitted its own size and class, and guessed which end of a parked vehicle is the front."""
    size, yaw, names = tracks.cuboids.size.copy(), tracks.cuboids.yaw.copy(), {}
    for rows in rows_by(tracks.id):
        size[rows], turned = np.median(size[rows], axis=0), np.unwrap(yaw[rows], period=np.pi)
        forwards = (
            np.diff(tracks.cuboids.position[rows, :2], axis=0) * np.c_[np.cos(turned), np.sin(turned)][1:]
        ).sum()
        yaw[rows], names[int(tracks.id[rows[0]])] = turned + np.pi * (forwards < 0), mode(tracks.class_name[rows])
    return replace(tracks, cuboids=Cuboids(tracks.cuboids.position, size, wrap_angle(yaw))).with_classes(names)
