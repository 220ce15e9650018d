"""What a similarity says about two tracks that are far apart in time."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats

# The pairs known to differ were trained apart. Two people who never met were not, and some of them do look alike. So
# the odds are even a little past halfway, and however well the known pairs are separated they get no steeper than this.
_EVEN_AT = 0.55
_STEEPEST = 12.0


@dataclass(frozen=True)
class Odds:
    """The usual similarity of one person with themselves later, that of two people, and the spread about them."""

    same: float
    different: float
    spread: float

    @classmethod
    def fit(cls, same: Floats, different: Floats) -> "Odds | None":
        """None if the embedder can hardly tell them apart."""
        odds = cls(float(np.median(same)), float(np.median(different)), float(max(same.std(), different.std(), 1e-4)))
        return odds if odds.same - odds.different > odds.spread else None

    def log_ratio(self, similarity: Floats) -> Floats:
        """Of its likelihood for one person over that for two, as between two Gaussians of one width."""
        apart = self.same - self.different
        share = np.clip((similarity - self.different) / apart, -0.5, 1)
        return np.asarray(min((apart / self.spread) ** 2, _STEEPEST) * (share - _EVEN_AT))
