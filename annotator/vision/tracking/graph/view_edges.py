"""Edges between cameras: how well two boxes make one upright person, and what the other cameras say to that."""

import numpy as np

from annotator.data.columns import Features, squash, stack_features
from annotator.vision.tracking.graph.nodes import Nodes, loose_distance, nearest
from annotator.vision.tracking.measurement.boxes import Boxes
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.triangulation import HEIGHT_SIGMA_M, fit_people, misfit_cost, variances
from calibration.arrays import Floats, Ints

PAIR_FEATURES = 10
END_FEATURES = 9
# The columns that the hand-set scores read.
VIEW_COST, VIEW_SUPPORT, VIEW_DISSENT = range(3)

_GATE = 12.0
_MOST_COST = 14.0
# With many cameras few of them share a view, so more neighbours than this add only cost.
_MOST_NEIGHBOURS = 24
_CELLS_AT_ONCE = 200_000


def view_edges(rig: Rig, noise: NoiseModel, nodes: Nodes, k: int) -> tuple[Ints, Features]:
    k, camera = min(k, _MOST_NEIGHBOURS), nodes.boxes.camera
    ends = np.argwhere(camera[:, None] < camera)
    distance = loose_distance(nodes, nodes, ends, 0.12)
    ends, distance = ends[distance < _GATE], distance[distance < _GATE]
    ends = ends[nearest(ends, distance, 2 * k, same_set=True)]

    pair = np.repeat(np.arange(len(ends)), 2)
    boxes = nodes.boxes[ends.ravel()]
    fit, _ = fit_people(boxes, pair, len(ends), noise.height_m)
    residuals = boxes.residuals(fit.state[pair])
    standardised = residuals / np.sqrt(variances(boxes))
    tallness = (fit.state[:, 2] - noise.height_m) / HEIGHT_SIGMA_M
    ranges = rig.ranges(fit.state)[pair, boxes.camera]
    width = np.log(boxes.size_rad[:, 0] * ranges / 0.6)
    end_cost = misfit_cost(standardised.T) + np.maximum(np.abs(width) - 0.4, 0) ** 2 * 6
    cost = end_cost.reshape(-1, 2).sum(axis=1) + np.minimum(tallness**2 / 2, 5)
    near = cost < _MOST_COST
    near[near] = nearest(ends[near], cost[near], k, same_set=True)

    both = np.repeat(near, 2)
    ends, fit, cost, boxes = ends[near], fit[near], cost[near], boxes[both]
    i, j = ends.T
    rays = fit.state[:, None, :2] - rig.centres[camera[ends], :2]
    rays /= np.linalg.norm(rays, axis=2, keepdims=True) + 1e-9
    others = (np.arange(len(rig)) != camera[i, None]) & (np.arange(len(rig)) != camera[j, None])
    agreement = _agreement(len(rig), nodes.boxes, fit.state) * others
    expected = rig.coverage(fit.state) * noise.recall * others
    of_pair = stack_features(
        np.log1p(cost),
        np.log1p(agreement.sum(axis=1)),
        np.log1p((expected * (1 - agreement) ** 2).sum(axis=1)),
        np.log1p(expected.sum(axis=1)),
        np.log1p((agreement**4).sum(axis=1)),
        agreement.max(axis=1, initial=0),
        squash(tallness[near]),
        (rays[:, 0] * rays[:, 1]).sum(axis=1),
        np.log(fit.covariance[:, 0, 0] + fit.covariance[:, 1, 1]) / 2 + 1.5,
        np.log(0.2 + np.linalg.norm(nodes.alone.state[i, :2] - nodes.alone.state[j, :2], axis=1)),
    )
    of_ends = stack_features(
        squash(residuals[both] / 0.1),
        np.log1p(np.abs(standardised[both])),
        2 * width[both],
        squash(8 * np.log(ranges[both] / nodes.range_m[ends.ravel()])),
        squash((np.repeat(fit.state[:, 2], 2) - nodes.alone.state[ends.ravel(), 2]) / 0.1),
    )
    return ends, np.hstack([of_pair, of_ends.reshape(len(ends), 2 * END_FEATURES)])


def _agreement(cameras: int, boxes: Boxes, states: Floats) -> Floats:
    """(states, cameras): from 0 to 1, how well the best box of each camera fits a person there."""
    agreement = np.zeros((len(states), cameras))
    present, starts = np.unique(boxes.camera, return_index=True)
    # The state is itself uncertain.
    scale = ((variances(boxes) + 0.06**2) ** -0.5).T[..., None].astype(np.float32)
    doubt = (2 * (1 - boxes.score[:, None])).astype(np.float32)
    step = max(_CELLS_AT_ONCE // max(len(boxes), 1), 1)
    for first in range(0, len(states), step):
        cost = misfit_cost(boxes.all_residuals(states[first : first + step]) * scale) + doubt
        for camera, rows in zip(present, np.split(cost, starts[1:]), strict=True):
            agreement[first : first + step, camera] = np.exp(-rows.min(axis=0) / 2)
    return agreement
