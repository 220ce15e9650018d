"""Which pictures are still to be searched, with which detector, and for how long."""

import threading
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from django.conf import settings

from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.models import ModelKind, TrainedModel
from annotator.apps.registry.selectors import models_of, withheld_by
from annotator.apps.runs.detection.labels import Sought, sought_in
from annotator.apps.runs.detection.reports import verdict_on
from annotator.apps.sequences.models import Calibration, DetectionSet
from annotator.apps.sequences.selectors import footage_of, searched_at
from annotator.data.detection_store import GENERAL_DETECTOR, WHOLE_PICTURE, area_key
from annotator.data.tables import Instants
from annotator.formats.scene import NO_PICTURE
from annotator.vision import plugins
from annotator.vision.costs import FRAMES_A_SEEK, SITE_PICTURES, SITE_TRAINING_S, PictureCosts, picture_costs
from annotator.vision.detection.places import (
    MARGIN_M,
    PlacesByLabel,
    covers,
    object_places_in,
    of_all_labels,
    places_in,
)
from calibration.arrays import Floats, Ints

# A site detector is trained if that makes the search this many times faster, the training included.
_LEAST_SPEED_UP = 1.5
_SAME_CAMERA_M = 1.0
# A JPEG takes as long to decode as this many frames of video.
_FRAMES_A_JPEG = 2
_NOWHERE = np.empty((0, 4))


@dataclass(frozen=True)
class DetectionPlan:
    # (n, 2): camera and frame of each picture to search, in frame order.
    pictures: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    site_detector: TrainedModel | None = None
    # Whether what a site detector has searched is searched again.
    general_only: bool = False
    whole_pictures: bool = False
    # Why these detectors, in sentences.
    why: str = ""
    searching_s: float = 0
    # Zero unless a site detector is to be trained first.
    learning_s: float = 0
    # What the search takes if that training fails.
    unlearned_s: float = 0

    @property
    def seconds(self) -> float:
        return self.learning_s + self.searching_s

    def without_learning(self, failure: str) -> "DetectionPlan":
        return replace(self, learning_s=0, searching_s=self.unlearned_s or self.searching_s, why=failure or self.why)


def is_plugin() -> bool:
    return plugins.is_plugin("detectors", settings.DETECTOR)


def plan_detection(calibration: Calibration, instants: Instants, use_site: bool, whole_pictures: bool) -> DetectionPlan:
    general_only, sequence = whole_pictures or not use_site, calibration.sequence
    cache = sequence.detection_sets.filter(imported=False, name=settings.DETECTOR).first()
    pictures = unsearched(cache, calibration, instants.frame, general_only, whole_pictures)
    step_s = float(np.median(np.diff(instants.time))) if len(instants) > 1 else 0.0
    sought = sought_in(sequence, settings.DETECTOR)
    costs = _costs(calibration, round(step_s, 2), sought)
    counts = np.bincount(pictures[:, 0], minlength=len(costs))
    tiled_s, site_s, whole_s = (float(counts @ each) for each in np.array([[*vars(each).values()] for each in costs]).T)
    general_s = whole_s if is_plugin() else tiled_s + whole_pictures * whole_s
    plan = DetectionPlan(pictures, None, general_only, whole_pictures, searching_s=general_s)
    if general_only:
        return replace(plan, why="Only the general detector was asked for.")
    models = site_detectors_for(calibration)
    if model := next((each for each in models if each.description["passed"]), None):
        lacking = tuple(each for each in sought if each[0] not in model.description.get("labels", []))
        rest = [each.whole if is_plugin() else each.general for each in _costs_of_only(calibration, lacking)]
        searching_s = site_s + (float(counts @ rest) if lacking else 0)
        plan = replace(plan, site_detector=model, searching_s=searching_s, why=verdict_on(model, dict(lacking)))
    taught = (each for each in models if dict(sought).keys() <= {*each.description.get("taught_labels", [])})
    if tried := next((each for each in taught if each == model or each.sequences.contains(sequence)), None):
        return replace(plan, why=plan.why or verdict_on(tried))
    # How fast a plugin is, and whether its author wants it replaced, is unknown.
    if is_plugin() or not len(pictures):
        return plan
    learning_s = SITE_TRAINING_S + general_s * SITE_PICTURES / len(pictures)
    if plan.searching_s < _LEAST_SPEED_UP * (learning_s + site_s):
        return replace(plan, why=plan.why or "The search was too short to repay training a site detector.")
    return replace(plan, searching_s=site_s, learning_s=learning_s, unlearned_s=plan.searching_s)


def unsearched(
    cache: DetectionSet | None, calibration: Calibration, frames: Ints, general_only: bool, whole_pictures: bool
) -> Ints:
    """See `DetectionPlan`. A picture is searched again for a new label, or for places beyond the area searched."""
    footage = footage_of(calibration.sequence, calibration)
    searched, wanted = searched_at(cache, footage, frames), np.zeros((len(frames), len(footage.cameras)), bool)
    sought = sought_in(calibration.sequence, cache.name if cache else settings.DETECTOR)
    usable = ((searched.detector <= GENERAL_DETECTOR) | (not general_only)) & searched.searched_for(dict(sought))
    for camera, needed in enumerate(places_of(calibration, margin_m=0)):
        others = other_places_of(calibration, sought, margin_m=0)[camera]
        if footage.recordings[camera] and (whole_pictures or len(needed) or any(map(len, others.values()))):
            areas = set(np.unique(searched.area[searched.camera == camera]).tolist()) - {WHOLE_PICTURE}
            enough = [
                each
                for each in areas
                if cache and not whole_pictures and _covers(cache, each, calibration, sought, camera)
            ]
            pictures = footage.pictures_at(camera, frames)
            done = np.append(usable & np.isin(searched.area, [WHOLE_PICTURE, *enough]), False)
            # A picture that shows several frames is searched for the last of them.
            shown = (pictures != NO_PICTURE) & (np.diff(pictures, append=-1) != 0)
            wanted[:, camera] = shown & ~done[searched.rows_of(camera, pictures)]
    rows, cameras = np.nonzero(wanted)
    return np.column_stack([cameras, frames[rows]])


def _covers(cache: DetectionSet, area: int, calibration: Calibration, sought: Sought, camera: int) -> bool:
    if not covers(cache.store.places(area), places_of(calibration, margin_m=0)[camera]):
        return False
    # Comparing the many places of vehicles is slow, and they have seldom changed.
    if not sought or area == area_key(places_of(calibration)[camera], _all_other_places(calibration, sought)[camera]):
        return True
    return covers(cache.store.other_places(area), _all_other_places(calibration, sought, margin_m=0)[camera])


def _key(calibration: Calibration, *rest: object, **named: object) -> tuple[object, ...]:
    sequence = calibration.sequence
    return sequence.key, calibration.version, calibration.created, sequence.region, *rest, *named.values()


@cached(LRUCache(maxsize=8), key=_key, lock=threading.Lock())
def places_of(calibration: Calibration, margin_m: float = MARGIN_M) -> list[Floats]:
    """Of each camera. One without a recording has none."""
    footage, region = footage_of(calibration.sequence, calibration), calibration.sequence.region
    pairs = zip(footage.cameras, footage.recordings, strict=True)
    return [places_in(camera, region, margin_m) if recording else _NOWHERE for camera, recording in pairs]


@cached(LRUCache(maxsize=8), key=_key, lock=threading.Lock())
def other_places_of(calibration: Calibration, sought: Sought, margin_m: float = MARGIN_M) -> list[PlacesByLabel]:
    """As `places_of`, for each label beside people."""
    footage, region, found = (
        footage_of(calibration.sequence, calibration),
        calibration.sequence.region,
        list[PlacesByLabel](),
    )
    for camera, recording in zip(footage.cameras, footage.recordings, strict=True):
        classes = {each for _, takers in sought for each in takers}
        own = {each: object_places_in(camera, region, each, margin_m) if recording else _NOWHERE for each in classes}
        found.append({label: np.vstack([own[each] for each in takers]) for label, takers in sought})
    return found


@cached(LRUCache(maxsize=8), key=_key, lock=threading.Lock())
def _all_other_places(calibration: Calibration, sought: Sought, margin_m: float = MARGIN_M) -> list[Floats]:
    return [of_all_labels(each) for each in other_places_of(calibration, sought, margin_m)]


@cached(LRUCache(maxsize=8), key=_key, lock=threading.Lock())
def _costs_of_only(calibration: Calibration, sought: Sought) -> list[PictureCosts]:
    """Of searching for those labels, and not for people, in pictures that are decoded anyway."""
    cameras = footage_of(calibration.sequence, calibration).cameras
    pairs = zip(cameras, _all_other_places(calibration, sought), strict=True)
    return [picture_costs((camera.width, camera.height), _NOWHERE, places, 0) for camera, places in pairs]


@cached(LRUCache(maxsize=8), key=_key, lock=threading.Lock())
def _costs(calibration: Calibration, step_s: float, sought: Sought) -> list[PictureCosts]:
    footage, costs = footage_of(calibration.sequence, calibration), []
    for index, (camera, places) in enumerate(zip(footage.cameras, places_of(calibration), strict=True)):
        recording, frames = footage.recordings[index], np.clip(step_s / footage.periods_s[index], 1, FRAMES_A_SEEK)
        decoded = frames if recording and recording.video_timestamps else _FRAMES_A_JPEG
        others = _all_other_places(calibration, sought)[index]
        costs.append(picture_costs((camera.width, camera.height), places, others, decoded))
    return costs


def cameras_seen(calibration: Calibration) -> dict[str, Any]:
    """By name, the size and the position of each camera that sees the region."""
    cameras = footage_of(calibration.sequence, calibration).cameras
    seeing = (camera for camera, places in zip(cameras, places_of(calibration, margin_m=0), strict=True) if len(places))
    return {each.name: {"size": [each.width, each.height], "centre": each.centre.tolist()} for each in seeing}


def site_detectors_for(calibration: Calibration) -> list[TrainedModel]:
    """Those of these cameras, newest first, except any that has learned labels which a release withholds."""
    project = calibration.sequence.project
    suited = [each for each in models_of(project, ModelKind.DETECTOR) if _suits(each, calibration)]
    return [each for each in suited if not withheld_by(each, withheld_in(project))]


def _suits(model: TrainedModel, calibration: Calibration) -> bool:
    known = model.description["cameras"]
    return model.description["teacher"] == settings.DETECTOR and all(
        name in known
        and camera["size"] == known[name]["size"]
        and np.linalg.norm(np.subtract(camera["centre"], known[name]["centre"])) < _SAME_CAMERA_M
        for name, camera in cameras_seen(calibration).items()
    )
