"""The heterogeneous graph over boxes (thesis 5.2.2), built a frame at a time so that a window can roll over it.

Every feature is relative, in metres, seconds or sigmas. None names a place or a camera.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from annotator.data.columns import Features, squash, stack_features
from annotator.vision.tracking.graph.nodes import Nodes
from annotator.vision.tracking.graph.picture_edges import spatial_edges, temporal_edges
from annotator.vision.tracking.graph.view_edges import view_edges
from annotator.vision.tracking.measurement.boxes import FEET, Boxes
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.triangulation import fit_people
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Floats, Ints
from calibration.table import Table

# The previous frame is linked to even beyond the window, for slow cameras, up to this far.
_LONGEST_STEP_S = 2.5


@dataclass(frozen=True, eq=False)
class Edges(Table):
    # Nodes. The earlier comes first.
    ends: Annotated[Ints, 2]
    features: Annotated[Features, 0]


@dataclass(frozen=True, eq=False)
class Graph:
    boxes: Boxes
    features: Features
    temporal: Edges
    # Each pair once. The features are the pair's, then the first end's, then the second's.
    view: Edges
    # Each pair both ways.
    spatial: Edges


@dataclass(frozen=True, eq=False)
class Layer:
    """One frame's part of the graph. Its edges number the nodes from the start of the recording."""

    instant: int
    time: float
    first_node: int
    graph: Graph


class GraphBuilder:
    def __init__(self, rig: Rig, settings: Settings) -> None:
        self.rig, self.settings = rig, settings
        self._recent: deque[tuple[Layer, Nodes]] = deque()
        self._node_count = 0

    def add(self, instant: int, time: float, measured: Boxes, noise: NoiseModel) -> Layer:
        """The layer for the next frame, from its boxes as `measure` gave them."""
        boxes = noise.correct(self.rig, measured)
        nodes = _place(self.rig, boxes, noise)
        while len(self._recent) > 1 and time - self._recent[0][0].time > self.settings.window_s + 1e-6:
            self._recent.popleft()

        earlier = self._linked_layers(time)
        steps = [temporal_edges(before, nodes, time - layer.time) for layer, before in earlier]
        temporal = [
            Edges(ends + np.array([layer.first_node, self._node_count]), features)
            for (layer, _), (ends, features) in zip(earlier, steps, strict=True)
        ] or [Edges(*temporal_edges(nodes[:0], nodes[:0], 1.0))]
        view = view_edges(self.rig, noise, nodes, self.settings.neighbours_per_view * (len(self.rig) - 1))
        spatial = spatial_edges(nodes, self.settings.spatial_radius_m)
        within = [Edges(ends + self._node_count, features) for ends, features in (view, spatial)]
        graph = Graph(boxes, _node_features(self.rig, noise, nodes), Edges.concatenate(temporal), *within)

        layer = Layer(instant, time, self._node_count, graph)
        self._recent.append((layer, nodes))
        self._node_count += len(boxes)
        return layer

    def _linked_layers(self, time: float) -> list[tuple[Layer, Nodes]]:
        """The last, the middle and the first of the window. More would make the cost grow with the frame rate."""
        if not self._recent or not self.settings.window_s or time - self._recent[-1][0].time > _LONGEST_STEP_S:
            return []
        return [self._recent[i] for i in sorted({0, len(self._recent) // 2, len(self._recent) - 1})]


def build_layers(
    rig: Rig, settings: Settings, measured: Boxes, times: Floats, noise: NoiseModel, instants: range
) -> Iterator[Layer]:
    builder = GraphBuilder(rig, settings)
    for instant in instants:
        start, stop = np.searchsorted(measured.instant, [instant, instant + 1])
        yield builder.add(instant, float(times[instant]), measured[start:stop], noise)


def window(layers: Sequence[Layer]) -> Graph:
    """The graph over consecutive layers, without the edges that lead out of them."""
    graphs = [layer.graph for layer in layers]

    def joined(parts: list[Edges]) -> Edges:
        edges = Edges.concatenate(parts)
        edges = replace(edges, ends=edges.ends - layers[0].first_node)
        return edges[edges.ends[:, 0] >= 0]

    return Graph(
        Boxes.concatenate([graph.boxes for graph in graphs]),
        np.concatenate([graph.features for graph in graphs]),
        joined([graph.temporal for graph in graphs]),
        joined([graph.view for graph in graphs]),
        joined([graph.spatial for graph in graphs]),
    )


def _place(rig: Rig, boxes: Boxes, noise: NoiseModel) -> Nodes:
    each = np.arange(len(boxes))
    alone, _ = fit_people(boxes, each, len(boxes), noise.height_m, reweightings=0)
    doubting = replace(boxes, feet_hidden=np.maximum(boxes.feet_hidden, 0.5))
    loose, _ = fit_people(doubting, each, len(boxes), noise.height_m, height_sigma_m=0.2, reweightings=0)
    return Nodes(boxes, alone, loose, rig.ranges(alone.state)[each, boxes.camera])


def _node_features(rig: Rig, noise: NoiseModel, nodes: Nodes) -> Features:
    boxes, state = nodes.boxes, nodes.alone.state
    coverage = rig.coverage(state) * noise.recall * (boxes.camera[:, None] != np.arange(len(rig)))
    residuals = boxes.residuals(state)
    return stack_features(
        boxes.score,
        np.log(1.01 - boxes.score) / 3,
        np.full(len(boxes), noise.high_score is not None),
        boxes.cut,
        2 * np.log(boxes.size_rad[:, 0] / boxes.size_rad[:, 1] / 0.4),
        np.log(boxes.size_rad[:, 1] * rig.focal_px[boxes.camera] / 100),
        np.log(boxes.size_rad[:, 0] * nodes.range_m / 0.6),
        2 * boxes.steepness,
        np.log(nodes.range_m / 12),
        squash((state[:, 2] - noise.height_m) / 0.15),
        squash(residuals[:, FEET] / 0.1),
        np.log(boxes.sigma_m / 0.08),
        np.log(nodes.alone.covariance[:, 0, 0] + nodes.alone.covariance[:, 1, 1]) / 2,
        np.log1p(coverage.sum(axis=1)),
        noise.recall[boxes.camera],
    )
