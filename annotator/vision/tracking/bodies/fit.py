"""The objects of one window, in the steps from the filters' paths to a solution."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from annotator.data.columns import mean_by, rank_within, sum_by
from annotator.vision.detection.boxes import areas, boxes_of
from annotator.vision.tracking.association.chains import chained
from annotator.vision.tracking.bodies.adjustment import Adjustment
from annotator.vision.tracking.bodies.extending import extensions
from annotator.vision.tracking.bodies.linking import continuations, doubles
from annotator.vision.tracking.bodies.paths import Paths
from annotator.vision.tracking.bodies.sightings import Priors, Sightings
from calibration.arrays import Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.tangents import LENGTH, SIZE, YAW

_ROUNDINGS, _USUAL_ROUNDING = (0.0, 0.15, 0.3, 0.55, 0.8), 0.15
# A detector repeats its mistakes, so an object's labels count as no more than this many votes.
_MOST_VOTES, _WRONG_LABEL = 4, 0.15
# Two objects whose sizes differ by more than this factor are not one that was tracked twice.
_MOST_UNLIKE = 2.0
_PARKED_HEADINGS = 6
_MOVING_M_S = 0.3
_CLEAR_PX = 30


@dataclass(frozen=True, eq=False)
class BodyFit:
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

    def adjusted(self, steps: int) -> "BodyFit":
        return replace(self, paths=self.adjustment.solve(self.paths, steps))

    def renumbered(self, number: Ints) -> "BodyFit":
        """Objects with one `number` become one, and -1 drops them. In an overlap, the one with more boxes counts."""
        new = np.unique(np.r_[-1, number], return_inverse=True)[1][1:] - 1
        strength = np.bincount(self.owner + 1, minlength=len(number) + 1)[1:]

        def best(old: Ints, *keys: Ints) -> Ints:
            rows = np.flatnonzero(np.append(new, -1)[old] >= 0)
            group = np.unique(np.column_stack([new[old], *keys])[rows], axis=0, return_inverse=True)[1].ravel()
            return np.asarray(rows[rank_within(group, -strength[old[rows]].astype(float)) == 0])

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

    def voted(self) -> "BodyFit":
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

    def _along_the_motion(self) -> "BodyFit":
        """The boxes of a small vehicle say little of its heading, so the filters may have lost that in a turn."""
        velocity, body = self.paths.velocity(self.times), self.paths.body.copy()
        moving = (self.priors.nimbleness[self.kinds] > 1)[self.paths.number] & (np.hypot(*velocity.T) > _MOVING_M_S)
        body[moving, YAW] = np.arctan2(velocity[moving, 1], velocity[moving, 0])
        return replace(self, paths=replace(self.paths, body=body).filled(self.times))

    def adapted(self) -> "BodyFit":
        """To how noisy these boxes are, and how tightly they fit. Some are around the object, and some its cuboid."""
        fit = self._along_the_motion().adjusted(4).voted()
        misfit = np.abs(fit.adjustment.misfit(fit.paths))[~fit.sightings.tangents.cut]
        fit = replace(fit, noise=float(np.clip(1.3 * np.quantile(misfit, 0.68), 0.4, 2)))
        likely = fit.probability(fit.coverage()) > 0.5
        trials = [replace(fit, rounding=np.full(len(self.priors), each)).adjusted(2) for each in _ROUNDINGS]
        costs = [sum_by(fit.kinds, likely * each.adjustment.costs(each.paths), len(self.priors)) for each in trials]

        unusual = ((np.array(_ROUNDINGS) - _USUAL_ROUNDING) / 0.15) ** 2
        return (
            replace(fit, rounding=np.array(_ROUNDINGS)[np.argmin(costs + unusual[:, None], axis=0)]).adjusted(3).voted()
        )

    def parked(self) -> "BodyFit":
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

    def without_doubles(self) -> "BodyFit":
        pairs, strength = doubles(self.paths), np.bincount(self.owner)
        if not len(pairs):
            return self
        scale = np.log(self.paths.body[self.paths.last, SIZE]).mean(axis=1)
        alike = np.abs(np.diff(scale[pairs])[:, 0]) < np.log(_MOST_UNLIKE)
        # Each joins only its strongest double, so that a stray box between two objects does not make them one.
        pairs = np.take_along_axis(pairs, np.argsort(strength[pairs], axis=1, kind="stable"), axis=1)[alike]
        pairs = pairs[rank_within(pairs[:, 0], -strength[pairs[:, 1]].astype(float)) == 0]
        return self.renumbered(chained(self.count, pairs)).adjusted(2).voted().adjusted(2)

    def continued(self) -> "BodyFit":
        pairs, probability = continuations(self.paths, self.times)
        ended, begun, made = set(), set(), []
        for earlier, later in pairs[probability > 0.5].tolist():
            if earlier not in ended and later not in begun:
                ended.add(earlier)
                begun.add(later)
                made.append((earlier, later))
        return self.renumbered(chained(self.count, np.array(made))).adjusted(2).voted().adjusted(2) if made else self

    def extended(self, everything: Sightings) -> "BodyFit":
        """The likely objects take boxes from beyond their ends, which are free or belong to an unlikely one."""
        likely = self.probability(self.coverage()) > 0.5
        free = everything[~np.isin(everything.row, self.sightings.row[likely[self.owner]])]
        ahead, box = extensions(self.cameras, self.times, self.paths[likely[self.paths.number]], self.kinds, free)
        if not len(box):
            return self
        kept = ~np.isin(self.sightings.row, free.row[box])
        sightings, owner = (
            Sightings.concatenate([self.sightings[kept], free[box]]),
            np.r_[self.owner[kept], ahead.number],
        )
        longer = replace(self, sightings=sightings, owner=owner, paths=Paths.concatenate([self.paths, ahead]))
        left = np.bincount(owner, minlength=self.count) > 0
        return longer.renumbered(np.where(left, np.arange(self.count), -1)).voted().adjusted(3)

    def boxes(self) -> Ints:
        """(states, cameras): rows of the detections, or -1."""
        boxes = np.full((len(self.paths), len(self.cameras)), -1)
        boxes[self.adjustment.state, self.sightings.camera] = self.sightings.row
        return boxes

    def coverage(self) -> Floats:
        """For each state, the cameras that have it in the picture, and large enough to find."""
        cuboids = self.paths.cuboids(ground_of(self.cameras))
        covered = []
        for camera in self.cameras:
            corners, _ = cuboids.boxes_in(camera)
            shown = corners.clip(0, [camera.width, camera.height] * 2)
            inside = np.minimum(3 * areas(shown) / areas(corners).clip(1e-9), 1) * ~camera.ignores(boxes_of(shown))
            covered.append(inside * np.minimum(np.sqrt(areas(shown)) / _CLEAR_PX, 1) ** 2)
        return np.asarray(np.maximum(np.column_stack(covered), self.boxes() >= 0).sum(axis=1))

    def probability(self, coverage: Floats) -> Floats:
        """That each object is real. The weights are set by hand."""
        paths, adjustment, count = self.paths, self.adjustment, self.count
        evidence, score = sum_by(self.owner, adjustment.shares, count), mean_by(self.owner, self.sightings.score, count)
        misfit = mean_by(self.owner, np.minimum(np.abs(adjustment.misfit(paths)), 4).mean(axis=1), count)
        recall = np.bincount(self.owner) / sum_by(paths.number, coverage, count)
        odds = 1.5 * np.log(np.minimum(evidence, 12) / 3) + 8 * (score - 0.9) + 8 * (np.minimum(recall, 0.8) - 0.5)
        oddness = 3 * np.maximum(misfit - 1, 0) + 0.3 * np.maximum(adjustment.oddness(paths) - 8, 0)
        return np.asarray(expit(odds + np.minimum(paths.travel_m / 5, 2) - np.minimum(oddness, 4)))
