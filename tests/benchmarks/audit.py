"""How often an audit's 95% interval holds the true rate, with errors planted in simulated labels.

Each trial is a whole audit: the product's sampler draws the checks, and its stopping rule says when they end.
The simulated auditor knows the planted errors, and makes no mistake.
"""

import argparse
from functools import cache

import numpy as np
import shapely

from annotator.data.spans import Spans
from annotator.data.tables import Instants, Tracks
from annotator.vision.audit.estimation import ERRORS, Assessment, AuditState, Judgement, Unit
from annotator.vision.audit.patches import patches_of, shape_of
from annotator.vision.audit.sampling import Sample
from calibration.cuboid import Cuboids
from tests.scenes import REGION, corner_cameras

FPS, TRACK_S = 5, 120
RATES, RUNS_S = (0.005, 0.01, 0.02, 0.05, 0.1), (0.2, 2, 20, 60)


def wander(random, frames):
    """A walk that turns back at the region's edges."""
    path = random.uniform(0, 16, 2) + np.cumsum(random.normal(0, 0.1, (frames, 2)) + random.normal(0, 0.1, 2), axis=0)
    return np.abs(path % 16 - 8) - 4


class Labels:
    """People who come and go, so the crowd varies. The rows are in the order of their tracks."""

    def __init__(self, minutes=30, tracks=100):
        random, frames = np.random.default_rng(0), np.arange(minutes * 60 * FPS)
        self.instants, lengths = Instants(frames, frames / FPS), random.integers(10 * FPS, 2 * TRACK_S * FPS, tracks)
        first = random.integers(0, len(frames) - lengths)
        self.spans = Spans(np.arange(tracks), first, first + lengths - 1, np.zeros(tracks, int))
        self.starts, self.track = np.cumsum(lengths) - lengths, np.repeat(np.arange(tracks), lengths)
        self.stops, self.count = self.starts + lengths, lengths.sum()
        position = np.pad(np.concatenate([wander(random, each) for each in lengths]), [(0, 0), (0, 1)])
        cuboids = Cuboids(position, np.ones_like(position), np.zeros(self.count))
        frame = np.arange(self.count) + (first - self.starts)[self.track]
        self.rows = Tracks(frame, self.track, cuboids, np.ones(self.count)).in_frame_order()
        self.patches = [shape_of(each) for each in patches_of(corner_cameras(), REGION, self.count / len(frames))]
        self.sample = cache(lambda seed: Sample(seed, self.instants, self.spans))
        self.draw = cache(self._draw)

    def _draw(self, seed, unit, index):
        if unit is Unit.PATCH:
            return self.sample(seed).patch(index, len(self.patches))
        drawn = self.sample(seed).stretch(index, lambda frame: self.rows.between(frame, frame))
        offset = self.starts[drawn.number] - self.spans.first[drawn.number]
        return drawn.frame + offset, np.append(drawn.frames, drawn.other) + offset

    def run(self, random, length):
        start = random.integers(self.count)
        return slice(start, min(start + length, self.stops[self.track[start]]))


def plant_false(labels, random, rate, length):
    """Each of the three returns the true rate, and whether a check shows the error."""
    wrong = np.zeros(labels.count, bool)
    while wrong.mean() < rate:
        wrong[labels.run(random, length)] = True
    return wrong.mean(), lambda row, _: wrong[row]


def plant_identity(labels, random, rate, length):
    """A run is on another person. Runs are added until the rate, as the audit defines it, is reached."""
    person, chance = np.zeros(labels.count, int), np.zeros(labels.count)
    while chance.mean() < rate:
        run = labels.run(random, length)
        person[run] = person.max() + 1
        own = slice(labels.starts[labels.track[run.start]], labels.stops[labels.track[run.start]])
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(person[own], FPS, "edge"), 2 * FPS + 1)
        _, which, counts = np.unique(person[own], return_inverse=True, return_counts=True)
        chance[own] = np.where(np.ptp(windows, axis=1) > 0, 1, 1 - counts[which] / counts.sum())
    return chance.mean(), lambda row, shown: (person[shown] != person[row]).any()


def plant_missed(labels, random, rate, length):
    """The truth counts every unlabelled person, although the audit counts those in one patch once."""
    missed, count = np.zeros((len(labels.instants), len(labels.patches)), bool), 0
    while count < rate * labels.count:
        start, path = random.integers(len(missed) - length), wander(random, length)
        missed[start : start + length] |= np.transpose([shapely.intersects_xy(each, path) for each in labels.patches])
        count += length
    return count / labels.count, lambda frame, patch: missed[frame, patch]


PLANTERS = {Judgement.FALSE: plant_false, Judgement.MISSED: plant_missed, Judgement.IDENTITY: plant_identity}


def audit(labels, seed, error, shows_error, bound):
    assessment = Assessment(bound, labels.count / len(labels.instants) / len(labels.patches))
    while checks := assessment.upcoming(50):
        for unit, index in checks:
            wrong = unit is ERRORS[error] and shows_error(*labels.draw(seed, unit, index))
            assessment.answers[unit, error if wrong else Judgement.RIGHT] += 1
            if wrong:
                break
    return assessment


def trials_of(labels, error, rate, run_s, trials=100, bound=0.05):
    """The true rate, the trials whose interval holds it, those that pass, and the mean number of checks."""
    random = np.random.default_rng([list(ERRORS).index(error), round(1000 * rate), round(run_s * FPS)])
    truth, shows_error = PLANTERS[error](labels, random, rate, round(run_s * FPS))
    audits = [audit(labels, seed, error, shows_error, bound) for seed in range(trials)]
    held = sum(each.rate(error).low <= truth <= each.rate(error).high for each in audits)
    passed = sum(each.state is AuditState.PASSED for each in audits)
    return truth, held, passed, np.mean([each.answers.total() for each in audits])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--bound", type=float, default=0.05)
    options, labels, least = parser.parse_args(), Labels(), []
    print(f"{labels.count:,} positions, {len(labels.patches)} patches, {options.trials} trials a row")
    print("error     run, s  planted   true  interval holds  passed  checks")
    for error in ERRORS:
        for run_s in RUNS_S:
            for rate in RATES:
                truth, held, passed, checks = trials_of(labels, error, rate, run_s, options.trials, options.bound)
                print(f"{error:9} {run_s:6} {rate:8.1%} {truth:6.1%} {held:15} {passed:7} {checks:7.0f}")
                least.append(held)
    print(f"The interval holds the true rate in at least {min(least)}, and {np.mean(least):.1f} on average.")
    if min(least) < 0.92 * options.trials:
        raise SystemExit("That is under 92%.")


if __name__ == "__main__":
    main()
