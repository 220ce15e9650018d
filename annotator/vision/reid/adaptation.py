"""From a first tracking pass and the pictures to calibrated appearance evidence."""

from dataclasses import dataclass

import numpy as np

from annotator.data.columns import rank_within
from annotator.data.tables import Detections
from annotator.vision.costs import MOST_CROPS
from annotator.vision.methods import PoolingName
from annotator.vision.progress import Progress, portion
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.embedding_cache import Looks
from annotator.vision.reid.pooling import Pooling, max_pooling, mean_pooling
from annotator.vision.reid.samples import cut, of_boxes
from annotator.vision.reid.sampling import Cast, cast_of
from annotator.vision.reid.score_calibration import Odds
from annotator.vision.tracking.graph.appearance import Appearance, Calibration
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
    # For long gaps. There are no odds if the model tells nobody apart.
    pooling: Pooling
    odds: Odds | None


def learn_appearance(
    looks: Looks, detections: Detections, confident: Solution, adapt: bool, pooling: PoolingName, progress: Progress
) -> Learned | None:
    """None where there is nothing to learn from: no pictures, or never two people at once."""
    samples = of_boxes(looks.cameras, detections, confident.identity, confident.tracks).clear().shared_out(MOST_CROPS)
    if adapt:
        samples, crops = cut(looks.cameras, samples, looks.pictures, portion(progress, 0, 0.05))
    else:
        embedded = looks.embed(samples, portion(progress, 0, 0.95))
        samples = embedded.samples
    if (cast := cast_of(samples, confident.tracks)) is None:
        return None
    looks.used = True
    early, late = _early_and_late(cast)
    if adapt:
        embedded = looks.learn(early.examples(crops), samples, crops, portion(progress, 0.05, 0.95))

    levelled = embedded.levelled()
    pool: Pooling = max_pooling if pooling == "max" else mean_pooling
    if pooling == "can":
        # Its losses take seconds to import, which a run without pictures should not pay.
        from annotator.vision.reid.can import CanPooling

        pool = can = CanPooling(looks.cameras, embedded.vectors.shape[1])
        can.fit(levelled[cast.rows], cast.tracklet, cast.different, portion(progress, 0.95, 1))
    by_boxes, by_tracklets = (
        Calibration.fit(*_box_pairs(embedded, early, late)),
        Calibration.fit(*_tracklet_pairs(embedded, early, late, mean_pooling)),
    )
    embedded_by_row = embedded[np.argsort(samples.row)]
    # With only a handful of tracklets, their own calibration has too few pairs.
    appearance = Appearance(
        embedded_by_row.samples.row, embedded_by_row.vectors, by_boxes, by_tracklets if by_tracklets.slope else by_boxes
    )
    return Learned(appearance, pool, Odds.fit(*_tracklet_pairs(levelled, early, late, pool)))


def _early_and_late(cast: Cast) -> tuple[Cast, Cast]:
    """The samples are in order of time."""
    place = rank_within(cast.tracklet, np.linspace(0, 1, len(cast.rows)))
    late = place >= (1 - _HELD_OUT_SHARE) * np.bincount(cast.tracklet)[cast.tracklet]
    return (
        Cast(cast.rows[~late], cast.tracklet[~late], cast.different),
        Cast(cast.rows[late], cast.tracklet[late], cast.different),
    )


def _box_pairs(embedded: Embedded, early: Cast, late: Cast) -> tuple[Floats, Floats]:
    """The similarities of early and late boxes of one person, and of two."""
    drawn = np.random.default_rng(0).permutation(len(early.rows))[:_CALIBRATION_CROPS]
    similarity = (embedded.vectors[early.rows[drawn]] @ embedded.vectors[late.rows].T).astype(float)
    whose = early.tracklet[drawn, None]
    return similarity[whose == late.tracklet], similarity[early.different[whose, late.tracklet]]


def _tracklet_pairs(embedded: Embedded, early: Cast, late: Cast, pool: Pooling) -> tuple[Floats, Floats]:
    """The same for the early and late parts of tracklets."""
    count = len(early.different)
    parts, number = embedded[np.r_[early.rows, late.rows]], np.r_[early.tracklet, count + late.tracklet]
    same = np.arange(count).repeat(2).reshape(-1, 2)
    different = np.random.default_rng(0).permutation(np.argwhere(early.different))[:_CALIBRATION_PAIRS]
    return pool(parts, number, same + np.array([0, count])), pool(parts, number, different + np.array([0, count]))
