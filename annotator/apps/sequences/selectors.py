"""Reading sequences."""

import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotator.apps.accounts.roles import ACTIONS, Action
from annotator.apps.accounts.selectors import require
from annotator.apps.sequences import grounds
from annotator.apps.sequences.models import Calibration, DetectionSet, Sequence
from annotator.data.classes import PERSON_SIZE
from annotator.data.detection_store import NOT_SEARCHED, SearchedPictures
from annotator.data.store import LAST_FRAME
from annotator.data.tables import Detections, Instants
from annotator.formats import detections_csv
from annotator.formats.answers import Answers
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.footage import Footage, Playback
from annotator.formats.recordings import Recording
from annotator.formats.target import Target
from annotator.formats.video import pixel_aspect_of
from calibration.arrays import Floats, Ints
from calibration.camera import AnyCamera, Camera, all_placed, ground_of, on_ground, with_stand_ins
from calibration.carrying import refitted
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.ground import Ground
from calibration.readers import cameras_json

MOST_FRAMES_OF_BOXES = 100
_PICTURES_PER_PART = 200


def sequence_for(user: User, sequence_id: int, action: Action) -> Sequence:
    """The only way from a request to a sequence."""
    roles = [role for role in ACTIONS if action in ACTIONS[role]]
    member = {"project__memberships__user": user.pk, "project__memberships__role__in": roles}
    for sequence in Sequence.objects.filter(pk=sequence_id, project__deleted=None, **member):
        return sequence
    found = Sequence.objects.filter(pk=sequence_id).first()
    require(user, found.project_id if found else None, action)
    assert found
    return found


def sequences_of(user: User) -> QuerySet[Sequence]:
    return Sequence.objects.filter(project__memberships__user=user).order_by("name")


def sequence_named(name: str, project: str | None = None) -> Sequence:
    """For commands, whose user has the whole database."""
    candidates = Sequence.objects.filter(project__name=project) if project else Sequence.objects.all()
    matches = list(candidates.filter(name=name.strip()))
    if len(matches) > 1:
        raise InputError(f"several projects have a sequence named {name}; say which with --project")
    if not matches:
        known = ", ".join(candidates.values_list("name", flat=True)[:20]) or "none yet; see import_sequence"
        raise InputError(f"there is no sequence named {name} (the sequences: {known})")
    return matches[0]


def newest_calibration(sequence: Sequence) -> Calibration:
    """Its cameras may lack a pose."""
    (calibration,) = Calibration.objects.filter(sequence=sequence.pk).order_by("-version")[:1]
    calibration.sequence = sequence
    return calibration


def current_calibration(sequence: Sequence) -> Calibration:
    """Whatever projects or labels comes through here, and so is refused for a sequence that cannot do either."""
    calibration = newest_calibration(sequence)
    if not calibration.solved:
        unplaced = [record["name"] for record in calibration.cameras]
        cause = f"{sequence.name} is not calibrated yet: there is no pose for {', '.join(unplaced)}"
        raise InputError(f"{cause}. A curator can add a calibration on its setup page")
    return calibration


def cameras_of(calibration: Calibration) -> list[AnyCamera]:
    """Each on that version's ground."""
    return on_ground(
        cameras_json.from_records(calibration.cameras), grounds.load(calibration.sequence, calibration.ground)
    )


def rig_of(calibration: Calibration) -> list[Camera]:
    """For work that projects. A camera without a pose is blind."""
    return with_stand_ins(cameras_of(calibration))


def versions_unlike(calibration: Calibration) -> list[int]:
    """Those with other lenses or poses, or another ground: what was placed under them needs a refit."""

    def differ(camera: dict[str, Any], other: dict[str, Any]) -> bool:
        if "R" not in camera or "R" not in other:
            return False
        own, others = (
            np.concatenate([np.ravel(each[key]) for key in ("K", "dist", "R", "t")]) for each in (camera, other)
        )
        return own.shape != others.shape or not np.allclose(own, others, rtol=0, atol=1e-7)

    return [
        each.version
        for each in calibration.sequence.calibrations.all()
        if each.ground != calibration.ground or any(map(differ, each.cameras, calibration.cameras))
    ]


def carried_places(sequence: Sequence, xy: Floats, version: int) -> Floats:
    """Places on the ground under one calibration, where a refit to the one in use would put a person standing there."""
    current = current_calibration(sequence)
    if version == current.version or version not in versions_unlike(current):
        return xy
    old, new = (rig_of(each) for each in (sequence.calibrations.get(version=version), current))
    feet = ground_of(old).under(np.c_[xy, np.zeros(len(xy))])
    return refitted(Cuboids(feet, np.tile(PERSON_SIZE, (len(xy), 1)), np.zeros(len(xy))), old, new).position[:, :2]


def current_ground(sequence_id: int) -> Ground:
    newest = (
        Calibration.objects.filter(sequence=sequence_id).select_related("sequence").defer("cameras").latest("version")
    )
    return grounds.load(newest.sequence, newest.ground)


def reference_camera(sequence: Sequence) -> str | None:
    """The one that started first at the import, whose pictures became the frames. It settles ties between clocks."""
    cameras = sequence.calibrations.earliest("version").cameras
    recorded = [cameras[index] for index in sequence.recordings.order_by("camera").values_list("camera", flat=True)]
    return str(min(recorded, key=lambda camera: camera["time_offset"])["name"]) if recorded else None


def detection_sets_of(sequence: Sequence, *, imported: bool | None = None) -> QuerySet[DetectionSet]:
    """Those that have boxes, in the order in which they are used: imported before the detector's, and newest first."""
    sets = sequence.detection_sets.exclude(confident_score=None).order_by("-imported", "-pk")
    return sets if imported is None else sets.filter(imported=imported)


def detection_set_named(sequence: Sequence, name: str | None, *, imported: bool | None = None) -> DetectionSet:
    """For commands. Without a name, the one that is used first."""
    sets = list(detection_sets_of(sequence, imported=imported))
    if not sets:
        whose = "" if imported is None else "imported " if imported else "detected "
        raise InputError(f"{sequence.name} has no {whose}boxes yet")
    if found := next((each for each in sets if name is None or each.name == name.strip()), None):
        return found
    known = ", ".join(each.name for each in sets)
    raise InputError(f"{sequence.name} has no set of boxes named {name} (its sets: {known})")


def boxes_at(source: DetectionSet | None, playback: Playback[Any], frames: Ints) -> Detections:
    """Numbered by those frames, in frame order. It reads only from the first of them to the last."""
    parts = [source.store.read(*each) for each in playback.picture_ranges(frames)] if source else []
    return playback.at_frames(Detections.concatenate(parts), frames)


def searched_at(source: DetectionSet | None, playback: Playback[Any], frames: Ints) -> SearchedPictures:
    """It holds the searched pictures of those frames, and may hold others. It reads no box."""
    parts = [source.store.searched(*each) for each in playback.picture_ranges(frames)] if source else []
    return SearchedPictures.concatenate(parts)


def box_counts_at(source: DetectionSet | None, playback: Playback[Any], frames: Ints) -> Ints:
    """(cameras, frames): how many boxes each picture has, or NOT_SEARCHED."""
    searched, cameras = searched_at(source, playback, frames), range(len(playback.cameras))
    own, shown = (
        np.array([searched.counts_of(camera, at(camera, frames)) for camera in cameras])
        for at in (playback.numbers_at, playback.pictures_at)
    )
    return np.where(own == NOT_SEARCHED, shown, own)


@dataclass(frozen=True)
class FrameBoxes:
    frame: int
    source: DetectionSet
    boxes: Detections


def boxes_by_frame(sequence: Sequence, sets: list[DetectionSet], first: int, last: int) -> list[FrameBoxes]:
    """Each frame's boxes from the first set that has some there, or else none from the first that searched it.

    A frame that no set has searched is left out.
    """
    playback, found = playback_of(sequence), dict[int, FrameBoxes]()
    frames = playback.instants.between(first, last).frame
    if len(frames) > MOST_FRAMES_OF_BOXES:
        raise InputError(f"ask for the boxes of at most {MOST_FRAMES_OF_BOXES} frames at a time")
    for source in sets:
        if not len(frames):
            break
        searched = frames[(box_counts_at(source, playback, frames) != NOT_SEARCHED).any(axis=0)]
        boxes = boxes_at(source, playback, searched)
        for frame in searched.tolist():
            if len(own := boxes.between(frame, frame)) or frame not in found:
                found[frame] = FrameBoxes(frame, source, own)
        frames = np.setdiff1d(frames, boxes.frame)
    return [found[frame] for frame in sorted(found)]


def boxes_as_csv(source: DetectionSet) -> Iterator[str]:
    """The whole set, numbered by picture, a few pictures of each camera at a time. Iterating needs no database."""
    playback = playback_of(source.sequence)
    cuts = [playback.picture_numbers(camera)[::_PICTURES_PER_PART] for camera in range(len(playback.cameras))]
    starts = np.unique(np.concatenate([[0], *cuts])).tolist()
    parts = map(source.store.read, starts, [*(start - 1 for start in starts[1:]), LAST_FRAME])
    return detections_csv.text_of(parts, [camera.name for camera in playback.cameras])


def done_frames(sequence: Sequence, first: int = 0, last: int = MAX_WHOLE_NUMBER) -> Ints:
    done = sequence.frames.filter(done=True, number__range=(first, last))
    return np.array(done.order_by("number").values_list("number", flat=True), np.int64)


def footage_of(sequence: Sequence, calibration: Calibration | None = None) -> Footage:
    """A camera without a pose keeps its index, but is blind and has no recording."""
    return _footage(sequence, calibration or current_calibration(sequence))


def solved_footage_of(calibration: Calibration) -> Footage:
    """Of the cameras in `calibration.solved` alone, whose indexes therefore differ from the sequence's."""
    footage, solved = footage_of(calibration.sequence, calibration), calibration.solved
    if len(solved) == len(footage.cameras):
        return footage
    cameras, recordings = [footage.cameras[at] for at in solved], [footage.recordings[at] for at in solved]
    return Footage(cameras, recordings, footage.instants, calibration.sequence.fps)


def playback_of(sequence: Sequence) -> Playback[AnyCamera]:
    """For work that needs the pictures and the clocks, but no geometry."""
    return _playback(sequence, newest_calibration(sequence))


def pixel_aspects_of(sequence: Sequence) -> list[float]:
    """By camera, as its recording states it. The recordings' long indexes are not read."""
    aspects = [1.0] * sequence.camera_count
    for camera, path, name, turns in sequence.recordings.values_list("camera", "path", KT("file_names__0"), "turns"):
        aspects[camera] = pixel_aspect_of(settings.HOME / ("" if "/" in name else path) / name, turns)
    return aspects


def target_of(sequence: Sequence, camera: str | None = None, answers: Answers | None = None) -> Target:
    """For the readers of labels and boxes."""
    return Target(
        playback_of(sequence), camera, stride=sequence.stride, sequence_name=sequence.name, answers=answers or Answers()
    )


def instants_of(sequence: Sequence) -> Instants:
    return footage_of(sequence).instants


def _recording(sequence: Sequence, index: int, camera: AnyCamera) -> Recording:
    # Hours of video are millions of numbers, which the standard library's parser takes twice as long to read.
    texts = [Cast(name, TextField()) for name in ("numbers", "times", "video_timestamps")]
    path, names, turns, *lists = sequence.recordings.values_list("path", "file_names", "turns", *texts).get(
        camera=index
    )
    numbers, times, stamps = map(from_json, lists)
    # A file that has replaced another has a path within the data folder. One in a folder below starts with `./`.
    names = [str(settings.HOME / name) if "/" in name and name[0] != "." else name for name in names]
    size, stamps = (camera.width, camera.height), [np.array(part, np.int64) for part in stamps]
    return Recording(
        settings.HOME / path, size, np.array(numbers, np.int64), np.array(times, float), names, stamps, turns
    )


def _playback_key(sequence: Sequence, calibration: Calibration) -> tuple[uuid.UUID, int, int, datetime]:
    # An import that is rolled back leaves its version's number to the next calibration.
    return sequence.key, sequence.frame_count, calibration.version, calibration.created


@cached(LRUCache(maxsize=8), key=_playback_key, condition=threading.Condition())
def _playback(sequence: Sequence, calibration: Calibration) -> Playback[AnyCamera]:
    cameras = cameras_of(calibration)
    recordings: list[Recording | None] = [None] * len(cameras)
    for index in sequence.recordings.values_list("camera", flat=True):
        recordings[index] = _recording(sequence, index, cameras[index])
    rows = sequence.frames.order_by("number").values_list("number", "time").iterator(5000)
    frames: Floats = np.fromiter(rows, np.dtype((float, 2)))
    instants = Instants(frames[:, 0].astype(np.int64), frames[:, 1])
    if all_placed(cameras):
        return Footage(cameras_json.placed(cameras), recordings, instants, sequence.fps)
    return Playback(cameras, recordings, instants, sequence.fps)


@cached(LRUCache(maxsize=8), key=_playback_key, condition=threading.Condition())
def _footage(sequence: Sequence, calibration: Calibration) -> Footage:
    if isinstance(playback := _playback(sequence, calibration), Footage):
        return playback
    recordings = [each if index in calibration.solved else None for index, each in enumerate(playback.recordings)]
    return Footage(with_stand_ins(playback.cameras), recordings, playback.instants, sequence.fps)
