"""Training a sequence's site detector. Only a worker imports this module, since it loads torch."""

from collections import Counter
from dataclasses import asdict, replace
from functools import reduce

import numpy as np
from django.conf import settings

from annotator.apps.accounts.labelling import people_among
from annotator.apps.jobs.runner import Attempt
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.models import LearnedRange, ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.runs.detection.planning import DetectionPlan, cameras_seen, places_of, unsearched
from annotator.apps.runs.detection.searching import detector_set, general_search, search, site_search, spot_checks
from annotator.apps.runs.planning import RunPlan
from annotator.apps.runs.training_set import TrainingSequence, training_sequence
from annotator.apps.sequences.models import DetectionSet
from annotator.apps.sequences.selectors import boxes_at, done_frames
from annotator.data.classes import PERSON
from annotator.data.tables import Tracks
from annotator.vision import costs, plugins
from annotator.vision.detection.boxes import corners_of
from annotator.vision.detection.clips import ClipSearch
from annotator.vision.detection.places import cameras_with, on_places
from annotator.vision.detection.site import training
from annotator.vision.detection.site.agreement import Agreement, Agreements, added
from annotator.vision.detection.site.detector import SiteDetector, save
from annotator.vision.detection.site.examples import examples_from
from annotator.vision.detection.site.targets import IGNORED, Targets, other_targets, targets_from
from annotator.vision.progress import Progress, portion, reporting
from annotator.vision.reid.model_card import DEFAULT_BACKBONE
from annotator.vision.tracking.offline import OfflineTracker
from calibration.arrays import Ints
from calibration.errors import InputError

# Long enough for the tracker to tell people from false boxes.
_CLIP_INSTANTS = 10
_FEWEST_CLIPS = 5
# With the pictures that the general detector has searched already, which cost nothing.
_MOST_PICTURES = 1200
_FEWEST_PEOPLE = 100
# For a label with fewer clear boxes, the general detector goes on searching.
_FEWEST_OF_A_LABEL = 50
_VERIFIED_COUNT_AS = 3
_CHECKED_PICTURES = 16
_QUANTISED_EXAMPLES = 48


def learn_site(attempt: Attempt, plan: RunPlan, origin: ModelOrigin, progress: Progress) -> TrainedModel:
    """From the plan's instants. The model is kept even if it fails its check, so that no run trains it again."""
    sequence, calibration = attempt.job.sequence, plan.calibration
    cameras = cameras_seen(calibration)
    progress("Loading the backbone", 0)
    backbone = DEFAULT_BACKBONE if plugins.is_plugin("embedders", settings.BACKBONE) else settings.BACKBONE
    cache, withheld = detector_set(sequence), withheld_in(sequence.project)
    general = general_search(cache, calibration)
    network = training.pretrained_network(backbone, general.labels)
    done = done_frames(sequence)
    clips, held_out = _clips(plan, cache, done[~withheld.covers(sequence, done)], len(cameras))
    frames = np.concatenate(clips)
    lacking = unsearched(cache, calibration, frames, general_only=True, whole_pictures=False)
    search(attempt, calibration, DetectionPlan(lacking, general_only=True), portion(progress, 0, 0.4), *clips)

    targets, verified = _targets(plan, cache, frames, withheld, np.intersect1d(done, frames))
    if (people := int((targets.weight > IGNORED).sum())) < _FEWEST_PEOPLE:
        raise InputError(
            f"the frames that were tried show only {people} boxes of tracked people, and {_FEWEST_PEOPLE} are needed."
            " Choose a range with more people, or check the calibration and the region"
        )
    others = other_targets(boxes_at(cache, plan.footage, frames), general.others)
    shown = Counter(others.label[others.weight > IGNORED].tolist())
    learned = [label for label in general.labels if shown[label] >= _FEWEST_OF_A_LABEL]
    targets = Targets.concatenate([targets, others])
    verified_frames = verified.instants.frame if verified else frames[:0]
    emphasis = np.where(np.isin(frames, verified_frames), _VERIFIED_COUNT_AS, 1.0)
    count = costs.SITE_STEPS * training.BATCH
    cutting = portion(progress, 0.4, 0.44)
    examples = examples_from(
        clips, emphasis, plan.footage.read, general.places, general.others, targets, count, cutting
    )
    training.train(network, examples, costs.SITE_STEPS, portion(progress, 0.44, 0.95))

    with new_model(sequence.project, ModelKind.DETECTOR, origin) as model:
        save(
            network,
            np.stack([each.picture for each in examples[:: len(examples) // _QUANTISED_EXAMPLES + 1]]),
            model.weights,
        )
        site = site_search(SiteDetector(model.weights), learned, general)
        agreements = _check(plan, (site, general), held_out, portion(progress, 0.95, 1))
        people_agreed = agreements.get(PERSON, Agreement())
        good = [label for label in learned if agreements.get(label, Agreement()).is_good]
        model.description = {
            "teacher": cache.name,
            "cameras": cameras,
            "passed": people_agreed.is_good,
            "labels": good,
            "taught_labels": general.labels,
            **asdict(
                sum((agreements.get(label, Agreement()) for label in good if people_agreed.is_good), people_agreed)
            ),
        }
        model.description |= {"instants": len(frames), "verified_instants": len(verified_frames)}
        first, last = frames[[0, -1]].tolist()
        unlabelled = LearnedRange(
            sequence=sequence.name, key=str(sequence.key), first=first, last=last, from_labels=False
        )
        model.learned_from = [unlabelled, *(verified.learned if verified else [])]
        with attempt.holding():
            add_model(model, [sequence])
    return model


def _clips(plan: RunPlan, cache: DetectionSet, done: Ints, cameras: int) -> tuple[list[Ints], Ints]:
    """Short runs of frames to learn from, in order of time, and the frames that are left for the check."""
    frames = plan.instants.frame
    clips = np.array_split(frames, max(len(frames) // _CLIP_INSTANTS, 1))
    # The last frame of each clip is never learned.
    held_out, clips = np.array([each[-1] for each in clips]), [each[:-1] for each in clips]
    lacking = np.isin(frames, unsearched(cache, plan.calibration, frames, True, False)[:, 1])
    starts = np.searchsorted(frames, [each[0] for each in clips])
    count = max(costs.SITE_PICTURES // (cameras * _CLIP_INSTANTS), _FEWEST_CLIPS)
    chosen = _spread(np.flatnonzero(np.logical_or.reduceat(np.isin(frames, done), starts)), count // 2)
    chosen = np.union1d(chosen, _spread(np.setdiff1d(np.arange(len(clips)), chosen), count - len(chosen)))
    free = np.setdiff1d(np.flatnonzero(~np.logical_or.reduceat(lacking, starts)), chosen)
    chosen = np.union1d(chosen, _spread(free, _MOST_PICTURES // (cameras * _CLIP_INSTANTS) - len(chosen)))
    others = np.delete(held_out, chosen)
    return [clips[index] for index in chosen], others if len(others) * cameras >= _CHECKED_PICTURES else held_out


def _spread(items: Ints, count: int) -> Ints:
    count = min(max(count, 0), len(items))
    return items.take(((np.arange(count) + 0.5) * len(items) / max(count, 1)).astype(int))


def _targets(
    plan: RunPlan, cache: DetectionSet, frames: Ints, withheld: Withheld, done: Ints
) -> tuple[Targets, TrainingSequence | None]:
    """Of people. In a done frame, their labels take the place of the tracker's."""
    cameras = plan.footage.cameras
    detections = people_among(boxes_at(cache, plan.footage, frames), cache.sequence.project)
    tracks = OfflineTracker().track(cameras, plan.instants.at(frames), detections)
    certain = np.zeros(len(detections), bool)
    if verified := training_sequence(cache.sequence, withheld, cache, done):
        own = np.intersect1d(verified.instants.frame, frames)
        labels = verified.tracks[np.isin(verified.tracks.frame, own)]
        tracks = Tracks.concatenate([tracks[~np.isin(tracks.frame, own)], labels]).in_frame_order()
        verified = replace(verified, instants=plan.instants.at(own))
        for camera, places in enumerate(places_of(plan.calibration, margin_m=0)):
            rows = np.isin(detections.frame, own) & (detections.camera == camera)
            certain[rows] = on_places(corners_of(detections.box[rows]), places)
    return targets_from(cameras, detections, tracks, certain), verified


def _check(plan: RunPlan, searches: tuple[ClipSearch, ClipSearch], frames: Ints, progress: Progress) -> Agreements:
    cameras = cameras_with(searches[0].places, searches[0].others)
    sample = _spread(frames, max(_CHECKED_PICTURES // len(cameras), 2))
    totals: Agreements = {}
    for camera in reporting(progress, "Checking the site detector", cameras):
        totals = reduce(added, spot_checks(searches, plan.footage, camera, sample), totals)
    return totals
