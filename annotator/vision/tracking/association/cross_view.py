"""The first level, from a window of the box graph to observations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from annotator.vision.tracking.association.box_groups import group_boxes
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.graph.appearance import Appearance
from annotator.vision.tracking.graph.box_graph import Layer, window
from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.observations import Observations, Ties, describe
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Floats

_LEAST_TIE = 0.05


@dataclass(frozen=True, eq=False)
class Observed:
    observations: Observations
    ties: Ties
    # Corrected by the noise model, and with the network's view of their feet.
    boxes: Boxes

    @classmethod
    def concatenate(cls, parts: Sequence["Observed"]) -> "Observed":
        return cls(
            Observations.concatenate([part.observations for part in parts]),
            Ties.concatenate([part.ties for part in parts]),
            Boxes.concatenate([part.boxes for part in parts]),
        )


@dataclass(frozen=True, eq=False)
class CrossViewAssociation:
    rig: Rig
    scorer: Scorer
    settings: Settings
    appearance: Appearance | None = None
    constraints: Constraints = field(default_factory=Constraints)

    def observe(self, layers: Sequence[Layer], first: int, last: int, noise: NoiseModel) -> Observed:
        """The observations of the frames `first` to `last`. The other layers are context."""
        graph = window(layers)
        scores, boxes = self.scorer.score_boxes(graph, self.settings), graph.boxes
        ends = np.vstack([graph.view.ends, graph.temporal.ends])
        log_odds: Floats = np.r_[scores.view, scores.temporal]
        if self.appearance:
            log_odds += self.appearance.between_boxes(boxes.row[ends])
        belief, real = expit(log_odds), np.full(len(boxes), 4.0)
        if self.settings.node_head:
            boxes, real = replace(boxes, feet_hidden=expit(scores.feet_hidden)), scores.real

        start, stop = np.searchsorted(boxes.instant, [first, last + 1])
        inside = (ends[:, 1] >= start) & (ends[:, 1] < stop)
        tied = inside & (belief > _LEAST_TIE)
        ties = Ties(boxes.row[ends[tied]], belief[tied])
        across = inside & (np.arange(len(ends)) < len(graph.view))
        boxes, ends, belief = boxes[start:stop], ends[across] - start, belief[across]
        person = group_boxes(boxes, ends, belief, self.constraints)
        time = np.array([layer.time for layer in layers])[boxes.instant - layers[0].instant]
        observations = describe(self.rig, noise, boxes, time, person, real[start:stop], ends, belief)
        # Their order breaks ties in linking, so it may not depend on the order of the cameras.
        return Observed(observations[np.lexsort((observations.height_m, observations.instant))], ties, boxes)


def adapted(noise: NoiseModel, rig: Rig, measured: Boxes, observations: Observations) -> NoiseModel:
    """The noise model that these observations give. `measured` holds their boxes, uncorrected."""
    person = observations.owners(measured.row)
    noise = noise.refitted(rig, measured[person >= 0], person[person >= 0])
    return noise.with_recall(observations.seen.astype(float), observations.exposure / noise.recall)
