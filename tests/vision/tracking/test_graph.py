from dataclasses import replace

import numpy as np
import pytest

from annotator.vision.tracking.graph.box_graph import Edges, build_layers, window
from annotator.vision.tracking.graph.view_edges import END_FEATURES, PAIR_FEATURES
from annotator.vision.tracking.measurement.boxes import measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.settings import Settings
from tests.vision.staging import hall


def graph_of(settings):
    cameras, instants, detections, _ = hall(seconds=3, people=12)
    rig = Rig(cameras)
    boxes = measure(rig, detections, detections.frame)
    return window(list(build_layers(rig, settings, boxes, instants.time, NoiseModel.unknown(4), range(len(instants)))))


def test_each_kind_of_edge_joins_what_the_thesis_says():
    graph = graph_of(Settings(window_s=0.5))
    kinds = {"temporal": graph.temporal, "view": graph.view, "spatial": graph.spatial}
    steps = {name: set(np.diff(graph.boxes.instant[edges.ends]).ravel()) for name, edges in kinds.items()}
    same_camera = {name: set(np.diff(graph.boxes.camera[edges.ends]).ravel() == 0) for name, edges in kinds.items()}
    assert steps == {"temporal": {1, 2}, "view": {0}, "spatial": {0}}
    assert same_camera == {"temporal": {True}, "view": {False}, "spatial": {True}}


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("temporal", Settings(window_s=0)),
        ("view", Settings(neighbours_per_view=0)),
        ("spatial", Settings(spatial_radius_m=0)),
    ],
)
def test_a_switch_removes_its_kind_of_edge_and_no_other(kind, settings):
    graph = graph_of(settings)
    assert [name for name in ("temporal", "view", "spatial") if not len(getattr(graph, name))] == [kind]


def test_k_bounds_the_view_edges():
    few, many = (graph_of(Settings(neighbours_per_view=x)) for x in (1, 3))
    assert len(few.view) <= 3 * len(few.boxes)
    assert len(few.view) < len(many.view)


def test_a_view_edge_scores_the_same_either_way_round(tracker):
    graph = graph_of(Settings())
    pair, first, second = np.split(graph.view.features, [PAIR_FEATURES, PAIR_FEATURES + END_FEATURES], axis=1)
    mirrored = replace(graph, view=Edges(graph.view.ends[:, ::-1], np.hstack([pair, second, first])))
    scores = [tracker.scorer.score_boxes(each, Settings()).view for each in (graph, mirrored)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


@pytest.mark.parametrize("switch", ["attention", "recurrent_update"])
def test_the_network_s_switches_change_its_scores(tracker, switch):
    graph = graph_of(Settings())
    on, off = (tracker.scorer.score_boxes(graph, Settings(**{switch: value})).view for value in (True, False))
    assert np.abs(on - off).mean() > 0.01
