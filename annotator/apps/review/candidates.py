"""The stretches that runs withheld, for the editor to show faintly and to accept with `accept_candidate`."""

from typing import Any

import numpy as np

from annotator.apps.accounts.class_groups import class_groups, class_to_add
from annotator.apps.labels.steps import segments_in
from annotator.apps.review import contexts
from annotator.apps.review.cards import points_of
from annotator.apps.runs.decisions import refusals
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.class_groups import ClassGroup
from annotator.data.tables import Detections, Instants, Tracks
from annotator.server.bulk import one_moment
from annotator.vision.decimation import decimated
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.refusals import rows_along
from annotator.vision.review.withheld_stretches import WithheldStretch, withheld_stretches

# A candidate is followed this far beyond the range. The rest of it is another candidate, which continues this one.
_BEYOND_S = 10


def candidates_in(sequence: Sequence, instants: Instants, wanted: Instants) -> list[dict[str, Any]]:
    """`instants` are all of the sequence's."""
    if not len(wanted):
        return []
    times, (first, last) = wanted.time, wanted.frame[[0, -1]].tolist()
    near = instants[(instants.time >= times[0] - _BEYOND_S) & (instants.time <= times[-1] + _BEYOND_S)]
    read = contexts.ReviewRange(int(near.frame[0]), int(near.frame[-1]))
    runs, _ = contexts.sources_of(sequence, read)
    tracked, evidence = contexts.evidence_in(runs, current_calibration(sequence), near, with_links=False)
    if not len(evidence.states):
        return []

    def refused(group: ClassGroup) -> Tracks:
        return rows_along((each.path for each in refusals(sequence, group, read.first, read.last).values()), tracked)

    groups = [group for group in class_groups(sequence.project) if evidence.states.has_class(group.has).any()]
    with one_moment():
        basis = contexts.Basis(tracked, evidence, Detections.empty())
        return [
            _shown(sequence, context, stretch)
            for context in contexts.contexts_of(sequence, basis, {group: refused(group) for group in groups})
            for stretch in withheld_stretches(context, first, last)
        ]


def _shown(sequence: Sequence, context: ReviewContext, stretch: WithheldStretch) -> dict[str, Any]:
    rows, person = stretch.rows, None
    if stretch.person in context.lives:
        person = sequence.identities.filter(number=stretch.person, locked=False).first()
    if person and segments_in(person.pk, *rows.frame[[0, -1]].tolist()).exists():
        person = None
    return {
        "label": person.label if person else class_to_add(sequence.project, context.group, rows.class_name[0]),
        "probability": round(float(np.mean(rows.score)), 3),
        "points": points_of(decimated(rows, context.instants, context.ground)),
        "continues": person and {"identity": person.uuid, "first": stretch.reach[0], "last": stretch.reach[1]},
    }
