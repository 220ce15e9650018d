"""From boxes, and pictures if there are any, to proposed tracks."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from annotator.data.checking import checked_tracks
from annotator.data.classes import ObjectClass, is_taken, presets_for
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.all_classes import solve_all
from annotator.vision.methods import DEFAULT_POOLING, Method, PoolingName
from annotator.vision.pace import pace_of
from annotator.vision.plugins import is_plugin, load_plugin
from annotator.vision.progress import Progress, portion, silent
from annotator.vision.reid.adaptation import learn_appearance
from annotator.vision.reid.embedder import Embedder
from annotator.vision.reid.embedding_cache import EmbeddingCache
from annotator.vision.reid.model_card import DEFAULT_BACKBONE
from annotator.vision.reid.samples import Pictures, of_boxes_in_parts
from annotator.vision.reid.sampling import TOO_FEW
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.headcount import with_headcount
from annotator.vision.tracking.association.linking import CONFIDENT_ROUNDS
from annotator.vision.tracking.association.reassociation import reassociate
from annotator.vision.tracking.can_tracker import track_by_can
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.graph.appearance import Appearance
from annotator.vision.tracking.offline import OfflineTracker, Solution
from annotator.vision.tracking.online import OnlineTracker, track_online
from annotator.vision.tracking.scoring import Networks
from annotator.vision.tracking.windows import Runner, Window, handed_over, one_by_one, solve_in_windows
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.region import Region

logger = logging.getLogger(__name__)

# Training takes a fixed number of crops. Shared among the tracklets of hours, they would leave none with enough.
_WINDOWS_LEARNED_FROM = 4


@runtime_checkable
class Tracker(Protocol):
    def track(
        self,
        cameras: Sequence[Camera],
        instants: Instants,
        detections: Detections,
        appearance: Appearance | None,
        progress: Progress,
    ) -> Tracks:
        """At most one row a person and frame."""


def propose_tracks(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    *,
    region: Region | None = None,
    **options: Any,
) -> Tracks:
    """A row for each object and frame in `region`, in frame order, with positive ids. See `solve` for `options`."""
    options.setdefault("on_candidates", _discard)
    tracks = solve(cameras, instants, detections, region=region, **options).tracks
    return (tracks[region.contains(tracks.cuboids.position)] if region else tracks).in_frame_order()


def solve(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    *,
    classes: Sequence[ObjectClass] | None = None,
    constraints: Constraints | None = None,
    progress: Progress = silent,
    on_candidates: Callable[[Candidates], None] | None = None,
    **options: Any,
) -> Solution:
    """The tracks of all `classes`, with the boxes and the links behind them. By default each label has its preset.

    A box that no class takes is passed over. `constraints` and the `options` of `_solve_people` are for people.
    """
    classes = presets_for(set(detections.class_name.tolist())) if classes is None else classes
    if options.get("online") and (others := [each.name for each in classes if not each.person]):
        logger.warning("Tracking online is only for people, so these classes are left out: %s.", ", ".join(others))
        classes = [each for each in classes if each.person]

    def track_people(rows: Ints, progress: Progress, on_candidates: Callable[[Candidates], None] | None) -> Solution:
        boxes, own = (
            (detections, constraints)
            if len(rows) == len(detections)
            else (detections[rows], constraints and constraints.among(rows))
        )
        return _solve_people(
            cameras, instants, boxes, constraints=own, progress=progress, on_candidates=on_candidates, **options
        )

    if detections.has_class(lambda label: is_taken(label, (each for each in classes if each.person))).all():
        return track_people(np.arange(len(detections)), progress, on_candidates)
    return solve_all(cameras, instants, detections, classes, track_people, progress, on_candidates)


def _solve_people(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    *,
    pictures: Pictures | None = None,
    backbone: str = DEFAULT_BACKBONE,
    embedding_cache: EmbeddingCache | None = None,
    adapt: bool = True,
    method: Method = "graph",
    pooling: PoolingName = DEFAULT_POOLING,
    progress: Progress = silent,
    online: bool = False,
    weights: Path | None = None,
    tracker: str | None = None,
    people: int | None = None,
    region: Region | None = None,
    constraints: Constraints | None = None,
    runner: Runner = one_by_one,
    on_candidates: Callable[[Candidates], None] | None = None,
) -> Solution:
    """Every box is of a person.

    `backbone` names a timm model, a folder, a trained model's file or an embedder plugin. To keep the model and its
    embeddings afterwards, give `embedding_cache` instead of that and `pictures`.
    Without `adapt` the model is used as it is.
    `people` is the most that ever enter the `region`, if that is known. Only our offline tracker obeys
    `constraints`.
    `tracker` names a plugin to use instead of ours; `weights` replaces the shipped ones. `progress` is called every
    second or two, and may raise to cancel. See `solve_in_windows` for `runner` and `on_candidates`.
    """
    if online + bool(tracker) + (method == "can") > 1:
        raise InputError("the online mode, the CAN method and a tracker plugin cannot be combined; choose one")
    if method == "can" and not (pictures or embedding_cache):
        raise InputError("the CAN method tracks by appearance, so it needs pictures")
    if people is not None and (people < 1 or online):
        raise InputError("a known number of people must be at least 1, and cannot be used in the online mode")
    networks = Networks.load(weights)
    if online:
        if pictures or embedding_cache:
            logger.warning("Tracking online uses no pictures: learning appearance would look ahead.")
        tracks = track_online(OnlineTracker(cameras, networks), cameras, instants, detections, progress)
        progress("Done", 1)
        return handed_over(Solution.bare(tracks, detections), on_candidates)

    plugin: Tracker | None = load_plugin("trackers", tracker, Tracker) if tracker else None
    if pictures and len(detections):
        # First, so that a wrong name fails before any work is done.
        progress("Loading the appearance model", 0)
        embedding_cache = EmbeddingCache(cameras, pictures, _load_embedder(backbone))
    whole, learned = (
        Window(OfflineTracker(networks), cameras, instants, detections, None, constraints or Constraints()),
        None,
    )
    if embedding_cache and len(detections):
        cautious = replace(whole, tracker=replace(whole.tracker, rounds=CONFIDENT_ROUNDS))
        confident = solve_in_windows(cautious, portion(progress, 0, 0.05), runner, _discard, _WINDOWS_LEARNED_FROM)
        pooling = "can" if method == "can" else pooling
        learned = learn_appearance(embedding_cache, detections, confident, adapt, pooling, portion(progress, 0.05, 0.9))
        if learned is None:
            logger.warning("Appearance is not used: there are %s.", TOO_FEW)
        progress = portion(progress, 0.9, 1)

    appearance = learned.appearance if learned else None
    if plugin:
        rows = detections.not_ignored(cameras).nonzero()[0]
        appearance = appearance and replace(appearance, rows=rows.searchsorted(appearance.rows))
        returned = plugin.track(cameras, instants, detections[rows], appearance, progress)
        tracks = checked_tracks(returned, instants, "the tracker's result")
        solution = handed_over(Solution.bare(tracks, detections), on_candidates)
    elif method == "can":
        if not (embedding_cache and learned and learned.score_calibration):
            raise InputError("the CAN method needs a model that tells these people apart; use the graph tracker")
        pace = pace_of(confident.tracks, instants)
        solution = track_by_can(
            instants, detections, embedding_cache, learned.pooling, learned.score_calibration, pace, progress
        )
        handed_over(solution, on_candidates)
    else:
        tracking = portion(progress, 0, 0.7 if learned else 1)
        solution = solve_in_windows(replace(whole, appearance=appearance), tracking, runner, on_candidates)
        if embedding_cache and learned:
            samples = of_boxes_in_parts(cameras, detections, solution.identity, solution.tracks)
            embedded = embedding_cache.topped_up(samples, portion(progress, 0.7, 0.9))
            if learned.score_calibration and len(embedded):
                solution = reassociate(
                    solution,
                    instants,
                    embedded.levelled(),
                    learned.pooling,
                    learned.score_calibration,
                    portion(progress, 0.9, 1),
                )
    if people:
        solution = with_headcount(solution, instants, detections, people, region)
    progress("Done", 1)
    return solution


def _discard(candidates: Candidates) -> None:
    """For a caller that needs only the tracks."""


def _load_embedder(name: str) -> Embedder:
    """A plugin, a trained model's file, or the built-in model on a timm backbone by name or folder."""
    if is_plugin("embedders", name):
        plugin: Embedder = load_plugin("embedders", name, Embedder)
        return plugin
    # Importing timm takes seconds, which a run without pictures should not pay.
    from annotator.vision.reid.model import ReidModel

    return ReidModel.open(name)
