"""Labels from a file become segments with the file's own ids: verified, unless their reader says otherwise."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from uuid import uuid4

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.labelling import add_classes, known_classes
from annotator.apps.labels import attribute_spans, staging
from annotator.apps.labels.changes.notes import comment
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.lifting import read_labels
from annotator.apps.labels.models import END, Identity, Origin, Segment, State, StoredAttributeSpan
from annotator.apps.labels.steps import Done, Span
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences import services as sequence_services
from annotator.apps.sequences.models import Sequence
from annotator.data.attributes import replaced
from annotator.data.classes import ObjectClass
from annotator.data.tables import Instants
from annotator.formats.answers import Answers
from annotator.formats.dataset import ORIGINS, STATES, Rows
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.formats.unknown_classes import SettledClasses
from annotator.server.bulk import batched, insert_rows, set_column
from annotator.wording import count_of
from calibration.arrays import Bools, Ints
from calibration.camera import ground_of
from calibration.errors import InputError
from calibration.ground import Ground

_SAME_M = 1e-7


def import_labels(sequence: Sequence, author: User, path: Path, answers: Answers) -> tuple[Labels, list[str]]:
    """Returns what was stored, and what the user should know."""
    target = sequences.target_of(sequence, answers.camera, answers)
    labels = labels_for(sequence, path, target, asks=False)
    settled = SettledClasses(known_classes(sequence.project), answers.classes, labels.tracks)
    store_labels(sequence, author, labels := settled.labels(labels), path, settled.added)
    return labels, [*target.notes, *settled.notes]


def labels_for(sequence: Sequence, path: Path, target: Target, *, asks: bool = True) -> Labels:
    """A file's labels, at the frames that the sequence has."""
    target, frames = replace(target, sequence_name=sequence.name), target.playback.instants.frame
    labels = read_labels(path, target, known_classes(sequence.project), sequence, asks=asks)
    labels = labels.completed() if target.answers.complete else labels
    absent = np.setdiff1d(np.union1d(labels.tracks.frame, labels.labelled_frames), frames)
    if not (len(frames) and len(absent)):
        return labels
    kept = labels.at(frames)
    if not (target.stride > 1 and len(kept.tracks)):
        raise InputError(f"{sequence.name} has no frame {absent[0]}", path)
    target.notes.append(
        f"Left out the labels of {count_of(len(absent), 'frame')} that the stride of {sequence.stride} skips."
    )
    return kept


def store_labels(
    sequence: Sequence, author: User, labels: Labels, source: Path, new_classes: Iterable[ObjectClass] = ()
) -> None:
    """Their classes must be settled: see `formats.unknown_classes`."""
    with (
        staged_labels(sequence, labels, sequences.current_calibration(sequence).version) as staged,
        transaction.atomic(),
    ):
        add_classes(sequence.project, new_classes)
        staged.show(author, source)


@contextmanager
def staged_labels(sequence: Sequence, labels: Labels, calibration_version: int) -> Iterator["StagedLabels"]:
    """Writes the keyframes out of sight. That is the slow part, so no transaction should be open around it."""
    frames = np.concatenate([labels.done_frames, labels.covered_frames, labels.tracks.frame])
    instants, cameras = sequence_services.instants_for(sequence, frames), sequences.playback_of(sequence).cameras
    labelled, stretches = labels.labelled_frames, list[staging.StagedSegment]()
    for track in _by_id(_rows_of(labels, len(cameras))):
        own_size = bool(np.ptp(track.tracks.cuboids.size, axis=0).any())
        for run in _unbroken_runs(track, instants, labelled, labels.covered_frames):
            stretches.append(_stretch(_keyframes(run, instants, ground_of(cameras)), own_size))
    with staging.staging_area(sequence, State.VERIFIED, Origin.IMPORT, calibration_version) as area:
        segments = defaultdict(list)
        for stretch, segment in zip(stretches, area.add_all(stretches), strict=True):
            segments[int(stretch.keyframes.id[0])].append(segment)
        yield StagedLabels(sequence, labels, instants, dict(segments))


@dataclass(frozen=True)
class StagedLabels:
    sequence: Sequence
    labels: Labels
    instants: Instants
    # By the file's ids, and in frame order.
    segments: Mapping[int, list[Segment]]

    def show(self, author: User, source: Path) -> None:
        """One edit. It holds up other writers, so it takes no query for each person or each range of done frames."""
        done = self.instants.ranges_where(np.isin(self.instants.frame, self.labels.done_frames))
        with transaction.atomic():
            draft = Draft(self.sequence, author)
            sequence_services.adopt_frames(self.sequence, self.instants)
            draft.log.next_number = max(draft.log.next_number, max(self.segments, default=0) + 1)
            people = self._people(draft, source)
            owned = [(people[number], segment) for number, own in self.segments.items() for segment in own]
            set_column(Segment, "identity", {segment.pk: person for person, segment in owned})
            draft.spans += [Span(person, segment.first, segment.last) for person, segment in owned]
            self._add_attribute_spans(people)
            for place in (each for each in self.labels.places_to_fix if each.id in people and each.id in self.segments):
                comment(draft, uuid4(), place.frame, place.text, Identity.objects.get(pk=people[place.id]).uuid)
            sequence_services.mark_done(self.sequence, self.labels.done_frames)
            draft.steps += [Done(first, last, True) for first, last in done]
            draft.spans += [Span.of_done_marks(first, last) for first, last in done]
            draft.commit({"kind": "import", "file": source.name})

    def _add_attribute_spans(self, people: Mapping[int, int]) -> None:
        """Only in the imported frames. A track that is continued keeps its values in the others."""
        stored = attribute_spans.grouped(StoredAttributeSpan.objects.filter(identity__sequence=self.sequence))
        new, frames = {}, self.instants.frame
        for number, segments in self.segments.items():
            person, stated = people[number], self.labels.attribute_spans.get(number, [])
            if not (stated or person in stored):
                continue
            spans = stored[person]
            for segment in segments:
                # Up to the next frame, since frame numbers may skip.
                following = frames[np.searchsorted(frames, segment.last, side="right") :][:1]
                spans = replaced(
                    spans, segment.first, int(following[0]) - 1 if len(following) else segment.last, stated
                )
            new[person] = spans
        for batch in batched(person for person in new if stored[person]):
            StoredAttributeSpan.objects.filter(identity__in=batch).delete()
        attribute_spans.insert(new)

    def _people(self, draft: Draft, source: Path) -> dict[int, int]:
        """A number that only a proposal has, or nobody any more, is the file's to take; labelled work is continued."""
        numbers = (min(self.segments, default=0), max(self.segments, default=0))
        near = self.sequence.identities.filter(number__range=numbers)
        held = defaultdict(list)
        for person, *span in Segment.objects.filter(identity__in=near).values_list(
            "identity", "state", "first", "last"
        ):
            held[person].append(span)
        continued, renumbered = set[int](), dict[int, int]()
        for person, number, locked in near.order_by("number").values_list("pk", "number", "locked"):
            if number is None or number not in self.segments:
                continue
            if locked and held[person]:
                raise InputError(f"track {number} is locked", source)
            if any(state > State.PROPOSED for state, _, _ in held[person]):
                self._refuse_overlap(number, sorted((first, last) for _, first, last in held[person]), source)
                continued.add(number)
            else:
                renumbered[person] = draft.take_number()
                draft.spans.append(Span(person, 0, END))
        set_column(Identity, "number", renumbered)
        self._create([number for number in self.segments if number not in continued])
        return {number: person for number, person in near.values_list("number", "pk") if number is not None}

    def _refuse_overlap(self, number: int, held: list[tuple[int, int]], source: Path) -> None:
        for segment in self.segments[number]:
            place = bisect_left(held, segment.first, key=lambda span: span[1])
            if place < len(held) and held[place][0] <= segment.last:
                frame = max(held[place][0], segment.first)
                raise InputError(f"{self.sequence.name} already has a track {number} at frame {frame}", source)

    def _create(self, numbers: list[int]) -> None:
        classes, rows = self.labels.tracks.classes, []
        for number in numbers:
            label, attributes = classes[number], dict(self.labels.attributes.get(number, {}))
            rows.append((self.sequence.pk, uuid4(), number, label, attributes, False, False))
        if rows:
            insert_rows(Identity, ("sequence", "uuid", "number", "label", "attributes", "locked", "rejected"), rows)


def _rows_of(labels: Labels, cameras: int) -> Rows:
    """What a file does not say of a label, an import does."""
    tracks, occluded = labels.tracks, np.zeros((len(labels.tracks), cameras), bool)
    if labels.occluded:
        place = {key: row for row, key in enumerate(zip(tracks.frame.tolist(), tracks.id.tolist(), strict=True))}
        for frame, number, camera in labels.occluded:
            if (frame, number) in place:
                occluded[place[frame, number], camera] = True
    origin = np.full(len(tracks), ORIGINS.index("import")) if labels.origin is None else labels.origin
    state = np.full(len(tracks), STATES.index("verified")) if labels.state is None else labels.state
    return Rows(tracks, origin, state, occluded)


def _cut(rows: Rows, between: Bools) -> Iterator[Rows]:
    """At each pair of neighbouring rows for which that is true."""
    edges = [0, *(np.flatnonzero(between) + 1).tolist(), len(rows)]
    return (rows[start:end] for start, end in pairwise(edges) if start < end)


def _by_id(rows: Rows) -> Iterator[Rows]:
    rows = rows[np.lexsort((rows.tracks.frame, rows.tracks.id))]
    return _cut(rows, np.diff(rows.tracks.id) != 0)


def _unbroken_runs(track: Rows, instants: Instants, labelled: Ints, covered: Ints) -> Iterator[Rows]:
    """Rows are joined on neighbouring frames, or labelled ones, unless a covered frame between lacks them."""
    frames = track.tracks.frame
    place = np.searchsorted(labelled, frames)
    listed = np.searchsorted(labelled, frames, side="right") > place
    next_frame = np.diff(np.searchsorted(instants.frame, frames)) == 1
    next_labelled = listed[:-1] & listed[1:] & (np.diff(place) == 1)
    absent = np.searchsorted(covered, frames[1:]) > np.searchsorted(covered, frames[:-1], side="right")
    return _cut(track, ~(next_frame | next_labelled) | absent | (np.diff(track.state) != 0))


def _keyframes(run: Rows, instants: Instants, ground: Ground) -> Rows:
    """Without the interpolated rows, if interpolating gives them back, so that one drag moves a stretch again."""
    kept = run.origin != ORIGINS.index("interpolated")
    kept[1:] |= np.diff(run.occluded, axis=0).any(axis=1)
    kept[[0, -1]] = True
    if kept.all():
        return run
    cuboids, again = run.tracks.cuboids, run.tracks[kept].interpolated(instants, instants.at(run.tracks.frame), ground)
    return run[kept] if np.abs(again.cuboids.corners_in_world - cuboids.corners_in_world).max() < _SAME_M else run


def _stretch(keyframes: Rows, own_size: bool) -> staging.StagedSegment:
    occluded = [list[int]()] * len(keyframes)
    for row in np.flatnonzero(keyframes.occluded.any(axis=1)):
        occluded[row] = np.flatnonzero(keyframes.occluded[row]).tolist()
    state = State[STATES[keyframes.state[0]].upper()]
    return staging.StagedSegment(keyframes.tracks, state, own_size, keyframes.origins, occluded)
