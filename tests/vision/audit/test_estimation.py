from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

from annotator.vision.audit.estimation import BOUNDS, ERRORS, MOST_ERRORS, Assessment, Judgement, Unit, checks_needed
from tests.benchmarks.audit import Labels, trials_of


def assessed(people_per_patch=1.0, patches=0, missed=0, **stretches):
    answers = Counter({(Unit.STRETCH, Judgement(name)): count for name, count in stretches.items()})
    answers.update({(Unit.PATCH, Judgement.RIGHT): patches, (Unit.PATCH, Judgement.MISSED): missed})
    return Assessment(0.05, people_per_patch, 0, answers)


def chance_to_pass(rate, sizes):
    """Check by check, for an auditor who stops at the first moment at which the page says that it has passed."""
    going_on, passed = np.eye(MOST_ERRORS + 1)[0], 0.0
    for checks in range(1, sizes[-1] + 1):
        going_on = (1 - rate) * going_on + rate * np.r_[0, going_on[:-1]]
        passing = np.array(sizes) <= checks
        passed += going_on[passing].sum()
        going_on[passing] = 0
    return passed


def test_60_clean_checks_bound_5_percent_and_300_bound_1_percent():
    assert (checks_needed(0.05)[0], checks_needed(0.01)[0]) == (60, 300)
    assert [assessed(right=n, patches=m).state for n, m in [(60, 60), (59, 60), (60, 59)]] == [
        "passed",
        *["in_progress"] * 2,
    ]
    assert [each["checks"] for each in assessed(right=60, patches=60).needed] == [0, 0, 2 * 90, 2 * 240]


@pytest.mark.parametrize("bound", BOUNDS)
def test_checking_until_it_passes_lets_at_most_5_percent_of_too_bad_labels_through(bound):
    assert 0.045 < chance_to_pass(bound, checks_needed(bound)) <= 0.05
    assert chance_to_pass(bound / 5, checks_needed(bound)) > 0.98


def test_auditing_again_and_again_at_most_doubles_that_chance():
    assert sum(chance_to_pass(0.05, checks_needed(0.05, earlier)) for earlier in range(12)) <= 0.1


@pytest.mark.parametrize("earlier", [0, 1, 5, 80])
def test_what_passes_a_bound_passes_every_looser_one(earlier):
    assert (np.diff([checks_needed(bound, earlier) for bound in BOUNDS], axis=0) > 0).all()


def test_an_interval_ends_where_the_answers_become_unlikely_and_unsure_ones_only_raise_it():
    rate = assessed(right=95, false=3, unsure=2).rate(Judgement.FALSE)
    assert rate.estimate == 0.03
    assert (binom.sf(2, 100, rate.low), binom.cdf(5, 100, rate.high)) == pytest.approx((0.025, 0.025))


def test_unsure_answers_hold_up_a_pass_as_errors_do():
    assert assessed(right=60, unsure=1).remaining() == assessed(right=60, false=1).remaining()
    assert assessed(right=60, unsure=1).remaining()[Unit.STRETCH] > 0
    assert assessed(right=100, identity=5, unsure=MOST_ERRORS - 4).state == "failed"


def test_empty_ground_neither_lowers_the_missed_rate_nor_helps_to_pass():
    # One patch in ten has a labelled person, and one in a hundred an unlabelled one.
    assert assessed(0.1, patches=99, missed=1).rate(Judgement.MISSED).estimate == pytest.approx(0.1)
    assert assessed(0.1).remaining() == {Unit.STRETCH: 60, Unit.PATCH: 600}


@pytest.mark.generated
def test_the_interval_holds_the_true_rate_of_errors_that_come_in_runs():
    labels = Labels(minutes=10, tracks=30)
    for error, rate in zip(ERRORS, (0.1, 0.005, 0.1), strict=True):
        _, held, passed, _ = trials_of(labels, error, rate, run_s=20)
        assert held >= 92
        assert passed <= 2 if rate > 0.05 else passed >= 98
