"""How likely each doubt is to be justified: logistic models fitted on simulated sites, then on the answers so far."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from annotator.vision.review.doubts import Doubt, Question
from calibration.arrays import Bools, Floats

SHIPPED = Path(__file__).parents[1] / "weights" / "doubts.json"
# How far a real site is taken to differ from the simulated ones, in log odds: overall, for each standard deviation
# of a feature, and from place to place, since reflections and stairs fool a tracker again and again at one spot.
_SITE_SPREAD, _FEATURE_SPREAD, _PLACE_SPREAD = 1.5, 0.4, 1.5
_PLACE_M = 1.5
# 1 where a doubt is justified if somebody is there, and -1 where it is if nobody is.
_PRESENCE = {Question.MISSING: 1, Question.GOES_ON: 1, Question.REAL: -1, Question.TRIM: -1}


@dataclass(frozen=True)
class Outcome:
    """A doubt that has been settled."""

    question: Question
    features: Mapping[str, float]
    place: Floats
    justified: bool


@dataclass(frozen=True, eq=False)
class Model:
    names: list[str]
    mean: Floats
    spread: Floats
    # The intercept, then one for each standardised feature.
    weights: Floats

    def table(self, features: Sequence[Mapping[str, float]]) -> Floats:
        """A feature that an old answer was not stored with counts as average."""
        usual = list(zip(self.names, self.mean.tolist(), strict=True))
        values = np.array([[each.get(name, mean) for name, mean in usual] for each in features]).reshape(-1, len(usual))
        return np.column_stack([np.ones(len(values)), np.clip((values - self.mean) / self.spread, -6, 6)])


def fitted(table: Floats, justified: Bools, start: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """Logistic regression with a Gaussian prior, by damped Newton steps. Gives the weights and their covariance."""
    weights, prior = start.copy(), np.diag(spread**-2.0)
    for _ in range(100):
        chance = expit(table @ weights)
        covariance = np.linalg.inv(table.T * (chance * (1 - chance)) @ table + prior)
        step = covariance @ (table.T @ (justified - chance) - prior @ (weights - start))
        weights += step / max(np.abs(table @ step).max(initial=0) / 2, 1)
        if np.abs(step).max() < 1e-4:
            break
    return weights, covariance.astype(float)


@cache
def load_models() -> dict[Question, Model]:
    models = {}
    for question, stored in json.loads(SHIPPED.read_text()).items():
        mean, spread, weights = np.array(list(stored["features"].values())).T
        models[Question(question)] = Model(list(stored["features"]), mean, spread, np.r_[stored["intercept"], weights])
    return models


def chances(doubts: Sequence[Doubt], outcomes: Sequence[Outcome], scale: float = 1.0) -> Floats:
    """For each doubt, the probability that the labels are wrong."""
    odds, variance, expected = np.zeros(len(doubts)), np.zeros(len(doubts)), np.zeros(len(outcomes))
    justified = np.array([each.justified for each in outcomes], bool)
    for question, model in load_models().items():
        asked = [index for index, doubt in enumerate(doubts) if doubt.question is question]
        settled = [index for index, outcome in enumerate(outcomes) if outcome.question is question]
        known = model.table([outcomes[index].features for index in settled])
        spread = np.r_[_SITE_SPREAD, np.full(len(model.names), _FEATURE_SPREAD)]
        weights, covariance = fitted(known, justified[settled], model.weights, spread)
        table = model.table([doubts[index].features for index in asked])
        odds[asked], variance[asked] = table @ weights, ((table @ covariance) * table).sum(axis=1)
        expected[settled] = expit(known @ weights)
    if doubts and outcomes:
        # Every answer on whether somebody is there speaks of its place, whichever way the question was put.
        ours, theirs = (np.array([_PRESENCE.get(each.question, 0) for each in some]) for some in (doubts, outcomes))
        distance = cdist([each.place for each in doubts], [each.place for each in outcomes]) / scale
        nearness = np.exp(-((distance / _PLACE_M) ** 2) / 2) * np.abs(theirs)
        odds += ours * (nearness @ (theirs * (justified - expected))) / (_PLACE_SPREAD**-2 + nearness.sum(axis=1) / 6)
    odds += np.array([doubt.by_looks for doubt in doubts])
    # Averaged over what the weights may be (MacKay's approximation), so that nothing is ruled out unasked.
    found: Floats = expit(odds / np.sqrt(1 + np.pi / 8 * variance))
    return found * _chances_of_being_real(doubts, found)


def _chances_of_being_real(doubts: Sequence[Doubt], wrong: Floats) -> Floats:
    """Linking or lengthening a track is of no use if it is nobody's, so that is asked first."""
    seconds, false_s = defaultdict[int, float](float), defaultdict[int, float](float)
    for doubt, chance in zip(doubts, wrong.tolist(), strict=True):
        for person in doubt.people if doubt.question is Question.REAL else ():
            seconds[person] += doubt.stake_s
            false_s[person] += chance * doubt.stake_s
    real = {person: 1 - false_s[person] / seconds[person] for person in seconds}
    others = [() if doubt.question is Question.REAL else doubt.people for doubt in doubts]
    return np.array([math.prod(real.get(person, 1.0) for person in people) for people in others])
