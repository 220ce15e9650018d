"""Embeddings laid out in a plane, so that those alike lie together (thesis fig. 4.1)."""

import numpy as np
from sklearn.manifold import TSNE

from annotator.data.columns import Features

MOST_POINTS = 2000


def laid_out(vectors: Features) -> Features:
    """(n, 2) from 0 to 1, by t-SNE. The thesis uses UMAP, which would bring a compiler with it."""
    if len(vectors) < 3 or not np.ptp(vectors, axis=0).any():
        return np.full((len(vectors), 2), 0.5, np.float32)
    points = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), max_iter=500, random_state=0).fit_transform(vectors)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return np.asarray(0.5 + (points - middle) / np.ptp(points, axis=0).max(), np.float32)
