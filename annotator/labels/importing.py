"""Labels from a file become segments with the file's own ids: verified, unless our own format says otherwise."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.formats import registry
from annotator.formats.dataset import ORIGINS, STATES, UNKNOWN, Rows
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.labels import staging
from annotator.labels.draft import Draft
from annotator.labels.models import END, Identity, Origin, Segment, State
from annotator.labels.steps import Span, segments_in
from annotator.scenes import selectors as scenes
from annotator.scenes import services as scene_services
from annotator.scenes.models import Sequence
from annotator.tables import PERSON, Instants
from calibration.arrays import Bools, Ints
from calibration.camera import ground_of
from calibration.errors import InputError
from calibration.ground import Ground

_SAME_M = 1e-7


def import_labels(sequence: Sequence, author: User, path: Path, camera: str | None = None) -> tuple[Labels, list[str]]:
    """Returns what was stored, and what the user should know."""
    target = scenes.target_of(sequence, camera)
    labels = labels_for(sequence, path, target)
    store_labels(sequence, author, labels, path)
    return labels, target.notes


def labels_for(sequence: Sequence, path: Path, target: Target) -> Labels:
    """A file's labels, at the frames that the sequence has."""
    target = replace(target, sequence_name=sequence.name)
    labels, frames = registry.read_labels(path, target), target.playback.instants.frame
    absent = np.setdiff1d(np.union1d(labels.tracks.frame, labels.done_frames), frames)
    if not (len(frames) and len(absent)):
        return labels
    kept = labels.at(frames)
    if not (target.stride > 1 and len(kept.tracks)):
        raise InputError(f"{sequence.name} has no frame {absent[0]}", path)
    target.notes.append(f"Left out the labels of {len(absent):,} frames that the stride of {sequence.stride} skips.")
    return kept


def store_labels(sequence: Sequence, author: User, labels: Labels, source: Path) -> None:
    frames = np.concatenate([labels.done_frames, labels.covered_frames, labels.tracks.frame])
    instants, cameras = scene_services.instants_for(sequence, frames), scenes.playback_of(sequence).cameras
    version, rows = scenes.current_calibration(sequence).version, _rows_of(labels, len(cameras))
    with staging.shelf(sequence, State.VERIFIED, Origin.IMPORT, version) as shelf:
        staged = {
            int(track.tracks.id[0]): [
                _stage(
                    shelf,
                    _keyframes(run, instants, ground_of(cameras)),
                    bool(np.ptp(track.tracks.cuboids.size, axis=0).any()),
                )
                for run in _unbroken_runs(track, instants, labels)
            ]
            for track in _by_id(rows)
        }
        with transaction.atomic():
            draft = Draft(sequence, author)
            scene_services.adopt_frames(sequence, instants)
            draft.log.next_number = max(draft.log.next_number, max(staged, default=0) + 1)
            for number, segments in staged.items():
                person = _person_numbered(draft, number, labels.classes.get(number), labels.attributes.get(number, {}))
                if person.locked:
                    raise InputError(f"person {number} is locked", source)
                for segment in segments:
                    if taken := segments_in(person.pk, segment.first, segment.last).first():
                        frame = max(taken.first, segment.first)
                        raise InputError(f"{sequence.name} already has a person {number} at frame {frame}", source)
                    segment.identity = person
                    segment.save()
                    draft.spans.append(Span(person.pk, segment.first, segment.last))
            scene_services.mark_done(sequence, labels.done_frames)
            draft.commit({"kind": "import", "file": source.name})


def _person_numbered(draft: Draft, number: int, label: str | None, attributes: Mapping[str, object]) -> Identity:
    """A number that only a proposal has, or nobody any more, is the file's to take; labelled work is continued."""
    holder = draft.sequence.identities.filter(number=number).first()
    if holder and holder.segments.filter(state__gt=State.PROPOSED).exists():
        return holder
    if holder:
        holder.number = draft.take_number()
        holder.save()
        draft.spans.append(Span(holder.pk, 0, END))
    # A file's "Person" is the project's "person", not a class of its own.
    known = {name.casefold(): name for name in (PERSON, *(each["name"] for each in draft.sequence.project.classes))}
    label = label or PERSON
    label = known.get(label.casefold(), label)
    return draft.sequence.identities.create(number=number, label=label, attributes=dict(attributes))


def _rows_of(labels: Labels, cameras: int) -> Rows:
    """What a file does not say of a label, an import does."""
    tracks, occluded = labels.tracks, np.zeros((len(labels.tracks), cameras), bool)
    if labels.occluded:
        place = {key: row for row, key in enumerate(zip(tracks.frame.tolist(), tracks.id.tolist(), strict=True))}
        for frame, number, camera in labels.occluded:
            if (frame, number) in place:
                occluded[place[frame, number], camera] = True

    def column(stated: Ints | None, names: tuple[str, ...], usual: str) -> Ints:
        unknown = names.index(UNKNOWN)
        known = np.full(len(tracks), unknown) if stated is None else stated
        return np.where(known == unknown, names.index(usual), known)

    return Rows(tracks, column(labels.origin, ORIGINS, "import"), column(labels.state, STATES, "verified"), occluded)


def _cut(rows: Rows, between: Bools) -> Iterator[Rows]:
    """At each pair of neighbouring rows for which that is true."""
    edges = [0, *(np.flatnonzero(between) + 1).tolist(), len(rows)]
    return (rows[start:end] for start, end in pairwise(edges) if start < end)


def _by_id(rows: Rows) -> Iterator[Rows]:
    rows = rows[np.lexsort((rows.tracks.frame, rows.tracks.id))]
    return _cut(rows, np.diff(rows.tracks.id) != 0)


def _unbroken_runs(track: Rows, instants: Instants, labels: Labels) -> Iterator[Rows]:
    """Rows are joined on neighbouring instants or done frames, unless the file has a frame between that lacks them."""
    frames, covered = track.tracks.frame, labels.covered_frames
    done = np.isin(frames, labels.done_frames)
    next_instant = np.diff(np.searchsorted(instants.frame, frames)) == 1
    next_done = done[:-1] & done[1:] & (np.diff(np.searchsorted(labels.done_frames, frames)) == 1)
    absent = np.searchsorted(covered, frames[1:]) > np.searchsorted(covered, frames[:-1], side="right")
    return _cut(track, ~(next_instant | next_done) | absent | (np.diff(track.state) != 0))


def _keyframes(run: Rows, instants: Instants, ground: Ground) -> Rows:
    """Without the interpolated rows, if interpolating gives them back, so that one drag moves a stretch again."""
    kept = run.origin != ORIGINS.index("interpolated")
    kept[1:] |= np.diff(run.occluded, axis=0).any(axis=1)
    kept[[0, -1]] = True
    if kept.all():
        return run
    cuboids, times = run.tracks.cuboids, instants.times_of(run.tracks.frame)
    again = cuboids[kept].interpolated(times[kept], times, ground)
    return run[kept] if np.abs(again.corners_in_world - cuboids.corners_in_world).max() < _SAME_M else run


def _stage(shelf: staging.Shelf, keyframes: Rows, own_size: bool) -> Segment:
    """The segment gets its state when it is saved into sight."""
    segment = shelf.add(keyframes.tracks, own_size=own_size)
    segment.state = State[keyframes.states[0].upper()]
    for alike in _cut(keyframes, (np.diff(keyframes.origin) != 0) | np.diff(keyframes.occluded, axis=0).any(axis=1)):
        origin, occluded = ORIGINS[alike.origin[0]], np.flatnonzero(alike.occluded[0]).tolist()
        if origin != Origin.IMPORT or occluded:
            stretch = segment.keyframes.filter(frame__range=alike.tracks.frame[[0, -1]].tolist())
            stretch.update(origin=origin, occluded=occluded)
    return segment
