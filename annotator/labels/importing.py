"""Labels from a file become verified segments, with the file's own ids."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.formats import registry
from annotator.formats.labels import Labels
from annotator.formats.target import Target
from annotator.labels import staging
from annotator.labels.draft import Draft
from annotator.labels.models import END, Identity, Origin, State
from annotator.labels.steps import Span, segments_in
from annotator.scenes import selectors as scenes
from annotator.scenes import services as scene_services
from annotator.scenes.models import Sequence
from annotator.tables import PERSON, Instants, Tracks
from calibration.arrays import Ints
from calibration.errors import InputError


def import_labels(sequence: Sequence, author: User, path: Path, camera: str | None = None) -> tuple[Labels, list[str]]:
    """Returns what was stored, and what the user should know."""
    target = scenes.target_of(sequence, camera)
    labels = labels_for(sequence, path, target)
    store_labels(sequence, author, labels, path)
    return labels, target.notes


def labels_for(sequence: Sequence, path: Path, target: Target) -> Labels:
    """A file's labels, at the frames that the sequence has."""
    labels, frames = registry.read_labels(path, target), target.playback.instants.frame
    absent = np.setdiff1d(np.union1d(labels.tracks.frame, labels.done_frames), frames)
    if not (len(frames) and len(absent)):
        return labels
    kept = labels.tracks[np.isin(labels.tracks.frame, frames)]
    if not (target.stride > 1 and len(kept)):
        raise InputError(f"{sequence.name} has no frame {absent[0]}", path)
    target.notes.append(f"Left out the labels of {len(absent):,} frames that the stride of {sequence.stride} skips.")
    return replace(labels, tracks=kept, done_frames=np.intersect1d(labels.done_frames, frames))


def store_labels(sequence: Sequence, author: User, labels: Labels, source: Path) -> None:
    instants = scene_services.instants_for(sequence, np.concatenate([labels.done_frames, labels.tracks.frame]))
    version = scenes.current_calibration(sequence).version
    with staging.shelf(sequence, State.VERIFIED, Origin.IMPORT, version) as shelf:
        staged = {
            number: [
                shelf.add(run, own_size=bool(np.ptp(track.cuboids.size, axis=0).any()))
                for run in _unbroken_runs(track, instants, labels.done_frames)
            ]
            for number, track in labels.tracks.by_id()
        }
        with transaction.atomic():
            draft = Draft(sequence, author)
            scene_services.adopt_frames(sequence, instants)
            draft.log.next_number = max(draft.log.next_number, max(staged, default=0) + 1)
            for number, segments in staged.items():
                person = _person_numbered(draft, number, labels.classes.get(number))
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


def _person_numbered(draft: Draft, number: int, label: str | None) -> Identity:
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
    return draft.sequence.identities.create(number=number, label=known.get(label.casefold(), label))


def _unbroken_runs(track: Tracks, instants: Instants, done_frames: Ints) -> Iterator[Tracks]:
    """Rows are joined if they are on neighbouring instants, or on neighbouring done frames."""
    done = np.isin(track.frame, done_frames)
    next_instant = np.diff(np.searchsorted(instants.frame, track.frame)) == 1
    next_done = done[:-1] & done[1:] & (np.diff(np.searchsorted(done_frames, track.frame)) == 1)
    for rows in np.split(np.arange(len(track)), np.flatnonzero(~(next_instant | next_done)) + 1):
        yield track[rows]
