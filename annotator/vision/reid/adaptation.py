"""From a first tracking pass and the pictures to calibrated appearance evidence."""

from dataclasses import dataclass

import numpy as np

from annotator.data.columns import rank_within
from annotator.data.tables import Detections
from annotator.vision.costs import MOST_CROPS
from annotator.vision.methods import PoolingName
from annotator.vision.progress import Progress, portion
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.pooling import Pooling, max_pooling, mean_pooling
from annotator.vision.reid.samples import cut, of_boxes
from annotator.vision.reid.sampling import Selection, select_for_training
from annotator.vision.reid.score_calibration import ScoreCalibration
from annotator.vision.tracking.graph.appearance import Appearance, SimilarityCalibration
from annotator.vision.tracking.offline import Solution
from calibration.arrays import Floats

# The end of each tracklet is kept out of training, to measure how well the model knows someone it sees later.
_HELD_OUT_SHARE = 0.3
_CALIBRATION_CROPS = 400
_CALIBRATION_PAIRS = 2000


@dataclass(frozen=True, eq=False)
class Learned:
    # For the edges of the tracker's graphs.
    appearance: Appearance
    # For long gaps. There is no score calibration if the model tells nobody apart.
    pooling: Pooling
    score_calibration: ScoreCalibration | None


def learn_appearance(
    embedding_cache: EmbeddingCache,
    detections: Detections,
    confident: Solution,
    adapt: bool,
    pooling: PoolingName,
    progress: Progress,
) -> Learned | None:
    """None where there is nothing to learn from: no pictures, or never two people at once."""
    samples = (
        of_boxes(embedding_cache.cameras, detections, confident.identity, confident.tracks)
        .clear()
        .shared_out(MOST_CROPS)
    )
    if adapt:
        samples, crops = cut(embedding_cache.cameras, samples, embedding_cache.pictures, portion(progress, 0, 0.05))
    else:
        embedded = embedding_cache.embed(samples, portion(progress, 0, 0.95))
        samples = embedded.samples
    if (selection := select_for_training(samples, confident.tracks)) is None:
        return None
    embedding_cache.used = True
    early, late = _early_and_late(selection)
    if adapt:
        embedded = embedding_cache.learn(early.examples(crops), samples, crops, portion(progress, 0.05, 0.95))

    levelled = embedded.levelled()
    pool: Pooling = max_pooling if pooling == "max" else mean_pooling
    if pooling == "can":
        # Its losses take seconds to import, which a run without pictures should not pay.
        from annotator.vision.reid.can import CanPooling

        pool = can = CanPooling(embedding_cache.cameras, embedded.vectors.shape[1])
        can.fit(levelled[selection.rows], selection.tracklet, selection.different, portion(progress, 0.95, 1))
    by_boxes, by_tracklets = (
        SimilarityCalibration.fit(*_box_pairs(embedded, early, late)),
        SimilarityCalibration.fit(*_tracklet_pairs(embedded, early, late, mean_pooling)),
    )
    embedded_by_row = embedded[np.argsort(samples.row)]
    # With only a handful of tracklets, their own calibration has too few pairs.
    appearance = Appearance(
        embedded_by_row.samples.row, embedded_by_row.vectors, by_boxes, by_tracklets if by_tracklets.slope else by_boxes
    )
    return Learned(appearance, pool, ScoreCalibration.fit(*_tracklet_pairs(levelled, early, late, pool)))


def _early_and_late(selection: Selection) -> tuple[Selection, Selection]:
    """The samples are in order of time."""
    place = rank_within(selection.tracklet, np.linspace(0, 1, len(selection.rows)))
    late = place >= (1 - _HELD_OUT_SHARE) * np.bincount(selection.tracklet)[selection.tracklet]
    return (
        Selection(selection.rows[~late], selection.tracklet[~late], selection.different),
        Selection(selection.rows[late], selection.tracklet[late], selection.different),
    )


def _box_pairs(embedded: Embedded, early: Selection, late: Selection) -> tuple[Floats, Floats]:
    """The similarities of early and late boxes of one person, and of two."""
    drawn = np.random.default_rng(0).permutation(len(early.rows))[:_CALIBRATION_CROPS]
    similarity = (embedded.vectors[early.rows[drawn]] @ embedded.vectors[late.rows].T).astype(float)
    whose = early.tracklet[drawn, None]
    return similarity[whose == late.tracklet], similarity[early.different[whose, late.tracklet]]


def _tracklet_pairs(embedded: Embedded, early: Selection, late: Selection, pool: Pooling) -> tuple[Floats, Floats]:
    """The same for the early and late parts of tracklets."""
    count = len(early.different)
    parts, number = embedded[np.r_[early.rows, late.rows]], np.r_[early.tracklet, count + late.tracklet]
    same = np.arange(count).repeat(2).reshape(-1, 2)
    different = np.random.default_rng(0).permutation(np.argwhere(early.different))[:_CALIBRATION_PAIRS]
    return pool(parts, number, same + np.array([0, count])), pool(parts, number, different + np.array([0, count]))
