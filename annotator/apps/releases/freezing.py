"""Copying what a plan names into a snapshot, and making a release of that."""

import shutil
import uuid
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.labelling import object_classes, person_classes
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import clean_name
from annotator.apps.appearance.cache import embeddings
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.selectors import models_by_preference
from annotator.apps.labels.attribute_spans import grouped, spans_near
from annotator.apps.labels.models import END
from annotator.apps.labels.selectors import revision_of, segments_of
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.selectors import withheld_by
from annotator.apps.releases.audited import audits_in
from annotator.apps.releases.checks import require_as_checked
from annotator.apps.releases.frozen import tallies
from annotator.apps.releases.frozen.contents import ClassEntry, Contents, PersonEntry, Recorded, SplitEntry
from annotator.apps.releases.frozen.snapshot import Snapshot, SnapshotWriter, windows_of
from annotator.apps.releases.frozen.statistics import split_counts
from annotator.apps.releases.label_rows import rows_at
from annotator.apps.releases.models import Release
from annotator.apps.releases.planning import PlannedRelease
from annotator.apps.releases.recordings import recordings_of
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences.models import Calibration, DetectionSet
from annotator.apps.sequences.selectors import boxes_at, current_calibration, detection_sets_of, footage_of
from annotator.data.attributes import clipped
from annotator.data.tables import Detections, Instants
from annotator.server.bulk import one_moment
from annotator.vision.progress import Progress, portion, portions, reporting
from calibration.camera import ground_of
from calibration.errors import InputError


class Extras(IntEnum):
    """What a snapshot holds beside the labels."""

    NONE = 0
    DETECTIONS = 1
    # Also the embeddings, and what blurring needs.
    ALL = 2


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
    extras: Extras = Extras.ALL,
    quickly: bool = False,
) -> StagedSnapshot:
    """`quickly` stamps long recordings, and does not read them."""
    writer = SnapshotWriter(folder)
    with one_moment():
        planned = PlannedRelease(project, plan)
        require_as_checked(planned)
        planned.require_labels()
        audits = audits_in(planned)
        copies = [_SequenceCopy(writer, planned, position, extras) for position in range(len(planned.standings))]
        recorded = [each.labels(step) for each, step in portions(portion(progress, 0, 0.4), copies)]
    # Reading hours of video takes minutes, for which the database need not keep that moment.
    for each, step in portions(portion(progress, 0.4, 0.8), copies):
        each.describe_recordings(step, quickly)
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
            audits=audits,
            classes={
                each.name: ClassEntry(detector_labels=list(each.detector_labels), moves=each.moves)
                for each in object_classes(project)
            },
        )
    )
    # Now, so that the release's page opens at once.
    tallies.of(snapshot, portion(progress, 0.8, 1))
    return StagedSnapshot(snapshot, [each.calibration for each in copies])


class _SequenceCopy:
    """Writes one sequence's files of a snapshot."""

    def __init__(self, writer: SnapshotWriter, planned: PlannedRelease, position: int, extras: Extras) -> None:
        self._writer, self._planned, self._position, self._extras = writer, planned, position, extras
        self._standing = standing = planned.standings[position]
        self._pieces = planned.pieces_of(standing)
        self._instants = standing.instants.at(np.concatenate([piece.instants.frame for piece in self._pieces]))
        self.calibration = current_calibration(standing.sequence)
        self._recordings = recordings_of(self.calibration)
        self._add = partial(writer.add, position)

    def labels(self, progress: Progress) -> Recorded:
        standing, instants, calibration = self._standing, self._instants, self.calibration
        sequence, footage = standing.sequence, self._recordings.footage
        self._add("frames", frame=instants.frame, time=instants.time, done=np.isin(instants.frame, standing.done.frame))
        windows = list(windows_of(instants))
        for window in reporting(progress, "Freezing the labels", windows):
            rows = rows_at(sequence, standing.instants, window)
            rows = replace(rows, occluded=rows.occluded[:, calibration.solved])
            self._writer.add_rows(self._position, int(window.frame[0]), rows)
        if calibration.ground:
            self._writer.add_bytes(self._position, "ground", ground_of(footage.cameras).to_bytes())
        numbers = set(np.concatenate([piece.spans.id for piece in self._pieces]).tolist())
        described = sequence.identities.filter(number__isnull=False).order_by("number")
        ends = instants.frame[[0, -1]].tolist()
        spans = grouped(spans_near(segments_of(sequence, *ends), *ends), "identity__number")
        return Recorded(
            name=sequence.name,
            fps=sequence.fps,
            synthetic=sequence.synthetic,
            mirrored=sequence.mirrored,
            revision=revision_of(sequence),
            calibration_version=calibration.version,
            cameras=[calibration.cameras[index] for index in calibration.solved],
            region=sequence.region_bounds,
            has_ground=bool(calibration.ground),
            has_pictures=any(footage.recordings),
            people=[
                PersonEntry(
                    id=number, label=label, attributes=attributes, attribute_spans=clipped(spans[number], *ends)
                )
                for number, label, attributes in described.values_list("number", "label", "attributes")
                if number is not None and number in numbers
            ],
            windows=[int(window.frame[0]) for window in windows],
            detections=self._detections(windows) if self._extras >= Extras.DETECTIONS else "",
            embeddings=self._embeddings() if self._extras == Extras.ALL else "",
        )

    def describe_recordings(self, progress: Progress, quickly: bool) -> None:
        recordings, instants = self._recordings, self._instants
        if any(recordings.footage.recordings):
            for camera, step in portions(progress, range(len(recordings.footage.cameras))):
                self._add(f"recording-{camera}", **recordings.described(camera, instants.frame, step, quickly))
                if self._extras == Extras.ALL:
                    # Before the boxes, or a running detector could add a picture whose boxes are not kept.
                    searched = recordings.searched_around(camera, instants)
                    self._add(f"sightings-{camera}", **recordings.boxes_around(camera, instants))
                    if searched:
                        self._add(f"searched-{camera}", **searched)

    def _detections(self, windows: list[Instants]) -> str:
        """Every set helps to find heads. The one that is exported is the one that a run would use."""
        sequence, footage = self._standing.sequence, footage_of(self._standing.sequence)

        def read(source: DetectionSet, window: Instants) -> Detections:
            return boxes_at(source, footage, window.frame).of_cameras(self.calibration.solved)

        sets = [each for each in detection_sets_of(sequence) if any(len(read(each, window)) for window in windows)]
        for window in windows if sets else ():
            every = Detections.concatenate(found := [read(each, window) for each in sets])
            order = np.lexsort((*every.box.T[::-1], every.camera, every.frame))
            self._add(f"detections-{window.frame[0]}", exported=order < len(found[0]), **vars(every[order]))
        return sets[0].name if sets else ""

    def _embeddings(self) -> str:
        """Those of people whom the release has, by a model that has learned no withheld label: they are public."""
        sequence, spans, frames = self._standing.sequence, self._standing.included, self._instants.frame
        withheld = Withheld(self._planned.withheld.ranges + withheld_in(sequence.project).ranges)
        model = next((each for each in models_by_preference(sequence) if not withheld_by(each, withheld)), None)
        if not (model and len(stored := embeddings(model, sequence).read(frames.min(), frames.max()))):
            return ""
        owned = people_of(sequence, stored).embedded
        spans, own = spans[np.lexsort((spans.first, spans.id))], owned.samples
        span = np.maximum(np.searchsorted(spans.id * END + spans.first, own.person * END + own.frame, "right") - 1, 0)
        labelled = (spans.id[span] == own.person) & (spans.first[span] <= own.frame) & (own.frame <= spans.last[span])
        if not len(kept := owned[labelled & np.isin(own.frame, frames)]):
            return ""
        samples = kept.samples
        cameras = np.searchsorted(self.calibration.solved, samples.camera)
        boxes = Detections(samples.frame, cameras, samples.box, np.ones(len(samples)))
        self._add("embeddings", id=samples.person, vectors=kept.vectors.astype(np.float16), **vars(boxes))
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
