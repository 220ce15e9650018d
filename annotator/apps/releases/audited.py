"""The audits of the frames that a release would take."""

from dataclasses import asdict

import numpy as np

from annotator.apps.audits.selectors import results_in
from annotator.apps.releases.frozen.contents import AuditEntry, RateEntry
from annotator.apps.releases.planning import PlannedRelease
from annotator.data.classes import PERSON


def audits_in(planned: PlannedRelease) -> list[AuditEntry]:
    entries = []
    for position, standing in enumerate(planned.standings):
        taken = standing.instants.at(np.concatenate([piece.instants.frame for piece in planned.pieces_of(standing)]))
        for result in reversed(results_in(standing.sequence)):
            audit = result.audit
            if not len(shared := taken.between(audit.first, audit.last)):
                continue
            spans, checked = standing.included, result.classes
            own = [standing.others.get(number, PERSON) in checked for number in spans.id.tolist()]
            positions = spans[np.array(own, bool)].lengths(shared).sum()
            entries.append(
                AuditEntry(
                    sequence=position,
                    first=audit.first,
                    last=audit.last,
                    classes=checked,
                    state=result.state.value,
                    bound=audit.bound,
                    rates=[RateEntry(**asdict(rate)) for rate in result.assessment.rates],
                    auditors=result.auditors,
                    date=(result.last_check or audit).created.date().isoformat(),
                    seed=audit.seed,
                    earlier=audit.earlier,
                    whole=(len(shared), int(positions)) == (audit.frame_count, audit.positions),
                    marked_done=result.done_edit is not None,
                )
            )
    return entries
