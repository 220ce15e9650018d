"""Edges between boxes of one camera: temporal ones between frames, spatial ones within a picture."""

import numpy as np

from annotator.data.columns import Features, rank_within, squash, stack_features
from annotator.vision.tracking.graph.nodes import Nodes, loose_distance, nearest
from calibration.arrays import Floats, Ints

_TEMPORAL_NEIGHBOURS = 3
_SPATIAL_NEIGHBOURS = 4
_GATE = 10.0
# With the gate, this lets a sprinter through.
_PACE_M_S = 3.0

# The column that the hand-set scores read.
TEMPORAL_COST = 0


def temporal_edges(before: Nodes, after: Nodes, gap_s: float) -> tuple[Ints, Features]:
    ends = np.argwhere(before.boxes.camera[:, None] == after.boxes.camera)
    ends = ends[loose_distance(before, after, ends, 0.1 + _PACE_M_S * gap_s) < _GATE]
    growth = np.log(after.boxes.size_rad[ends[:, 1]] / before.boxes.size_rad[ends[:, 0]])
    cost = loose_distance(before, after, ends, 0.1 + gap_s) + (growth**2).sum(axis=1) / (0.1 + 0.1 * gap_s)
    near = nearest(ends, cost, _TEMPORAL_NEIGHBOURS, same_set=False)
    ends, cost = ends[near], cost[near]

    a, b = before[ends[:, 0]], after[ends[:, 1]]
    shift_m = (a.boxes.residuals(b.alone.state) - a.boxes.residuals(a.alone.state))[:, 0]
    relation = _relation(a, b)
    return ends, stack_features(
        np.log1p(cost),
        np.full(len(ends), np.log(gap_s / 0.5)),
        # Signed, so that a box can compare the step that leads to it with the step that leaves it.
        squash(shift_m / (gap_s + 0.05)),
        squash((b.range_m - a.range_m) / (gap_s + 0.2)),
        squash(3 * relation[:, :3] / (gap_s + 0.05)),
        np.abs(squash(3 * shift_m)),
        squash(5 * relation),
    )


def spatial_edges(nodes: Nodes, radius_m: float) -> tuple[Ints, Features]:
    camera, corners = nodes.boxes.camera, nodes.boxes.corners
    ends = np.argwhere((camera[:, None] == camera) & ~np.eye(len(nodes), dtype=bool) & (radius_m > 0))
    i, j = ends.T
    distance = np.linalg.norm(nodes.alone.state[i, :2] - nodes.alone.state[j, :2], axis=1)
    covered = _intersection(corners[i], corners[j]) / _area(corners[j])
    near = (distance < radius_m) | (covered > 0.1)
    near[near] = rank_within(j[near], (0.05 * distance - covered)[near]) < _SPATIAL_NEIGHBOURS
    a, b = nodes[i[near]], nodes[j[near]]
    return ends[near], stack_features(
        np.log1p(distance[near]),
        squash(b.range_m - a.range_m),
        b.boxes.score - a.boxes.score,
        squash(5 * _relation(a, b)),
    )


def _relation(a: Nodes, b: Nodes) -> Floats:
    """How the second box lies against the first in the picture: shifts in box heights, growth, and overlaps."""
    first, second = a.boxes.corners, b.boxes.corners
    height = (first[:, 3] - first[:, 1] + second[:, 3] - second[:, 1]) / 2
    left, top, right, bottom = (second - first).T / height
    shared, areas = _intersection(first, second), np.array([_area(first), _area(second)])
    growth = np.log(b.boxes.size_rad / a.boxes.size_rad)
    return np.column_stack(
        [(left + right) / 2, top, bottom, np.abs(top), growth, shared / (areas.sum(axis=0) - shared), *(shared / areas)]
    )


def _area(corners: Floats) -> Floats:
    return np.asarray((corners[:, 2] - corners[:, 0]) * (corners[:, 3] - corners[:, 1]))


def _intersection(a: Floats, b: Floats) -> Floats:
    width, height = np.maximum(np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2]), 0).T
    return np.asarray(width * height)
