"""The networks: a graph network over boxes (thesis 5.2.4 and 5.2.5), one over tracklets, and a judge of states."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, relu, softplus

from annotator.data.columns import Features
from annotator.vision.tracking.association.states import STATE_FEATURES
from annotator.vision.tracking.graph.box_graph import Graph
from annotator.vision.tracking.graph.tracklet_graph import LINK_FEATURES, TRACKLET_FEATURES, TrackletGraph
from annotator.vision.tracking.graph.view_edges import END_FEATURES, PAIR_FEATURES
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Ints

T = TypeVar("T")
_NODE_FEATURES, _TEMPORAL_FEATURES, _SPATIAL_FEATURES = 19, 17, 12
_BOX_WIDTH, _BOX_ROUNDS = 32, 3
_TRACKLET_WIDTH, _TRACKLET_ROUNDS = 48, 2


class BoxHeads(NamedTuple, Generic[T]):
    """A value for each view edge and temporal edge, and two for each box."""

    view: T
    temporal: T
    real: T
    feet_hidden: T


def _mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


def _tensor(features: Features) -> Tensor:
    return torch.from_numpy(features).float()


def _sum(values: Tensor, index: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add_(0, index, values)


def _pick(values: Tensor, index: Tensor) -> Tensor:
    # Its backward pass is several times faster than that of `values[index]`.
    return values.index_select(0, index)


class _Ends:
    """The nodes of a set of edges, and at each end the contest in which an edge has rivals."""

    def __init__(self, ends: Ints, picture: Ints | None = None) -> None:
        """Edges at a node are rivals if they lead into the same picture or, without pictures, the same way in time."""
        self.first, self.second = torch.from_numpy(np.ascontiguousarray(ends.T))
        towards = np.array([0, 1]) if picture is None else picture[ends[:, ::-1]]
        keys = ends * (towards.max(initial=0) + 1) + towards
        contests, contest = np.unique(keys.T.ravel(), return_inverse=True)
        self._contest, self._count = torch.from_numpy(contest), len(contests)

    def shares(self, logit: Tensor) -> Tensor:
        """(2, edges): each edge's share of its two contests, where choosing none is an option too."""
        odds = logit.clamp(-12, 12).exp().repeat(2)
        return (odds / (1 + _pick(_sum(odds, self._contest, self._count), self._contest))).view(2, -1)


class _TemporalRound(nn.Module):
    """Updates the edges from their nodes, then the nodes, recurrently, from their past and their future apart."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_nodes = nn.Linear(width, 2 * width)
        self.rate = nn.Linear(width, 1)
        self.from_shares = nn.Linear(4, width, bias=False)
        self.update = nn.Linear(width, width)
        self.merge = nn.Linear(2 * width + 2, width)
        self.memory = nn.GRUCell(width, width)

    def forward(self, nodes: Tensor, edges: Tensor, ends: _Ends, recurrent: bool = True) -> tuple[Tensor, Tensor]:
        as_first, as_second = self.from_nodes(nodes).chunk(2, dim=1)
        hidden = relu(edges + _pick(as_first, ends.first) + _pick(as_second, ends.second))
        shares = ends.shares(self.rate(hidden)[:, 0])
        edges = edges + self.update(hidden) + self.from_shares(torch.cat([shares, (shares + 0.01).log() / 3]).T)
        gathered = []
        for share, node in zip(shares, (ends.first, ends.second), strict=True):
            total = _sum(share, node, len(nodes))[:, None]
            gathered += [_sum(hidden * share[:, None], node, len(nodes)) / (total + 0.5), total.log1p()]
        message = relu(self.merge(torch.cat(gathered, dim=1)))
        return (self.memory(message, nodes) if recurrent else nodes + message), edges


class _FrameRound(nn.Module):
    """Updates the view edges from their nodes, then the nodes by attention over view and spatial edges."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_nodes = nn.Linear(width, 3 * width)
        self.rate = nn.Linear(width, 1)
        self.rate_spatial = nn.Linear(width, 1)
        self.from_shares = nn.Linear(4, width, bias=False)
        self.update = nn.Linear(width, width)
        self.merge = _mlp(3 * width + 2, width, width)

    def forward(
        self, nodes: Tensor, view: Tensor, sides: Tensor, ends: _Ends, spatial: Tensor, around: Tensor, attend: bool
    ) -> tuple[Tensor, Tensor]:
        as_view, as_source, as_target = self.from_nodes(nodes).chunk(3, dim=1)
        both = torch.cat([ends.first, ends.second])
        # Each end first meets its own side of the edge. Their sum does not depend on the pair's order.
        at_ends = relu(sides + _pick(as_view, both).view_as(sides) + view)
        hidden = at_ends.sum(dim=0)
        shares = ends.shares(self.rate(hidden)[:, 0])
        ranked = torch.stack([shares.amin(dim=0), shares.amax(dim=0)])
        view = view + self.update(hidden) + self.from_shares(torch.cat([ranked, (ranked + 0.01).log() / 3]).T)

        neighbours = leaky_relu(spatial + _pick(as_source, around[0]) + _pick(as_target, around[1]), 0.1)
        gathered = [nodes]
        for values, weight, node in (
            (at_ends.flatten(0, 1), shares.prod(dim=0).repeat(2), both),
            (neighbours, softplus(self.rate_spatial(neighbours)[:, 0]), around[1]),
        ):
            weight = weight if attend else torch.ones_like(weight)
            total = _sum(weight, node, len(nodes))[:, None]
            gathered += [_sum(values * weight[:, None], node, len(nodes)) / (total + 0.5), total.log1p()]
        return nodes + self.merge(torch.cat(gathered, dim=1)), view


class BoxNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = _BOX_WIDTH
        self.encode_node = _mlp(_NODE_FEATURES, width, width)
        self.encode_temporal = _mlp(_TEMPORAL_FEATURES, width, width)
        self.encode_spatial = _mlp(_SPATIAL_FEATURES, width, width)
        self.encode_pair = _mlp(PAIR_FEATURES, width, width)
        self.encode_side = nn.Linear(2 * END_FEATURES, width)
        self.temporal_rounds = nn.ModuleList(_TemporalRound(width) for _ in range(_BOX_ROUNDS))
        self.instant_rounds = nn.ModuleList(_FrameRound(width) for _ in range(_BOX_ROUNDS))
        self.read_node = _mlp(width, width, 2)
        self.read_ends = nn.Linear(width, 3 * width)
        self.classify_temporal = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))
        self.classify_view = nn.Sequential(nn.ReLU(), nn.Linear(width, 1))

    def forward(self, graph: Graph, settings: Settings) -> BoxHeads[Tensor]:
        picture = graph.boxes.instant * (graph.boxes.camera.max(initial=0) + 1) + graph.boxes.camera
        in_time, across = _Ends(graph.temporal.ends, picture), _Ends(graph.view.ends, picture)
        around = torch.from_numpy(np.ascontiguousarray(graph.spatial.ends.T))
        pair, first, second = _tensor(graph.view.features).split([PAIR_FEATURES, END_FEATURES, END_FEATURES], dim=1)
        sides = self.encode_side(torch.stack([torch.cat([first, second], dim=1), torch.cat([second, first], dim=1)]))
        nodes, view = self.encode_node(_tensor(graph.features)), self.encode_pair(pair)
        temporal = self.encode_temporal(_tensor(graph.temporal.features))
        spatial = self.encode_spatial(_tensor(graph.spatial.features))

        for within, between in zip(self.instant_rounds, self.temporal_rounds, strict=True):
            nodes, view = within(nodes, view, sides, across, spatial, around, settings.attention)
            nodes, temporal = between(nodes, temporal, in_time, settings.recurrent_update)

        as_earlier, as_later, as_view = self.read_ends(nodes).chunk(3, dim=1)
        real, feet_hidden = self.read_node(nodes).T
        temporal = temporal + _pick(as_earlier, in_time.first) + _pick(as_later, in_time.second)
        view = view + _pick(as_view, across.first) + _pick(as_view, across.second)
        return BoxHeads(self.classify_view(view)[:, 0], self.classify_temporal(temporal)[:, 0], real, feet_hidden)


class TrackletNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = _TRACKLET_WIDTH
        self.encode_node = _mlp(TRACKLET_FEATURES, width, width)
        self.encode_link = _mlp(LINK_FEATURES, 2 * width, width)
        self.rounds = nn.ModuleList(_TemporalRound(width) for _ in range(_TRACKLET_ROUNDS))
        self.read_ends = nn.Linear(width, 2 * width)
        self.classify = nn.Sequential(nn.ReLU(), _mlp(width, width, 1))

    def forward(self, graph: TrackletGraph) -> Tensor:
        """The logit that each link joins two tracklets of the same person."""
        ends = _Ends(graph.ends)
        nodes, links = self.encode_node(_tensor(graph.features)), self.encode_link(_tensor(graph.link_features))
        for step in self.rounds:
            nodes, links = step(nodes, links, ends)
        as_earlier, as_later = self.read_ends(nodes).chunk(2, dim=1)
        links = links + _pick(as_earlier, ends.first) + _pick(as_later, ends.second)
        logit: Tensor = self.classify(links)[:, 0]
        return logit


class StateNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.classify = nn.Sequential(nn.Linear(STATE_FEATURES, 64), nn.ReLU(), _mlp(64, 32, 1))

    def forward(self, features: Features) -> Tensor:
        """The logit that a person stands at each state, whom no other track has."""
        logit: Tensor = self.classify(_tensor(features))[:, 0]
        return logit
