"""From the boxes of some classes to tracks of whole cuboids."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np
from scipy.special import expit

from annotator.data.classes import ObjectClass
from annotator.data.columns import mean_by, rank_within, rows_by, sum_by
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion, portions, silent
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.chains import chained
from annotator.vision.tracking.association.linking import Links
from annotator.vision.tracking.bodies.adjustment import Adjustment
from annotator.vision.tracking.bodies.filtering import Filtering
from annotator.vision.tracking.bodies.linking import continuations, doubles
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Priors, Sightings
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.joining import joined
from annotator.vision.tracking.offline import Solution
from annotator.vision.tracking.windows import spans_of
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.cuboid import Cuboids, wrap_angle
from calibration.ignoring import covers_pixels
from calibration.tangents import LENGTH, SIZE, YAW

_FEWEST_BOXES = 2
_ROUNDINGS, _USUAL_ROUNDING = (0.0, 0.15, 0.3, 0.55, 0.8), 0.15
# A detector repeats its mistakes, so an object's labels count as no more than this many votes.
_MOST_VOTES, _WRONG_LABEL = 4, 0.15
# Two objects whose sizes differ by more than this factor are not one that was tracked twice.
_MOST_UNLIKE = 2.0
_PARKED_HEADINGS = 6
_CLEAR_PX = 30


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
        fit = _Fit(cameras, instants.time, priors, sightings, owner, paths).renumbered(
            np.where(kept, np.arange(len(kept)), -1)
        )
        for done, step in enumerate(
            (_Fit.adapted, _Fit.without_doubles, _Fit.continued, _Fit.without_doubles, _Fit.parked)
        ):
            progress("Fitting cuboids", 0.7 + 0.06 * done)
            fit = step(fit)
        return fit.solution(instants, self.classes, len(detections))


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


@dataclass(frozen=True, eq=False)
class _Fit:
    cameras: Sequence[Camera]
    times: Floats
    priors: Priors
    sightings: Sightings
    # For each box its object, or -1.
    owner: Ints
    paths: Paths
    # Each object's class, once its size has had a say.
    kind: Ints | None = None
    # For each class, see `Tangents.misfit`.
    rounding: Floats | None = None
    noise: float = 1.0

    @property
    def count(self) -> int:
        return int(self.paths.number[-1]) + 1

    @property
    def kinds(self) -> Ints:
        usual = np.eye(len(self.priors))[self.sightings.usual]
        return sum_by(self.owner, usual, self.count).argmax(axis=1) if self.kind is None else self.kind

    @property
    def adjustment(self) -> Adjustment:
        kinds, state = self.kinds, self.paths.rows_of(self.owner, self.sightings.instant)
        rounding = np.full(self.count, _USUAL_ROUNDING) if self.rounding is None else self.rounding[kinds]
        ground = ground_of(self.cameras).smoothed
        return Adjustment(ground, self.times, self.sightings, state, self.priors[kinds], rounding, self.noise)

    def adjusted(self, steps: int) -> "_Fit":
        return replace(self, paths=self.adjustment.solve(self.paths, steps))

    def renumbered(self, number: Ints) -> "_Fit":
        """Objects with one `number` become one, and -1 drops them. In an overlap, the one with more boxes counts."""
        new = np.unique(np.r_[-1, number], return_inverse=True)[1][1:] - 1
        strength = np.bincount(self.owner + 1, minlength=len(number) + 1)[1:]

        def best(old: Ints, *keys: Ints) -> Ints:
            rows = np.flatnonzero(np.append(new, -1)[old] >= 0)
            group = np.unique(np.column_stack([new[old], *keys])[rows], axis=0, return_inverse=True)[1].ravel()
            return rows[rank_within(group, -strength[old[rows]].astype(float)) == 0]

        boxes, rows = (
            best(self.owner, self.sightings.instant, self.sightings.camera),
            best(self.paths.number, self.paths.instant),
        )
        paths = replace(self.paths[rows], number=new[self.paths.number[rows]])
        weight = strength[self.paths.number[rows], None] ** 2.0
        size = sum_by(paths.number, weight * paths.body[:, SIZE], new.max() + 1) / sum_by(
            paths.number, weight, new.max() + 1
        )
        paths.body[:, SIZE] = size[paths.number]
        paths = paths[np.lexsort((paths.instant, paths.number))].filled(self.times)
        return replace(self, sightings=self.sightings[boxes], owner=new[self.owner[boxes]], paths=paths, kind=None)

    def voted(self) -> "_Fit":
        """By the labels of the boxes and by the fitted size."""
        boxes, priors = self.sightings, self.priors
        named = np.eye(len(priors))[boxes.usual]
        liking = np.log(np.where(boxes.taken, 0.6 + 0.4 * named, _WRONG_LABEL))
        votes = mean_by(self.owner, liking, self.count) * np.minimum(np.bincount(self.owner), _MOST_VOTES)[:, None]
        error = self.paths.body[self.paths.last, SIZE][:, None] - priors.size
        surprise = np.einsum("nci,cij,ncj->nc", error, np.linalg.inv(priors.size_covariance), error)
        by_size = -3 * np.log1p(surprise / 4) - np.linalg.slogdet(priors.size_covariance)[1] / 4
        is_named = sum_by(self.owner, boxes.taken.astype(float), self.count) > 0
        return replace(self, kind=np.where(is_named, votes + by_size, -np.inf).argmax(axis=1))

    def adapted(self) -> "_Fit":
        """To how noisy these boxes are, and how tightly they fit. Some are around the object, and some its cuboid."""
        fit = self.adjusted(4).voted()
        misfit = np.abs(fit.adjustment.misfit(fit.paths))[~fit.sightings.tangents.cut]
        fit = replace(fit, noise=float(np.clip(1.3 * np.quantile(misfit, 0.68), 0.4, 2)))
        trials = [replace(fit, rounding=np.full(len(self.priors), each)).adjusted(2) for each in _ROUNDINGS]
        costs = [sum_by(fit.kinds, each.adjustment.costs(each.paths), len(self.priors)) for each in trials]
        unusual = ((np.array(_ROUNDINGS) - _USUAL_ROUNDING) / 0.15) ** 2
        return (
            replace(fit, rounding=np.array(_ROUNDINGS)[np.argmin(costs + unusual[:, None], axis=0)]).adjusted(3).voted()
        )

    def parked(self) -> "_Fit":
        """What stands still takes its heading from its boxes alone, which several headings may suit."""
        still = self.paths.travel_m < self.paths.body[self.paths.last, LENGTH]
        if not still.any():
            return self
        own = replace(self.renumbered(np.where(still, np.arange(self.count), -1)), kind=self.kinds[still])
        adjustment, trials = own.adjustment, [own.paths]
        for turn in np.arange(1, _PARKED_HEADINGS) * np.pi / _PARKED_HEADINGS:
            body = own.paths.body.copy()
            body[:, YAW], body[:, SIZE] = body[:, YAW] + turn, adjustment.priors.size[own.paths.number]
            trials.append(adjustment.solve(replace(own.paths, body=body), 4))
        best, body = np.argmin([adjustment.costs(each) for each in trials], axis=0), self.paths.body.copy()
        body[still[self.paths.number]] = np.array([each.body for each in trials])[
            best[own.paths.number], np.arange(len(own.paths))
        ]
        return replace(self, paths=replace(self.paths, body=body))

    def without_doubles(self) -> "_Fit":
        pairs, strength = doubles(self.paths), np.bincount(self.owner)
        if not len(pairs):
            return self
        scale = np.log(self.paths.body[self.paths.last, SIZE]).mean(axis=1)
        alike = np.abs(np.diff(scale[pairs])[:, 0]) < np.log(_MOST_UNLIKE)
        # Each joins only its strongest double, so that a stray box between two objects does not make them one.
        pairs = np.take_along_axis(pairs, np.argsort(strength[pairs], axis=1, kind="stable"), axis=1)[alike]
        pairs = pairs[rank_within(pairs[:, 0], -strength[pairs[:, 1]].astype(float)) == 0]
        return self.renumbered(chained(self.count, pairs)).adjusted(2).voted().adjusted(2)

    def continued(self) -> "_Fit":
        pairs, probability = continuations(self.paths, self.times)
        ended, begun, made = set(), set(), []
        for earlier, later in pairs[probability > 0.5].tolist():
            if earlier not in ended and later not in begun:
                ended.add(earlier)
                begun.add(later)
                made.append((earlier, later))
        return self.renumbered(chained(self.count, np.array(made))).adjusted(2).voted().adjusted(2) if made else self

    def _coverage(self, paths: Paths) -> Floats:
        """(states, cameras): 1 where the object is in the picture and large enough to find, falling to 0."""
        cuboids = paths.cuboids(ground_of(self.cameras))
        middle, covered = cuboids.position + cuboids.size * [0, 0, 0.5], []
        for camera in self.cameras:
            pixels, exists = camera.project(middle)
            size_px = abs(camera.K[1, 1]) * cuboids.size[:, 2] / np.linalg.norm(middle - camera.centre, axis=1)
            inside = exists & camera.in_picture(pixels) & ~covers_pixels(camera.ignored, pixels)
            covered.append(inside * np.minimum(size_px / _CLEAR_PX, 1) ** 2)
        return np.column_stack(covered)

    def solution(self, instants: Instants, classes: Sequence[ObjectClass], detections: int) -> Solution:
        paths, adjustment, sightings = self.paths.facing_forwards(self.times), self.adjustment, self.sightings
        boxes = np.full((len(paths), len(self.cameras)), -1)
        boxes[adjustment.state, sightings.camera] = sightings.row
        coverage = np.maximum(self._coverage(paths), boxes >= 0).sum(axis=1)

        found = np.bincount(self.owner)
        evidence = sum_by(self.owner, adjustment.shares, self.count)
        misfit = mean_by(self.owner, np.minimum(np.abs(adjustment.misfit(paths)), 4).mean(axis=1), self.count)
        recall, travel_m = found / sum_by(paths.number, coverage, self.count), paths.travel_m
        odds = 1.5 * np.log(np.minimum(evidence, 12) / 3) + 8 * (mean_by(self.owner, sightings.score, self.count) - 0.9)
        odds += 8 * (np.minimum(recall, 0.8) - 0.5) + np.minimum(travel_m / 5, 2)
        odds -= 3 * np.maximum(misfit - 1, 0) + 0.3 * np.maximum(adjustment.oddness(paths) - 8, 0)
        probability = expit(odds)

        names = np.array([each.name for each in classes], object)[self.kinds][paths.number]
        cuboids = paths.cuboids(ground_of(self.cameras))
        states = Tracks(instants.frame[paths.instant], paths.number, cuboids, probability[paths.number], names)
        shown = np.flatnonzero(probability > 0.5)
        ids, identity = np.full(self.count, -1), np.full(detections, -1)
        ids[shown[np.argsort(paths.instant[paths.first][shown], kind="stable")]] = np.arange(len(shown)) + 1
        identity[sightings.row] = ids[self.owner]
        tracks = replace(states, id=ids[paths.number])[ids[paths.number] > 0].in_frame_order()

        pairs, chances = continuations(paths, self.times)
        rows = np.c_[boxes[paths.last[pairs[:, 0]]].max(axis=1), boxes[paths.first[pairs[:, 1]]].max(axis=1)]
        links = Links(rows, chances, np.zeros(len(rows), bool))[(rows >= 0).all(axis=1)]
        return Solution(tracks, identity, links, Candidates(states, boxes, coverage))
