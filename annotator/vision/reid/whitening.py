"""The last layer, worked out after training.

The layer that the losses train keeps only what tells apart the people who met, so a newcomer lands on whoever has left.
The features under it keep much more. Here they are scaled by how little each varies within one tracklet.
"""

import numpy as np

from annotator.data.columns import Features, mean_by
from calibration.arrays import Floats, Ints

# Added to the variance in every direction, as a share of its mean, since there are few crops for so many features.
_SHRINKAGE = 0.5


def whitening(features: Features, tracklet: Ints, dimensions: int) -> tuple[Floats, Floats]:
    """A centre, and the (dimensions, features) matrix that whitens around it and keeps the principal components."""
    tracklet = np.unique(tracklet, return_inverse=True)[1]
    means = mean_by(tracklet, features, tracklet.max() + 1)
    centre = means.mean(axis=0)
    _, spread, axes = np.linalg.svd(features - means[tracklet], full_matrices=False)
    floor = _SHRINKAGE * (spread**2).sum() / features.shape[1] + 1e-12
    damping = 1 - np.sqrt(floor / (spread**2 + floor))

    def whitened(rows: Floats) -> Floats:
        return np.asarray(rows - (rows @ axes.T * damping) @ axes)

    components = np.linalg.svd(whitened(features - centre), full_matrices=False)[2][:dimensions]
    return centre, np.pad(whitened(components), ((0, dimensions - len(components)), (0, 0)))
