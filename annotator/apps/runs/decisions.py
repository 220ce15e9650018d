"""What people have decided without accepting a cuboid. A run has to respect that too."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END, Keyframe, Origin, Segment, StoredAttributeSpan, Touch
from annotator.apps.labels.steps import Describe
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import carried_places, rig_of, versions_unlike
from annotator.data.class_groups import ClassGroup
from annotator.data.tables import Instants, Tracks
from annotator.vision.review.doubts import Question
from annotator.vision.review.refusals import on_refused_paths
from calibration.arrays import Bools, Floats
from calibration.carrying import refitted


@dataclass(frozen=True, eq=False)
class Refusal:
    """A suggestion that a reviewer turned down."""

    # Rows of frame, x and y, under the calibration in use.
    path: Floats
    # The answer was that a track ends at this path, and does not go on along it.
    ends_a_track: bool


def undone_edits(sequence: Sequence) -> set[int]:
    """Not counting those that have been redone."""
    undone: set[int] = set()
    for undo, target in sequence.edits.filter(reverts__isnull=False).order_by("-pk").values_list("pk", "reverts"):
        if undo not in undone:
            undone.add(target)
    return undone


def carried_tracks(rows: Tracks, placed_under: Calibration, calibration: Calibration) -> Tracks:
    """Where a refit from the one to the other would put them."""
    if not len(rows) or placed_under == calibration or placed_under.version not in versions_unlike(calibration):
        return rows
    return replace(rows, cuboids=refitted(rows.cuboids, rig_of(placed_under), rig_of(calibration)))


def carried_paths(sequence: Sequence, paths: list[Floats], versions: list[int]) -> list[Floats]:
    """Each from the calibration of its version to the one in use."""
    carried = [path.astype(float) for path in paths]
    for version, group in groupby(sorted(range(len(paths)), key=versions.__getitem__), versions.__getitem__):
        own = [carried[index] for index in group]
        places = carried_places(sequence, np.concatenate(own)[:, 1:], version)
        for path, moved in zip(own, np.split(places, np.cumsum([len(path) for path in own])), strict=False):
            path[:, 1:] = moved
    return carried


def refusals(sequence: Sequence, group: ClassGroup, first: int, last: int) -> dict[int, Refusal]:
    """Those that stand and reach into a range, by the edit that made each."""
    undone = undone_edits(sequence)
    rows = sequence.answers.filter(refused=True, class_name__in=group.stored_names).only(
        "sequence", "edit", "question", "suggestion", "calibration_version"
    )
    standing = [(each, np.array(each.suggestion)) for each in rows if each.edit_id not in undone]
    near = [(each, path) for each, path in standing if path[0, 0] <= last and path[-1, 0] >= first]
    paths = carried_paths(sequence, [path for _, path in near], [each.calibration_version for each, _ in near])
    return {
        each.edit_id: Refusal(path, each.question == Question.GOES_ON)
        for (each, _), path in zip(near, paths, strict=True)
    }


def overruled(sequence: Sequence, rows: Tracks, turned_down: Tracks) -> Bools:
    """The rows that lie on a refused path. To follow a person along one is to take the refusal back."""
    if not (found := on_refused_paths(rows, turned_down)).any():
        return found
    follows = Touch.objects.filter(edit__in=sequence.edits.filter(change__kind="extend"))
    numbers = follows.values_list("identity__number", flat=True)
    return found & ~np.isin(rows.id, [number for number in numbers if number is not None])


def carried_rows(sequence: Sequence, segments: QuerySet[Segment], instants: Instants, wanted: Instants) -> Tracks:
    """As `tracks_at`, but where they stand under the calibration in use, whether or not anybody has refitted them."""
    start = Keyframe.objects.filter(segment=OuterRef("pk"), frame=OuterRef("first"))
    versioned, parts = segments.annotate(version=Subquery(start.values("calibration_version"))), []
    for version in set(versioned.values_list("version", flat=True)):
        rows = labels.tracks_at(
            segments.filter(pk__in=versioned.filter(version=version).values("pk")), instants, wanted
        )
        if len(rows):
            position = np.c_[
                carried_places(sequence, rows.cuboids.position[:, :2], version), rows.cuboids.position[:, 2]
            ]
            parts.append(replace(rows, cuboids=replace(rows.cuboids, position=position)))
    return Tracks.concatenate(parts)


@dataclass(frozen=True)
class Descriptions:
    """The identities whose number, class or attributes a person has set, and those among them whose class."""

    described: set[int]
    reclassed: set[int]

    def covers(self, identity: int, attributes: Mapping[str, object]) -> bool:
        """The part of a described track that a run split off has its attributes, though nobody set them there."""
        return identity in self.described or bool(attributes)


def descriptions(sequence: Sequence) -> Descriptions:
    found, undone = Descriptions(set(), set()), undone_edits(sequence)
    describing = Touch.objects.filter(identity__sequence=sequence, last=END).values("edit")
    edits = sequence.edits.filter(pk__in=describing, change__kind__in=["describe", "renumber", "batch"])
    for records in (records for pk, records in edits.values_list("pk", "steps").iterator() if pk not in undone):
        for record in (record for record in records if record["step"] == Describe.__name__):
            changed = {name for name, value in record["after"].items() if record["before"].get(name) != value}
            if changed - {"locked"}:
                found.described.add(record["identity"])
            if "label" in changed:
                found.reclassed.add(record["identity"])
    spans = StoredAttributeSpan.objects.filter(identity__sequence=sequence)
    found.described.update(spans.values_list("identity", flat=True).distinct())
    return found


def not_to_be_proposed(sequence: Sequence, names: list[str], first: int, last: int) -> list[QuerySet[Segment]]:
    """As one of these classes: what was deleted, and what a model found and a person then gave another class."""
    deleted = labels.rejected_segments(sequence, first, last).filter(identity__label__in=names)
    found = Exists(Keyframe.objects.filter(segment=OuterRef("pk"), origin=Origin.MODEL))
    others = labels.segments_of(sequence, first, last).exclude(identity__label__in=names).filter(found)
    return [deleted, others.filter(identity__in=descriptions(sequence).reclassed)] if others.exists() else [deleted]
