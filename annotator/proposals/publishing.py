"""A run's tracks replace the proposals in its range, and nothing else."""

from collections.abc import Callable

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.labels import selectors as labels
from annotator.labels import staging
from annotator.labels.draft import Draft
from annotator.labels.models import Identity, Origin, Segment, State
from annotator.labels.steps import Span, segments_in
from annotator.proposals.reconciling import Piece, Work, reconcile
from annotator.scenes import selectors as scenes
from annotator.scenes.models import Sequence
from annotator.tables import Instants, Tracks


def publish(
    sequence: Sequence,
    author: User,
    tracks: Tracks,
    tracked: Instants,
    calibration_version: int,
    on_published: Callable[[int], None],
) -> None:
    """`on_published` gets the number of people proposed, inside the transaction that shows them."""
    first, last = int(tracked.frame[0]), int(tracked.frame[-1])
    with staging.shelf(sequence, State.PROPOSED, Origin.MODEL, calibration_version) as shelf:
        revision = labels.revision_of(sequence)
        pieces = _pieces(sequence, tracks, tracked)
        staged = {piece.key: shelf.add(piece.keyframes) for piece in pieces}
        with transaction.atomic():
            draft = Draft(sequence, author)
            if draft.log.revision != revision:
                pieces = _pieces(sequence, tracks, tracked)
            _withdraw_proposals(draft, first, last, shelf.identity)
            people = _show(draft, pieces, lambda piece: staged.get(piece.key) or shelf.add(piece.keyframes))
            # It cannot be undone, so the steps that cut the old proposals need not be kept.
            draft.steps.clear()
            draft.commit({"kind": "publish", "first": first, "last": last})
            on_published(people)


def _pieces(sequence: Sequence, tracks: Tracks, tracked: Instants) -> list[Piece]:
    instants = scenes.instants_of(sequence)
    start, end = np.searchsorted(instants.frame, tracked.frame[[0, -1]])
    inside, span = instants[start : end + 1], instants[max(start - 1, 0) : end + 2]
    protected = labels.segments_of(sequence, inside.frame[0], inside.frame[-1]).filter(state__gt=State.PROPOSED)
    kept = [labels.tracks_at(protected, instants, inside)]
    for frame in np.setdiff1d(span.frame, inside.frame).tolist():
        kept.append(labels.tracks_at(labels.segments_of(sequence, frame, frame), instants, span.between(frame, frame)))
    rejected = labels.tracks_at(labels.rejected_segments(sequence, inside.frame[0], inside.frame[-1]), instants, inside)
    proposals = labels.segments_of(sequence, inside.frame[0], inside.frame[-1]).filter(state=State.PROPOSED)
    spared = labels.tracks_at(proposals, instants, inside[np.isin(inside.frame, rejected.frame)])
    work = Work(Tracks.concatenate(kept).in_frame_order(), rejected, spared, scenes.done_frames(sequence))
    return reconcile(tracks, tracked, span, work, sequence.region)


def _withdraw_proposals(draft: Draft, first: int, last: int, shelf: Identity) -> None:
    proposals = labels.segments_of(draft.sequence, first, last).filter(state=State.PROPOSED)
    for boundary in (first, last + 1):
        for segment in proposals.filter(first__lt=boundary, last__gte=boundary).select_related("identity"):
            draft.cut_before(segment.identity, boundary)
    draft.spans += [Span(*row) for row in proposals.values_list("identity_id", "first", "last")]
    proposals.update(identity=shelf)


def _show(draft: Draft, pieces: list[Piece], segment_of: Callable[[Piece], Segment]) -> int:
    # What is left of a track that continues somebody is theirs too, unless they are already somewhere else.
    people: dict[int, Identity] = {}
    shown = set()
    for piece in sorted(pieces, key=lambda piece: (piece.continues is None, piece.key[1])):
        track, first, last = piece.key
        person = people.get(track) if piece.continues is None else draft.sequence.identities.get(number=piece.continues)
        if person is None or person.locked or segments_in(person.pk, first, last).exists():
            person = draft.new_person()
        people[track] = person
        segment = segment_of(piece)
        segment.identity = person
        segment.save()
        draft.spans.append(Span(person.pk, first, last))
        shown.add(person.pk)
    return len(shown)
