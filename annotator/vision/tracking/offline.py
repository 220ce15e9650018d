"""Tracking with the whole recording in hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.progress import Progress, portion, silent
from annotator.vision.tracking.association.candidates import Candidates
from annotator.vision.tracking.association.cross_view import CrossViewAssociation, Observed, adapted
from annotator.vision.tracking.association.linking import OFFLINE_ROUNDS, Linker, Links, Round
from annotator.vision.tracking.association.motion import estimate_motion
from annotator.vision.tracking.association.proposals import Proposal, cuboids, propose
from annotator.vision.tracking.association.states import walk_through
from annotator.vision.tracking.association.stitching import link_all
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.graph.appearance import Appearance
from annotator.vision.tracking.graph.box_graph import Layer, build_layers
from annotator.vision.tracking.inputs import instant_of_each
from annotator.vision.tracking.measurement.boxes import Boxes, measure
from annotator.vision.tracking.measurement.noise import NoiseModel
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.scoring import Networks, Scorer
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Floats, Ints
from calibration.camera import Camera

_BOXES_AT_ONCE = 3000
# The noise model is estimated from short clips spread over the recording.
_NOISE_CLIPS, _NOISE_CLIP_FRAMES, _NOISE_BOXES = 24, 3, 4000


@dataclass(frozen=True, eq=False)
class Solution:
    # A row's score is the probability that a person stands there.
    tracks: Tracks
    # For each detection, the id of its track, or -1.
    identity: Ints
    # The links that were made, then those that were in doubt and were not.
    links: Links
    candidates: Candidates

    @classmethod
    def bare(cls, tracks: Tracks, detections: Detections) -> "Solution":
        """For a tracker that gives only its tracks."""
        candidates = Candidates(tracks, np.empty((len(tracks), 0), np.int64), np.zeros(len(tracks)))
        return cls(tracks, np.full(len(detections), -1), Links.empty(), candidates)

    @property
    def track_probability(self) -> dict[int, float]:
        """For each id, the probability that a state of it, picked at random, is on a person."""
        return {number: float(track.score.mean()) for number, track in self.tracks.by_id()}


@dataclass(frozen=True, eq=False)
class OfflineTracker:
    scorer: Scorer = field(default_factory=Networks.load)
    settings: Settings = field(default_factory=Settings)
    rounds: Sequence[Round] = OFFLINE_ROUNDS

    def track(
        self,
        cameras: Sequence[Camera],
        instants: Instants,
        detections: Detections,
        appearance: Appearance | None = None,
        progress: Progress = silent,
    ) -> Tracks:
        return self.solve(cameras, instants, detections, appearance, progress).tracks

    def solve(
        self,
        cameras: Sequence[Camera],
        instants: Instants,
        detections: Detections,
        appearance: Appearance | None = None,
        progress: Progress = silent,
        constraints: Constraints | None = None,
    ) -> Solution:
        """The tracks, with the boxes and the links behind them."""
        instant = instant_of_each(cameras, instants, detections)
        rig, constraints = Rig(cameras), constraints or Constraints()
        measured = measure(rig, detections, instant)
        constraints.check(detections, measured.row)
        noise = NoiseModel.unknown(len(rig)).with_scores(measured.score)
        measured = measured[noise.worth_tracking(measured) | np.isin(measured.row, constraints.rows)]
        if not len(measured):
            return Solution.bare(Tracks.empty(), detections)

        association = CrossViewAssociation(rig, self.scorer, self.settings)
        if self.settings.adapt_to_site:
            noise = estimate_noise(association, measured, instants.time, noise, portion(progress, 0, 0.2))
        association = replace(association, appearance=appearance, constraints=constraints)
        observed = observe_all(association, measured, instants.time, noise, portion(progress, 0.2, 0.8))
        span_s = (instants.time[0], instants.time[-1])
        motion = estimate_motion(observed.observations, observed.ties)
        linker = Linker(rig, self.scorer, observed.ties, motion, span_s, appearance, constraints)
        tracklets, links, _ = link_all(linker, observed.observations, self.rounds, portion(progress, 0.8, 0.98))
        doubts = linker.doubts(tracklets, self.rounds[-1])

        progress("Fitting cuboids", 0.98)
        states = walk_through(rig, tracklets, observed.boxes, instants.time)
        proposal = propose(self.scorer, self.settings, tracklets, states, span_s, constraints.must_link)
        bodies = cuboids(rig, states.position, tracklets.height_m[states.tracklet], proposal.yaw)
        candidates = Candidates(
            Tracks(instants.frame[states.instant], states.tracklet, bodies, proposal.probability),
            np.where(states.seen[:, None], tracklets.observations.rows[states.observation], -1),
            states.coverage,
        )
        shown, ids = proposal.track >= 0, _in_order_of_appearance(proposal.shown)
        rows, identity = candidates.boxes[shown], np.full(len(detections), -1)
        identity[rows[rows >= 0]] = ids[np.nonzero(rows >= 0)[0]]
        tracks = replace(candidates.states[shown], id=ids).in_frame_order()
        return Solution(tracks, identity, Links.concatenate([links, doubts]), candidates)


def _in_order_of_appearance(proposal: Proposal) -> Ints:
    _, first, track = np.unique(proposal.track, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(proposal.states.instant[first], kind="stable"))[track] + 1


def observe_all(
    association: CrossViewAssociation, measured: Boxes, times: Floats, noise: NoiseModel, progress: Progress
) -> Observed:
    """Rolls a window over the recording, with context on both sides of the frames that it decides."""
    context_s = association.settings.window_s + 1e-6
    held: list[Layer] = []
    parts, first = [], 0
    for layer in build_layers(association.rig, association.settings, measured, times, noise, range(len(times))):
        progress("Matching views", layer.instant / len(times))
        held.append(layer)
        final = layer.instant == len(times) - 1
        last = layer.instant if final else int(np.searchsorted(times, layer.time - context_s)) - 1
        waiting = np.ptp(np.searchsorted(measured.instant, [first, max(last + 1, first)]))
        # Deciding less than the context is long would spend most of the time on the context.
        if final or (waiting >= _BOXES_AT_ONCE and times[last] - times[first] >= context_s):
            parts.append(association.observe(held, first, last, noise))
            first = last + 1
            held = [kept for kept in held if kept.time >= times[last] - context_s]
    return Observed.concatenate(parts)


def estimate_noise(
    association: CrossViewAssociation, measured: Boxes, times: Floats, noise: NoiseModel, progress: Progress
) -> NoiseModel:
    """Estimates it twice: views that disagreed too much to be matched at first can be once they are corrected."""
    clips = len(times) // (3 * _NOISE_CLIP_FRAMES) * min(_NOISE_BOXES / len(measured) * 3, 1)
    clips = int(np.clip(clips, 1, _NOISE_CLIPS))
    # Spread evenly over the boxes rather than the time, so that an empty hour takes no clips.
    starts = np.unique(measured.instant[((np.arange(2 * clips) + 0.3) / (2 * clips) * len(measured)).astype(int)])
    for done, share in enumerate((starts[::4], starts[1::2] if len(starts) > 1 else starts)):
        parts, reached = [], 0
        for number, start in enumerate(share.tolist()):
            progress("Comparing the cameras", (done + number / len(share)) / 2)
            clip = range(max(start, reached), min(start + _NOISE_CLIP_FRAMES, len(times)))
            if clip:
                layers = list(build_layers(association.rig, association.settings, measured, times, noise, clip))
                parts.append(association.observe(layers, clip[0], clip[-1], noise))
                reached = clip.stop
        noise = adapted(noise, association.rig, measured, Observed.concatenate(parts).observations)
    return noise
