"""What a simulated detector gets wrong."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Flaws:
    """The defaults are a good detector on well synchronised cameras."""

    # Noise on each edge, as a share of the box's height.
    jitter: float = 0.015
    # Noise on each edge, however small the box. It is large where a detector shrinks the picture.
    jitter_px: float = 0.8
    # A constant outward shift of the left, top, right and bottom edges, in the same unit.
    padding: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
    # The share of plainly visible people missed, in runs of about `run_s`.
    miss_share: float = 0.03
    run_s: float = 0.7
    # Half of the people with this share of the body in sight are found.
    least_visible: float = 0.35
    least_height_px: float = 20.0
    # How often a box stops where the body is hidden, rather than guessing the rest.
    hidden_feet_share: float = 0.6
    # How often a box also covers the person just behind.
    merge_share: float = 0.15
    # Extra boxes for each true one: a second try, or a part of the body.
    duplicate_share: float = 0.02
    # False boxes in each picture: new every time, and fixed things that look like people.
    stray_boxes: float = 0.1
    fixed_boxes: float = 0.2
    scored: bool = True
    # Below 1, scores crowd towards 1; above, they spread downwards.
    score_power: float = 1.0
    least_score: float = 0.3
    clock_error_s: float = 0.0
    # A detector that finds people on the ground and draws the same standard body into every view.
    multi_view: bool = False

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Flaws":
        def spread(low: float, high: float) -> float:
            return float(np.exp(rng.uniform(np.log(low), np.log(high))))

        sides, top, bottom = rng.normal([0.01, 0.01, 0.005], [0.02, 0.02, 0.015])
        return cls(
            jitter=spread(0.005, 0.03),
            jitter_px=spread(0.5, 4),
            padding=(sides, top, sides, bottom),
            miss_share=spread(0.01, 0.3),
            run_s=spread(0.2, 2.5),
            least_visible=rng.uniform(0.1, 0.65),
            least_height_px=spread(12, 50),
            hidden_feet_share=rng.choice([0.1, 0.6, 0.9, 1.0]),
            merge_share=rng.uniform(0, 0.4),
            duplicate_share=spread(0.005, 0.6),
            stray_boxes=spread(0.02, 2),
            fixed_boxes=spread(0.05, 4),
            scored=bool(rng.random() < 0.6),
            score_power=spread(0.4, 2),
            least_score=rng.uniform(0.05, 0.6),
            clock_error_s=rng.choice([0, 0.03, 0.08, 0.16], p=[0.35, 0.3, 0.2, 0.15]),
            multi_view=bool(rng.random() < 0.14),
        )
