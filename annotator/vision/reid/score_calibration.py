"""What a similarity says about two tracks that are far apart in time."""

from dataclasses import dataclass

import numpy as np

from annotator.data.columns import sum_by
from calibration.arrays import Floats, Ints

# The pairs known to differ were trained apart. Two people who never met were not, and some of them do look alike. So
# the odds are even a little past halfway, and however well the known pairs are separated they get no steeper than this.
_EVEN_AT = 0.6
_STEEPEST = 16.0
# Of the way from the similarity of two people to that of one.
_NEARLY = 0.85
# The mean of this many crops is half noise.
_NOISY_CROPS = 3
# The share of their similarity that one person loses between tracks that have no camera in common.
_LOST_ACROSS_CAMERAS = 0.3


@dataclass(frozen=True)
class ScoreCalibration:
    """The usual similarity of one person with themselves later, that of two people, and the spread about them."""

    same: float
    different: float
    spread: float
    # The share of pairs of people who are nearly as alike as one person is, as team-mates in uniform are.
    look_alikes: float = 0.0

    @classmethod
    def fit(cls, same: Floats, different: Floats) -> "ScoreCalibration | None":
        """None if the embedder can hardly tell them apart."""
        one, two, spread = float(np.median(same)), float(np.median(different)), max(same.std(), different.std(), 1e-4)
        look_alikes = float(np.mean(different > two + _NEARLY * (one - two)))
        return cls(one, two, float(spread), look_alikes) if one - two > spread else None

    def log_ratio(self, similarity: Floats, crops: Floats) -> Floats:
        """Of its likelihood for one person over that for two, as between two Gaussians of one width.

        `crops` is (pairs, 2, cameras): how many each of the two has from each camera. With few crops, or from other
        cameras, one person is less alike, so less is asked and less can be concluded.
        """
        counts = crops.sum(axis=2)
        shared = np.sqrt((crops / counts[..., None]).prod(axis=1)).sum(axis=1)
        kept = np.sqrt((counts / (counts + _NOISY_CROPS)).prod(axis=1)) * (1 - _LOST_ACROSS_CAMERAS * (1 - shared))
        apart = self.same - self.different
        share = np.clip((similarity - self.different) / apart, -0.5, 1)
        among_others = min((apart / self.spread) ** 2, _STEEPEST) * kept * (share - _EVEN_AT * kept)
        return np.asarray(-np.log((1 - self.look_alikes) * np.exp(-among_others) + self.look_alikes))


def crops_by_camera(camera: Ints, tracklet: Ints) -> Floats:
    """(tracklets, cameras)."""
    return sum_by(tracklet, np.eye(camera.max() + 1)[camera], tracklet.max() + 1)
