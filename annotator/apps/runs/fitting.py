"""Keeping a run's fit in step with the log, while people go on working."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from annotator.apps.accounts.class_groups import group_with
from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END, Edit, Segment, State, Touch
from annotator.apps.labels.steps import Key
from annotator.apps.runs import decisions
from annotator.apps.runs.decisions import Descriptions, Refusal
from annotator.apps.runs.identities import Newcomer, NewSegment, Owner, Room, Track, owners_of, successors
from annotator.apps.runs.reconciliation import SAME_PERSON_M, Reconciliation, Work
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import ObjectClass, confusable
from annotator.data.tables import Instants, Tracks
from annotator.vision.review.refusals import rows_along
from calibration.arrays import Bools
from calibration.camera import ground_of

# The frames whose cuboids are in memory at once.
_FRAMES_AT_ONCE = 2000
_FITS_TO_NEW_TRACKS = 2


class KnownPerson(NamedTuple):
    pk: int
    label: str
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Reconciled:
    owners: dict[NewSegment, Owner] = field(default_factory=dict)
    # Those who have cuboids in the range or right beside it, by number.
    people: dict[int, KnownPerson] = field(default_factory=dict)
    # The class and attributes of each new person.
    newcomers: dict[Newcomer, tuple[str, dict[str, Any]]] = field(default_factory=dict)
    # Whom each comment on a replaced proposal is then about.
    comments: dict[int, Owner] = field(default_factory=dict)


def fittings_of(
    sequence: Sequence, tracks: Tracks, tracked: Instants, searched: Collection[ObjectClass] | None
) -> list["Fitting"]:
    """One for each group of classes that the run has. All classes of people count as one. See `publish`."""
    people = person_classes(sequence.project)
    if searched is None:
        groups = dict.fromkeys(tuple(people) if name in people else (name,) for name in tracks.classes.values())
        return [
            Fitting(sequence, tracks[tracks.has_class(each.__contains__)], tracked, [*each], True) for each in groups
        ]
    names = [[each.name for each in group] for group in confusable([each for each in searched if not each.person])]
    fittings = [Fitting(sequence, tracks[tracks.has_class(each.__contains__)], tracked, each, True) for each in names]
    if any(each.person for each in searched):
        others = tracks.has_class({*chain(*names)}.__contains__)
        fittings.insert(0, Fitting(sequence, tracks[~others] if others.any() else tracks, tracked, people, False))
    return fittings


class Fitting:
    def __init__(
        self, sequence: Sequence, tracks: Tracks, tracked: Instants, names: list[str], has_classes: bool
    ) -> None:
        """`names` are the classes to fit among. Without `has_classes`, the run cannot tell those apart."""
        footage = sequences.footage_of(sequence)
        self._sequence, self._instants, self._tracked = sequence, footage.instants, tracked
        self._names, self._classes = names, tracks.classes if has_classes else None
        self._is_of_people = names == person_classes(sequence.project)
        start, end = np.searchsorted(footage.instants.frame, tracked.frame[[0, -1]])
        self._first, self._last = tracked.frame[[0, -1]].tolist()
        self._span = footage.instants[max(start - 1, 0) : end + 2]
        # Two labels of one car lie further apart than two of one person.
        same_m = max(
            SAME_PERSON_M, 0 if self._is_of_people or not len(tracks) else float(np.median(tracks.cuboids.size[:, 1]))
        )
        self._fit = Reconciliation(tracks, tracked, self._span, sequence.region, ground_of(footage.cameras), same_m)
        self._revision: int | None = None
        self._fits = 0
        self._done, self._outcome = np.empty(0, np.int64), Reconciled()
        self._refusals, self._said = dict[int, Refusal](), Descriptions(set(), set())
        # Proposals that stay: somebody has described them or commented on them, and no track of the run is theirs.
        self._held: set[int] = set()

    def outcome(self) -> Reconciled:
        revision = labels.revision_of(self._sequence)
        if revision != self._revision and (self._revision is None or self.unseen_edits().exists()):
            self._fits += 1
            self._said, stale = decisions.descriptions(self._sequence), self._stale()
            while True:
                for wanted in self._in_parts(stale):
                    self._fit.take_in(wanted.frame, self._work_at(wanted))
                self._outcome, orphans = self._identified()
                if not orphans:
                    break
                stale = self._within(set(self.replaced().filter(identity__in=orphans).values_list("first", "last")))
                self._held |= orphans
        self._revision = revision
        return self._outcome

    def unseen_edits(self) -> QuerySet[Edit]:
        """One that only sets a keyframe within somebody's work is as good as made just after the run.

        So is a new track, once the run has had a few tries: a team draws them faster than a long run is fitted.
        """
        edits = self._sequence.edits.filter(revision__gt=self._revision)
        if self._fits > _FITS_TO_NEW_TRACKS:
            edits = edits.exclude(change__kind="create")
        return edits.exclude(pk__in=edits.filter(steps__0__step=Key.__name__, steps__1__isnull=True))

    def replaced(self) -> QuerySet[Segment]:
        """Of these, what lies in the run's range gives way."""
        return self._segments(self._first, self._last).exclude(self._staying())

    def _segments(self, first: int, last: int) -> QuerySet[Segment]:
        return labels.segments_of(self._sequence, first, last).filter(identity__label__in=self._names)

    def _staying(self) -> Q:
        return Q(state__gt=State.PROPOSED) | Q(identity__locked=True) | Q(identity__in=self._held)

    def _within(self, ranges: set[tuple[int, int]]) -> Bools:
        frames, inside = self._span.frame, np.zeros(len(self._span), bool)
        for first, last in ranges:
            inside[np.searchsorted(frames, first) : np.searchsorted(frames, last, side="right")] = True
        return inside

    def _in_parts(self, stale: Bools) -> list[Instants]:
        """No cut falls on a refused path, since a path is judged as a whole."""
        refused = self._within({(each.path[0, 0], each.path[-1, 0]) for each in self._refusals.values()})
        cuts = np.flatnonzero(~refused[stale])[_FRAMES_AT_ONCE::_FRAMES_AT_ONCE]
        return [self._span[rows] for rows in np.split(np.flatnonzero(stale), cuts) if len(rows)]

    def _stale(self) -> Bools:
        frames, done, refusals = self._span.frame, self._done, self._refusals
        if self._names and (group := group_with(self._sequence.project, self._names[0])):
            self._refusals = decisions.refusals(self._sequence, group, self._first, self._last)
        self._done = sequences.done_frames(self._sequence)
        if self._revision is None:
            return np.ones(len(frames), bool)
        touches = Touch.objects.filter(edit__in=self.unseen_edits()).exclude(identity=None)
        described = Segment.objects.filter(identity__in=touches.filter(last=END).values("identity"))
        paths = [(refusals | self._refusals)[edit].path for edit in refusals.keys() ^ self._refusals.keys()]
        ranges = {*touches.values_list("first", "last"), *described.values_list("first", "last")}
        ranges |= {(path[0, 0], path[-1, 0]) for path in paths}
        return self._within(ranges) | np.isin(frames, np.setxor1d(done, self._done))

    def _work_at(self, wanted: Instants) -> Work:
        sequence, instants, kept, replaced, refused = self._sequence, self._instants, [], [], []
        inside = wanted.between(self._first, self._last)
        turned_down = rows_along((each.path for each in self._refusals.values()), inside)
        gaps = np.flatnonzero(np.diff(np.searchsorted(self._span.frame, inside.frame)) > 1) + 1
        for part in (inside[rows] for rows in np.split(np.arange(len(inside)), gaps) if len(rows)):
            ends = part.frame[[0, -1]].tolist()
            kept.append(labels.tracks_at(self._segments(*ends).filter(self._staying()), instants, part))
            gone = decisions.not_to_be_proposed(sequence, self._names, *ends)
            refused.append(
                Tracks.concatenate([decisions.carried_rows(sequence, each, instants, part) for each in gone])
            )
            asked = part[np.isin(part.frame, np.r_[self._tracked.frame, refused[-1].frame, turned_down.frame])]
            replaced.append(
                decisions.carried_rows(sequence, self._segments(*ends).exclude(self._staying()), instants, asked)
            )
        # Just outside the range, proposals stay too.
        for frame in np.setdiff1d(wanted.frame, inside.frame).tolist():
            kept.append(labels.tracks_at(self._segments(frame, frame), instants, wanted.between(frame, frame)))
        former = Tracks.concatenate(replaced)
        return Work(
            Tracks.concatenate(kept),
            former[~decisions.overruled(sequence, former, turned_down)],
            Tracks.concatenate([*refused, turned_down]),
            rows_along((each.path for each in self._refusals.values() if each.ends_a_track), inside),
            self._done,
        )

    def _identified(self) -> tuple[Reconciled, set[int]]:
        """With the identities that would be left without a track, though somebody has said something of them."""
        people, room, spans = self._people()
        described = {number for number, each in people.items() if self._said.covers(each.pk, each.attributes)}

        def label_of(track: Track) -> str:
            return self._classes[track[0]] if self._classes else self._names[0]

        def may_be(track: Track, number: int) -> bool:
            if number not in spans:
                return False
            return not self._classes or number in described or people[number].label == label_of(track)

        lengths = {number: sum(len(self._tracked.between(*each)) for each in own) for number, own in spans.items()}
        owners = owners_of(*self._fit.pieces(room), room, self._span, lengths, may_be)
        # As after a split, each part of a described track has its class and attributes.
        newcomers = {
            each: people[each.part_of][1:] if each.part_of in described else (label_of(each.track), {})
            for each in owners.values()
            if isinstance(each, Newcomer)
        }
        rows = self._sequence.comments.filter(frame__range=(self._first, self._last))
        comments = [
            (pk, (number, frame), shown and not resolved)
            for pk, number, frame, shown, resolved in rows.values_list(
                "pk", "identity__number", "frame", "shown", "resolved"
            )
            if number is not None and any(first <= frame <= last for first, last in spans.get(number, ()))
        ]
        heirs = successors(owners, (place for _, place, _ in comments))
        wanted = described | {place[0] for _, place, is_open in comments if is_open and place not in heirs}
        moved = {pk: heirs[place] for pk, place, _ in comments if place in heirs}
        orphans = {people[number].pk for number in (wanted & spans.keys()) - set(owners.values())}
        return Reconciled(owners, people, newcomers, moved), orphans

    def _people(self) -> tuple[dict[int, KnownPerson], Room, dict[int, list[tuple[int, int]]]]:
        """By number: who they are, the frames in which they stay, and those in which they are replaced."""
        people, room, replaced = dict[int, KnownPerson](), Room(), defaultdict[int, list[tuple[int, int]]](list)
        fields = [f"identity__{name}" for name in ("number", "locked", *KnownPerson._fields)]
        segments = self._segments(*self._span.frame[[0, -1]].tolist()).values_list("first", "last", "state", *fields)
        for first, last, state, number, locked, *rest in segments:
            people[number] = person = KnownPerson(*rest)
            if locked:
                room.take(number, 0, END)
            elif state > State.PROPOSED or person.pk in self._held or last < self._first or first > self._last:
                room.take(number, first, last)
            else:
                replaced[number].append((max(first, self._first), min(last, self._last)))
                for start, end in ((first, self._first - 1), (self._last + 1, last)):
                    if start <= end:
                        room.take(number, start, end)
        return people, room, dict(replaced)
