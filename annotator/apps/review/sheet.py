"""Whole tracks on a contact sheet, each with its open questions."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from django.db.models import Count, Q, QuerySet

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Identity, Segment, State
from annotator.apps.labels.steps import segments_in
from annotator.apps.review.cards import best_crops, points_of, spread, summary, views_of
from annotator.apps.review.contexts import ReviewRange, stretch_of
from annotator.apps.review.selectors import Queues
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.continuity import breaks
from annotator.vision.review.ranking import LEAST_GAIN_S

SHEET_PAGE = 24
# No doubt about a confident track is likelier.
CONFIDENT_CHANCE = 0.25
_CROPS_A_TRACK = 12


def contact_sheet(
    sequence: Sequence, queue: Queues, stretch: ReviewRange, offset: int, shown: tuple[int, int]
) -> dict[str, Any]:
    """The tracks of a stretch that are not yet verified, in order of number. A row is of the `shown` frames."""
    likeliest = defaultdict[int, float](float)
    questions = Counter(own for each in queue.worth_asking for own in each.doubt.people)
    for ranked in queue.ranked:
        for number in ranked.doubt.people if ranked.gain_s >= LEAST_GAIN_S or ranked.doubt.glaring else ():
            likeliest[number] = max(likeliest[number], ranked.chance)
    segments = labels.segments_of(sequence, stretch.first, stretch.last)
    commented = labels.open_comments(sequence, stretch.first, stretch.last).values_list("identity__number", flat=True)
    suspect = {*commented} | {own for each in queue.unsure for own in each.doubt.people}
    for part in queue.parts:
        suspect |= part.overruled(sequence) | _may_change_person(part.context, segments)
    unverified = segments.filter(state__lt=State.VERIFIED)
    people = list(Identity.objects.filter(pk__in=unverified.values("identity")).order_by("number"))
    proposed = set(segments.filter(state=State.PROPOSED).values_list("identity", flat=True))
    start_s, end_s = footage_of(sequence).instants.times_of(np.array([stretch.first, stretch.last]))

    def context_of(person: Identity) -> ReviewContext:
        return (queue.of_class(person.label) or queue.parts[0]).context

    # The context lacks classes that the project does not have, and tracks that lie between the frames it looks at.
    def is_confident(person: Identity) -> bool:
        number, context = person.number or 0, context_of(person)
        if number in suspect or not (seen := context.labels.frame[context.labels.id == number]).size:
            return False
        # Nothing has been checked of a track's part outside the stretch, or of any track where no run has been.
        checked = start_s <= context.lives[number].min() and context.lives[number].max() <= end_s
        checked = checked and np.isin(seen, context.evidence.frames).all()
        return bool(checked and likeliest[number] <= CONFIDENT_CHANCE)

    of_people = queue.parts[0].context.group.names
    first, last = min(shown[0], stretch.first), max(shown[1], stretch.last)
    tracks = [
        _on_the_sheet(sequence, context_of(person), person, first, last)
        | {"label": person.label, "is_person": person.label in of_people}
        | {"questions": questions[own], "confident": is_confident(person)}
        for person in people[offset : offset + SHEET_PAGE]
        if (own := person.number) is not None
    ]
    confident = [each.uuid for each in people if each.pk in proposed and is_confident(each)]
    page = {"count": len(people), "tracks": tracks, "confident": confident}
    return summary(sequence, queue, stretch) | page | _track_counts(sequence, first, last)


def next_with_tracks(sequence: Sequence, stretch: ReviewRange, last: int | None) -> int | None:
    """Where the next stretch begins that has something for the sheet. Ranking each one between would take seconds."""
    while stretch.next is not None:
        stretch = stretch_of(sequence, stretch.next, last)
        if labels.segments_of(sequence, stretch.first, stretch.last).filter(state__lt=State.VERIFIED).exists():
            return stretch.first
    return None


def _may_change_person(context: ReviewContext, segments: QuerySet[Segment]) -> set[int]:
    """Those with a gap or a break that has a proposal on either side, so that nobody has confirmed it."""
    rows, proposed = context.labels, np.zeros(len(context.labels), bool)
    for number, first, last in segments.filter(state=State.PROPOSED).values_list("identity__number", "first", "last"):
        proposed |= (rows.id == number) & (rows.frame >= first) & (rows.frame <= last)
    broken = np.diff(rows.id) == 0
    for run in context.runs:
        broken[run[:-1]] = breaks(context, run)
    return set(rows.id[1:][broken & (proposed[1:] | proposed[:-1])].tolist())


def _track_counts(sequence: Sequence, first: int, last: int) -> dict[str, int]:
    in_range, unverified = Q(first__lte=last, last__gte=first), Q(state__lt=State.VERIFIED)
    counted = {
        "tracks_in_range": in_range,
        "unverified_in_range": unverified & in_range,
        "unverified_elsewhere": unverified & (Q(first__lt=first) | Q(last__gt=last)),
    }
    counts = {name: Count("identity", filter=wanted, distinct=True) for name, wanted in counted.items()}
    return labels.segments_of(sequence).aggregate(**counts)


def _on_the_sheet(
    sequence: Sequence, context: ReviewContext, person: Identity, first: int, last: int
) -> dict[str, Any]:
    instants, segments = footage_of(sequence).instants, list(segments_in(person.pk, first, last).order_by("first"))
    frames = np.concatenate([instants.between(max(each.first, first), min(each.last, last)).frame for each in segments])
    # In the stretch, only the context's frames have boxes that tell which views are good.
    known = context.instants.frame
    between = (frames > known.min(initial=2**62)) & (frames < known.max(initial=0)) & ~np.isin(frames, known)
    options = np.union1d(frames[~between], frames[[0, -1]])
    wanted = instants.at(options[spread(len(options), 4 * _CROPS_A_TRACK)])
    rows = labels.tracks_at(person.segments.all(), instants, wanted)
    return {
        "identity": person.uuid,
        "number": person.number,
        "first": int(frames[0]),
        "last": int(frames[-1]),
        "gaps": int((np.diff(np.searchsorted(instants.frame, frames)) > 1).sum()),
        "is_part": person.segments.filter(Q(first__lt=first) | Q(last__gt=last)).exists(),
        "state": State(min(each.state for each in segments)).label,
        "crops": best_crops(rows, views_of(sequence, rows, context.crowd, context), _CROPS_A_TRACK),
        "path": points_of(rows),
    }
