"""The doubts that people have answered by their work in the editor."""

from collections import defaultdict

from annotator.apps.labels import selectors as labels
from annotator.apps.labels import steps
from annotator.apps.labels.models import Edit, Identity, State, Touch
from annotator.apps.runs.decisions import undone_edits
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Instants
from annotator.vision.review.doubts import Doubt, Question


class Settled:
    def __init__(self, sequence: Sequence, instants: Instants) -> None:
        # By a person's number: their verified spans, and the frames at which someone has split, swapped or merged them.
        self._verified: dict[int | None, list[tuple[int, int]]] = defaultdict(list)
        self._seams: dict[int | None, set[int]] = defaultdict(set)
        segments = labels.segments_of(sequence, instants.frame.min(initial=2**31), instants.frame.max(initial=0))
        spans = segments.filter(state=State.VERIFIED).values_list("identity__number", "first", "last")
        for number, first, last in spans:
            self._verified[number].append((first, last))

        touches = Touch.objects.filter(identity__in=segments.values("identity"))
        edits = Edit.objects.filter(pk__in=touches.values("edit"), change__kind__in=["split", "swap", "merge"])
        undone = undone_edits(sequence)
        records = (each for pk, own in edits.values_list("pk", "steps") if pk not in undone for each in own)
        exchanges = [step for step in map(steps.from_record, records) if isinstance(step, steps.Exchange)]
        touched = Identity.objects.filter(pk__in=Touch.objects.filter(edit__in=edits).values("identity"))
        numbers = dict(touched.values_list("pk", "number"))
        for step in exchanges:
            if None not in (pair := (numbers.get(step.identity), numbers.get(step.other))):
                for number in pair:
                    self._seams[number] |= {step.first, step.last + 1}

    def __contains__(self, doubt: Doubt) -> bool:
        return not doubt.glaring and (self._is_verified(doubt) or self._is_at_a_seam(doubt))

    def _is_verified(self, doubt: Doubt) -> bool:
        if doubt.question in (Question.REAL, Question.TRIM):
            # Someone has seen a person there, and the stretch could not be deleted.
            (stretch,) = doubt.subjects
            spans = self._verified[int(stretch.id[0])]
            return any(first <= stretch.frame[-1] and stretch.frame[0] <= last for first, last in spans)
        labelled = [each for each in doubt.subjects if each.id[0] >= 0]
        return bool(labelled) and all(
            any(first <= frame <= last for first, last in self._verified[int(each.id[0])])
            for each in labelled
            for frame in each.frame[[0, -1]].tolist()
        )

    def _is_at_a_seam(self, doubt: Doubt) -> bool:
        if doubt.question not in (Question.JOIN, Question.CUT, Question.SWAP):
            return False
        first, last = doubt.subjects[0].frame[0], doubt.subjects[-1].frame[-1]
        return all(any(first < frame <= last for frame in self._seams[person]) for person in doubt.people)
