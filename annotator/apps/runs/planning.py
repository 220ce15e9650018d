"""What a run would do: which frames, from which boxes, and for how long."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from annotator.apps.appearance.selectors import model_for_runs
from annotator.apps.labels.pace import brisk_speed_in
from annotator.apps.registry.models import ModelKind, TrainedModel
from annotator.apps.registry.selectors import model_numbered
from annotator.apps.runs.detection.planning import DetectionPlan, cameras_seen, plan_detection
from annotator.apps.sequences.models import Calibration, DetectionSet, Sequence
from annotator.apps.sequences.selectors import box_counts_at, current_calibration, detection_sets_of, footage_of
from annotator.data.tables import Instants
from annotator.formats.footage import Footage
from annotator.formats.scene import NO_PICTURE, nearest
from annotator.vision.costs import MOST_CROPS, cropping_seconds, tracking_seconds
from annotator.vision.methods import DEFAULT_POOLING, Method, PoolingName
from calibration.arrays import Ints
from calibration.errors import InputError

DEFAULT_RATE = 4.0
# A recording up to this rate keeps all its frames. Thinning it would make some steps twice as long as others.
_MOST_UNTHINNED_RATE = 7.5
# Twice the default, so that the pictures searched at that rate are among those needed at this one.
_RUNNERS_RATE, _RUNNING_M_S = 2 * DEFAULT_RATE, 3.0
# For runners, and for imported boxes, which need no detecting. It keeps all of 15 a second, and halves 25 or 30.
_HIGHEST_RATE = 16.0
FEWEST_TRAINING_INSTANTS = 20
_GUESSED_BOXES_PER_PICTURE = 8


@dataclass(frozen=True)
class RunRequest:
    first: int | None = None
    last: int | None = None
    # None for `default_rate` or, with imported boxes, for `evenly_boxed`.
    rate: float | None = None
    detection_set: int | None = None
    detect: bool = False
    # Whether a site detector may be trained and used. Without, what one has searched is searched again.
    site_detector: bool = True
    # Whether to find the people outside the region too, with the general detector.
    whole_pictures: bool = False
    appearance: bool = True
    # Whether to train the appearance model on these frames first.
    adapt: bool = True
    method: Method = "graph"
    pooling: PoolingName = DEFAULT_POOLING
    tracker_model: int | None = None
    # The most people who ever enter the region, if that is known.
    people: int | None = None


@dataclass(frozen=True)
class RunPlan:
    request: RunRequest
    calibration: Calibration
    footage: Footage
    instants: Instants
    rate: float
    # None where the detector is to be run.
    imported: DetectionSet | None
    detection: DetectionPlan
    with_appearance: bool
    # None to start from the backbone.
    appearance_model: TrainedModel | None
    # None for the shipped weights.
    tracker_model: TrainedModel | None
    tracking_s: float

    @property
    def seconds(self) -> float:
        return self.detection.seconds + self.tracking_s


def plan_run(sequence: Sequence, request: RunRequest) -> RunPlan:
    calibration = current_calibration(sequence)
    footage = footage_of(sequence, calibration)
    imported = _imported_set(sequence, request)
    if imported is None and not any(footage.recordings):
        raise InputError(f"{sequence.name} has no pictures to find people in; import boxes with import_detections")
    model = None
    if request.tracker_model is not None:
        model = model_numbered(sequence.project, ModelKind.TRACKER, request.tracker_model)
    instants, detection = _in_range(footage.instants, request), DetectionPlan()
    if imported:
        covered, counts = _boxed(imported, footage, *instants.frame[[0, -1]].tolist())
        if request.rate or np.count_nonzero(counts) < 2:
            rate = request.rate or default_rate(sequence, footage.instants)
            instants = at_rate(covered, rate)
        else:
            instants, rate = evenly_boxed(instants, covered.frame[counts > 0])
        boxes = int(counts[np.isin(covered.frame, instants.frame)].sum())
    else:
        rate = request.rate or default_rate(sequence, footage.instants)
        instants = at_rate(instants, rate)
        detection = plan_detection(calibration, instants, request.site_detector, request.whole_pictures)
        boxes = len(instants) * len(footage.cameras) * _GUESSED_BOXES_PER_PICTURE
    appearance = request.appearance and any(footage.recordings)
    if request.method == "can" and not appearance:
        raise InputError("the CAN method tracks by appearance, so it needs pictures, with appearance switched on")
    start = model_for_runs(sequence) if appearance else None
    if appearance and not request.adapt and start is None:
        raise InputError(
            "the project has no trained appearance model to use as it is, or only ones that were trained on withheld"
            " labels; let this run train one"
        )
    crops = 0 if not appearance else boxes if request.method == "can" else min(boxes, MOST_CROPS)
    tracking_s = tracking_seconds(boxes, crops, request.adapt) + sum(
        cropping_seconds(crops // len(footage.cameras), each.size, np.ptp(instants.time) / period_s)
        for each, period_s in zip(footage.recordings, footage.periods_s, strict=True)
        if each and each.video_timestamps
    )
    return RunPlan(
        request, calibration, footage, instants, rate, imported, detection, appearance, start, model, tracking_s
    )


def plan_search(sequence: Sequence, form: Mapping[str, Any]) -> RunPlan:
    """For the detection stage alone."""
    return plan_run(sequence, RunRequest(**form, detect=True, appearance=False))


def plan_training(sequence: Sequence, form: Mapping[str, Any]) -> RunPlan:
    """For training a site detector on those frames."""
    plan = plan_search(sequence, form)
    if not cameras_seen(plan.calibration):
        raise InputError("no camera with pictures sees the region. Check the calibration and the region")
    if len(plan.instants) < FEWEST_TRAINING_INSTANTS:
        raise InputError(
            f"a site detector needs {FEWEST_TRAINING_INSTANTS} frames at this rate, not {len(plan.instants)}"
        )
    return plan


def _imported_set(sequence: Sequence, request: RunRequest) -> DetectionSet | None:
    sets = detection_sets_of(sequence, imported=True)
    if request.detection_set is None:
        return None if request.detect else sets.first()
    if request.detect:
        raise InputError("choose either a set of imported boxes or the detector")
    if chosen := sets.filter(pk=request.detection_set).first():
        return chosen
    raise InputError(f"{sequence.name} has no such detection set")


def _in_range(instants: Instants, request: RunRequest) -> Instants:
    first, last = int(instants.frame[0]), int(instants.frame[-1])
    chosen = instants.between(request.first or 0, last if request.last is None else request.last)
    if not len(chosen):
        raise InputError(f"no frame lies in that range; the sequence runs from {first} to {last}")
    return chosen


# The form asks again with each option that is changed, and an imported set never changes.
@cached(LRUCache(maxsize=4), key=lambda imported, *rest: (imported.key, *rest), lock=threading.Lock())
def _boxed(imported: DetectionSet, footage: Footage, first: int, last: int) -> tuple[Instants, Ints]:
    """The frames of the range that the set covers, and how many boxes each has."""
    instants = footage.instants.between(first, last)
    counts = box_counts_at(imported, footage, instants.frame).clip(0).sum(axis=0)
    if not counts.any():
        raise InputError(f"the set {imported.name} has no boxes in those frames")
    covered = covered_by(instants, instants.frame[counts > 0])
    return covered, counts[np.isin(instants.frame, covered.frame)]


def covered_by(instants: Instants, boxed_frames: Ints) -> Instants:
    """Boxes may come from every n-th picture only: skip those between, but keep stretches where nobody was found."""
    boxed_times = instants.times_of(boxed_frames)
    spacing = float(np.median(np.diff(boxed_times))) if len(boxed_times) > 1 else 0.0
    empty = nearest(boxed_times, instants.time, 1.99 * spacing) == NO_PICTURE
    return instants[empty | np.isin(instants.frame, boxed_frames)]


def evenly_boxed(instants: Instants, boxed_frames: Ints) -> tuple[Instants, float]:
    """Every boxed frame or every n-th, and their rate. Stretches where nobody was found get the same rate."""
    boxed_rate = 1 / float(np.median(np.diff(instants.times_of(boxed_frames))))
    empty = np.intersect1d(covered_by(instants, boxed_frames).frame, at_rate(instants, boxed_rate).frame)
    frames, step = np.union1d(boxed_frames, empty), int(np.ceil(boxed_rate / _HIGHEST_RATE))
    return instants.at(np.union1d(frames[::step], frames[-1:])), float(f"{boxed_rate / step:.3g}")


def default_rate(sequence: Sequence, instants: Instants) -> float:
    """For the detector. `instants` are all of the sequence's. Until there are tracks, people are taken to walk."""
    recorded = 1 / np.median(np.diff(instants.time)) if len(instants) > 1 else 0
    rate, most_unthinned = DEFAULT_RATE, _MOST_UNTHINNED_RATE
    if recorded > most_unthinned and brisk_speed_in(sequence, instants) >= _RUNNING_M_S:
        rate, most_unthinned = _RUNNERS_RATE, _HIGHEST_RATE
    return float(np.ceil(recorded - 1e-3)) if rate < recorded <= most_unthinned else rate


def at_rate(instants: Instants, rate: float) -> Instants:
    """Both ends, and the frame nearest each tick. Ticks count from time 0, so runs over other ranges share them."""
    if len(instants) < 3 or np.median(np.diff(instants.time)) * rate > 0.999:
        return instants
    ticks = np.rint(instants.time * rate)
    order = np.lexsort((np.abs(instants.time * rate - ticks), ticks))
    closest = order[np.unique(ticks[order], return_index=True)[1]]
    return instants[np.union1d(closest, [0, len(instants) - 1])]
