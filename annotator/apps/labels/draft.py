"""An edit in the making."""

import json
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.labels import refits, steps
from annotator.apps.labels.models import (
    CUBOID_FIELDS,
    END,
    Edit,
    Identity,
    Keyframe,
    Log,
    Origin,
    Segment,
    State,
    Touch,
)
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.labels.steps import Span, Step, Values
from annotator.apps.sequences import grounds
from annotator.apps.sequences.models import Frame, Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.tables import Instants, Tracks
from annotator.server.bulk import batched, insert_rows, set_columns
from annotator.server.notifications import notify
from calibration.cuboid import wrap_angle
from calibration.errors import InputError


def as_logged(change: dict[str, Any]) -> Any:
    return json.loads(json.dumps(change, default=str))


def _subject(span: Span) -> tuple[int, int]:
    return span.identity or 0, span.comment or 0


def _among(identities: QuerySet[Identity], ids: Iterable[int]) -> list[int]:
    return [pk for batch in batched(ids) for pk in identities.filter(pk__in=batch).values_list("pk", flat=True)]


class Draft:
    """Holds the sequence's lock from its making to the end of the transaction, and notes each step that it takes."""

    def __init__(self, sequence: Sequence, author: User) -> None:
        self.sequence, self.author = sequence, author
        self.log = self._read_log()
        self.calibration = current_calibration(sequence)
        self.calibration_version = self.calibration.version
        self._missed_refit: int | None = None
        self.steps: list[Step] = []
        self.spans: list[Span] = []
        # What was already as the author wants it. That conflicts with nothing, but no undo may take it back.
        self.confirmed: list[Span] = []
        # Everyone whom the operation has named.
        self.named: list[Identity] = []
        self.reverts: Edit | None = None

    def do(self, step: Step, *, moves_cuboids: bool = True) -> None:
        spans = step.apply(self.sequence)
        self.steps.append(step)
        if moves_cuboids:
            self.spans += spans

    def do_key(self, step: steps.Key, segment: Segment, around: steps.Around) -> None:
        """Like `do`, without reading again what the caller has just read."""
        self.spans.append(step.span(self.sequence, around))
        self.steps.append(step)
        self._write(partial(step.write, segment, around.there))

    def _write(self, write: Callable[[], None]) -> None:
        write()

    def _read_log(self) -> Log:
        return Log.objects.select_for_update().get_or_create(sequence_id=self.sequence.pk)[0]

    def person(self, identity: uuid.UUID, *, even_if_locked: bool = False) -> Identity:
        found = next(iter(Identity.objects.filter(sequence=self.sequence.pk, uuid=identity)), None)
        if found is None or found.number is None:
            raise InputError(f"this sequence has no track {identity}")
        self.named.append(found)
        if found.locked and not even_if_locked:
            raise InputError(f"{found.name} is locked")
        return found

    def with_a_track(self, identity: uuid.UUID) -> Identity:
        person = self.person(identity)
        if not person.segments.exists():
            raise InputError(f"{person.name} has been deleted or merged")
        return person

    def new_person(self, identity: uuid.UUID | None = None, **description: Any) -> Identity:
        if identity and self.sequence.identities.filter(uuid=identity).exists():
            raise InputError(f"this sequence already has a track {identity}")
        return self.sequence.identities.create(uuid=identity or uuid.uuid4(), number=self.take_number(), **description)

    def take_number(self) -> int:
        self.log.next_number += 1
        return self.log.next_number - 1

    def checked_frame(self, frame: int) -> int:
        if not Frame.objects.filter(sequence=self.sequence.pk, number=frame).exists():
            raise InputError(f"this sequence has no frame {frame}")
        return frame

    def placed(self, cuboid: dict[str, float], like: Values | None = None) -> Values:
        """A keyframe as a person has just placed it, with the flags and other fields of the one that it is `like`."""
        if like and self._missed_refit:
            [like] = refits.carried(self.sequence, [like], self.calibration_version)
        cuboid = {name: (cuboid if name in cuboid or not like else like)[name] for name in CUBOID_FIELDS}
        values = {
            **cuboid,
            "yaw": float(wrap_angle(cuboid["yaw"])),
            "score": 1.0,
            "own_size": like["own_size"] if like else False,
            "occluded": like["occluded"] if like else [],
            "origin": Origin.PERSON.value,
            "calibration_version": self.calibration_version,
        }
        return self.refitted([values])[0]

    def refitted(self, placed: list[Values]) -> list[Values]:
        """If the author has missed a refit."""
        return refits.carried(self.sequence, placed, self._missed_refit) if self._missed_refit else placed

    def shown_under(self, version: int) -> None:
        """The author placed cuboids under that calibration. If the labels have been refitted since, so are these."""
        self.calibration_version = version
        if version < self.calibration.version and (refitted_to := refits.version_of_labels(self.sequence)) > version:
            self._missed_refit = refitted_to

    def follow_refits(self, revision: int) -> None:
        """After bringing something back as it was at that revision."""
        if self.calibration.version > 1:
            for step in refits.catching_up(self.sequence, revision, self.spans):
                self.do(step)

    def protect(self, person: Identity, first: int = 0, last: int = END) -> None:
        """Accept the proposals that are about to be corrected, so that no later run replaces the correction."""
        for segment in steps.segments_in(person.pk, first, last).filter(state=State.PROPOSED):
            self.do(steps.Restate(person.pk, segment.first, segment.last, State.PROPOSED, State.ACCEPTED, implied=True))

    def cut_before(self, person: Identity, frame: int) -> None:
        """Leave no segment that runs from before `frame` into it, without moving any cuboid."""
        segment = person.segments.filter(first__lt=frame, last__gte=frame).first()
        if segment is None:
            return
        numbers = self.sequence.frames.order_by("number").values_list("number", flat=True)
        left, right = numbers.filter(number__lt=frame).reverse()[0], numbers.filter(number__gte=frame)[0]
        self.pin(segment, left)
        self.pin(segment, right)
        self.do(steps.Link(person.pk, left, right, joined=False))

    def bury(self, person: Identity, first: int, last: int, *, rejected: bool = False) -> None:
        """Take a range out of a track. Its segments are kept, so that undoing it is as cheap."""
        if steps.segments_in(person.pk, first, last).exists():
            self.cut_before(person, first)
            self.cut_before(person, min(last + 1, END))
            tombstone = self.sequence.identities.create(label=person.label, rejected=rejected)
            self.do(steps.Exchange(person.pk, tombstone.pk, first, last))

    def pin(self, segment: Segment, frame: int) -> None:
        """Make sure of a keyframe at a frame inside a segment, without moving any cuboid."""
        if steps.values_at(segment, frame) is None:
            self.do(steps.Key(segment.identity_id, frame, None, self.cuboid_at(segment, frame)), moves_cuboids=False)

    def cuboid_at(self, segment: Segment, frame: int) -> Values:
        """The keyframe there, the blend of the two around it or, outside the segment, the nearest."""
        frame = min(max(frame, segment.first), segment.last)
        return self.cuboid_among(steps.keyframes_around(segment, frame), frame)

    def cuboid_among(self, around: steps.Around, frame: int) -> Values:
        return steps.values_of(around.there) or self.blend(list(filter(None, around)), frame)

    def blend(self, around: list[Keyframe], frame: int) -> Values:
        """The cuboid at a frame between two keyframes."""
        frames = np.array([around[0].frame, frame, around[1].frame])
        times = Frame.objects.filter(sequence=self.sequence.pk, number__in=frames.tolist()).values_list("time")
        if len(times) < len(frames):
            raise InputError(f"this sequence has no frame {frame}")
        instants = Instants(frames, np.sort([time for (time,) in times]))
        table = np.array([[getattr(keyframe, name) for name in ("score", *CUBOID_FIELDS)] for keyframe in around])
        ends = Tracks(frames[::2], np.zeros(2, np.int64), cuboids_from_rows(table[:, 1:]), table[:, 0])
        row = ends.interpolated(instants, instants[1:2], grounds.load(self.sequence, self.calibration.ground))
        cuboid = row.cuboids
        numbers = [*cuboid.position[0].tolist(), *cuboid.size[0].tolist(), float(cuboid.yaw[0])]
        return {
            **dict(zip(CUBOID_FIELDS, numbers, strict=True)),
            "score": float(row.score[0]),
            "own_size": any(keyframe.own_size for keyframe in around),
            "occluded": around[0].occluded,
            "origin": Origin.INTERPOLATED.value,
            "calibration_version": around[0].calibration_version,
        }

    def vanished(self) -> list[int]:
        """The people who have lost their last cuboid in these steps."""
        shortened = [step for step in self.steps if isinstance(step, steps.Dot | steps.Exchange)]
        people = {each for step in shortened if not getattr(step, "present", False) for each in steps.people_in(step)}
        return _among(Identity.objects.filter(number__isnull=False, segments=None), people)

    def touched(self) -> list[Span]:
        """The spans, but for those of tombstones, with those that overlap made one."""
        spans, people = self.spans + self.confirmed, {None, *(person.pk for person in self.named)}
        others = filter(None, {span.identity for span in spans} - people)
        people.update(_among(Identity.objects.filter(number__isnull=False), others))
        merged: list[Span] = []
        for span in sorted((span for span in spans if span.identity in people), key=lambda s: (_subject(s), s.first)):
            if merged and _subject(merged[-1]) == _subject(span) and span.first <= merged[-1].last + 1:
                merged[-1] = merged[-1]._replace(last=max(merged[-1].last, span.last))
            else:
                merged.append(span)
        return merged

    def commit(
        self, change: dict[str, Any], operation: uuid.UUID | None = None, client: uuid.UUID | None = None
    ) -> Edit:
        self.log.revision += 1
        set_columns(Log, ["revision", "next_number"], {self.log.pk: [self.log.revision, self.log.next_number]})
        edit = Edit.objects.create(
            sequence=self.sequence,
            revision=self.log.revision,
            uuid=operation or uuid.uuid4(),
            client=client,
            author=self.author,
            change=as_logged(change),
            steps=[steps.to_record(step) for step in self.steps],
            reverts=self.reverts,
        )
        touches = [
            (edit.pk, edit.revision, identity and int(identity), int(first), int(last), comment)
            for identity, first, last, comment in self.touched()
        ]
        if touches:
            insert_rows(Touch, ("edit", "revision", *Span._fields), touches)
        notify()
        return edit
