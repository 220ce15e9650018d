"""From boxes, and pictures if there are any, to proposed tracks."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from annotator.tables import Detections, Instants, Tracks
from annotator.vision.plugins import load_plugin
from annotator.vision.progress import Progress, portion, silent
from annotator.vision.reid.embedder import load_embedder
from annotator.vision.reid.learning import Pictures, learn_appearance
from annotator.vision.tracking.appearance import Appearance
from annotator.vision.tracking.linking import CONFIDENT_ROUNDS
from annotator.vision.tracking.offline import OfflineTracker, Solution
from annotator.vision.tracking.online import OnlineTracker, track_online
from annotator.vision.tracking.scoring import Networks
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.region import Region

DEFAULT_BACKBONE = "timm/resnet18.a1_in1k"

logger = logging.getLogger(__name__)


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
        """At most one row a person and instant."""


def propose_tracks(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    *,
    region: Region | None = None,
    **options: Any,
) -> Tracks:
    """A row for each person and instant in `region`, in frame order, with positive ids. See `solve` for `options`."""
    tracks = solve(cameras, instants, detections, **options).tracks
    return (tracks[region.contains(tracks.cuboids.position)] if region else tracks).in_frame_order()


def solve(
    cameras: Sequence[Camera],
    instants: Instants,
    detections: Detections,
    *,
    pictures: Pictures | None = None,
    backbone: str = DEFAULT_BACKBONE,
    progress: Progress = silent,
    online: bool = False,
    weights: Path | None = None,
    tracker: str | None = None,
) -> Solution:
    """Everyone's tracks, with the boxes and the links behind them.

    `backbone` names a timm model, a folder or an embedder plugin; `tracker` names a plugin to use instead of ours;
    `weights` replaces the shipped ones. `progress` is called every second or two, and may raise to cancel.
    """
    if online and tracker:
        raise InputError("the online mode is the built-in tracker's, so it cannot be combined with another")
    networks = Networks.load(weights)
    if online:
        if pictures:
            logger.warning("Tracking online uses no pictures: learning appearance would look ahead.")
        tracks = track_online(OnlineTracker(cameras, networks), cameras, instants, detections, progress)
        solution = Solution.bare(tracks, detections)
    else:
        plugin: Tracker | None = load_plugin("trackers", tracker, Tracker) if tracker else None
        appearance = None
        if pictures and len(detections):
            # First, so that a wrong name fails before any work is done.
            progress("Loading the appearance model", 0)
            embedder = load_embedder(backbone)
            cautious = OfflineTracker(networks, rounds=CONFIDENT_ROUNDS)
            confident = cautious.solve(cameras, instants, detections, progress=portion(progress, 0, 0.1))
            appearance = learn_appearance(
                cameras, detections, confident, pictures, embedder, portion(progress, 0.1, 0.9)
            )
            progress = portion(progress, 0.9, 1)
        if plugin:
            solution = Solution.bare(plugin.track(cameras, instants, detections, appearance, progress), detections)
        else:
            solution = OfflineTracker(networks).solve(cameras, instants, detections, appearance, progress)
    progress("Done", 1)
    return solution
