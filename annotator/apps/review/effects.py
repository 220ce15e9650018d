"""What an answer does to the labels.

The stretches that a reviewer has seen and confirmed become accepted. That is how an answer binds later runs, which are
fitted around accepted work; the rest of the track stays a proposal. No answer changes a verified or locked cuboid.
"""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from annotator.apps.accounts.class_groups import class_to_add
from annotator.apps.labels import splicing
from annotator.apps.labels.changes import cuboids, notes
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import END, Comment, Identity, State
from annotator.apps.labels.steps import Exchange, Restate, segments_in
from annotator.apps.review.faults import Fault, FaultKind
from annotator.apps.review.wording import opening
from annotator.apps.runs.decisions import descriptions
from annotator.data.classes import track_name
from annotator.data.tables import Tracks
from annotator.vision.decimation import decimated
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import Doubt, Question
from annotator.vision.review.ranking import path_of
from annotator.vision.review.shown_cuboids import around_cut, binding_part, is_bridged, with_neighbours
from calibration.arrays import Floats
from calibration.cuboid import turned_like, wrap_angle

_LISTED = "It is listed under Places to fix."


class Untouchable(Exception):
    """The correction would change verified or locked work. It is raised before anything is changed."""


class Effects:
    def __init__(self, draft: Draft, context: ReviewContext, doubt: Doubt) -> None:
        self._draft, self._context, self._doubt = draft, context, doubt
        self._people = {each.number: each for each in draft.sequence.identities.filter(number__in=doubt.people)}
        self._words = context.group.words
        # The place to fix that was left instead of a decision.
        self.comment: Comment | None = None

    def confirm(self) -> str:
        """The labels are right."""
        doubt = self._doubt
        for subject in (subject for subject in doubt.subjects if subject.id[0] >= 0):
            if doubt.question is Question.SWAP or (doubt.question is Question.CUT and not self._spans_a_gap()):
                self._accept(self._owner(subject), *(each for each in doubt.subjects if each.id[0] == subject.id[0]))
            elif doubt.question is Question.FIT:
                self._accept(self._owner(subject), with_neighbours(self._context, subject))
            else:
                self._accept(self._owner(subject), binding_part(self._context, doubt, subject))
        if doubt.question is Question.MISSING:
            return f"{opening(self._words.nobody)} will be proposed there."
        return "No run will lengthen it that way." if doubt.question is Question.GOES_ON else "Nothing needed changing."

    def suggested_path(self) -> Floats | None:
        """What the card offers, for every frame that its tracked frames stand for. Another run tracks others."""
        if (suggestion := self._doubt.suggestion) is None:
            return None
        (first, last), known = self._around(suggestion), path_of(suggestion)
        if self._doubt.question is Question.GOES_ON and (beside := self._doubt.context) is not None:
            known = np.r_[known, path_of(beside)]
            known = known[np.argsort(known[:, 0])]
            for start, end in segments_in(self._owner(beside).pk, first, last).values_list("first", "last"):
                first = max(first, end + 1) if end < suggestion.frame[0] else first
                last = min(last, start - 1) if start > suggestion.frame[-1] else last
        frames = np.unique(np.r_[first, suggestion.frame, last])
        return np.column_stack([frames, *(np.interp(frames, known[:, 0], known[:, axis]) for axis in (1, 2))])

    def correct(self, finding: str) -> str:
        """The labels are wrong. Where they may not be changed, the `finding` is pinned to them as a comment."""
        try:
            return self.corrected()
        except Untouchable:
            person = self._people[min(self._doubt.people)]
            notes.comment(self._draft, uuid.uuid4(), self._doubt.frame, finding, person.uuid)
            name = opening(_name(person))
            return f"{name} is verified or locked, so a comment marks the place to fix in the editor."

    def report(self, fault: Fault, text: str = "") -> str:
        """Neither yes nor no is right."""
        if fault.deletes:
            with suppress(Untouchable):
                return self._remove(fault.stretch)
        if fault.kind is FaultKind.OTHER:
            return self.leave_to_fix(text)
        finding = f"{fault.text} in {fault.frames}."
        if fault.stretch.id[0] < 0:
            finding = f"{opening(self._words.somebody)} is missing, but the suggested path was wrong. {finding}"
        return self.leave_to_fix(f"{finding} {text}".strip(), fault.stretch)

    def leave_to_fix(self, text: str, stretch: Tracks | None = None) -> str:
        """In the middle of a stretch or, without one, at the card's own frame."""
        doubt, key = self._doubt, uuid.uuid4()
        frame = doubt.frame if stretch is None else int(stretch.frame[len(stretch) // 2])
        if stretch is None:
            stretch = min(doubt.subjects, key=lambda each: int(np.abs(each.frame - frame).min()))
        if stretch.id[0] >= 0:
            notes.comment(self._draft, key, frame, text, self._owner(stretch).uuid)
        else:
            x, y, _ = stretch.cuboids.position[np.abs(stretch.frame - frame).argmin()].round(3).tolist()
            notes.comment(self._draft, key, frame, text, place={"x": x, "y": y})
        self.comment = self._draft.sequence.comments.get(uuid=key)
        return _LISTED

    def corrected(self) -> str:
        if self._doubt.question in (Question.JOIN, Question.DOUBLE):
            return self._merge()
        corrections: dict[Question, Callable[[], str]] = {
            Question.CUT: self._split,
            Question.SWAP: self._swap,
            Question.REAL: self._remove,
            Question.TRIM: self._remove,
            Question.MISSING: self._add,
            Question.GOES_ON: self._lengthen,
            Question.FIT: self._move,
        }
        return corrections[self._doubt.question]()

    def _merge(self) -> str:
        earlier, later = self._doubt.subjects
        # The one that more has been said about keeps its number.
        said = descriptions(self._draft.sequence)

        def weight(person: Identity) -> tuple[bool, bool, int]:
            return _is_fixed(person), said.covers(person.pk, person.attributes), _highest_state(person)

        kept, absorbed = sorted(map(self._owner, (earlier, later)), key=weight, reverse=True)
        if kept.locked or _is_fixed(absorbed):
            raise Untouchable
        if not self._context.group.is_people:
            self._give_one_size()
        seams = splicing.absorb(self._draft, kept, absorbed, splicing.overlaps(kept, absorbed), rejected=True)
        if bridged := is_bridged(self._context, earlier, later):
            for left_end, right_start in seams:
                if earlier.frame[0] <= left_end and right_start <= later.frame[-1]:
                    splicing.bridge(self._draft, kept, left_end, right_start)
        if bridged and self._doubt.question is Question.JOIN:
            self._accept(kept, earlier, later)
        else:
            for subject in (earlier, later):
                self._accept(kept, binding_part(self._context, self._doubt, subject))
        return f"Merged {absorbed.number} into {kept.number}."

    def _give_one_size(self) -> None:
        """That of the track which has been worked on more or, failing that, seen for longer."""

        def trust(side: Tracks) -> tuple[bool, bool, float]:
            person = self._owner(side)
            accepted = not person.segments.filter(state=State.PROPOSED).exists()
            return _is_fixed(person), accepted, self._context.seconds_of(int(side.id[0]))

        other, trusted = sorted(self._doubt.subjects, key=trust)
        size = dict(zip(("length", "width", "height"), trusted.cuboids.size[0].tolist(), strict=True))
        cuboids.give_size(self._draft, self._owner(other), size)

    def _split(self) -> str:
        (earlier, later), frame = self._doubt.subjects, self._doubt.frame
        person = self._owner(earlier)
        left_end = int(around_cut(self._context, self._doubt)[0].frame[-1])
        if _is_fixed(person, left_end + 1) and _is_fixed(person, 0, frame - 1):
            raise Untouchable
        moves_head = _is_fixed(person, left_end + 1)
        other = self._draft.new_person(label=person.label, attributes=person.attributes)
        # The frames between the two would show a cuboid gliding from one person to the other.
        if left_end + 1 < frame:
            self._draft.bury(person, left_end + 1, frame - 1)
        self._exchange(person, other, frame, head=moves_head)
        head, tail = (other, person) if moves_head else (person, other)
        self._accept(head, earlier)
        self._accept(tail, later)
        return f"Split into {head.number} and {tail.number}."

    def _swap(self) -> str:
        subjects, frame = self._doubt.subjects, self._doubt.frame
        a, b = map(self._owner, subjects[:2])
        moves_head = _is_fixed(a, frame) or _is_fixed(b, frame)
        if moves_head and (_is_fixed(a, 0, frame - 1) or _is_fixed(b, 0, frame - 1)):
            raise Untouchable
        self._exchange(a, b, frame, head=moves_head)
        for person, earlier, later in zip((b, a) if moves_head else (a, b), subjects[:2], subjects[:1:-1], strict=True):
            self._accept(person, earlier, later)
        return f"Swapped {a.number} and {b.number}."

    def _remove(self, side: Tracks | None = None) -> str:
        stretch = self._doubt.subjects[0] if side is None else side
        person, (first, last) = self._owner(stretch), self._around(stretch)
        if _is_fixed(person, first, last):
            raise Untouchable
        self._draft.bury(person, first, last, rejected=True)
        where = f"frames {stretch.frame[0]}-{stretch.frame[-1]} of " if person.segments.exists() else ""
        return f"Deleted {where}{_name(person)}."

    def _add(self) -> str:
        stretch, project = self._doubt.subjects[0], self._draft.sequence.project
        person = self._draft.new_person(label=class_to_add(project, self._context.group, stretch.class_name[0]))
        self._lay(person, stretch)
        return f"Added {_name(person)}."

    def _lengthen(self) -> str:
        stretch, beside = self._doubt.subjects[0], self._doubt.context
        assert beside is not None
        person = self._owner(beside)
        if person.locked or segments_in(person.pk, stretch.frame[0], stretch.frame[-1]).exists():
            raise Untouchable
        self._accept(person, beside)
        size = np.tile(beside.cuboids.size[0], (len(stretch), 1))
        yaw, forwards = stretch.cuboids.yaw, stretch.frame[0] > beside.frame[0]
        if not self._context.group.is_people:
            # Boxes do not tell front from back, and a cuboid must not spin round where the two parts meet.
            near, end = yaw[0 if forwards else -1], beside.cuboids.yaw[-1 if forwards else 0]
            yaw = wrap_angle(yaw + turned_like(near, end) - near)
        self._lay(person, replace(stretch, cuboids=replace(stretch.cuboids, size=size, yaw=yaw)))
        return f"Carried {_name(person)} on, over frames {stretch.frame[0]}-{stretch.frame[-1]}."

    def _move(self) -> str:
        stretch, better = self._doubt.subjects[0], self._doubt.context
        assert better is not None
        person, (first, last) = self._owner(stretch), self._around(stretch)
        if _is_fixed(person, first, last):
            raise Untouchable
        self._draft.bury(person, first, last, rejected=True)
        self._lay(person, better)
        self._accept(person, with_neighbours(self._context, stretch))
        return f"Moved {_name(person)} in frames {stretch.frame[0]}-{stretch.frame[-1]}."

    def _spans_a_gap(self) -> bool:
        earlier, later = around_cut(self._context, self._doubt)
        return bool(self._context.instants_of(later)[0] - self._context.instants_of(earlier)[-1] > 1)

    def _owner(self, stretch: Tracks) -> Identity:
        return self._people[int(stretch.id[0])]

    def _around(self, stretch: Tracks) -> tuple[int, int]:
        """Its frames, out to the context's next ones on either side but without them."""
        frames = np.r_[stretch.frame[0] - 1, self._context.instants.frame, stretch.frame[-1] + 1]
        first, last = self._context.instants_of(stretch)[[0, -1]]
        return int(frames[first]) + 1, int(frames[last + 2]) - 1

    def _lay(self, person: Identity, stretch: Tracks) -> None:
        first, last = self._around(stretch)
        keyframes = decimated(stretch, self._context.instants, self._context.ground)
        splicing.lay(self._draft, person, keyframes, State.ACCEPTED, (first - 1, last + 1))

    def _exchange(self, person: Identity, other: Identity, frame: int, *, head: bool) -> None:
        for each in (person, other):
            self._draft.cut_before(each, frame)
        self._draft.do(Exchange(person.pk, other.pk, *((0, frame - 1) if head else (frame, END))))

    def _accept(self, person: Identity, *stretches: Tracks) -> None:
        """From the first frame of any to the last."""
        first, last = min(int(each.frame[0]) for each in stretches), max(int(each.frame[-1]) for each in stretches)
        proposed = segments_in(person.pk, first, last).filter(state=State.PROPOSED)
        if person.locked:
            return
        for frame in (first, last + 1):
            if proposed.filter(first__lt=frame, last__gte=frame).exists():
                self._draft.cut_before(person, frame)
        for segment in proposed.order_by("first"):
            self._draft.do(Restate(person.pk, segment.first, segment.last, State.PROPOSED, State.ACCEPTED, False))


def _name(person: Identity) -> str:
    return track_name(person.label, person.number)


def _is_fixed(person: Identity, first: int = 0, last: int = END) -> bool:
    return person.locked or segments_in(person.pk, first, last).filter(state=State.VERIFIED).exists()


def _highest_state(person: Identity) -> int:
    return max(person.segments.values_list("state", flat=True))
