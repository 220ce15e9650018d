"""What an audit's answers say: the error rates, their intervals, and whether it has passed."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache

import numpy as np

# SciPy loads a submodule on first use. `stats` takes 20 MB, which a command without audits should not pay.
import scipy

BOUNDS = (0.1, 0.05, 0.02, 0.01)
# The chance that labels with a rate above the bound pass a first audit.
RISK = 0.05
# Of one rate. One more fails the audit.
MOST_ERRORS = 10
# So many checks of one kind come in a row, since changing the question costs attention.
_BLOCK = 10


class Unit(StrEnum):
    STRETCH = "stretch"
    PATCH = "patch"


class Judgement(StrEnum):
    RIGHT = "right"
    FALSE = "false"
    IDENTITY = "identity"
    MISSED = "missed"
    UNSURE = "unsure"


class AuditState(StrEnum):
    IN_PROGRESS = "in_progress"
    PASSED = "passed"
    FAILED = "failed"
    STALE = "stale"


# Each error, and the checks that can find it.
ERRORS = {Judgement.FALSE: Unit.STRETCH, Judgement.MISSED: Unit.PATCH, Judgement.IDENTITY: Unit.STRETCH}


@lru_cache(256)
def checks_needed(bound: float, earlier: int = 0) -> tuple[int, ...]:
    """With no error, with one, and so on: a sequential test, whose chances to pass add up to at most the risk.

    The first is the rule of three. Each earlier audit that did not pass halves the risk, so retrying gains little.
    """
    sizes, errors = [math.ceil((3 + earlier * math.log(2)) / bound - 1e-9)], np.arange(MOST_ERRORS + 1)
    # At a rate of exactly the bound: the chance of each number of errors, in an audit that has not passed earlier.
    chances = scipy.stats.binom.pmf(errors, sizes[0], bound)
    shares = (RISK / 2**earlier - chances[0]) / errors[1:] / (1 / errors[1:]).sum()
    for found, share in enumerate(shares, start=1):
        chances[found - 1] = 0
        more = max(math.ceil(math.log(share / chances[found]) / math.log1p(-bound)), 1)
        chances = np.convolve(chances, scipy.stats.binom.pmf(errors, more, bound))[: len(errors)]
        sizes.append(sizes[-1] + more)
    return tuple(sizes)


@dataclass(frozen=True)
class Rate:
    """`low` and `high` are a two-sided 95% Clopper-Pearson interval. Only `high` takes unsure answers for errors."""

    error: Judgement
    checks: int
    found: int
    unsure: int
    estimate: float
    low: float
    high: float


@lru_cache(4096)
def _interval(errors: int, checks: int) -> tuple[float, float]:
    interval = scipy.stats.binomtest(errors, checks).proportion_ci(0.95, "exact") if checks else (0, 1)
    return float(interval[0]), float(interval[1])


@dataclass(frozen=True)
class Assessment:
    bound: float
    # Labelled people in a patch, on average. The missed rate is relative to them, so empty ground cannot lower it.
    people_per_patch: float
    # Audits of these frames that were begun before, and did not pass.
    earlier: int = 0
    answers: Counter[tuple[Unit, Judgement]] = field(default_factory=Counter)

    def checks(self, unit: Unit) -> int:
        return sum(count for (own, _), count in self.answers.items() if own == unit)

    def remaining(self) -> dict[Unit, int] | None:
        """The checks that the bound still needs, if all of them are clean. None if the audit has failed."""
        remaining = dict.fromkeys(Unit, 0)
        for error, unit in ERRORS.items():
            if (found := self.answers[unit, error] + self.answers[unit, Judgement.UNSURE]) > MOST_ERRORS:
                return None
            bound = self.bound * (min(self.people_per_patch, 1) if unit is Unit.PATCH else 1)
            remaining[unit] = max(remaining[unit], checks_needed(bound, self.earlier)[found] - self.checks(unit))
        return remaining

    @property
    def state(self) -> AuditState:
        if (remaining := self.remaining()) is None:
            return AuditState.FAILED
        return AuditState.IN_PROGRESS if any(remaining.values()) else AuditState.PASSED

    @property
    def needed(self) -> list[dict[str, float]]:
        """For each bound, how many more checks. Empty if the audit has failed."""
        each = {bound: replace(self, bound=bound).remaining() for bound in BOUNDS}
        return [{"bound": bound, "checks": sum(remaining.values())} for bound, remaining in each.items() if remaining]

    def upcoming(self, count: int) -> list[tuple[Unit, int]]:
        """The next checks, each with its index in the sample, if all of them are clean."""
        waiting = [
            (unit, self.checks(unit) + step)
            for unit, remaining in (self.remaining() or {}).items()
            for step in range(min(remaining, count))
        ]
        return sorted(waiting, key=lambda check: check[1] // _BLOCK)[:count]

    def rate(self, error: Judgement) -> Rate:
        unit = ERRORS[error]
        checks, errors, unsure = self.checks(unit), self.answers[unit, error], self.answers[unit, Judgement.UNSURE]
        shares = errors / max(checks, 1), _interval(errors, checks)[0], _interval(errors + unsure, checks)[1]
        scale = self.people_per_patch if unit is Unit.PATCH else 1
        return Rate(error, checks, errors, unsure, *(share / scale for share in shares))

    @property
    def rates(self) -> list[Rate]:
        return [self.rate(error) for error in ERRORS]
