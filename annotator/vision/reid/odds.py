"""What a similarity says about two tracks that are far apart in time."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student

from calibration.arrays import Floats

# The pairs known to differ were trained apart. Two people who never met were not, so this share of them is taken to be
# anything from unalike to identical.
_LOOKALIKE_SHARE = 0.1
# As shares of the distance between the two means. A few tracklets understate the spread.
_LEAST_SPREAD = 0.12
_TAILS = 4


@dataclass(frozen=True)
class Odds:
    """The mean and spread of the similarity of one person with themselves later, and of two people."""

    same: tuple[float, float]
    different: tuple[float, float]

    @classmethod
    def fit(cls, same: Floats, different: Floats) -> "Odds | None":
        """None if the embedder cannot tell them apart."""
        if min(len(same), len(different)) < 2 or (apart := same.mean() - different.mean()) < max(different.std(), 1e-4):
            return None
        return cls(
            *((float(each.mean()), float(np.hypot(each.std(), _LEAST_SPREAD * apart))) for each in (same, different))
        )

    def log_ratio(self, similarity: Floats) -> Floats:
        """Of its likelihood for one person, over that for two."""
        similarity = np.clip(similarity, self.different[0], self.same[0])
        lookalike = _LOOKALIKE_SHARE / (1 - self.different[0])
        two = (1 - _LOOKALIKE_SHARE) * student.pdf(similarity, _TAILS, *self.different) + lookalike
        return np.asarray(np.log(student.pdf(similarity, _TAILS, *self.same) / two))
