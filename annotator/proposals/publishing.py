"""A run's tracks replace the proposals in its range, and nothing else."""

from collections.abc import Callable
from uuid import uuid4

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.bulk import giving_way, insert_rows, set_column
from annotator.labels import selectors as labels
from annotator.labels import staging
from annotator.labels.draft import Draft
from annotator.labels.models import END, Edit, Identity, Origin, Segment, State, Touch
from annotator.labels.steps import Key, Span, segments_in
from annotator.proposals.reconciling import Fit, Piece, Work
from annotator.scenes import selectors as scenes
from annotator.scenes.models import Sequence
from annotator.tables import PERSON, Instants, Tracks
from calibration.arrays import Bools
from calibration.camera import ground_of

_ROUNDS = 20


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
        fitting, staged = _Fitting(sequence, tracks, tracked), dict[tuple[int, int, int], Segment]()

        def catch_up() -> list[Piece]:
            pieces = fitting.pieces()
            staged.update({piece.key: shelf.add(piece.keyframes) for piece in pieces if piece.key not in staged})
            return pieces

        # Fitting is done without the lock, and again if somebody was quicker. Only the last round makes them wait.
        for rounds_left in reversed(range(_ROUNDS)):
            catch_up()
            with giving_way(), transaction.atomic():
                draft = Draft(sequence, author)
                if rounds_left and fitting.unseen_edits().exists():
                    continue
                pieces = catch_up()
                _withdraw_proposals(draft, first, last, shelf.identity)
                people = _show(draft, [(piece, staged[piece.key]) for piece in pieces])
                # It cannot be undone, so the steps that cut the old proposals need not be kept.
                draft.steps.clear()
                draft.commit({"kind": "publish", "first": first, "last": last})
                on_published(people)
                return


class _Fitting:
    """Keeps a run's fit in step with the log."""

    def __init__(self, sequence: Sequence, tracks: Tracks, tracked: Instants) -> None:
        footage = scenes.footage_of(sequence)
        self._sequence, self._instants = sequence, footage.instants
        start, end = np.searchsorted(footage.instants.frame, tracked.frame[[0, -1]])
        self._first, self._last = tracked.frame[[0, -1]].tolist()
        self._span = footage.instants[max(start - 1, 0) : end + 2]
        self._fit = Fit(tracks, tracked, self._span, sequence.region, ground_of(footage.cameras))
        self._revision: int | None = None
        self._done, self._pieces = np.empty(0, np.int64), list[Piece]()

    def pieces(self) -> list[Piece]:
        revision = labels.revision_of(self._sequence)
        if revision != self._revision and len(stale := self._span[self._stale()]):
            self._fit.take_in(stale.frame, self._work_at(stale))
            self._pieces = self._fit.pieces()
        self._revision = revision
        return self._pieces

    def unseen_edits(self) -> QuerySet[Edit]:
        """One that only sets a keyframe within somebody's work is as good as made just after the run."""
        edits = self._sequence.edits.filter(revision__gt=self._revision)
        return edits.exclude(pk__in=edits.filter(steps__0__step=Key.__name__, steps__1__isnull=True))

    def _stale(self) -> Bools:
        frames, done = self._span.frame, self._done
        if self._revision is None:
            self._done = scenes.done_frames(self._sequence)
            return np.ones(len(frames), bool)
        edits = self.unseen_edits()
        # Marking frames done touches nobody, and an import has no client.
        if edits.filter(Q(touches__identity=None) | Q(client=None)).exists():
            self._done = scenes.done_frames(self._sequence)
        stale, touches = np.isin(frames, np.setxor1d(done, self._done)), Touch.objects.filter(edit__in=edits)
        touches = touches.exclude(identity=None)
        described = Segment.objects.filter(identity__in=touches.filter(last=END).values("identity"))
        for first, last in {*touches.values_list("first", "last"), *described.values_list("first", "last")}:
            stale[np.searchsorted(frames, first) : np.searchsorted(frames, last, side="right")] = True
        return stale

    def _work_at(self, wanted: Instants) -> Work:
        sequence, kept, rejected, spared = self._sequence, [], [], []
        inside = wanted.between(self._first, self._last)
        gaps = np.flatnonzero(np.diff(np.searchsorted(self._span.frame, inside.frame)) > 1) + 1
        for part in (inside[rows] for rows in np.split(np.arange(len(inside)), gaps) if len(rows)):
            ends = part.frame[[0, -1]].tolist()
            segments = labels.segments_of(sequence, *ends)
            kept.append(labels.tracks_at(segments.filter(state__gt=State.PROPOSED), self._instants, part))
            if (deleted := labels.rejected_segments(sequence, *ends)).exists():
                rejected.append(labels.tracks_at(deleted, self._instants, part))
                beside = part[np.isin(part.frame, rejected[-1].frame)]
                spared.append(labels.tracks_at(segments.filter(state=State.PROPOSED), self._instants, beside))
        # Just outside the range, proposals stay too.
        for frame in np.setdiff1d(wanted.frame, inside.frame).tolist():
            kept.append(
                labels.tracks_at(
                    labels.segments_of(sequence, frame, frame), self._instants, wanted.between(frame, frame)
                )
            )
        return Work(Tracks.concatenate(kept), Tracks.concatenate(rejected), Tracks.concatenate(spared), self._done)


def _withdraw_proposals(draft: Draft, first: int, last: int, shelf: Identity) -> None:
    proposals = labels.segments_of(draft.sequence, first, last).filter(state=State.PROPOSED)
    for boundary in (first, last + 1):
        for segment in proposals.filter(first__lt=boundary, last__gte=boundary).select_related("identity"):
            draft.cut_before(segment.identity, boundary)
    draft.spans += [Span(*row) for row in proposals.values_list("identity_id", "first", "last")]
    proposals.update(identity=shelf)


def _show(draft: Draft, staged: list[tuple[Piece, Segment]]) -> int:
    # What is left of a track that continues somebody is theirs too, unless they are already somewhere else.
    numbers: dict[int, int] = {}
    shown, first_new, everyone = [], draft.log.next_number, draft.sequence.identities
    for piece, segment in sorted(staged, key=lambda each: (each[0].continues is None, each[0].key[1])):
        track, first, last = piece.key
        number = numbers.get(track) if piece.continues is None else piece.continues
        if number is not None and number < first_new:
            person = everyone.get(number=number)
            if person.locked or segments_in(person.pk, first, last).exists():
                number = None
            else:
                Segment.objects.filter(pk=segment.pk).update(identity=person)
        numbers[track] = draft.take_number() if number is None else number
        shown.append((numbers[track], segment))
    shared = (draft.sequence.pk, PERSON, dict[str, str](), False, False)
    if newcomers := [(*shared, uuid4(), number) for number in range(first_new, draft.log.next_number)]:
        insert_rows(Identity, ("sequence", "label", "attributes", "locked", "rejected", "uuid", "number"), newcomers)
    continued = {number for number, _ in shown if number < first_new}
    people = dict(everyone.filter(Q(number__gte=first_new) | Q(number__in=continued)).values_list("number", "pk"))
    set_column(Segment, "identity", {segment.pk: people[number] for number, segment in shown})
    draft.spans += [Span(people[number], int(segment.first), int(segment.last)) for number, segment in shown]
    return len({number for number, _ in shown})
