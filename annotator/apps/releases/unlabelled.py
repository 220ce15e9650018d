"""Frames that are marked done, although a run found somebody there who has no label.

No run proposes anybody in a done frame, so nothing else would show a mark that was set too early.
"""

import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached
from django.db.models import QuerySet

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.runs import decisions
from annotator.apps.runs.models import Run
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Instants, Tracks
from annotator.formats import tracks_csv
from annotator.vision.pairing import NOBODY, nearest

RADIUS_M = 1.0
# A tracker and a person seldom agree to the second on when somebody enters.
LEAST_S = 2.0
_STEP_S = 0.5
_FEWEST_OBSERVATIONS = 3
# The check runs again at each change of the plan. A longer run than this is kept alone.
_ROWS_KEPT = 1_000_000


@cached(LRUCache(maxsize=_ROWS_KEPT, getsizeof=lambda tracks: min(len(tracks) + 1, _ROWS_KEPT)), lock=threading.Lock())
def _output(path: Path) -> Tracks:
    return tracks_csv.read(path).tracks


def unlabelled_in(sequence: Sequence, runs: QuerySet[Run], done: Instants) -> Iterator[tuple[int, int]]:
    """The first and last frame of each such track. Each frame takes the newest of the runs that cover it."""
    for run in runs.order_by("-pk"):
        if len(own := done.between(run.first, run.last)) and run.output.is_file():
            done = done[(done.frame < run.first) | (done.frame > run.last)]
            found = _output(run.output)
            own = own[np.isin(own.frame, found.frame)]
            sampled = own[np.unique(own.time // _STEP_S, return_index=True)[1]]
            yield from _lasting(_without_labels(sequence, found[np.isin(found.frame, sampled.frame)], sampled), sampled)


def _without_labels(sequence: Sequence, found: Tracks, instants: Instants) -> Tracks:
    """Less those whom a person has turned down."""
    if sequence.region:
        found = found[sequence.region.contains(found.cuboids.position)]
    if not len(found):
        return found
    everything, names = instants_of(sequence), person_classes(sequence.project)
    first, last = instants.frame[[0, -1]].tolist()
    people = labels.segments_of(sequence, first, last).filter(identity__label__in=names)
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
