"""Writing sequences, their calibrations and their detections."""

import shutil
import uuid
from collections import abc
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction

from annotator.apps.accounts.labelling import add_classes, known_classes
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import clean_name
from annotator.apps.sequences import grounds, selectors
from annotator.apps.sequences.models import Calibration, DetectionSet, Frame, Sequence, detections_folder
from annotator.data.detection_store import GENERAL_DETECTOR, DetectionStore
from annotator.data.files import whole_file
from annotator.data.tables import Detections, Instants
from annotator.formats import registry, scene
from annotator.formats.answers import Answers
from annotator.formats.assembly import with_offsets
from annotator.formats.unknown_classes import SettledClasses
from annotator.server.bulk import batched, insert_rows
from annotator.server.rest import refuse_if_stale
from calibration.arrays import Ints
from calibration.camera import AnyCamera, any_placed, ground_of
from calibration.errors import InputError
from calibration.readers import cameras_json


def free_name(project: Project, name: str) -> str:
    name = clean_name(name, "sequence")
    if project.sequences.filter(name=name).exists():
        raise InputError(f"the project {project.name} already has a sequence named {name}")
    return name


@transaction.atomic
def create_sequence(
    project: Project, name: str, source: scene.Scene, *, synthetic: bool = False, key: uuid.UUID | None = None
) -> Sequence:
    """Without the scene's labels and boxes. `key` is for recordings that are in the sequence's folder already."""
    sequence = project.sequences.create(
        name=free_name(project, name),
        key=key or uuid.uuid4(),
        fps=source.fps,
        region_bounds=source.region and source.region.to_json(),
        synthetic=synthetic,
        calibrated=any_placed(source.cameras),
        mirrored=source.mirrored,
        stride=source.stride,
        camera_count=len(source.cameras),
    )
    sequence.calibrations.create(
        version=1,
        cameras=cameras_json.to_records(source.cameras),
        ground=grounds.store(sequence, ground_of(source.cameras)),
        ground_name=source.ground_name[-200:],
        region_bounds=sequence.region_bounds,
        mirrored=source.mirrored,
    )
    for camera, recording in enumerate(source.recordings):
        if recording:
            at_home = recording.path.is_relative_to(settings.HOME)
            sequence.recordings.create(
                camera=camera,
                path=str(recording.path.relative_to(settings.HOME) if at_home else recording.path),
                numbers=recording.numbers.tolist(),
                times=recording.times.tolist(),
                file_names=recording.file_names,
                video_timestamps=[part.tolist() for part in recording.video_timestamps],
                turns=recording.turns,
            )
    _store_frames(sequence, scene.instants_of(source))
    return sequence


def instants_for(sequence: Sequence, frames: Ints) -> Instants:
    """The sequence's frames or, where it has none yet, those that it would take from these frame numbers."""
    playback = selectors.playback_of(sequence)
    if len(playback.instants):
        return playback.instants
    numbers = np.unique(frames)
    return Instants(numbers, numbers / sequence.fps + min(camera.time_offset for camera in playback.cameras))


@transaction.atomic
def adopt_frames(sequence: Sequence, instants: Instants) -> None:
    """A sequence without pictures takes its frames from the first labels or detections imported."""
    if not sequence.frame_count:
        if Sequence.objects.select_for_update().get(pk=sequence.pk).frame_count:
            raise InputError("another import has just given the sequence its frames; try again")
        _store_frames(sequence, instants)


def _store_frames(sequence: Sequence, instants: Instants) -> None:
    rows = zip(instants.frame.tolist(), instants.time.tolist(), strict=True)
    if len(instants):
        insert_rows(Frame, ("sequence", "number", "time", "done"), [(sequence.pk, *row, False) for row in rows])
    sequence.frame_count = len(instants)
    sequence.duration_s = float(np.ptp(instants.time)) if len(instants) else 0.0
    sequence.save(update_fields=["frame_count", "duration_s"])


def mark_done(sequence: Sequence, frames: Ints) -> None:
    for batch in batched(frames.tolist()):
        sequence.frames.filter(number__in=batch).update(done=True)


def require_same_cameras(sequence: Sequence, cameras: abc.Sequence[AnyCamera]) -> None:
    current = selectors.newest_calibration(sequence)
    expected = [(record["name"], record["width"], record["height"]) for record in current.cameras]
    if [(camera.name, camera.width, camera.height) for camera in cameras] != expected:
        wanted = ", ".join(f"{name} ({width}x{height})" for name, width, height in expected)
        raise InputError(f"a new calibration must have the same cameras, in the same order: {wanted}")


def require_kept_poses(current: Calibration, records: list[dict[str, Any]]) -> None:
    if lost := [records[index]["name"] for index in current.solved if "R" not in records[index]]:
        cause = f"there is no pose (R and t) for camera {', '.join(lost)}"
        raise InputError(f"{cause}, and the sequence cannot lose those that it has")


def refuse_stale_calibration(base: int | None, newest: Calibration) -> None:
    refuse_if_stale(base, newest.version, f"the cameras, clocks or areas (they are now at version {newest.version})")


def lock_calibration(sequence: Sequence, base: int | None = None) -> Calibration:
    """The newest version, which stays so until the transaction ends. Raises Conflict unless it is `base`."""
    Sequence.objects.select_for_update().get(pk=sequence.pk)
    newest = selectors.newest_calibration(sequence)
    refuse_stale_calibration(base, newest)
    return newest


@transaction.atomic
def add_version(sequence: Sequence, base: int | None = None, **changes: Any) -> Calibration:
    """The newest version again, but for these fields. Raises Conflict unless that is `base`."""
    added = lock_calibration(sequence, base).followed_by(**changes)
    added.save()
    sequence.calibrated = bool(added.solved)
    sequence.region_bounds, sequence.mirrored = added.region_bounds, added.mirrored
    sequence.save(update_fields=["calibrated", "region_bounds", "mirrored"])
    return added


@transaction.atomic
def add_calibration(
    sequence: Sequence, cameras: abc.Sequence[AnyCamera], *, base: int | None = None, mirrored: bool | None = None
) -> Calibration:
    """New lenses, poses and clocks. The ground, the region and the ignored areas stay as they are."""
    current = lock_calibration(sequence, base)
    require_same_cameras(sequence, cameras)
    pairs = zip(cameras, cameras_json.from_records(current.cameras), strict=True)
    records = cameras_json.to_records([replace(new, ignored=old.ignored) for new, old in pairs])
    require_kept_poses(current, records)
    return add_version(sequence, cameras=records, mirrored=current.mirrored if mirrored is None else mirrored)


@transaction.atomic
def set_offsets(sequence: Sequence, offsets: abc.Mapping[str, float], *, base: int | None = None) -> Calibration:
    """The next version, with the newest geometry and these clock offsets."""
    cameras = cameras_json.from_records(lock_calibration(sequence, base).cameras)
    return add_calibration(sequence, with_offsets(cameras, offsets))


def import_detections(
    sequence: Sequence,
    paths: abc.Sequence[Path],
    name: str | None = None,
    answers: Answers | None = None,
) -> tuple[DetectionSet, list[str]]:
    """Returns the set, and what the user should know."""
    answers = answers or Answers()
    target = selectors.target_of(sequence, answers.camera, answers)
    detections = registry.read_detections(paths, target)
    settled = SettledClasses(known_classes(sequence.project), answers.classes, boxes=detections)
    with staged_detections(sequence.key, settled.boxes(detections)) as store, transaction.atomic():
        add_classes(sequence.project, settled.added)
        return store(sequence, set_name(paths) if name is None else name), [*target.notes, *settled.notes]


def export_detections(source: DetectionSet, path: Path) -> int:
    """As the CSV that `import_detections` reads. Returns the number of boxes."""
    if path.is_dir():
        raise InputError("this is a folder; --out must name a file", path)
    lines = 0
    with whole_file(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        for text in selectors.boxes_as_csv(source):
            file.write(text)
            lines += text.count("\n")
    return lines - 1


def add_detections(
    found: DetectionSet,
    detections: Detections,
    searched: Ints,
    areas: abc.Sequence[int] | None = None,
    detector: int = GENERAL_DETECTOR,
    labels: abc.Collection[str] = (),
) -> None:
    """To a detector's set. See `DetectionStore.add`."""
    found.store.add(detections, searched, areas, detector, labels)
    DetectionSet.objects.filter(pk=found.pk).update(confident_score=found.store.confident_score())


def set_name(paths: abc.Sequence[Path]) -> str:
    return (paths[0].stem or "boxes")[:90] + (f" and {len(paths) - 1} more" if paths[1:] else "")


@contextmanager
def staged_detections(
    sequence_key: uuid.UUID, detections: Detections
) -> abc.Iterator[abc.Callable[[Sequence, str], DetectionSet]]:
    """Writes their file, so no transaction should be open around it. It is deleted again if the body fails.

    Gives the function that makes them a named set of the sequence.
    """
    key = uuid.uuid4()
    folder = detections_folder(sequence_key, key)

    @transaction.atomic
    def store(sequence: Sequence, name: str) -> DetectionSet:
        name = clean_name(name, "detection set")
        if sequence.detection_sets.filter(name=name, imported=True).exists():
            raise InputError(f"{sequence.name} already has a detection set named {name}; give this one another name")
        adopt_frames(sequence, instants_for(sequence, detections.frame))
        return sequence.detection_sets.create(
            name=name, key=key, imported=True, box_count=len(detections), confident_score=confident_score
        )

    try:
        DetectionStore(folder).add(detections)
        confident_score = DetectionStore(folder).confident_score()
        yield store
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
