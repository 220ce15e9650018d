"""Graphs with the right answers on them, from any scene whose truth is known. An unknown answer is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array

from annotator.data.columns import Features, mean_by
from annotator.vision.progress import Progress, reporting, silent
from annotator.vision.simulation import SimulatedScene
from annotator.vision.simulation.detector import NOBODY
from annotator.vision.tracking.association.cross_view import CrossViewAssociation, Observed
from annotator.vision.tracking.association.linking import OFFLINE_ROUNDS, ONLINE_ROUNDS, Linker
from annotator.vision.tracking.association.motion import estimate_motion
from annotator.vision.tracking.association.states import ONE_CAMERA, state_features, strengths, walk_through
from annotator.vision.tracking.association.stitching import link_all
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.box_graph import Graph, Layer, build_layers, window
from annotator.vision.tracking.graph.network import BoxHeads
from annotator.vision.tracking.graph.tracklet_graph import TrackletGraph
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.measurement.boxes import FEET, measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Floats, Ints
from calibration.region import Region
from calibration.table import Table

# As a box's source: nobody has said what it shows.
UNLABELLED = -2

_HIDDEN_FEET_M = 0.22
_ON_TARGET_M, _EXACT_RANGE_M = 0.9, 10.0
_BOXES_A_WINDOW = 500


@dataclass(frozen=True, eq=False)
class TrainingClip:
    rig: Rig
    noise: NoiseModel
    settings: Settings
    layers: list[Layer]
    # For each detection: its person from 0, NOBODY or UNLABELLED, and that person's x, y and height.
    person: Ints
    state: Floats
    # Everyone who is labelled, seen or not: their frames, rising, and their ground positions.
    true_instant: Ints
    true_position: Floats
    # Where nobody goes unlabelled. None for everywhere.
    region: Region | None


ObservedClip = tuple[TrainingClip, Observed]


@dataclass(frozen=True, eq=False)
class LinkExample:
    graph: TrackletGraph
    same: Floats
    # What a mistake on each link costs: more between longer tracklets.
    stakes: Floats


@dataclass(frozen=True, eq=False)
class StateExamples(Table):
    features: Annotated[NDArray[np.float16], 0]
    right: Floats


def make_clip(rng: np.random.Generator, scene: SimulatedScene, settings: Settings) -> TrainingClip | None:
    """None if the scene has too few boxes to learn from."""
    rig, source = Rig(scene.cameras), scene.source
    measured = measure(rig, scene.detections, instant_of_each(scene.cameras, scene.instants, scene.detections))
    noise = NoiseModel.unknown(len(rig)).with_scores(measured.score)
    measured = measured[noise.worth_tracking(measured)]
    if len(measured) < 20 or not (source >= 0).any():
        return None
    row = np.maximum(source, 0)
    bodies = scene.truth.cuboids[row]
    state = np.c_[(bodies.position - rig.origin)[:, :2], bodies.size[:, 2]]
    person = np.where(source >= 0, np.unique(scene.truth.id, return_inverse=True)[1][row], source)

    # A run starts knowing nothing of the site, and its estimate is never as good as one from the truth.
    if rng.random() < 0.85:
        true = measured[(source[measured.row] >= 0) & (np.abs(bodies.position[measured.row, 2]) < 0.2)]
        noise = noise.refitted(rig, true, source[true.row])
        seen = np.zeros((len(scene.truth), len(rig)))
        seen[source[true.row], true.camera] = 1
        noise = noise.with_recall(seen, rig.coverage(scene.truth.cuboids.position - rig.origin))
        noise_m = noise.noise_m * rng.lognormal(-0.2, 0.28)
        noise = replace(noise, noise_m=noise_m, recall=noise.recall ** rng.uniform(0.2, 0.9))
    layers = build_layers(rig, settings, measured, scene.instants.time, noise, range(len(scene.instants)))
    truth = np.searchsorted(scene.instants.frame, scene.truth.frame), (scene.truth.cuboids.position - rig.origin)[:, :2]
    region = scene.region if (source == UNLABELLED).any() else None
    return TrainingClip(rig, noise, settings, [_compact(layer) for layer in layers], person, state, *truth, region)


def _half(features: Features) -> Features:
    """Half precision is plenty for features, and halves the memory that training needs."""
    return features.astype(np.float16)


def _compact(layer: Layer) -> Layer:
    graph = layer.graph
    temporal, view, spatial = (
        replace(e, features=_half(e.features)) for e in (graph.temporal, graph.view, graph.spatial)
    )
    return replace(layer, graph=Graph(graph.boxes, graph.features, temporal, view, spatial))


def box_example(rng: np.random.Generator, clip: TrainingClip) -> tuple[Graph, BoxHeads[Floats]]:
    """A random window of the clip, and its answers."""
    per_frame = sum(len(layer.graph.boxes) for layer in clip.layers) / len(clip.layers)
    length = min(max(round(_BOXES_A_WINDOW / per_frame), 4), len(clip.layers))
    start = rng.integers(len(clip.layers) - length + 1)
    graph = window(clip.layers[start : start + length])
    person = clip.person[graph.boxes.row]
    hidden = graph.boxes.residuals(clip.state[graph.boxes.row])[:, FEET] > _HIDDEN_FEET_M
    return graph, BoxHeads(
        real=np.where(person == UNLABELLED, np.nan, person >= 0),
        feet_hidden=np.where(person >= 0, hidden & ~graph.boxes.cut[:, FEET], np.nan),
        temporal=_same(*person[graph.temporal.ends].T),
        view=_same(*person[graph.view.ends].T),
    )


def _same(first: Ints, second: Ints) -> Floats:
    return np.where((first == UNLABELLED) & (second == UNLABELLED), np.nan, (first == second) & (first >= 0))


def observe_clips(clips: Sequence[TrainingClip], scorer: Scorer, progress: Progress) -> list[ObservedClip]:
    observed = []
    for clip in reporting(progress, "Matching views", clips):
        association, layers = CrossViewAssociation(clip.rig, scorer, clip.settings), clip.layers
        observed.append((clip, association.observe(layers, layers[0].instant, layers[-1].instant, clip.noise)))
    return observed


def linking_examples(
    rng: np.random.Generator, clips: Sequence[ObservedClip], scorer: Scorer, progress: Progress
) -> tuple[list[LinkExample], StateExamples]:
    """The graphs that the decoder meets when `scorer` guides it, mistakes included, and the states that result."""
    links, states = [], []

    def watch(clip: TrainingClip, tracklets: Tracklets, graph: TrackletGraph) -> None:
        # One round's graph is much like the next's.
        if len(graph.ends) and rng.random() < 0.6:
            links.append(_label(clip, tracklets, graph))

    for clip, observed in reporting(progress, "Linking tracklets", clips):
        observations, span_s = observed.observations, (clip.layers[0].time, clip.layers[-1].time)
        motion = estimate_motion(observations, observed.ties)
        linker = Linker(clip.rig, scorer, observed.ties, motion, span_s, watcher=partial(watch, clip))
        tracklets, _, settled = link_all(linker, observations, OFFLINE_ROUNDS, silent)
        states.append(_state_examples(clip, observed, tracklets, span_s))

        # What the online mode sees: a few seconds of settled tracks, then a second of loose observations.
        now = rng.choice(observations.time)
        recent = (observations.time > now - 5) & (observations.time <= now + 1)
        start = np.where(observations.time < now, settled, len(observations) + np.arange(len(observations)))
        span_s = observations.time[recent].min(), observations.time[recent].max()
        linked = replace(linker, span_s=span_s).link(observations[recent], start[recent], ONLINE_ROUNDS)
        states.append(_state_examples(clip, observed, linked.tracklets, span_s))
    return links, StateExamples.concatenate(states)


def _state_examples(
    clip: TrainingClip, observed: Observed, tracklets: Tracklets, span_s: tuple[float, float]
) -> StateExamples:
    states = walk_through(clip.rig, tracklets, observed.boxes, np.array([layer.time for layer in clip.layers]))
    right, strength = np.zeros(len(states)), np.log(strengths(tracklets))[states.tracklet]
    # Where one camera alone sees a distant person, nobody can tell their range to a metre.
    range_m = clip.rig.ranges(states.position).min(axis=1)
    leeway = np.where(states.coverage < ONE_CAMERA, np.maximum(range_m / _EXACT_RANGE_M, 1), 1)
    for instant in np.unique(states.instant):
        rows, people = np.flatnonzero(states.instant == instant), clip.true_position[clip.true_instant == instant]
        off_m = np.linalg.norm(states.position[rows, None] - people, axis=2) / leeway[rows, None]
        # Of two tracks on one person, the stronger is the right one. Nobody is right by taking a distant person.
        worth = (off_m < _ON_TARGET_M) * (1.1 * _ON_TARGET_M - off_m) * (1 + strength[rows, None])
        state, person = linear_sum_assignment(worth, maximize=True)
        right[rows[state]] = worth[state, person] > 0
    if clip.region:
        right[(right == 0) & ~clip.region.contains(states.position + clip.rig.origin[:2])] = np.nan
    return StateExamples(state_features(tracklets, states, span_s).astype(np.float16), right)


def _label(clip: TrainingClip, tracklets: Tracklets, graph: TrackletGraph) -> LinkExample:
    observations, number, count = tracklets.observations, tracklets.number, len(tracklets)
    observation, camera = np.nonzero(observations.seen)
    rows = observations.rows[observation, camera]
    off_m = np.linalg.norm(clip.state[rows, :2] - observations.position[observation], axis=1)
    person = _majority(observation, clip.person[rows], 1 + 0.1 / (1 + off_m) * (clip.person[rows] >= 0), len(number))
    agrees = clip.person[rows] == person[observation]
    truth = np.zeros((len(number), 2))
    truth[observation[agrees]] = clip.state[rows[agrees], :2]
    # Boxes of several people that meet where none of them stands are a ghost.
    mixed = mean_by(observation, agrees.astype(float), len(number)) <= 0.5
    person[mixed & (person >= 0) & (np.linalg.norm(truth - observations.position, axis=1) > _ON_TARGET_M)] = NOBODY

    # A tracklet may already hold a switch, so a link is judged by who is at the two ends that it joins.
    weight, time = np.sqrt(observations.seen.sum(axis=1)), observations.time
    overall, at_start, at_end = (
        _majority(number, person, weight * closeness, count)
        for closeness in (1, *(np.exp(-np.abs(time - time[end][number])) for end in (tracklets.first, tracklets.last)))
    )
    earlier, later = graph.ends.T
    follows = observations.instant[tracklets.last[earlier]] < observations.instant[tracklets.first[later]]
    same = np.where(follows, _same(at_end[earlier], at_start[later]), _same(overall[earlier], overall[later]))
    graph = replace(graph, features=_half(graph.features), link_features=_half(graph.link_features))
    return LinkExample(graph, same, np.sqrt(np.minimum(tracklets.length[graph.ends].min(axis=1), 25)))


def _majority(group: Ints, person: Ints, weight: Floats, count: int) -> Ints:
    votes = coo_array((weight, (group, person - UNLABELLED)), shape=(count, person.max() - UNLABELLED + 1))
    return np.asarray(votes.toarray().argmax(axis=1) + UNLABELLED)


def batched(examples: Sequence[LinkExample]) -> LinkExample:
    """Several graphs as one, unconnected."""
    graphs = [example.graph for example in examples]
    offsets = np.cumsum([0, *(len(graph.features) for graph in graphs[:-1])])
    graph = TrackletGraph(
        np.concatenate([graph.features for graph in graphs]),
        np.concatenate([graph.ends + offset for graph, offset in zip(graphs, offsets, strict=True)]),
        np.concatenate([graph.contacts for graph in graphs]),
        np.concatenate([graph.link_features for graph in graphs]),
    )
    columns = (np.concatenate([getattr(example, name) for example in examples]) for name in ("same", "stakes"))
    return LinkExample(graph, *columns)
