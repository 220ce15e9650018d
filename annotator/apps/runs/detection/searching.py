"""Running the detectors over a plan's pictures, keeping each box for every later run."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from annotator.apps.accounts.labelling import people_among
from annotator.apps.jobs import subtasks
from annotator.apps.jobs.runner import Attempt
from annotator.apps.runs.detection.labels import sought_in
from annotator.apps.runs.detection.planning import DetectionPlan, is_plugin, other_places_of, places_of, unsearched
from annotator.apps.sequences.models import Calibration, DetectionSet, Sequence
from annotator.apps.sequences.selectors import boxes_at, footage_of, playback_of
from annotator.apps.sequences.services import add_detections
from annotator.data.columns import rows_by
from annotator.data.detection_store import GENERAL_DETECTOR
from annotator.data.tables import Detections
from annotator.formats.footage import Footage, Playback
from annotator.vision.costs import SPOT_CHECK_EVERY
from annotator.vision.detection import labels_of, load_detector
from annotator.vision.detection.boxes import boxes_of
from annotator.vision.detection.clips import ClipSearch, Instant, Searched, TileDetector, read_ahead, with_other_labels
from annotator.vision.detection.places import of_all_labels
from annotator.vision.detection.second_look import SecondLook
from annotator.vision.detection.site.agreement import Agreements, compare, passes
from annotator.vision.progress import Progress
from annotator.vision.tracking.offline import OfflineTracker
from annotator.wording import count_of
from calibration.arrays import Bools, Ints

CHECKPOINT_EVERY_S = 20
# In instants. A clip's first pictures are searched all over, which costs as much as several later ones.
_SHORTEST_CLIP, _LONGEST_CLIP = 48, 128
_MOST_SPOT_CHECKS = 4
# Of the progress.
_SITE_SHARE, _SECOND_LOOK_SHARE = 0.1, 0.2
# Loading takes as long as several pictures, and a worker does one subtask after another.
loaded_detector = lru_cache(maxsize=1)(load_detector)


@lru_cache(maxsize=1)
def _loaded_site_detector(weights: Path) -> TileDetector:
    # Importing timm and ONNX Runtime takes seconds, which a run without a site detector should not pay.
    from annotator.vision.detection.site.detector import SiteDetector

    return SiteDetector(weights)


def detector_set(sequence: Sequence) -> DetectionSet:
    return sequence.detection_sets.get_or_create(imported=False, name=settings.DETECTOR)[0]


def stage_of(plan: DetectionPlan) -> str:
    return f"Finding objects in {count_of(len(plan.pictures), 'picture')}"


def clips_of(cache: DetectionSet, calibration: Calibration, plan: DetectionPlan, total: int) -> list[dict[str, Any]]:
    """The subtasks' arguments, in order of time. `total` counts the pictures of the whole job."""
    frames, site = np.unique(plan.pictures[:, 1]), plan.site_detector
    instants = total * len(frames) // max(len(plan.pictures), 1)
    size = subtasks.subtask_size(instants, 1 if is_plugin() else _SHORTEST_CLIP, _LONGEST_CLIP)
    clips = np.array_split(frames, max(round(len(frames) / (SPOT_CHECK_EVERY if site else size)), 1))
    shared = {"set": cache.pk, "calibration": calibration.pk, "site_detector": site and site.pk}
    shared |= {"general_only": plan.general_only, "whole_pictures": plan.whole_pictures}
    return [shared | {"frames": each.tolist()} for each in clips if len(each)]


def search(attempt: Attempt, calibration: Calibration, plan: DetectionPlan, progress: Progress, *parts: Ints) -> None:
    """Each of the `parts`, which are frames, is searched apart from the others."""
    cache, frames = detector_set(calibration.sequence), plan.pictures[:, 1]
    plans = [replace(plan, pictures=plan.pictures[np.isin(frames, each)]) for each in parts] or [plan]
    work = [clip for each in plans for clip in clips_of(cache, calibration, each, len(frames))]
    with subtasks.shared_out(attempt, "search_clip", work) as shared:
        shared.complete(0, len(work), stage_of(plan), progress)


def has_new_files(sequence: Sequence, playback: Playback[Any]) -> bool:
    """Whether a curator has replaced a recording since that playback was read."""
    pairs = zip(playback.recordings, playback_of(sequence).recordings, strict=True)
    return any(then and now and then.file_names != now.file_names for then, now in pairs)


def general_search(cache: DetectionSet, calibration: Calibration, whole_pictures: bool = False) -> ClipSearch:
    detector = loaded_detector(cache.name)
    cache.store.note_detector_labels(labels_of(detector))
    others = other_places_of(calibration, sought_in(calibration.sequence, cache.name))
    tiled = detector if isinstance(detector, TileDetector) and not detector.needs_whole_pictures else None
    return ClipSearch(tiled, detector if whole_pictures or not tiled else None, places_of(calibration), others)


def site_search(detector: TileDetector, labels: list[str], general: ClipSearch) -> ClipSearch:
    """For people, and for those of the site detector's labels that the project takes."""
    return replace(general, tiled=detector, whole=None).of_labels(labels)


def decoded(footage: Footage, pictures: Ints) -> Iterator[Instant]:
    """`pictures` has rows of camera and frame."""
    for rows in rows_by(pictures[:, 1]):
        frame = int(pictures[rows[0], 1])
        own = {camera: footage.read(camera, frame) for camera in pictures[rows, 0].tolist()}
        yield frame, {camera: picture for camera, picture in own.items() if picture is not None}


def spot_checks(
    searches: tuple[ClipSearch, ClipSearch], footage: Footage, camera: int, frames: Ints
) -> Iterator[Agreements]:
    """One for each of those frames. What has moved is judged against the picture a quarter of a second before."""
    instants = footage.instants
    for frame, time_s in zip(frames.tolist(), instants.times_of(frames), strict=True):
        earlier = instants.frame[max(np.searchsorted(instants.time, time_s - 0.25, side="right") - 1, 0)]
        before, picture = footage.read(camera, int(earlier)), footage.read(camera, frame)
        if before is not None and picture is not None:
            yield compare(searches, camera, before, picture)


def search_clip(attempt: Attempt) -> None:
    """One subtask. The set's name says which general detector, so that all workers use the same."""
    sequence, arguments = attempt.job.sequence, attempt.job.arguments
    cache = sequence.detection_sets.get(pk=arguments["set"])
    calibration, frames = sequence.calibrations.get(pk=arguments["calibration"]), np.array(arguments["frames"])
    general, detector = general_search(cache, calibration, arguments["whole_pictures"]), GENERAL_DETECTOR
    wanted = unsearched(cache, calibration, frames, arguments["general_only"], arguments["whole_pictures"])
    clip, done = _Clip(attempt, cache, footage_of(sequence, calibration)), 0.0
    if model := sequence.project.trained_models.filter(pk=arguments["site_detector"]).first():
        site = site_search(_loaded_site_detector(model.weights), model.description.get("labels", []), general)
        detector, trusted = -model.number, clip.passing_spot_checks((site, general), wanted)
        done = 1.0 if trusted.all() else _SITE_SHARE
        found = with_other_labels(site, general, clip.read(wanted[trusted], attempt.part(0, done)))
        clip.keep(replace(general, whole=None), model.number, found)
        wanted = wanted[~trusted]
    searched_at = 1 - _SECOND_LOOK_SHARE * (1 - done)
    clip.keep(general, detector, general(clip.read(wanted, attempt.part(done, searched_at))))
    if general.tiled and len(wanted):
        look = clip.second_look(frames)
        again = wanted[np.array([look.needs(*each) for each in wanted.tolist()])]
        clip.keep(general, detector, look(general.tiled, clip.read(again, attempt.part(searched_at, 1))))


@dataclass(frozen=True)
class _Clip:
    attempt: Attempt
    cache: DetectionSet
    footage: Footage

    def read(self, pictures: Ints, progress: Progress) -> Iterator[Instant]:
        count = len(np.unique(pictures[:, 1]))
        for done, instant in enumerate(read_ahead(decoded(self.footage, pictures))):
            progress("Finding objects", done / count)
            yield instant

    def passing_spot_checks(self, searches: tuple[ClipSearch, ClipSearch], pictures: Ints) -> Bools:
        """Which of the pictures are of a camera on which the two detectors agree."""
        trusted = np.zeros(len(pictures), bool)
        for rows in rows_by(pictures[:, 0]):
            camera, frames = int(pictures[rows[0], 0]), pictures[rows, 1]
            sample = np.random.default_rng(pictures[rows[0]]).permutation(frames)[:_MOST_SPOT_CHECKS]
            trusted[rows] = passes(spot_checks(searches, self.footage, camera, sample))
        return trusted

    def second_look(self, frames: Ints) -> SecondLook:
        cameras, detections = self.footage.cameras, boxes_at(self.cache, self.footage, frames)
        people = people_among(detections, self.cache.sequence.project)
        solution = OfflineTracker().solve(cameras, self.footage.instants.at(frames), people)
        return SecondLook(cameras, self.cache.sequence.region, detections, solution.candidates)

    def keep(self, search: ClipSearch, detector: int, results: Iterable[Searched]) -> None:
        """Stores them as they come, with what made them."""
        unsaved: dict[tuple[int, int], Detections] = {}
        other_places = [of_all_labels(each) for each in search.others]

        def checkpoint() -> None:
            if not unsaved:
                return
            pictures, store = np.array([*unsaved]), self.cache.store
            areas = None if search.whole else [*map(store.add_area, search.places, other_places)]
            add_detections(
                self.cache, Detections.concatenate([*unsaved.values()]), pictures, areas, detector, search.labels
            )
            # Asked after writing: a replacement that comes later forgets these boxes itself.
            if has_new_files(self.cache.sequence, self.footage):
                for rows in rows_by(pictures[:, 0]):
                    store.forget(pictures[rows[0], 0], pictures[rows, 1])
            unsaved.clear()
            self.attempt.gained_ground()

        saved_at = time.monotonic()
        try:
            for frame, camera, found in results:
                number, same = int(self.footage.pictures_at(camera, np.array(frame))), np.ones(len(found), np.int64)
                unsaved[camera, number] = Detections(
                    same * number, same * camera, boxes_of(found.corners), found.score, found.label
                )
                if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                    checkpoint()
                    saved_at = time.monotonic()
        finally:
            checkpoint()
