"""Copying what a plan names into a snapshot, and making a release of that."""

import shutil
import uuid
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import clean_name
from annotator.apps.appearance.cache import embeddings
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.selectors import models_by_preference
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.selectors import withheld_by
from annotator.apps.releases.checks import require_as_checked
from annotator.apps.releases.frozen import tallies
from annotator.apps.releases.frozen.contents import Contents, PersonEntry, Recorded, SplitEntry
from annotator.apps.releases.frozen.pictures import Recordings
from annotator.apps.releases.frozen.snapshot import Snapshot, SnapshotWriter, windows_of
from annotator.apps.releases.frozen.statistics import split_counts
from annotator.apps.releases.label_rows import rows_at
from annotator.apps.releases.models import Release
from annotator.apps.releases.planning import PlannedRange, PlannedRelease, Standing
from annotator.apps.releases.recordings import recordings_of
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences import selectors as sequence_selectors
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.data.tables import Detections, Instants
from annotator.server.bulk import one_moment
from annotator.vision.progress import Progress, portion
from calibration.camera import ground_of
from calibration.errors import InputError


@dataclass(frozen=True)
class StagedSnapshot:
    """A whole snapshot that is no release yet."""

    snapshot: Snapshot
    # One for each of its sequences.
    calibrations: list[Calibration]


def free_name(project: Project, name: str) -> str:
    name = clean_name(name, "release")
    if project.releases.filter(name=name).exists():
        raise InputError(f"the project already has a release named {name}, and a release is never replaced")
    return name


def freeze(
    project: Project,
    name: str,
    plan: ReleasePlan,
    folder: Path,
    progress: Progress,
    extras: bool = True,
    quickly: bool = False,
) -> StagedSnapshot:
    """`extras` are the detections and the embeddings. `quickly` stamps long recordings, and does not read them."""
    writer = SnapshotWriter(folder)
    with one_moment():
        planned = PlannedRelease(project, plan)
        require_as_checked(planned)
        planned.require_labels()
        recorded, share = [], 0.4 / len(planned.standings)
        for position, standing in enumerate(planned.standings):
            step = portion(progress, position * share, (position + 1) * share)
            recorded.append(_copy(writer, position, standing, planned, step, extras))
        calibrations = [sequence_selectors.current_calibration(standing.sequence) for standing in planned.standings]
        recordings = [recordings_of(calibration) for calibration in calibrations]
    # Reading hours of video takes minutes, for which the database need not keep that moment.
    for position, standing in enumerate(planned.standings):
        step = portion(progress, 0.4 + position * share, 0.4 + (position + 1) * share)
        if recorded[position].has_pictures:
            instants = _instants_of(standing, planned.pieces_of(standing))
            _describe_recordings(writer, position, recordings[position], instants, step, extras, quickly)
    snapshot = writer.close(
        Contents(
            name=name,
            card=plan.card,
            include_proposed=plan.include_proposed,
            include_undone=plan.include_undone,
            gap_s=plan.gap_s,
            splits=[SplitEntry(name=split.name, withheld=split.withheld) for split in plan.wanted],
            parts=planned.parts,
            sequences=recorded,
            sha256=writer.sha256,
            person_classes=person_classes(project),
        )
    )
    # Now, so that the release's page opens at once.
    tallies.of(snapshot, portion(progress, 0.8, 1))
    return StagedSnapshot(snapshot, calibrations)


def _instants_of(standing: Standing, pieces: list[PlannedRange]) -> Instants:
    frames = np.concatenate([piece.instants.frame for piece in pieces])
    return Instants(frames, standing.instants.times_of(frames))


def _describe_recordings(
    writer: SnapshotWriter,
    position: int,
    recordings: Recordings,
    instants: Instants,
    progress: Progress,
    extras: bool,
    quickly: bool,
) -> None:
    count = len(recordings.footage.cameras)
    for camera in range(count):
        step = portion(progress, camera / count, (camera + 1) / count)
        writer.add(position, f"recording-{camera}", **recordings.described(camera, instants.frame, step, quickly))
        if extras:
            writer.add(position, f"sightings-{camera}", **recordings.boxes_around(camera, instants))


def _copy(
    writer: SnapshotWriter, position: int, standing: Standing, planned: PlannedRelease, progress: Progress, extras: bool
) -> Recorded:
    sequence, calibration = standing.sequence, sequence_selectors.current_calibration(standing.sequence)
    footage, pieces = sequence_selectors.solved_footage_of(calibration), planned.pieces_of(standing)
    frames = (instants := _instants_of(standing, pieces)).frame
    writer.add(position, "frames", frame=frames, time=instants.time, done=np.isin(frames, standing.done.frame))
    windows = list(windows_of(instants))
    for index, window in enumerate(windows):
        progress("Freezing the labels", index / len(windows))
        rows = rows_at(sequence, standing.instants, window)
        writer.add_rows(position, int(window.frame[0]), replace(rows, occluded=rows.occluded[:, calibration.solved]))
    if calibration.ground:
        writer.add_bytes(position, "ground", ground_of(footage.cameras).to_bytes())
    numbers = set(np.concatenate([piece.spans.id for piece in pieces]).tolist())
    described = sequence.identities.filter(number__isnull=False).order_by("number")
    return Recorded(
        name=sequence.name,
        fps=sequence.fps,
        synthetic=sequence.synthetic,
        mirrored=sequence.mirrored,
        revision=labels.revision_of(sequence),
        calibration_version=calibration.version,
        cameras=[calibration.cameras[index] for index in calibration.solved],
        region=sequence.region_bounds,
        has_ground=bool(calibration.ground),
        has_pictures=any(footage.recordings),
        people=[
            PersonEntry(id=number, label=label, attributes=attributes)
            for number, label, attributes in described.values_list("number", "label", "attributes")
            if number is not None and number in numbers
        ],
        windows=[int(window.frame[0]) for window in windows],
        detections=_copy_detections(writer, position, sequence, instants) if extras else "",
        embeddings=_copy_embeddings(writer, position, standing, instants, planned.withheld) if extras else "",
    )


def _copy_detections(writer: SnapshotWriter, position: int, sequence: Sequence, instants: Instants) -> str:
    """Every set helps to find heads. The one that is exported is the one that a run would use."""
    footage, sets = sequence_selectors.footage_of(sequence), sequence_selectors.detection_sets_of(sequence)
    solved = sequence_selectors.current_calibration(sequence).solved
    found = [
        (each.name, sequence_selectors.boxes_at(each, footage, instants.frame).of_cameras(solved)) for each in sets
    ]
    if not (found := [(name, boxes) for name, boxes in found if len(boxes)]):
        return ""
    every = Detections.concatenate([boxes for _, boxes in found])
    order = np.lexsort((*every.box.T[::-1], every.camera, every.frame))
    writer.add(position, "detections", exported=order < len(found[0][1]), **vars(every[order]))
    return found[0][0]


def _copy_embeddings(
    writer: SnapshotWriter, position: int, standing: Standing, instants: Instants, withheld: Withheld
) -> str:
    """Those that show somebody whom the release has, by a model that has learned no withheld label: they are public."""
    sequence, spans = standing.sequence, standing.included
    withheld = Withheld(withheld.ranges + withheld_in(sequence.project).ranges)
    model = next((each for each in models_by_preference(sequence) if not withheld_by(each, withheld)), None)
    if not (model and len(stored := embeddings(model, sequence).read(instants.frame.min(), instants.frame.max()))):
        return ""
    owned = people_of(sequence, stored).embedded
    spans, own = spans[np.lexsort((spans.first, spans.id))], owned.samples
    span = np.maximum(np.searchsorted(spans.id * END + spans.first, own.person * END + own.frame, side="right") - 1, 0)
    labelled = (spans.id[span] == own.person) & (spans.first[span] <= own.frame) & (own.frame <= spans.last[span])
    if not len(kept := owned[labelled & np.isin(own.frame, instants.frame)]):
        return ""
    samples = kept.samples
    cameras = np.searchsorted(sequence_selectors.current_calibration(sequence).solved, samples.camera)
    boxes = Detections(samples.frame, cameras, samples.box, np.ones(len(samples)))
    writer.add(position, "embeddings", id=samples.person, vectors=kept.vectors.astype(np.float16), **vars(boxes))
    return model.name


@transaction.atomic
def publish(draft: StagedSnapshot, author: User, key: uuid.UUID, *, automatic: bool = False) -> Release:
    """Moves the draft's folder. A job that is run again gives the same key, and so replaces what it left there."""
    snapshot, first = draft.snapshot, draft.calibrations[0].sequence
    project, name = Project.objects.select_for_update().get(pk=first.project_id), snapshot.contents.name
    wanted = {calibration.sequence_id for calibration in draft.calibrations}
    if project.sequences.filter(pk__in=wanted).count() < len(wanted):
        raise InputError("one of its sequences has been deleted meanwhile")
    if automatic:
        taken = set(project.releases.values_list("name", flat=True))
        name = next(each for number in count(1) if (each := f"{name[:80]}, export {number}") not in taken)
    release = project.releases.create(
        name=free_name(project, name),
        sequence=first,
        key=key,
        author=author,
        automatic=automatic,
        splits=split_counts(snapshot.contents),
        sha256=snapshot.checksum,
    )
    for position, calibration in enumerate(draft.calibrations):
        release.members.create(position=position, sequence=calibration.sequence, calibration=calibration)
    shutil.rmtree(release.folder, ignore_errors=True)
    release.folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(snapshot.folder, release.folder)
    return release
