"""The decoder's second half: tracklets merge in rounds, the surest and nearest in time first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from scipy.special import expit

from annotator.vision.progress import Progress, reporting, silent
from annotator.vision.tracking.association.chains import best_steps, chained
from annotator.vision.tracking.association.entrances import against_leaving
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.constraints import Constraints, Referee
from annotator.vision.tracking.graph.appearance import Appearance
from annotator.vision.tracking.graph.tracklet_graph import TrackletGraph, tracklet_graph
from annotator.vision.tracking.measurement.observations import Observations, Ties, fused
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import Motion
from annotator.vision.tracking.scoring import Scorer
from calibration.arrays import Bools, Floats, Ints
from calibration.table import Table


@dataclass(frozen=True)
class Round:
    """Accepts links above `least` probability, over a gap of up to `gap_s` or `gap_frames`."""

    least: float
    gap_s: float
    gap_frames: int
    # Whether it comes after the tracklets were cut at switches and frayed ends.
    stitching: bool = False
    # Whether the tracklets are complete enough to show where people come and go.
    entrances: bool = False


_SURE_TIE = 0.96
_FIRST_ROUNDS = (Round(0.98, 0.3, 1), Round(0.95, 0.6, 2), Round(0.9, 1, 2))
CONFIDENT_ROUNDS = (*_FIRST_ROUNDS, Round(0.9, 1, 2, stitching=True))
# The last rounds go below even odds. By then an end has no better partner, and a missed link costs its gap too.
OFFLINE_ROUNDS = (
    *_FIRST_ROUNDS,
    *(Round(0.8, 1.5, 3), Round(0.7, 2, 3), Round(0.6, 3, 4), Round(0.5, 4, 4), Round(0.35, 4, 4)),
    *(Round(least, gap_s, 4, stitching=True) for least, gap_s in ((0.9, 3), (0.7, 4), (0.5, 8))),
    *(Round(least, gap_s, 4, stitching=True, entrances=True) for least, gap_s in ((0.6, 8), (0.35, 4), (0.35, 8))),
)
ONLINE_ROUNDS = (Round(0.95, 0, 1), Round(0.85, 0.6, 2), Round(0.7, 1.5, 2), Round(0.5, 3, 3), Round(0.35, 4, 4))


@dataclass(frozen=True, eq=False)
class Links(Table):
    """Decisions on whether two tracklets are one person, anchored to a box of each where they meet."""

    # Rows of the detections, the earlier first.
    rows: Annotated[Ints, 2]
    probability: Floats
    accepted: Bools


@dataclass(frozen=True, eq=False)
class Linked:
    tracklets: Tracklets
    # For each observation given, the tracklet that it ended in.
    destination: Ints
    # The links that made them.
    links: Links


@dataclass(frozen=True, eq=False)
class Linker:
    rig: Rig
    scorer: Scorer
    ties: Ties
    motion: Motion
    # The time that was looked at.
    span_s: tuple[float, float]
    appearance: Appearance | None = None
    constraints: Constraints = field(default_factory=Constraints)
    # Shown every graph before it is scored. Training collects its examples this way.
    watcher: Callable[[Tracklets, TrackletGraph], None] | None = None

    def start(self, observations: Observations) -> tuple[Ints, Links]:
        """A first tracklet for each observation, from the links that the box graph is sure of."""
        steps, belief = best_steps(observations, self.ties, _SURE_TIE)
        free = np.asarray(~np.isin(steps, observations.owners(self.constraints.rows)).any(axis=1))
        links = Links(observations.rows[steps].max(axis=2), belief, free)[free]
        return chained(len(observations), steps[free]), links

    def link(
        self, observations: Observations, start: Ints, rounds: Sequence[Round], progress: Progress = silent
    ) -> Linked:
        """`start` gives each observation, of which there is at least one, the tracklet that it begins in."""
        destination = np.unique(start, return_inverse=True)[1]
        tracklets = Tracklets(*fused(observations, destination, self.constraints.rows), self.motion)
        decisions = [Links.empty()]

        def merge(into: Ints) -> None:
            nonlocal tracklets, destination
            into = np.unique(into, return_inverse=True)[1]
            tracklets = Tracklets(
                *fused(tracklets.observations, into[tracklets.number], self.constraints.rows), self.motion
            )
            destination = into[destination]

        for limits in reporting(progress, "Linking tracklets", rounds):
            graph, same = self._score(tracklets, limits)
            chosen = _choose(tracklets, graph, same, limits.least, self._referee(tracklets))
            if len(chosen):
                decisions.append(_links(tracklets, graph, same, chosen, accepted=True))
                merge(chained(len(tracklets), graph.ends[chosen]))
        if referee := self._referee(tracklets):
            merge(referee.people())

        return Linked(tracklets, destination, Links.concatenate(decisions))

    def doubts(self, tracklets: Tracklets, limits: Round) -> Links:
        """The links that were not made, but are not out of the question."""
        graph, same = self._score(tracklets, limits)
        return _links(tracklets, graph, same, np.flatnonzero(same > 0.01), accepted=False)

    def _score(self, tracklets: Tracklets, limits: Round) -> tuple[TrackletGraph, Floats]:
        graph = tracklet_graph(self.rig, tracklets, self.ties, self.span_s, limits.gap_s, limits.gap_frames)
        if self.watcher:
            self.watcher(tracklets, graph)
        same = self.scorer.score_links(graph)
        if self.appearance:
            same = same + self.appearance.between_tracklets(tracklets, graph.ends)
        if limits.entrances:
            same = same + against_leaving(tracklets, graph.ends, same, self.span_s)
        # Training seldom shows such a pair, and merging it would lose a whole person.
        return graph, np.where(graph.plainly_two, 0.0, expit(same))

    def _referee(self, tracklets: Tracklets) -> Referee | None:
        return Referee(self.constraints, tracklets) if len(self.constraints.rows) else None


def _choose(tracklets: Tracklets, graph: TrackletGraph, same: Floats, least: float, referee: Referee | None) -> Ints:
    """Edges that give each tracklet at most one successor and one predecessor."""
    instant, (earlier, later) = tracklets.observations.instant, graph.ends.T
    gap = instant[tracklets.first[later]] - instant[tracklets.last[earlier]]
    likely = np.flatnonzero(same > least)
    # The nearest in time first, so that a link does not jump over a piece of the same person.
    likely = likely[np.lexsort((-same[likely], np.where(gap[likely] > 0, gap[likely], 1.5)))]
    has_next: set[int] = set()
    has_previous: set[int] = set()
    chosen = []
    for edge, (a, b), follows in zip(likely.tolist(), graph.ends[likely].tolist(), gap[likely] > 0, strict=True):
        # Tracklets that run alongside change each other's ends, so they do nothing else in this round.
        tails, heads = ({a}, {b}) if follows else ({a, b}, {a, b})
        if tails & has_next or heads & has_previous or (referee and not referee.allows(a, b)):
            continue
        has_next |= tails
        has_previous |= heads
        chosen.append(edge)
        if referee:
            referee.merge(a, b)
    return np.array(chosen, np.int64)


def _links(tracklets: Tracklets, graph: TrackletGraph, same: Floats, edges: Ints, accepted: bool) -> Links:
    return Links(
        tracklets.observations.rows[graph.contacts[edges]].max(axis=2), same[edges], np.full(len(edges), accepted)
    )
