"""Frames that are marked done, although a run found somebody there who has no label.

No run proposes anybody in a done frame, so nothing else would show a mark that was set too early.
"""

from collections.abc import Iterator

import numpy as np
from django.db.models import QuerySet

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.runs import decisions
from annotator.apps.runs.models import Run
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Instants, Tracks
from annotator.vision.metrics.report import in_region
from annotator.vision.pairing import NOBODY, nearest

RADIUS_M = 1.0
# A tracker and a person seldom agree to the second on when somebody enters.
LEAST_S = 2.0
_STEP_S = 0.5
_FEWEST_OBSERVATIONS = 3
# The frames whose cuboids are in memory at once.
_WINDOW = 1000


def unlabelled_in(sequence: Sequence, runs: QuerySet[Run], done: Instants) -> Iterator[tuple[int, int]]:
    """The first and last frame of each such track. Each frame takes the newest of the runs that cover it."""
    for run in runs.order_by("-pk"):
        if len(own := done.between(run.first, run.last)):
            done = done[(done.frame < run.first) | (done.frame > run.last)]
            with_rows = run.output.read(int(own.frame[0]), int(own.frame[-1]), names=[])
            own = own[np.isin(own.frame, with_rows["frame"] if with_rows else [])]
            sampled = own[np.unique(own.time // _STEP_S, return_index=True)[1]]
            windows = (sampled[start : start + _WINDOW] for start in range(0, len(sampled), _WINDOW))
            found = Tracks.concatenate([_without_labels(sequence, run, window) for window in windows])
            yield from _lasting(found, sampled)


def _without_labels(sequence: Sequence, run: Run, instants: Instants) -> Tracks:
    """Less those whom a person has turned down."""
    first, last = instants.frame[[0, -1]].tolist()
    found = Tracks.from_columns(run.output.read(first, last))
    if not len(found := in_region(sequence.region, found[np.isin(found.frame, instants.frame)])):
        return found
    everything, names = instants_of(sequence), person_classes(sequence.project)
    people = labels.people_segments(sequence, first, last)
    if len(found := found[nearest(found, labels.tracks_at(people, everything, instants), RADIUS_M)[1] == NOBODY]):
        for segments in decisions.not_to_be_proposed(sequence, names, first, last):
            refused = decisions.carried_rows(sequence, segments, everything, instants)
            found = found[nearest(found, refused, RADIUS_M)[1] == NOBODY]
    return found


def _lasting(found: Tracks, instants: Instants) -> Iterator[tuple[int, int]]:
    for _, track in found.by_id():
        rows = np.searchsorted(instants.frame, track.frame)
        for stretch in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
            if len(stretch) >= _FEWEST_OBSERVATIONS and np.ptp(instants.time[stretch]) >= LEAST_S:
                yield int(instants.frame[stretch[0]]), int(instants.frame[stretch[-1]])
