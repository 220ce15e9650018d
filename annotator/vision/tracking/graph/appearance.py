"""Appearance as evidence on the edges. Similarities are calibrated on each run, so that any embedder fits."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from annotator.data.columns import Features, find, sum_by, unit
from annotator.vision.tracking.association.tracklets import Tracklets
from calibration.arrays import Floats, Ints

# Geometry and appearance both fail in crowds, so appearance may tip a doubtful edge but never overrule a sure one.
_MOST_LOG_ODDS = 3.0
_FEWEST_PAIRS = 10


@dataclass(frozen=True)
class SimilarityCalibration:
    """The log likelihood ratio of "same person" as a line in cosine similarity. The default knows nothing."""

    slope: float = 0.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, same: Floats, different: Floats) -> "SimilarityCalibration":
        """Logistic regression with both classes weighted alike. An embedder that tells nobody apart gets slope 0."""
        similarity = np.r_[same, different]
        if min(len(same), len(different)) < _FEWEST_PAIRS or (scale := similarity.std()) < 1e-6:
            return cls()
        centre = (same.mean() + different.mean()) / 2

        def loss(line: Floats) -> float:
            wrong = [
                np.logaddexp(0, sign * (line[0] * (values - centre) / scale + line[1])).mean()
                for sign, values in ((-1, same), (1, different))
            ]
            return float(sum(wrong) + line[0] ** 2 * (0.01 + 0.5 / min(len(same), len(different))))

        slope, intercept = minimize(loss, np.zeros(2), bounds=[(0, None), (None, None)]).x
        return cls(float(slope / scale), float(intercept - slope * centre / scale))

    def log_odds(self, similarity: Floats) -> Floats:
        return np.clip(self.slope * similarity + self.intercept, -_MOST_LOG_ODDS, _MOST_LOG_ODDS)


@dataclass(frozen=True, eq=False)
class Appearance:
    """Embeddings for some of the boxes. An edge with an end that has none is left as geometry scored it."""

    # Rising rows of the detections, and a unit vector for each.
    rows: Ints
    vectors: Features
    of_boxes: SimilarityCalibration
    of_tracklets: SimilarityCalibration

    def between_boxes(self, rows: Ints) -> Floats:
        """Log odds to add for (n, 2) rows of the detections."""
        index = find(self.rows, rows)
        known, similarity = index.min(axis=1) >= 0, np.zeros(len(rows))
        similarity[known] = np.einsum("nd,nd->n", self.vectors[index[known, 0]], self.vectors[index[known, 1]])
        return np.where(known, self.of_boxes.log_odds(similarity), 0.0)

    def between_tracklets(self, tracklets: Tracklets, ends: Ints) -> Floats:
        """Log odds to add for (n, 2) tracklets, from the mean of each one's embeddings over time and views."""
        owner = tracklets.observations.owners(self.rows)
        having, number, crops = np.unique(tracklets.number[owner[owner >= 0]], return_inverse=True, return_counts=True)
        means = unit(sum_by(number, self.vectors[owner >= 0], len(having)))
        index = find(having, ends)
        known, log_odds = (index >= 0).all(axis=1), np.zeros(len(ends))
        a, b = index[known].T
        similarity, fewest = np.einsum("nd,nd->n", means[a], means[b]), np.minimum(crops[a], crops[b])
        # A mean of one or two crops is as noisy as a single box.
        pooled = 1 - 1 / np.sqrt(fewest)
        log_odds[known] = pooled * self.of_tracklets.log_odds(similarity)
        log_odds[known] += (1 - pooled) * self.of_boxes.log_odds(similarity)
        return log_odds
